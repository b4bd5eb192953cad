package proxy

import (
	"slices"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/leaderelection/resourcelock"

	"github.com/seatrial/seatrial/framework/internal/object"
	"github.com/seatrial/seatrial/framework/internal/object/kinds"
)

// This file is about the requests that a process makes for its own sake.

// scraper is the user as whom the runner reads the operator's metrics.
const scraper = "seatrial:metrics"

// ownAnswer returns the answer to a question about the operator's pod, or about who reads its metrics. It is nil for any other.
func (p *Proxy) ownAnswer(c call) runtime.Object {
	spec := func(field string) (value string) {
		if c.Body != nil {
			value, _, _ = unstructured.NestedString(c.Body.Object, "spec", field)
		}
		return value
	}
	var answer runtime.Object
	switch pod := p.cfg.Pod; {
	case c.kind == kinds.Pod && c.Namespace == pod.Namespace && c.Name == pod.Name && !c.Streams() && c.Verb != "watch":
		answer = pod.DeepCopy()
	case c.kind.Kind == "TokenReview" && spec("token") == p.cfg.ScrapeToken:
		answer = &authenticationv1.TokenReview{Status: authenticationv1.TokenReviewStatus{Authenticated: true, User: authenticationv1.UserInfo{Username: scraper}}}
	case c.kind.Kind == "SubjectAccessReview" && spec("user") == scraper:
		answer = &authorizationv1.SubjectAccessReview{Status: authorizationv1.SubjectAccessReviewStatus{Allowed: true}}
	default:
		return nil
	}
	answer.GetObjectKind().SetGroupVersionKind(c.kind)
	return answer
}

func (c call) isLease() bool {
	return c.Resource.Group == coordinationv1.GroupName && c.Resource.Resource == "leases" && c.Namespace != corev1.NamespaceNodeLease
}

// movesHome reports whether a call is to go to the operator's own namespace. A lease anywhere else would be shared with other trials.
func (p *Proxy) movesHome(c call) bool {
	if c.Namespace == "" || p.cfg.Whole || p.cfg.Owned.HasNamespace(c.Namespace) {
		return false
	}
	return slices.Contains(p.cfg.Aliases, c.Namespace) || c.isLease()
}

// elects reports whether a ConfigMap or an Endpoints object does the job of a lease.
func elects(obj metav1.Object) bool {
	return obj.GetAnnotations()[resourcelock.LeaderElectionRecordAnnotationKey] != ""
}

// isLock also takes in an object that the operator's pod owns, with which the Operator SDK makes a leader for life.
func (p *Proxy) isLock(obj metav1.Object) bool {
	return elects(obj) || slices.ContainsFunc(obj.GetOwnerReferences(), func(owner metav1.OwnerReference) bool { return owner.UID == p.cfg.Pod.UID })
}

// isWork is false for Events, for the election of a leader, and for what the process writes before it has looked at anything.
// It notes the locks that the process takes.
func (p *Proxy) isWork(c call) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case c.IsEvent(), c.isLease() && c.Body == nil:
		return false
	case c.Body != nil && (p.isLock(c.Body) || c.isLease() && len(c.Body.GetOwnerReferences()) == 0):
		if holder, _, _ := unstructured.NestedString(c.Body.Object, "spec", "holderIdentity"); holder != "" || p.isLock(c.Body) {
			p.locks.Insert(object.Ref{Kind: c.kind, Namespace: c.Namespace, Name: c.Name})
		}
		return false
	}
	return p.state.Looking || !c.Stores()
}

// Locks returns the objects by which the process has become the leader. Its successor would wait them out.
func (p *Proxy) Locks() []object.Ref {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.locks.UnsortedList()
}
