package clusters_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/clusters"
)

func object(version, kind, rest string) string {
	return "apiVersion: " + version + "\nkind: " + kind + "\nmetadata: {name: a}\n" + rest + "\n"
}

func pods(spec string) string {
	return object("apps/v1", "Deployment", "spec: {template: {spec: "+spec+"}}")
}

const carts = `---
{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: carts.shop.io}, spec: {group: shop.io, names: {kind: Cart},
  versions: [{name: v1, served: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {
    size: {type: integer}, port: {x-kubernetes-int-or-string: true}, items: {type: array, items: {type: object, properties: {price: {type: number}}}},
    free: {type: object, x-kubernetes-preserve-unknown-fields: true}, tags: {type: object, additionalProperties: {type: string}}}}}}}}]}}
`

func TestMistakesInPlainManifests(t *testing.T) {
	const unknown = "4 error doc-unknown-field: "
	inSet := func(manifest string) string {
		return object("seatrial.test/v1alpha1", "ComponentSet", "spec:\n  manifests:\n  - "+manifest)
	}
	for text, want := range map[string][]string{
		pods("{nodeSelecter: {}, containers: [{imagePulPolicy: a}]}"):                {unknown + "did you mean nodeSelector?", unknown + "did you mean imagePullPolicy?"},
		pods("{Volumes: [], host_network: true}"):                                    {unknown + "did you mean volumes?", unknown + "did you mean hostNetwork?"},
		pods("{replicas: 1}"):                                                        {unknown + "it belongs in spec"},
		pods("{containers: [{limits: {}}]}"):                                         {unknown + "it belongs in spec.template.spec.containers[].resources"},
		pods("{containers: [{resources: {cpu: 1}}]}"):                                {unknown + "no field cpu"},
		object("apps/v1", "Deployment", "spec: {serviceName: a, selector: {a: b}}"):  {unknown + "no field serviceName", unknown + "spec.selector has no field a"},
		object("v1", "ConfigMap", "datta: {a: b}"):                                   {unknown + "did you mean data?"},
		object("v1", "Secret", "spec: {a: b}"):                                       {unknown + "no field spec"},
		pods("{containers: [{env: [{value: 1}], ports: [{containerPort: '80'}]}]}"):  {"4 error doc-syntax: make it text", "4 error doc-syntax: without quotes"},
		pods("{containers: {name: a}, overhead: {cpu: lots}}"):                       {"4 error doc-syntax: make it a list", "4 error doc-syntax: a quantity"},
		pods("{nodeSelector: {ssd: yes}}"):                                           {"4 warning doc-form: put it in quotes"},
		object("apps/v1", "Deploymnet", ""):                                          {"2 error doc-kind: did you mean Deployment?"},
		object("apps/v1", "Deploy", ""):                                              {"2 error doc-kind: did you mean Deployment?"},
		object("v1", "Ｓｅｒｖｉｃｅ", ""):                                                  {"2 error doc-kind: plain letters"},
		object("/", "Service", ""):                                                   {"1 error doc-api-version: malformed"},
		object("v1", "Deployment", ""):                                               {"1 error doc-api-version: apps/v1?"},
		object("extensions/v1beta1", "Ingress", ""):                                  {"1 error doc-api-version: networking.k8s.io/v1?"},
		object("rbac.authorization/v1", "Role", ""):                                  {"1 error doc-api-version: rbac.authorization.k8s.io/v1?"},
		"apiVersion: v1\nkind: Service\n":                                            {"1 error doc-syntax: no metadata.name"},
		"# Source: web/templates/a.yaml\n" + object("v1", "Service", "spce: {}"):     {"5 error doc-unknown-field: in web/templates/a.yaml, "},
		inSet("{apiVersion: v1, kind: Service, metadata: {name: a, lables: {}}}"):    {"6 error doc-unknown-field: did you mean labels?"},
		object("shop.io/v1", "Cart", "spec: {szie: 1, price: 1, size: big}") + carts: {unknown + "did you mean size?", unknown + "it belongs in spec.items[]", "4 error doc-syntax: whole number"},
		object("shop.io/v1", "Cart", "spec: {colour: red}") + carts:                  {unknown + "no field colour"},
		object("shop.io/v2", "Cart", "") + carts:                                     {"1 error doc-api-version: shop.io/v1?"},
		object("shop.io/v1", "Crat", "") + carts:                                     {"2 error doc-kind: did you mean Cart?"},
		carts + strings.Replace(carts, "integer", "string", 1):                       {"7 error doc-duplicate: also defined at a.yaml:2, with another spec"},

		pods("{quantumScheduling: true}"): {"4 warning doc-unknown-field: waive this rule to pass it on"},
		pods("{workloadRef: {name: a}}"):  nil,
		carts + carts:                     nil,
		object("shop.io/v1", "Cart", "spec: {port: 1, free: {a: {b: 1}}, tags: {a: b}, items: [{price: 1}]}\nstatus: {a: b}") + carts: nil,
		object("shop.io/v1", "Cart", "spec: {szie: 1}"):                                         nil,
		object("serving.knative.dev/v1", "Service", "spec: {template: {}}"):                     nil,
		object("networking.k8s.io/v2", "Ingress", "spec: {a: b}"):                               nil,
		object("acl.io/v1", "AllowList", "items: [a]"):                                          nil,
		pods("{volumes: [{emptyDir: {mode: 448}}], containers: [{resources: null}]}"):           nil,
		"apiVersion: v1\nkind: List\nitems:\n---\n" + object("v1", "Service", "status: {a: b}"): nil,
	} {
		t.Run(text, func(t *testing.T) {
			_, found := read(t, "a.yaml", text)
			expectFindings(t, found, want...)
		})
	}
}

func TestAPlainManifestIsReadAsKubectlReadsIt(t *testing.T) {
	c, _ := read(t, "a.yaml", pods("{hostNetwork: yes, quantumScheduling: {level: 2}}"))
	got, _, _ := unstructured.NestedMap(c.Others[0].Object, "spec", "template", "spec")
	if diff := cmp.Diff(map[string]any{"hostNetwork": true, "quantumScheduling": map[string]any{"level": int64(2)}}, got); diff != "" {
		t.Error(diff)
	}
}

func TestEveryFormOfPlainManifestsGivesTheSameObjects(t *testing.T) {
	clean := object("v1", "Service", "---") + strings.Replace(object("v1", "Service", ""), "name: a", "name: b", 1)
	want, _ := read(t, "a.yaml", clean)
	const head = `{"apiVersion": "v1", "kind": "Service", `
	for name, text := range map[string]string{
		"Windows":    "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"comments":   "---\n# Source: a/b.yaml\n---\n" + strings.Replace(clean, "---", "--- # next", 1),
		"List":       `{"kind": "List", "items": [` + head + `"metadata": {"name": "a"}}, ` + head + `"metadata": {"name": "b"}}]}`,
		"typed list": `{"apiVersion": "v1", "kind": "ServiceList", "items": [{"metadata": {"name": "a"}}, {"metadata": {"name": "b"}}]}`,
	} {
		got, found := read(t, "a.yaml", text)
		if diff := cmp.Diff(want.Others, got.Others); diff != "" || len(found) > 0 || len(got.Others) != 2 {
			t.Error(name, diff, found)
		}
	}
}

func TestAFolderOfManifestsNamesWhatItLeavesOut(t *testing.T) {
	inDirectory(t, map[string]string{
		"d/README.md": "", "d/a/cart.yml": object("shop.io/v1", "Cart", ""), "d/b/monitor.yaml": object("monitoring.coreos.com/v1", "ServiceMonitor", ""),
		"d/crds.yaml": carts, "d/kustomization.yaml": "resources: [crds.yaml]\n", "d/values.yaml": "replicas: 1\n", "c.yaml": cluster("a"),
	})
	leftOut := []string{"1 warning doc-left-out: kustomize is not run", "1 warning doc-left-out: only Kubernetes objects"}
	c := load(t, "d")
	expectFindings(t, c.Findings(), append([]string{"0 warning doc-left-out: leaves out README.md"}, leftOut...)...)
	if len(c.Others) != 3 {
		t.Error(c.Others)
	}
	expectFindings(t, load(t, "d/crds.yaml", "d/kustomization.yaml", "d/values.yaml").Findings(), leftOut...)
	expectFindings(t, load(t, "c.yaml", "d").Findings(), append([]string{"1 warning doc-left-out: (ServiceMonitor) is left out"}, leftOut...)...)
}

func TestManifestFilesOfASetAreCheckedToo(t *testing.T) {
	inDirectory(t, map[string]string{"a.yaml": pods("{nodeSelecter: {}}")})
	if _, err := clusters.LoadManifests("a.yaml"); err == nil || !strings.Contains(err.Error(), "a.yaml:4: error: spec.template.spec has no field nodeSelecter") {
		t.Error(err)
	}
}

func TestUnknownFieldsAreReportedUpToALimitForEachFile(t *testing.T) {
	var spec, text strings.Builder
	for i := range 400 {
		fmt.Fprintf(&spec, "quantum%d: 1, ", i)
	}
	for _, name := range []string{"a", "b", "c", "d"} {
		text.WriteString(strings.Replace(pods("{"+spec.String()+"}"), "name: a", "name: "+name, 1) + "---\n")
	}
	_, found := read(t, "a.yaml", text.String())
	expectFindings(t, found.Errors(), "14 error doc-limit: more than 1000 unknown fields")
}
