package fill_test

import (
	"encoding/json"
	"math"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/fillers/fill"
)

type untypedFiller = fill.Filler[unstructured.Unstructured]

func containersOf(p *corev1.Pod) *[]corev1.Container { return &p.Spec.Containers }

func WithVariable(container, name, value string) podFiller {
	return fill.Entry(containersOf, container, fill.Entry(func(c *corev1.Container) *[]corev1.EnvVar { return &c.Env }, name,
		fill.Set(func(v *corev1.EnvVar) { v.Value = value })))
}

func WithUser(id *int64) podFiller {
	return fill.Set(func(p *corev1.Pod) { fill.Ensure(&p.Spec.SecurityContext).RunAsUser = id })
}

func RemoveHost() podFiller { return WithHost("") }

// removeAndCheck stands for a helper of a test, which is no filler but builds some.
func removeAndCheck() []string {
	return []string{WithHost("").Origin().Name, RemoveHost().Origin().Name}
}

func removeSize() untypedFiller { return fill.RemoveField("spec.size") }

func removedSize() untypedFiller { return fill.RemoveField("spec.size") }

func TestAFunctionThatRemovesNamesItsFiller(t *testing.T) {
	g := NewWithT(t)
	g.Expect(RemoveHost().Origin().String()).To(Equal(here("RemoveHost")))
	g.Expect(removeAndCheck()).To(Equal([]string{"WithHost", "RemoveHost"}))
	g.Expect(removedSize().Origin().Name).To(Equal("fill.RemoveField"))
	remove, origin := removeSize(), here("removeSize")
	_, writes, err := fill.Trace(&unstructured.Unstructured{}, fill.Field("spec", map[string]int{"size": 1, "zones": 2}), remove)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(writes[len(writes)-1].String()).To(Equal("spec.size = (removed) by " + origin))
}

func TestEnsureKeepsWhatIsThereAndSharesNothing(t *testing.T) {
	g := NewWithT(t)
	id := int64(7)
	base := &corev1.Pod{Spec: corev1.PodSpec{SecurityContext: &corev1.PodSecurityContext{FSGroup: new(int64(1))}}}
	pod, err := fill.Apply(base, WithUser(&id))
	g.Expect(err).NotTo(HaveOccurred())
	id++
	g.Expect(pod.Spec.SecurityContext).To(Equal(&corev1.PodSecurityContext{FSGroup: new(int64(1)), RunAsUser: new(int64(7))}))
	g.Expect(base.Spec.SecurityContext.RunAsUser).To(BeNil())
}

func TestEntry(t *testing.T) {
	g := NewWithT(t)
	last, origin := WithVariable("db", "A", "3"), here("WithVariable")
	pod, writes, err := fill.Trace(&corev1.Pod{}, WithVariable("db", "A", "1"), WithVariable("db", "B", "2"), last)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(pod.Spec.Containers).To(Equal([]corev1.Container{{Name: "db", Env: []corev1.EnvVar{{Name: "A", Value: "3"}, {Name: "B", Value: "2"}}}}))
	g.Expect(writes[len(writes)-1].String()).To(Equal(`spec.containers[db].env[A].value = "3" by ` + origin))

	list, err := fill.Apply(&corev1.PodList{}, fill.Entry(func(l *corev1.PodList) *[]corev1.Pod { return &l.Items }, "db-0", WithHost("a")))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(list.Items).To(ConsistOf(And(HaveField("Name", "db-0"), HaveField("Spec.Hostname", "a"))))

	twins := &corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "db"}, {Name: "db"}}}}
	for want, f := range map[string]podFiller{
		`more than one entry has the name "db"`:             fill.Entry(containersOf, "db"),
		"the name of the entry is empty":                    fill.Entry(containersOf, ""),
		"has returned nil":                                  fill.Entry(func(*corev1.Pod) *[]corev1.Container { return nil }, "db"),
		"v1.Toleration is not a struct with a string field": fill.Entry(func(p *corev1.Pod) *[]corev1.Toleration { return &p.Spec.Tolerations }, "db"),
		"string is not a struct":                            fill.Entry(func(p *corev1.Pod) *[]string { return &p.Finalizers }, "db"),
	} {
		_, err := fill.Apply(twins, f)
		g.Expect(err).To(MatchError(And(HavePrefix("fill.Entry (parts_test.go:"), ContainSubstring(want), Not(ContainSubstring("panic")))))
	}
}

func untyped(t *testing.T, text string) *unstructured.Unstructured {
	t.Helper()
	obj := &unstructured.Unstructured{}
	NewWithT(t).Expect(json.Unmarshal([]byte(text), &obj.Object)).To(Succeed())
	return obj
}

func TestField(t *testing.T) {
	const list = `{"l": [{"name": "a", "x": 1}, {"name": "b"}]}`
	for _, c := range []struct {
		before string
		filler untypedFiller
		after  string
	}{
		{`null`, fill.Field("a.b", uint8(1)), `{"a": {"b": 1}}`},
		{`{"a": null}`, fill.Field("a.b", nil), `{"a": {"b": null}}`},
		{`{"a": {"b": 1, "c": 2}}`, fill.Field("a", map[string]bool{"d": true}), `{"a": {"d": true}}`},
		{`{}`, fill.Field("a", resource.MustParse("1Gi")), `{"a": "1Gi"}`},
		{`{}`, fill.Field("labels[app]", "db"), `{"labels": {"app": "db"}}`},
		{`{}`, fill.Field("files[a.conf].mode", 1), `{"files": [{"name": "a.conf", "mode": 1}]}`},
		{`{"files": {}}`, fill.Field("files[a.conf].mode", 1), `{"files": {"a.conf": {"mode": 1}}}`},
		{`{}`, fill.Field("labels[a.io/b]", "c"), `{"labels": {"a.io/b": "c"}}`},
		{`{}`, fill.Field("s.volumeClaimTemplates[a].x", 1), `{"s": {"volumeClaimTemplates": [{"metadata": {"name": "a"}, "x": 1}]}}`},
		{`{"l": [{"metadata": {"name": "a"}}]}`, fill.Field("l[b].x", 1), `{"l": [{"metadata": {"name": "a"}}, {"metadata": {"name": "b"}, "x": 1}]}`},
		{`{"l": [{"hostname": "a"}]}`, fill.Field("l[a]", map[string]int{"x": 1}), `{"l": [{"hostname": "a", "x": 1}]}`},
		{`{"l": [{"name": "a"}]}`, fill.Field("l[b].hostname", "h"), `{"l": [{"name": "a"}, {"name": "b", "hostname": "h"}]}`},
		{`{}`, fill.Field("[a.b]", 1), `{"a.b": 1}`},
		{`{"m": {}}`, fill.Field("m[0].x", 1), `{"m": {"0": {"x": 1}}}`},
		{`{}`, fill.Field("args[0]", "x"), `{"args": ["x"]}`},
		{`{}`, fill.Field("env[A]", corev1.EnvVar{Value: "1"}), `{"env": [{"name": "A", "value": "1"}]}`},
		{list, fill.Field("l[b].x", 2), `{"l": [{"name": "a", "x": 1}, {"name": "b", "x": 2}]}`},
		{list, fill.Field("l[0].x", 2), `{"l": [{"name": "a", "x": 2}, {"name": "b"}]}`},
		{list, fill.Field("l[c].x", 2), `{"l": [{"name": "a", "x": 1}, {"name": "b"}, {"name": "c", "x": 2}]}`},
		{list, fill.RemoveField("l[a]"), `{"l": [{"name": "b"}]}`},
		{list, fill.RemoveField("l[a].x"), `{"l": [{"name": "a"}, {"name": "b"}]}`},
	} {
		g := NewWithT(t)
		obj, err := fill.Apply(untyped(t, c.before), c.filler)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(json.Marshal(obj.DeepCopy().Object)).To(MatchJSON(c.after), "%s", c.filler.Origin())
	}
}

func TestFieldSaysWhatIsWrong(t *testing.T) {
	base := untyped(t, `{"n": 1, "l": [{"name": "a"}], "twins": [{"name": "a"}, {"name": "a"}]}`)
	for _, c := range []struct {
		filler untypedFiller
		want   string
	}{
		{fill.Field("", 1), "is not a path"},
		{fill.Field("a..b", 1), "is not a path"},
		{fill.Field("a[b", 1), "is not a path"},
		{fill.Field("a[b]c", 1), "is not a path"},
		{fill.Field("n.x", 1), `n is a float64, which has no "x"`},
		{fill.Field("l.a", 1), "l is a list"},
		{fill.Field("l[2]", 1), "l has a length of 1, so it has no index 2"},
		{fill.Field("data[8080]", 1), "write data.8080"},
		{fill.Field("l[-1]", 1), "no index -1"},
		{fill.Field("l[b]", 1), "must be an object"},
		{fill.Field("twins[a].x", 1), "more than one entry"},
		{fill.Field("n", func() {}), "the value for n"},
		{fill.Field("n", math.NaN()), "the value for n"},
		{fill.RemoveField("m.x"), `there is no "m", only l, n, twins`},
		{fill.RemoveField("l[b]"), `there is no "b", only a`},
		{fill.RemoveField("l[1]"), "no index 1"},
	} {
		_, err := fill.Apply(base, c.filler)
		NewWithT(t).Expect(err).To(MatchError(And(HavePrefix(c.filler.Origin().String()), ContainSubstring(c.want), Not(ContainSubstring("panic")))))
	}
}

func TestFieldKeepsWholeNumbersAndSharesNothing(t *testing.T) {
	g := NewWithT(t)
	value := map[string]any{"n": math.MaxInt64}
	filler := fill.Field("spec", value)
	value["later"] = true
	first, err := fill.Apply(&unstructured.Unstructured{}, filler, fill.Field("spec.n", 1))
	g.Expect(err).NotTo(HaveOccurred())
	second, err := fill.Apply(&unstructured.Unstructured{}, filler)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(first.Object["spec"]).To(Equal(map[string]any{"n": int64(1)}))
	g.Expect(second.Object["spec"]).To(Equal(map[string]any{"n": int64(math.MaxInt64)}))
	g.Expect(value).To(Equal(map[string]any{"n": math.MaxInt64, "later": true}))
}
