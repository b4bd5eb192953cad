package diff

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Sets compares two lists of objects, paired by kind, namespace and name; those that share all three, in order.
// Unless both lists hold just one object, each path starts with the object that it is in.
// ignored is asked about each path, and with an empty one about an object that only one list has.
func Sets(want, got []*unstructured.Unstructured, ignored func(obj *unstructured.Unstructured, path string) bool) []Mismatch {
	var found []Mismatch
	lone := len(want) == 1 && len(got) == 1
	got = slices.Clone(got)
	for _, w := range want {
		i := slices.IndexFunc(got, func(g *unstructured.Unstructured) bool {
			return lone || Label(g) == Label(w) && g.GetNamespace() == w.GetNamespace()
		})
		if i < 0 {
			if !ignored(w, "") {
				found = append(found, Mismatch{Path: Label(w), Want: "it to exist", Got: Absent})
			}
			continue
		}
		for _, m := range Objects(w, got[i]) {
			if ignored(w, m.Path) {
				continue
			}
			if !lone {
				m.Path = Label(w) + " " + m.Path
			}
			found = append(found, m)
		}
		got = slices.Delete(got, i, i+1)
	}
	for _, g := range got {
		if !ignored(g, "") {
			found = append(found, Mismatch{Path: Label(g), Want: Absent, Got: "one more"})
		}
	}
	return found
}

// Label names an object in a message.
func Label(obj *unstructured.Unstructured) string {
	return fmt.Sprintf("%s %q", obj.GetKind(), obj.GetName())
}
