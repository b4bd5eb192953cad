package ownership

import (
	"context"
	"net/http"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/framework/internal/object/trialname"
	"github.com/seatrial/seatrial/framework/internal/traffic"
)

// Host is the cluster that a trial runs on.
type Host struct {
	// OwnNodes says that each trial has Nodes of its own, to which its namespaces must keep their pods.
	OwnNodes bool
	// Adopt is told of each object that the trial creates outside its first namespace, before its creator has the answer.
	Adopt func(ctx context.Context, kind schema.GroupKind, obj metav1.Object) error
}

// Namespaces returns the trial's first namespace and all that it has created, whether or not they still exist.
// The channel is closed when there is one more.
func (s *Set) Namespaces() (names []string, grown <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.namespaces), s.grown
}

// HasNamespace reports whether a namespace is one of the trial's.
func (s *Set) HasNamespace(name string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Contains(s.namespaces, name)
}

// End says that the trial is over. What a client of it creates from now on is nobody's.
func (s *Set) End() { s.ended.Store(true) }

// addNamespace needs the mutex.
func (s *Set) addNamespace(name string) {
	if !slices.Contains(s.namespaces, name) {
		s.namespaces = append(s.namespaces, name)
		close(s.grown)
		s.grown = make(chan struct{})
	}
}

// markNamespace does what an admission webhook would. It gives the trial's marks to a namespace
// that the request may create, and keeps them on one that has them. Others are left as they are.
func (s *Set) markNamespace(req *http.Request, r traffic.Request) (*http.Request, error) {
	live := &unstructured.Unstructured{}
	if r.Verb != "create" {
		found, err := s.get(req.Context(), namespaces, "", r.Name)
		if err != nil || found != nil && found.GetLabels()[trialname.Label] != s.namespace {
			return req, err
		}
		if found != nil {
			live = found
		}
	}
	if r.Body == nil {
		return traffic.ExtendJSONPatch(req, live, func(patched *unstructured.Unstructured) { s.markAll(patched, live, false) })
	}
	s.markAll(r.Body, live, traffic.Merges(req))
	return traffic.Replace(req, r.Body)
}

func (s *Set) markAll(body, live *unstructured.Unstructured, patch bool) {
	mark(body, "labels", trialname.Label, live.GetLabels(), patch, func(string) string { return s.namespace })
	if s.host.OwnNodes {
		ours := trialname.Label + "=" + s.namespace
		mark(body, "annotations", trialname.NodeSelector, live.GetAnnotations(), patch, func(selector string) string {
			if strings.Contains(selector, ours) {
				return selector
			}
			return strings.TrimPrefix(selector+","+ours, ",")
		})
	}
}

// mark sets a label or an annotation in an object, or in a merge patch that would change it.
// What is no map is left for the API server to refuse.
func mark(body *unstructured.Unstructured, field, key string, live map[string]string, patch bool, value func(given string) string) {
	given, present, _ := unstructured.NestedFieldNoCopy(body.Object, "metadata", field)
	entries, isMap := given.(map[string]any)
	if _, touched := entries[key]; given != nil && !isMap || patch && (!present || isMap && !touched) {
		return
	}
	if !isMap {
		entries = map[string]any{}
		for other := range live {
			if patch { // which was to take all of them off
				entries[other] = nil
			}
		}
	}
	text, _ := entries[key].(string)
	entries[key] = value(text)
	_ = unstructured.SetNestedField(body.Object, entries, "metadata", field)
}
