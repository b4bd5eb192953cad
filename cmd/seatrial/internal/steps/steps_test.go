package steps

import (
	"fmt"
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/envtest"
)

var widgets = definitions{{Spec: apiextensionsv1.CustomResourceDefinitionSpec{
	Group: "example.com", Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: "Widget"},
	Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{Name: "v1", Served: true}},
}}}

func widget(name string) string {
	return "{apiVersion: example.com/v1, kind: Widget, metadata: {name: " + name + ", namespace: shop}, spec: {ref: {name: shop, namespace: shop}, otherNamespace: far}}\n---\n"
}

func settings(name, value string) string {
	return "{apiVersion: v1, kind: ConfigMap, metadata: {name: " + name + "}, data: {v: " + value + "}}\n---\n"
}

func read(t *testing.T, own definitions, texts ...string) (*History, error) {
	t.Chdir(t.TempDir())
	var paths []string
	for i, text := range texts {
		paths = append(paths, fmt.Sprint(i+1))
		NewWithT(t).Expect(os.WriteFile(paths[i], []byte(text), 0o600)).To(Succeed())
	}
	return Read(paths, own)
}

func outline(h *History) string {
	parts := []string{fmt.Sprint(h.Constant)}
	for _, step := range h.Steps {
		parts = append(parts, fmt.Sprintf("%s: %v with %v", step.Path, step.Subject, step.Fixtures))
	}
	return strings.Join(parts, "\n")
}

func TestSubjectsAreReplacedAndFixturesStay(t *testing.T) {
	g := NewWithT(t)
	h, err := read(t, widgets,
		settings("fixed", "a")+"{apiVersion: v1, kind: Namespace, metadata: {name: shop}}",
		widget("a")+widget("b")+widget("b")+settings("changing", "a"),
		widget("a")+settings("late", "a")+settings("fixed", "a"),
		settings("changing", "b"))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(outline(h)).To(Equal(`[ConfigMap/fixed]
2: [Widget/a Widget/b] with [ConfigMap/changing]
3: [Widget/a] with [ConfigMap/changing ConfigMap/late]
4: [Widget/a] with [ConfigMap/changing ConfigMap/late]`))
	g.Expect([]string{h.Steps[1].Fixtures[0].Place(), h.Steps[2].Fixtures[0].Place()}).To(Equal([]string{"2:7", "4:1"}))
	g.Expect(h.movedTo("trial", h.Steps[0].Subject)[0]).To(HaveField("Object", HaveKeyWithValue("spec", map[string]any{
		"ref": map[string]any{"name": "shop", "namespace": "trial"}, "otherNamespace": "far",
	})))
}

func TestConstantFixturesFollowTheTrialsNamespace(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts a control plane")
	}
	g := NewWithT(t)
	h, err := read(t, widgets, widget("a")+settings("fixed", "db.default.svc"))
	g.Expect(err).NotTo(HaveOccurred())
	env := framework.NewEnv(envtest.Backend())
	defer func() { g.Expect(env.Stop(t.Context())).To(Succeed()) }()
	trial, err := h.Open(t.Context(), env)
	g.Expect(err).NotTo(HaveOccurred())
	var fixed corev1.ConfigMap
	g.Expect(trial.Client().Get(t.Context(), client.ObjectKey{Name: "fixed"}, &fixed)).To(Succeed())
	g.Expect(fixed.Data).To(HaveKeyWithValue("v", "db."+trial.Namespace()+".svc"))
}

func TestWithoutCRDsEveryObjectIsTheSubject(t *testing.T) {
	g := NewWithT(t)
	h, err := read(t, nil, settings("a", "x")+settings("b", "x"), settings("a", "z"))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(outline(h)).To(Equal("[]\n1: [ConfigMap/a ConfigMap/b] with []\n2: [ConfigMap/a] with []"))
}

func TestAWrongStepIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"":                                      "1 holds no Kubernetes object",
		settings("a", "x") + settings("a", "z"): "1:3: ConfigMap/a is also at 1:1",
		strings.Replace(widget("a"), "v1", "v2", 1):                    "1:1: example.com/v2 has no kind Widget; did you mean apiVersion: example.com/v1?",
		"{apiVersion: x.io/v1, kind: Quasar, metadata: {name: a}}":     "1:1: unknown kind Quasar in x.io/v1; there are CRDs only for Widget",
		"{apiVersion: v1, kind: Secret, metadata: {generateName: a-}}": "1:1: the Secret needs a metadata.name",
	} {
		_, err := read(t, widgets, text)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(want)))
	}
}
