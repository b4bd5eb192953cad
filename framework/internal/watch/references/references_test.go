package references

import (
	"errors"
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"
)

func podWith(t *testing.T, spec string) *corev1.Pod {
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "ns"}}
	NewWithT(t).Expect(yaml.UnmarshalStrict([]byte(spec), &pod.Spec)).To(Succeed())
	return pod
}

// stored holds a ConfigMap "map" with the key "k" and the binary key "bin", and a Secret "secret" with the key "k".
func stored(_ string, r referent) (*contents, error) {
	return map[referent]*contents{
		{configMap, "map"}: {keys: sets.New("k"), binaryKeys: sets.New("bin")},
		{secret, "secret"}: {keys: sets.New("k")},
	}[r], nil
}

func TestReferences(t *testing.T) {
	container := func(fields string) string { return "containers: [{name: main, " + fields + "}]" }
	variable := func(from string) string {
		return container("env: [{name: A, value: a}, {name: B, valueFrom: {" + from + "}}]")
	}
	volume := func(source string) string {
		return container("volumeMounts: [{name: v}]") + "\nvolumes: [{name: v, " + source + "}]"
	}
	inMain := func(problem string) []Broken { return []Broken{{Container: "main", Problem: problem}} }
	atMount := func(problem string) []Broken { return []Broken{{Volume: "v", Problem: problem}} }
	for name, c := range map[string]struct {
		spec string
		want []Broken
	}{
		"none":                          {"", nil},
		"a variable that is there":      {variable("configMapKeyRef: {name: map, key: k}"), nil},
		"a variable from a field":       {variable("fieldRef: {fieldPath: metadata.name}"), nil},
		"a variable with no ConfigMap":  {variable("configMapKeyRef: {name: x, key: k}"), inMain(`configmap "x" not found`)},
		"a variable with no key":        {variable("secretKeyRef: {name: secret, key: x}"), inMain("couldn't find key x in Secret ns/secret")},
		"a variable from a binary key":  {variable("configMapKeyRef: {name: map, key: bin}"), inMain("couldn't find key bin in ConfigMap ns/map")},
		"an optional variable":          {variable("secretKeyRef: {name: x, key: k, optional: true}"), nil},
		"a variable that is required":   {variable("secretKeyRef: {name: x, key: k, optional: false}"), inMain(`secret "x" not found`)},
		"a ConfigMap is not a Secret":   {container("envFrom: [{configMapRef: {name: map}}, {secretRef: {name: map}}]"), inMain(`secret "map" not found`)},
		"the first of two problems":     {container("envFrom: [{configMapRef: {name: a}}, {configMapRef: {name: b}}]"), inMain(`configmap "a" not found`)},
		"a file from a binary key":      {volume("configMap: {name: map, items: [{key: bin}]}"), nil},
		"a file with no key":            {volume("configMap: {name: map, items: [{key: k}, {key: x}]}"), atMount("configmap references non-existent config key: x")},
		"a file with no key, in Secret": {volume("secret: {secretName: secret, items: [{key: x}]}"), atMount("references non-existent secret key: x")},
		"a volume with no Secret":       {volume("secret: {secretName: x}"), atMount(`secret "x" not found`)},
		"an optional volume":            {volume("configMap: {name: x, optional: true}"), nil},
		"a projected volume":            {volume("projected: {sources: [{secret: {name: secret}}, {configMap: {name: x}}]}"), atMount(`configmap "x" not found`)},
		"a volume that nothing mounts":  {"volumes: [{name: v, secret: {secretName: x}}]", nil},
		"a volume of an init container": {"initContainers: [{name: i, volumeMounts: [{name: v}]}]\nvolumes: [{name: v, secret: {secretName: x}}]", atMount(`secret "x" not found`)},
		"volumes come before variables": {
			container("volumeMounts: [{name: v}], envFrom: [{secretRef: {name: a}}]") + "\nvolumes: [{name: v, secret: {secretName: b}}]",
			append(atMount(`secret "b" not found`), inMain(`secret "a" not found`)...),
		},
		"each container has its own problem": {
			"initContainers: [{name: i, envFrom: [{secretRef: {name: a}}]}]\ncontainers: [{name: main}, {name: extra, envFrom: [{secretRef: {name: b}}]}]",
			[]Broken{{Container: "i", Problem: `secret "a" not found`}, {Container: "extra", Problem: `secret "b" not found`}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(check(podWith(t, c.spec), stored)).To(Equal(c.want))
		})
	}
}

func TestEachObjectIsFetchedOnce(t *testing.T) {
	g := NewWithT(t)
	const uses = "envFrom: [{configMapRef: {name: map}}, {secretRef: {name: absent}}]"
	var fetched []string
	_, err := check(podWith(t, fmt.Sprintf("containers: [{name: a, %s}, {name: b, %[1]s}]", uses)), func(namespace string, r referent) (*contents, error) {
		fetched = append(fetched, namespace+"/"+r.name)
		return stored(namespace, r)
	})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(fetched).To(Equal([]string{"ns/map", "ns/absent"}))
}

func TestAFailedReadIsNotTakenForAMissingObject(t *testing.T) {
	failure := errors.New("connection refused")
	_, err := check(podWith(t, "containers: [{name: main, envFrom: [{secretRef: {name: x}}]}]"), func(string, referent) (*contents, error) { return nil, failure })
	NewWithT(t).Expect(err).To(MatchError(failure))
}
