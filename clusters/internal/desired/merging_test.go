package desired

import (
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

func TestANamespaceStaysApartIfAPodWouldFindWhatItsOwnLacks(t *testing.T) {
	secret := func(namespace string) string {
		return `{apiVersion: v1, kind: Secret, metadata: {name: s, namespace: "` + namespace + `"}}`
	}
	pod := func(namespace, more string) string {
		return `{apiVersion: apps/v1, kind: Deployment, metadata: {name: d, namespace: "` + namespace + `"},
  spec: {template: {spec: {containers: [{envFrom: [{secretRef: {name: s` + more + `}}]}]}}}}`
	}
	for name, test := range map[string]struct{ manifests, apart []string }{
		"the Secret first":         {[]string{secret("a"), pod("b", "")}, []string{"b"}},
		"the pod first":            {[]string{pod("b", ""), secret("a")}, []string{"a"}},
		"a Workload's namespace":   {[]string{secret("a"), secret("b"), `{apiVersion: seatrial.test/v1alpha1, kind: Workload, metadata: {name: w, namespace: b}}`}, []string{"a"}},
		"one namespace":            {[]string{secret("a"), pod("a", "")}, nil},
		"an optional Secret":       {[]string{secret("a"), pod("b", ", optional: true")}, nil},
		"a Secret in no namespace": {[]string{secret(""), pod("b", "")}, nil},
		"a pod in no namespace":    {[]string{secret("a"), pod("", "")}, nil},
	} {
		var objects []Object
		for _, text := range test.manifests {
			object := new(unstructured.Unstructured)
			if err := yaml.Unmarshal([]byte(text), object); err != nil {
				t.Fatal(err)
			}
			objects = append(objects, object)
		}
		if got := unmergeable(objects); !slices.Equal(got, test.apart) {
			t.Errorf("%s: %q stay apart, want %q", name, got, test.apart)
		}
	}
}
