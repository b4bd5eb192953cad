package main

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/seatrial/seatrial/clusters/check"
	"github.com/seatrial/seatrial/clusters/finding"
)

// unrendered returns a warning for each plain document of the members that is not among the rendered objects.
func unrendered(members []check.Member, rendered []*unstructured.Unstructured) (all finding.List) {
	id := func(object *unstructured.Unstructured) string { return kindName(object) + "/" + object.GetName() }
	printed := sets.New[string]()
	for _, object := range rendered {
		printed.Insert(id(object))
	}
	for _, m := range members {
		var found finding.List
		for i, object := range m.Next.Others {
			if object.GetKind() != "" && !printed.Has(id(object)) { // one without a kind has its finding
				found = append(found, finding.Warnf("doc-left-out", fmt.Sprintf("others[%d]", i), "%s %q is left out, since %s", object.GetKind(), object.GetName(), whyUnrendered(object)))
			}
		}
		all = append(all, m.Next.Locate(found)...)
	}
	return all
}

func whyUnrendered(object *unstructured.Unstructured) string {
	switch {
	case kindName(object) == "Namespace":
		return "--namespace moves all objects into one that must exist"
	case kindName(object) == "Secret":
		return "it is taken for the login of a BMC"
	case strings.HasSuffix(object.GroupVersionKind().Group, "seatrial.test"):
		return "the output has none of seatrial's own kinds"
	}
	return "the output has none of the kinds of EKS Anywhere and Tinkerbell"
}
