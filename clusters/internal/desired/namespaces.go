package desired

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/seatrial/seatrial/internal/served"
)

// Move puts the namespaced objects into one namespace, in place, and drops the Namespaces. Bindings
// follow the ServiceAccounts that move, and webhooks the Services. A kind that is neither built in
// nor defined among the objects counts as namespaced.
func Move(objects []*unstructured.Unstructured, namespace string) []*unstructured.Unstructured {
	move(objects, func(string) string { return namespace })
	return slices.DeleteFunc(objects, isNamespace)
}

// Place puts the plain objects of a config into a trial's namespace, in place, and drops their Namespaces.
// A namespace that cannot be merged with the earlier ones stays apart: it becomes a further namespace
// of the trial, whose object comes first in the result.
func Place(objects []Object, trial string) []Object {
	objects = slices.DeleteFunc(objects, isNamespace)
	plain := slices.DeleteFunc(slices.Clone(objects), func(o Object) bool { return !IsPlain(o) })
	var further []Object
	apart := map[string]string{}
	for _, home := range unmergeable(objects) {
		apart[home] = strings.TrimRight(fmt.Sprintf("%.63s", trial+"-"+home), "-")
		further = append(further, &unstructured.Unstructured{Object: map[string]any{
			"apiVersion": "v1", "kind": "Namespace", "metadata": map[string]any{"name": apart[home]},
		}})
	}
	move(plain, func(from string) string { return cmp.Or(apart[homeOf(from)], trial) })
	return append(further, objects...)
}

func homeOf(namespace string) string { return cmp.Or(namespace, corev1.NamespaceDefault) }

func kindOf(object Object) schema.GroupKind {
	return object.GetObjectKind().GroupVersionKind().GroupKind()
}

func isNamespace[O Object](object O) bool {
	return kindOf(object) == schema.GroupKind{Kind: "Namespace"}
}

// scopeAmong returns a function that reports whether one of the objects is namespaced.
func scopeAmong[O Object](objects []O) func(Object) bool {
	unscoped := sets.New[schema.GroupKind]()
	for _, kind := range served.BuiltIn() {
		if served.IsClusterScoped(kind.Kind) {
			unscoped.Insert(kind.GroupKind())
		}
	}
	for _, object := range objects {
		if crd, untyped := Object(object).(*unstructured.Unstructured); untyped {
			scope, _, _ := unstructured.NestedString(crd.Object, "spec", "scope")
			if kind, ok := DefinedKind(crd); ok && scope == "Cluster" {
				unscoped.Insert(kind)
			}
		}
	}
	return func(object Object) bool { return !unscoped.Has(kindOf(object)) }
}

func move[O Object](objects []O, to func(from string) string) {
	namespaced, moved := scopeAmong(objects), map[[3]string]string{}
	for _, object := range objects {
		namespace := ""
		if namespaced(object) {
			namespace = to(object.GetNamespace())
		}
		moved[[3]string{kindOf(object).String(), object.GetNamespace(), object.GetName()}] = namespace
		object.SetNamespace(namespace)
	}
	for _, object := range objects {
		if plain, untyped := Object(object).(*unstructured.Unstructured); untyped {
			for kind, references := range referencesIn(plain) {
				for _, reference := range references {
					from, _ := reference["namespace"].(string)
					name, _ := reference["name"].(string)
					if namespace := cmp.Or(moved[[3]string{kind, from, name}], moved[[3]string{kind, "", name}]); namespace != "" {
						reference["namespace"] = namespace
					}
				}
			}
		}
	}
}

// referencesIn returns the parts of an object that give the namespace and the name of another, by that one's kind.
func referencesIn(object *unstructured.Unstructured) map[string][]map[string]any {
	references := map[string][]map[string]any{}
	add := func(kind string, within any, path ...string) {
		fields, _ := within.(map[string]any)
		found, _, _ := unstructured.NestedFieldNoCopy(fields, path...)
		if reference, _ := found.(map[string]any); reference != nil {
			references[kind] = append(references[kind], reference)
		}
	}
	subjects, _ := object.Object["subjects"].([]any)
	for _, entry := range subjects {
		if subject, _ := entry.(map[string]any); subject["kind"] == "ServiceAccount" {
			add("ServiceAccount", subject)
		}
	}
	switch kindOf(object).Group {
	case "admissionregistration.k8s.io":
		webhooks, _ := object.Object["webhooks"].([]any)
		for _, webhook := range webhooks {
			add("Service", webhook, "clientConfig", "service")
		}
	case "apiextensions.k8s.io":
		add("Service", object.Object, "spec", "conversion", "webhook", "clientConfig", "service")
	case "apiregistration.k8s.io":
		add("Service", object.Object, "spec", "service")
	}
	return references
}
