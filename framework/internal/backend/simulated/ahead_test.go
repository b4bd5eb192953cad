package simulated_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/object/trialname"
)

// reserve closes trials until a namespace waits for it. Tests that do not run in parallel find one after two at most.
func reserve(t *testing.T, started backend.Started) string {
	t.Helper()
	for range 2 {
		must(t, openOn(t, started, backend.Request{}).Close(t.Context()))
	}
	name := started.(backend.Preparer).Reserve()
	if name == "" {
		t.Fatal("no namespace has been made ahead")
	}
	return name
}

func TestANamespaceMadeAheadServesOneTrialAndOnlyIfUntouched(t *testing.T) {
	started := sharedBackend(t)
	observer := openOn(t, started, backend.Request{})
	namespaces := observer.api.CoreV1().Namespaces()
	left := func(name string) *corev1.Secret {
		return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: name, Name: "left"}}
	}
	for what, touch := range map[string]func(*corev1.Namespace) error{
		"nothing":   nil,
		"an object": func(n *corev1.Namespace) error { return observer.client.Create(t.Context(), left(n.Name)) },
		"a label": func(n *corev1.Namespace) error {
			n.Labels["left"] = "yes"
			return observer.client.Update(t.Context(), n)
		},
	} {
		name := reserve(t, started)
		if again := started.(backend.Preparer).Reserve(); again != "" {
			t.Errorf("%s is reserved beside %s", again, name)
		}
		before, err := namespaces.Get(t.Context(), name, metav1.GetOptions{})
		must(t, err)
		if touch != nil {
			must(t, touch(before))
		}
		tr := openOn(t, started, backend.Request{Namespace: name})
		after, err := namespaces.Get(t.Context(), name, metav1.GetOptions{})
		must(t, err)
		if (after.UID == before.UID) != (touch == nil) || after.Labels["left"] != "" {
			t.Errorf("with %s left in %s, the trial got %s with the labels %v", what, before.UID, after.UID, after.Labels)
		}
		wantAbsent(observer, left(name))
		tr.create(&corev1.Secret{ObjectMeta: named("works")})
		must(t, tr.Close(t.Context()))
		wantAbsent(observer, after)
	}

	name := reserve(t, started)
	must(t, started.(backend.Preparer).Release(t.Context(), name))
	wantAbsent(observer, &corev1.Namespace{ObjectMeta: named(name)})
}

func TestStopRemovesTheNamespacesMadeAheadFromAWarmControlPlane(t *testing.T) {
	skipIfShort(t)
	opts := warmOptions(t)
	observer, started := openOn(t, startBackend(t, opts), backend.Request{}), startBackend(t, opts)
	reserve(t, started)
	must(t, openOn(t, started, backend.Request{}).Close(t.Context()))
	count := func() int {
		list, err := observer.api.CoreV1().Namespaces().List(t.Context(), metav1.ListOptions{LabelSelector: trialname.Label})
		must(t, err)
		return len(list.Items)
	}
	before := count()
	must(t, started.Stop(t.Context()))
	if after := count(); before != 3 || after != 1 {
		t.Errorf("%d namespaces before Stop and %d after, want 3 and the observer's", before, after)
	}
}
