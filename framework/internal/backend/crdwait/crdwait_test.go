package crdwait

import (
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestDiscoveryMustAgreeWithTheCRD(t *testing.T) {
	widgets := &crd{Spec: apiextensionsv1.CustomResourceDefinitionSpec{
		Group: "example.test", Scope: apiextensionsv1.NamespaceScoped,
		Names:    apiextensionsv1.CustomResourceDefinitionNames{Plural: "widgets"},
		Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{Name: "v1"}, {Name: "v2", Served: true}, {Name: "v3", Served: true}},
	}}
	list := func(groupVersion, resource string, namespaced bool) *metav1.APIResourceList {
		return &metav1.APIResourceList{GroupVersion: groupVersion, APIResources: []metav1.APIResource{{Name: resource, Namespaced: namespaced}}}
	}
	type lists = []*metav1.APIResourceList
	v2, v3 := list("example.test/v2", "widgets", true), list("example.test/v3", "widgets", true)
	for name, c := range map[string]struct {
		lists lists
		want  bool
	}{
		"every served version":               {lists{v2, v3}, true},
		"nothing":                            {nil, false},
		"one version of two":                 {lists{v2}, false},
		"a version that is no longer served": {lists{list("example.test/v1", "widgets", true), v2, v3}, false},
		"another kind in that version":       {lists{list("example.test/v1", "gadgets", true), v2, v3}, true},
		"the old scope":                      {lists{v2, list("example.test/v3", "widgets", false)}, false},
		"another group":                      {lists{v2, list("other.test/v3", "widgets", true)}, false},
	} {
		if got := discovered(widgets, c.lists); got != c.want {
			t.Errorf("%s: got %t, want %t", name, got, c.want)
		}
	}
}
