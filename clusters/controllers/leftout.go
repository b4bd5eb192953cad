package controllers

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/clusters/internal/desired"
	"github.com/seatrial/seatrial/framework"
)

// sieve takes out of manifests what has no place in a trial, and keeps a list of it.
type sieve struct {
	// simulated says that no container runs, so that nothing can answer the API server's calls.
	simulated bool
	leftOut   []framework.Omission
}

// sift returns the objects that stay. It changes them and their component sets in place.
func (s *sieve) sift(objects []desired.Object) []desired.Object {
	return slices.DeleteFunc(objects, func(object desired.Object) bool {
		switch object := object.(type) {
		case *unstructured.Unstructured:
			return s.drops(object)
		case *v1alpha1.ComponentSet:
			s.siftSet(object)
		}
		return false
	})
}

func (s *sieve) siftSet(set *v1alpha1.ComponentSet) {
	before := len(s.leftOut)
	set.Spec.Manifests = slices.DeleteFunc(set.Spec.Manifests, func(m unstructured.Unstructured) bool { return s.drops(&m) })
	var notes []string
	for i := before; i < len(s.leftOut); i++ {
		notes = append(notes, s.leftOut[i].String())
	}
	if len(notes) > 0 {
		metav1.SetMetaDataAnnotation(&set.ObjectMeta, desired.LeftOutAnnotation, strings.Join(notes, "; "))
	}
}

const unanswered = "no container runs here that could answer the API server's calls"

// testAddresses is the range from which a simulated cluster gives Services their addresses.
var testAddresses = netip.MustParsePrefix("198.19.128.0/17")

// drops reports whether an object is left out whole. It removes the parts that are left out of any other.
func (s *sieve) drops(object *unstructured.Unstructured) bool {
	note := func(part, reason string) bool {
		s.leftOut = append(s.leftOut, framework.Omission{Kind: object.GetKind(), Name: cmp.Or(object.GetName(), object.GetGenerateName()), Part: part, Reason: reason})
		return part == ""
	}
	text := func(path ...string) string {
		value, _, _ := unstructured.NestedString(object.Object, path...)
		return value
	}
	if hooks := object.GetAnnotations()["helm.sh/hook"]; hooks != "" && !strings.Contains(hooks, "install") {
		return note("", "it is a Helm hook that does not run at an install ("+hooks+")")
	}
	if level := object.GetLabels()["pod-security.kubernetes.io/enforce"]; object.GetKind() == "Namespace" && level != "" && level != "privileged" {
		return note("", "a trial has its own, which does not enforce the pod security level "+level)
	}
	if !s.simulated {
		return false
	}
	switch object.GroupVersionKind().GroupKind().String() {
	case "MutatingWebhookConfiguration.admissionregistration.k8s.io", "ValidatingWebhookConfiguration.admissionregistration.k8s.io":
		return note("", unanswered)
	case "APIService.apiregistration.k8s.io":
		return text("spec", "service", "name") != "" && note("", unanswered)
	case "CustomResourceDefinition.apiextensions.k8s.io":
		if text("spec", "conversion", "strategy") == "Webhook" {
			unstructured.RemoveNestedField(object.Object, "spec", "conversion")
			note("conversion webhook", unanswered)
		}
	case "Service":
		if address, err := netip.ParseAddr(text("spec", "clusterIP")); err == nil && !testAddresses.Contains(address) {
			unstructured.RemoveNestedField(object.Object, "spec", "clusterIP")
			unstructured.RemoveNestedField(object.Object, "spec", "clusterIPs")
			note("clusterIP", "a simulated cluster has other addresses")
		}
	}
	return false
}

// ofOtherControllers lists the documents that no trial applies.
func ofOtherControllers(config *clusters.Config) (leftOut []framework.Omission) {
	for _, document := range config.Others {
		if desired.OfOtherControllers(document) {
			leftOut = append(leftOut, framework.Omission{Kind: document.GetKind(), Name: document.GetName(), Reason: "nothing in a trial acts on it"})
		}
	}
	return leftOut
}
