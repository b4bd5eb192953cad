package diff_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/framework/internal/object/diff"
	"github.com/seatrial/seatrial/internal/secret"
)

func object(t *testing.T, text string) *unstructured.Unstructured {
	t.Helper()
	obj := &unstructured.Unstructured{}
	NewWithT(t).Expect(yaml.Unmarshal([]byte("{"+text+"}"), &obj.Object)).To(Succeed())
	return obj
}

func printed(found []diff.Mismatch) string {
	var lines []string
	for _, m := range found {
		lines = append(lines, m.String())
	}
	return strings.Join(lines, "\n")
}

func TestObjects(t *testing.T) {
	for name, c := range map[string]struct{ want, got, report string }{
		"equal":                    {"a: {b: [1]}", "a: {b: [1]}", ""},
		"fields in order of name":  {"b: 1, a: x", "b: 2, a: z", "a: wanted \"x\", got \"z\"\nb: wanted 1, got 2"},
		"a number is not a string": {"a: 1", "a: '1'", `a: wanted 1, got "1"`},
		"missing and extra":        {"a: 1", "b: false", "a: wanted 1, got nothing\nb: wanted nothing, got false"},
		"within a missing map":     {"spec: {a: 1, b: 2}", "", "spec.a: wanted 1, got nothing\nspec.b: wanted 2, got nothing"},
		"an empty map counts":      {"emptyDir: {}", "", "emptyDir: wanted {}, got nothing"},
		"null is absent":           {"a: null", "", ""},
		"a label":                  {"metadata: {labels: {app: a}}", "metadata: {labels: {app: b}}", `metadata.labels[app]: wanted "a", got "b"`},
		"a key that is no field":   {"limits: {a.b/c: 1}", "limits: {a.b/c: 2}", "limits[a.b/c]: wanted 1, got 2"},
		"a list by position":       {"args: [a, b]", "args: [a, c]", `args[1]: wanted "b", got "c"`},
		"a longer list":            {"args: [a]", "args: [a, b]", `args: wanted ["a"], got ["a","b"]`},
		"a list by name":           {"l: [{name: a, v: 1}, {name: b}]", "l: [{name: b}, {name: a, v: 2}]", "l[a].v: wanted 1, got 2"},
		"another named entry":      {"l: [{name: a}]", "l: [{name: b}]", "l[a]: wanted {\"name\":\"a\"}, got nothing\nl[b]: wanted nothing, got {\"name\":\"b\"}"},
		"only the order":           {"l: [{name: a}, {name: b}]", "l: [{name: b}, {name: a}]", "l: wanted the order a, b, got b, a"},
		"a name that is repeated":  {"l: [{name: a, v: 1}, {name: a, v: 2}]", "l: [{name: a, v: 1}, {name: a, v: 3}]", "l[1].v: wanted 2, got 3"},
		"conditions by type":       {"c: [{type: Ready, status: 'True'}]", "c: [{type: Ready, status: 'False'}]", `c[Ready].status: wanted "True", got "False"`},
		"bookkeeping": {
			"metadata: {resourceVersion: '1', generation: 1, managedFields: [{manager: a}]}, spec: {generation: 1}",
			"metadata: {resourceVersion: '2', generation: 2, managedFields: [{manager: b}]}, spec: {generation: 2}",
			"spec.generation: wanted 1, got 2",
		},
		"a long value is cut": {"a: " + strings.Repeat("é", 300), "", `a: wanted "` + strings.Repeat("é", 199) + "…, got nothing"},
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(printed(diff.Objects(object(t, c.want), object(t, c.got)))).To(Equal(c.report))
		})
	}
}

func TestSecretsAreComparedButNotShown(t *testing.T) {
	const both = ": wanted " + secret.Mark + ", got " + secret.Other
	const ofSecret = "apiVersion: v1, kind: Secret, "
	for name, c := range map[string]struct{ want, got, report string }{
		"equal":          {"password: hunter2", "password: hunter2", ""},
		"a field":        {"password: hunter2", "password: hunter3", "password" + both},
		"missing":        {"password: hunter2", "", "password: wanted " + secret.Mark + ", got nothing"},
		"empty":          {"password: hunter2", "password: ''", "password: wanted " + secret.Mark + `, got ""`},
		"a Secret's key": {ofSecret + "data: {k: aHVudGVyMg==}", ofSecret + "data: {k: aHVudGVyMw==}", "data[k]" + both},
		"a variable":     {"env: [{name: DB_PASSWORD, value: hunter2}]", "env: [{name: DB_PASSWORD, value: hunter3}]", "env[DB_PASSWORD].value" + both},
		"within a text": {
			"url: 'postgres://me:hunter2@db'", "url: 'postgres://me:hunter3@db'",
			`url: wanted "postgres://me:` + secret.Mark + `@db", got the same with ` + secret.Other,
		},
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(printed(diff.Objects(object(t, c.want), object(t, c.got)))).To(Equal(c.report))
		})
	}
}

func TestNumbersOfDifferentGoTypesAreTheSame(t *testing.T) {
	NewWithT(t).Expect(diff.Values("n", int64(3), 3.0)).To(BeEmpty())
}

func TestSets(t *testing.T) {
	const a, b = "kind: K, metadata: {name: a}", "kind: K, metadata: {name: b}"
	for name, c := range map[string]struct {
		want, got []string
		report    string
	}{
		"in another order":        {[]string{a, b}, []string{b, a}, ""},
		"one object on each side": {[]string{a}, []string{b}, `metadata.name: wanted "a", got "b"`},
		"a field":                 {[]string{a, b + ", v: 1"}, []string{a, b + ", v: 2"}, `K "b" v: wanted 1, got 2`},
		"a missing object":        {[]string{a, b}, []string{a}, `K "b": wanted it to exist, got nothing`},
		"one more of a name":      {[]string{a}, []string{a, a}, `K "a": wanted nothing, got one more`},
		"another namespace": {
			[]string{a, b}, []string{a, "kind: K, metadata: {name: b, namespace: other}"},
			"K \"b\": wanted it to exist, got nothing\nK \"b\": wanted nothing, got one more",
		},
		"an ignored field": {[]string{a + ", ignored: 1"}, []string{a + ", ignored: 2"}, ""},
		"ignored objects":  {[]string{a, "kind: Ignored, metadata: {name: x}"}, []string{a, "kind: Ignored, metadata: {name: z}"}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			all := func(texts []string) (objects []*unstructured.Unstructured) {
				for _, text := range texts {
					objects = append(objects, object(t, text))
				}
				return objects
			}
			ignored := func(obj *unstructured.Unstructured, path string) bool {
				return path == "ignored" || path == "" && obj.GetKind() == "Ignored"
			}
			NewWithT(t).Expect(printed(diff.Sets(all(c.want), all(c.got), ignored))).To(Equal(c.report))
		})
	}
}

func TestUnder(t *testing.T) {
	for path, want := range map[string]bool{"spec.port": true, "spec.port.name": true, "spec.port[0]": true, "spec.ports": false, "spec": false} {
		NewWithT(t).Expect(diff.Under(path, "spec.port")).To(Equal(want), path)
	}
}
