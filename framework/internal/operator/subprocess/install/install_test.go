package install_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/framework/internal/operator/subprocess/install"
)

const chart = "testdata/chart.yaml"

func read(t *testing.T, paths ...string) *install.Manifest {
	t.Helper()
	m, err := install.Read(paths, nil, install.Choice{})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return m
}

func readText(text string, choice install.Choice) (*install.Manifest, error) {
	return install.Read([]string{"-"}, strings.NewReader(text), choice)
}

func names(objects []*unstructured.Unstructured) (list []string) {
	for _, obj := range objects {
		list = append(list, strings.TrimPrefix(obj.GetNamespace()+" "+obj.GetKind()+" "+obj.GetName(), " "))
	}
	return list
}

func grants(m *install.Manifest) (list []string) {
	for _, g := range m.Grants {
		list = append(list, fmt.Sprintf("%s in %q: %d rules, or %q", g.Role, g.Namespace, len(g.Rules), g.ExistingKind+g.Existing))
	}
	return list
}

func TestEveryObjectOfAChartFindsItsPlace(t *testing.T) {
	g, m := NewWithT(t), read(t, chart)
	g.Expect(m.CRDs).To(HaveExactElements(HaveField("Name", "widgets.example.com")))
	g.Expect([]string{m.Namespace, m.Container}).To(Equal([]string{"widgets", "main"}))
	g.Expect(grants(m)).To(HaveExactElements(
		`ClusterRole "all" in "": 1 rules, or ""`, `Role "leases" in "widgets": 1 rules, or ""`,
		`Role "extension-apiserver-authentication-reader" in "kube-system": 0 rules, or "Roleextension-apiserver-authentication-reader"`))
	g.Expect(m.Mutating).To(HaveExactElements(HaveField("Webhooks", HaveExactElements(HaveField("Name", "own.example.com")))))
	g.Expect(m.Validating).To(BeEmpty())
	g.Expect(m.Certificates).To(HaveExactElements("serving", "from-job"))
	g.Expect(names(m.Shared)).To(ConsistOf("PriorityClass high", "ClusterRole all", "ClusterRole part"))
	g.Expect(names(m.Fixtures("t"))).To(HaveExactElements("t ServiceAccount widgets", "t Role leases", "t ConfigMap settings",
		"t RoleBinding leases", "t Service dashboard", "t Service hooks", "t Deployment dashboard"))
	g.Expect(m.LeftOut).To(ConsistOf("the document at testdata/chart.yaml:1", `Certificate "serving-cert"`, `ServiceMonitor "metrics"`,
		`Job "certgen"`, `webhook "dashboard.example.com"`, `webhook "url.example.com"`))
	g.Expect([]int32{m.Port("hooks", nil), m.Port("hooks", new(int32(8443))), m.Port("hooks", new(int32(9000))), m.Port("absent", nil)}).
		To(Equal([]int32{10250, 8444, 9000, 9443}))
}

func TestTheNamespaceIsReplacedOnlyWhereItIsOne(t *testing.T) {
	g, m := NewWithT(t), read(t, chart)
	m.Pod("earlier")
	m.Fixtures("earlier")
	main, fixtures := m.Pod("t").Spec.Containers[1], m.Fixtures("t")
	g.Expect(main.Args).To(HaveExactElements("--leader-election-namespace=t", "--watch-namespaces", "a,t", "--name=widgets", "--metrics-namespace=widgets", "--tls=t/serving"))
	g.Expect(main.Env).To(HaveExactElements(HaveField("Value", "t"), HaveField("Value", "widgets"), HaveField("Value", "https://hooks.t.svc:443/widgets")))
	g.Expect(fixtures[2].Object["data"]).To(Equal(map[string]any{
		"namespace": "t", "template": "{{ .Values.kept }}",
		"config.yaml": "id: widgets\nleaderElection: {resourceNamespace: \"t\"}\nnamespaces:\n  - other\n  - t\ntags:\n  - widgets\n",
	}))
	g.Expect(fixtures[3].Object["subjects"]).To(HaveExactElements(map[string]any{"kind": "ServiceAccount", "name": "agent", "namespace": "t"}))
	g.Expect(fmt.Sprint(fixtures[4])).NotTo(ContainSubstring("nodePort"))
}

func TestWithoutAnOperatorTheObjectsStayWhereTheyAre(t *testing.T) {
	g := NewWithT(t)
	bundle, err := install.ReadBundle([]string{chart}, nil)
	g.Expect(err).NotTo(HaveOccurred())
	plain := bundle.Plain()
	g.Expect(names(plain.Objects)[:2]).To(HaveExactElements("Namespace widgets", "Namespace kube-system"))
	g.Expect(names(plain.Objects)).To(ContainElements("widgets Deployment widgets", "kube-system RoleBinding auth", "ClusterRoleBinding all"))
	g.Expect(plain.LeftOut).To(ContainElement(`MutatingWebhookConfiguration "widgets"`))
}

func TestHowAManifestIsSavedMakesNoDifference(t *testing.T) {
	g, dir, want := NewWithT(t), t.TempDir(), read(t, chart)
	text, err := os.ReadFile(chart)
	g.Expect(err).NotTo(HaveOccurred())
	for i, document := range strings.Split(string(text), "\n---\n") {
		write(t, dir, fmt.Sprintf("a/b/%02d.YML", i), "\uFEFF---\r\n"+strings.ReplaceAll(document+"\n", "\n", "\r\n"))
	}
	write(t, dir, "README.md", "{{ no YAML")
	piped, err := readText(string(text), install.Choice{})
	g.Expect(err).NotTo(HaveOccurred())
	for _, got := range []*install.Manifest{piped, read(t, dir), read(t, dir, chart, dir)} {
		g.Expect(got.Pod("t")).To(Equal(want.Pod("t")))
		g.Expect(got.Fixtures("t")).To(Equal(want.Fixtures("t")))
		g.Expect(got.Grants).To(Equal(want.Grants))
		g.Expect(got.CRDs).To(Equal(want.CRDs))
	}
}

func write(t *testing.T, dir, name, text string) {
	t.Helper()
	path := filepath.Join(dir, name)
	NewWithT(t).Expect(os.MkdirAll(filepath.Dir(path), 0o700)).To(Succeed())
	NewWithT(t).Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
}

func deployment(name, containers string) string {
	return "{apiVersion: apps/v1, kind: Deployment, metadata: {name: " + name + ", namespace: ops}, spec: {template: {spec: {serviceAccountName: " +
		name + ", containers: [" + containers + "]}}}}\n---\n"
}

func TestWhichSubjectsAreTheOperator(t *testing.T) {
	for binding, bound := range map[string]bool{
		"ClusterRoleBinding, metadata: {name: b}, subjects: [{kind: ServiceAccount, name: op}]":                      true,
		"ClusterRoleBinding, metadata: {name: b}, subjects: [{kind: ServiceAccount, name: op, namespace: system}]":   true,
		"ClusterRoleBinding, metadata: {name: b}, subjects: [{kind: ServiceAccount, name: op, namespace: other}]":    false,
		"ClusterRoleBinding, metadata: {name: b}, subjects: [{kind: ServiceAccount, name: default, namespace: ops}]": false,
		"ClusterRoleBinding, metadata: {name: b}, subjects: [{kind: Group, name: 'system:serviceaccounts:ops'}]":     true,
		"ClusterRoleBinding, metadata: {name: b}, subjects: [{kind: Group, name: 'system:serviceaccounts:other'}]":   false,
		"ClusterRoleBinding, metadata: {name: b}, subjects: [{kind: User, name: 'system:serviceaccount:ops:op'}]":    true,
		"RoleBinding, metadata: {name: b, namespace: ops}, subjects: [{kind: ServiceAccount, name: op}]":             true,
		"RoleBinding, metadata: {name: b, namespace: other}, subjects: [{kind: ServiceAccount, name: op}]":           false,
		"ClusterRole, metadata: {name: view}, rules: [{apiGroups: ['*'], resources: ['*'], verbs: ['*']}]":           false,
	} {
		m, err := readText(deployment("op", "{name: a}")+"{apiVersion: rbac.authorization.k8s.io/v1, roleRef: {kind: ClusterRole, name: view}, kind: "+binding+"}", install.Choice{})
		if err != nil || len(m.Grants) > 0 != bound {
			t.Errorf("%s: got %v and the error %v", binding, m, err)
		}
	}
}

func TestChoosingTheOperator(t *testing.T) {
	g := NewWithT(t)
	two := deployment("a", "{name: x}") + deployment("b", "{name: z}, {name: w}")
	for _, c := range []struct {
		text   string
		choice install.Choice
		want   string
	}{
		{two, install.Choice{Deployment: "a"}, "x"},
		{two, install.Choice{Deployment: "b", Container: "w"}, "w"},
		{two + deployment("c", "{name: proxy}, {name: manager}"), install.Choice{}, "manager"},
		{deployment("db-operator-ui", "{name: ui}") + deployment("db-operator", "{name: op}"), install.Choice{}, "op"},
	} {
		g.Expect(readText(c.text, c.choice)).To(HaveField("Container", c.want))
	}
	for choice, want := range map[install.Choice]string{
		{}:                                `several Deployments: "a" (standard input:1), "b" (standard input:3); name the operator's with process.Deployment or --deployment`,
		{Deployment: "c"}:                 `has no Deployment "c", only "a"`,
		{Deployment: "b"}:                 `standard input:3: Deployment "b" has the containers z, w; name the operator's with process.Container or --container`,
		{Deployment: "b", Container: "v"}: `has no container "v", only z, w`,
	} {
		_, err := readText(two, choice)
		g.Expect(err).To(MatchError(ContainSubstring(want)))
	}
}

func TestABadManifestIsRefusedWithItsPlace(t *testing.T) {
	good := deployment("op", "{name: a}")
	for text, want := range map[string]string{
		"":            "standard input holds no Deployment, and no other Kubernetes object",
		"replicas: 1": "it holds no objects at all",
		"{apiVersion: v1, kind: Secret, metadata: {name: s}}":           "has no Deployment, from which the operator's arguments, env and rights are taken; it holds only Secret",
		"{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: s}}": `if the StatefulSet "s" at standard input:1 runs the operator`,
		deployment("op", ""):                                      `input:1: Deployment "op" has no containers`,
		good + deployment("op", "{name: b}"):                      `input:3: Deployment "op" is also at standard input:1, and the two differ`,
		deployment("op", "{name: a, args: 3}"):                    "input:1: Deployment: json: cannot unmarshal number",
		strings.Replace(good, "Deployment", "Deploymnet", 1):      "input:1: unknown kind Deploymnet in apps/v1; did you mean Deployment?",
		strings.Replace(good, "apps/v1", "extensions/v1beta1", 1): "did you mean apiVersion: apps/v1?",
		good + "{apiVersion: apiextensions.k8s.io/v1beta1, kind: CustomResourceDefinition, metadata: {name: c}}": "did you mean apiVersion: apiextensions.k8s.io/v1?",
		good + "metadata: {name: x}": "input:3: the object has no kind",
		good + "kind: [":             "the YAML does not parse",
		good + "kind: Secret\nmetadata:\n  name: {{ .Values.n }}":            "input:5: this is a Helm template",
		"{{- if .Values.rbac }}\nkind: Role\n{{- end }}":                     "input:1: this is a Helm template",
		"{apiVersion: kustomize.config.k8s.io/v1beta1, kind: Kustomization}": "`kustomize build .`",
	} {
		_, err := readText(text, install.Choice{})
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(want)), text)
	}
}

func TestAFolderThatNeedsBuildingIsRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, file := range []string{"config/crd/kustomization.yaml", "config/default/kustomization.yaml", "my chart/Chart.yaml", "docs/a.md"} {
		write(t, ".", file, "")
	}
	for path, want := range map[string]string{
		"config": "`kustomize build config/default`", "config/crd/kustomization.yaml": "`kustomize build config/crd`",
		"my chart": "`helm template --include-crds 'my chart'`", "docs": "holds no YAML or JSON file", "absent": "no such file or directory",
	} {
		_, err := install.Read([]string{path}, nil, install.Choice{})
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(want)))
	}
}
