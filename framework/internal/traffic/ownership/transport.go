package ownership

import (
	"context"
	"net/http"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clienttransport "k8s.io/client-go/transport"

	"github.com/seatrial/seatrial/framework/internal/object/trialname"
	"github.com/seatrial/seatrial/framework/internal/traffic"
)

// ForTest carries the requests of the test. The cluster-scoped objects that it creates get the trial's label.
func (s *Set) ForTest(next http.RoundTripper) http.RoundTripper {
	return clienttransport.NewUserAgentRoundTripper("seatrial", &transport{set: s, next: next, sender: "test", labels: true})
}

// ForAdoption is [Set.ForTest] for namespaces and DaemonSets, which work only if the cluster knows whose they are. All other requests just pass.
func (s *Set) ForAdoption(next http.RoundTripper) http.RoundTripper {
	return &transport{set: s, next: next, sender: "test", onlyAdopts: true}
}

// ForReconciler carries the requests of the reconciler. Under [Set.Guard], its lists and watches show only the trial's objects.
func (s *Set) ForReconciler(next http.RoundTripper) http.RoundTripper {
	return &transport{set: s, next: next, sender: "reconciler", hides: s.Guarded()}
}

type transport struct {
	set                       *Set
	next                      http.RoundTripper
	sender                    string
	labels, hides, onlyAdopts bool
}

// WrappedRoundTripper lets client-go reach the connections beneath.
func (t *transport) WrappedRoundTripper() http.RoundTripper { return t.next }

func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	s := t.set
	r, ok := traffic.Parse(req)
	ok = ok && (!t.onlyAdopts || r.Resource == namespaces || r.Resource == appsv1.SchemeGroupVersion.WithResource("daemonsets"))
	if ok && !r.Reads() {
		s.noteManager(req)
	}
	inside := r.Namespace == s.namespace
	if !ok || inside && !s.Guarded() {
		return t.next.RoundTrip(req)
	}
	req, err := r.ReadBody(req)
	if err == nil && r.Stores() {
		err = s.noteFinalizers(req.Context(), r)
	}
	if err != nil {
		return nil, err
	}
	writes := r.Stores() || r.Streams()
	if inside || !writes && !t.hides {
		return t.next.RoundTrip(req)
	}
	kind, err := r.Kind(s.mapper)
	if err != nil {
		kind = r.Resource.GroupVersion().WithKind(r.Resource.Resource) // the API server will most likely not know it either
	}
	if !writes {
		return t.read(req, r, kind.GroupKind())
	}

	if s.Guarded() {
		objection, err := s.objection(req, r, kind.GroupKind())
		if err != nil {
			traffic.Drop(req)
			return nil, err
		}
		if objection != "" {
			refusal := refusal(t.sender, r, kind.Kind, objection)
			s.refused(refusal)
			return traffic.Refuse(req, apierrors.NewForbidden(r.Resource.GroupResource(), r.Name, refusal))
		}
	}
	if s.ended.Load() {
		return t.next.RoundTrip(req)
	}
	if r.Resource == namespaces && r.Subresource == "" && !strings.HasPrefix(r.Verb, "delete") {
		if req, err = s.markNamespace(req, r); err != nil {
			return nil, err
		}
	}
	if r.Subresource != "" || r.Verb != "create" && r.Verb != "update" && !traffic.Applies(req) {
		return t.next.RoundTrip(req) // it cannot create anything
	}
	if t.labels && r.Namespace == "" && r.Resource != namespaces && r.Body != nil {
		if req, err = s.label(req, r); err != nil {
			return nil, err
		}
	}
	return t.send(req, r, kind)
}

// label marks an object that the request is about to create. A later apply must
// bring the label again, or it would take it off. Other objects are left as they are.
func (s *Set) label(req *http.Request, r traffic.Request) (*http.Request, error) {
	if r.Verb != "create" {
		live, err := s.get(req.Context(), r.Resource, "", r.Name)
		if err != nil {
			return nil, err
		}
		if live != nil && live.GetLabels()[trialname.Label] != s.namespace {
			return req, nil
		}
	}
	labels := r.Body.GetLabels()
	if labels == nil {
		// That is also the answer for labels that are no strings, which the API server should get to refuse.
		if given, _, _ := unstructured.NestedFieldNoCopy(r.Body.Object, "metadata", "labels"); given != nil {
			return req, nil
		}
		labels = map[string]string{}
	}
	labels[trialname.Label] = s.namespace
	r.Body.SetLabels(labels)
	return traffic.Replace(req, r.Body)
}

// answerLimit is the API server's own limit on a request.
const answerLimit = time.Minute

// send notes what a request creates. It waits for the answer even if the caller
// does not, since the object would otherwise be unknown, and so left behind.
func (t *transport) send(req *http.Request, r traffic.Request, kind schema.GroupVersionKind) (*http.Response, error) {
	if err := req.Context().Err(); err != nil {
		return nil, err
	}
	s, answered := t.set, make(chan struct{})
	var olderClaims []unstructured.Unstructured
	if kind.GroupKind() == statefulSetKind {
		var err error
		if olderClaims, err = s.claimsIn(req.Context(), r.Namespace); err != nil {
			traffic.Drop(req)
			return nil, err
		}
	}
	s.mu.Lock()
	s.sending[answered] = true
	s.mu.Unlock()
	var outcome struct {
		resp *http.Response
		err  error
	}
	go func() {
		defer close(answered)
		ctx, cancel := context.WithTimeout(context.WithoutCancel(req.Context()), answerLimit)
		defer cancel()
		var object *unstructured.Unstructured
		if outcome.resp, outcome.err = t.next.RoundTrip(req.WithContext(ctx)); outcome.err == nil { //nolint:bodyclose // ReadAnswer closes it
			object, outcome.err = traffic.ReadAnswer(outcome.resp)
		}
		if object != nil && object.GetUID() != "" && outcome.resp.StatusCode == http.StatusCreated {
			outcome.err = s.note(ctx, r, kind, object, olderClaims)
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.sending, answered)
	}()
	select {
	case <-answered:
		if outcome.err != nil {
			return nil, outcome.err
		}
		return outcome.resp, nil
	case <-req.Context().Done():
		return nil, req.Context().Err()
	}
}

// note takes in an object that a request has created.
func (s *Set) note(ctx context.Context, r traffic.Request, kind schema.GroupVersionKind, object *unstructured.Unstructured, olderClaims []unstructured.Unstructured) error {
	err := s.host.Adopt(ctx, kind.GroupKind(), object.DeepCopy())
	s.mu.Lock()
	defer s.mu.Unlock()
	s.verdicts[object.GetUID()] = true
	created := Object{Kind: kind, Resource: r.Resource, Namespace: r.Namespace, Name: object.GetName(), UID: object.GetUID()}
	if !r.IsEvent() {
		s.created = append(s.created, created)
	}
	if r.Resource == namespaces {
		s.addNamespace(created.Name)
	}
	if c := claimantOf(created, object, olderClaims); c != nil {
		s.claimants = append(s.claimants, c)
	}
	return err
}
