package engine

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/object"
	"github.com/seatrial/seatrial/framework/internal/object/finalizers"
	"github.com/seatrial/seatrial/framework/internal/traffic/ownership"
)

// strays keeps track of the objects that the trial makes outside its namespace, to be deleted with it.
type strays struct {
	set *ownership.Set
	// These go through the set: client changes the subjects, and forTest is the test's own.
	client, forTest client.Client
}

func (t *Trial) trackStrays(ctx context.Context) (err error) {
	set := t.outside.set
	set.Connect(t.plane.dynamic, t.plane.mapper)
	if !t.Env.Has(backend.OwnCluster) {
		if err := set.Guard(ctx, t.end); err != nil {
			return err
		}
	}
	through := func(transport http.RoundTripper) (client.Client, error) {
		httpClient := &http.Client{Transport: transport, Timeout: t.plane.http.Timeout}
		return client.New(t.plane.config, client.Options{HTTPClient: httpClient, Scheme: t.Env.Scheme, Mapper: t.plane.mapper})
	}
	tracked := set.ForTest(t.sent.record(t.plane.http.Transport))
	if t.outside.client, err = through(tracked); err == nil {
		t.outside.forTest, err = through(stepping{trial: t, next: tracked})
	}
	return err
}

// Outside lists what the test and the controllers have created outside the trial's namespace.
func (t *Trial) Outside() []object.Ref {
	if t.outside.set == nil {
		return nil
	}
	var refs []object.Ref
	for _, obj := range t.outside.set.Created() {
		if ref := refOfStray(obj); !slices.Contains(refs, ref) {
			refs = append(refs, ref)
		}
	}
	return refs
}

func refOfStray(obj ownership.Object) object.Ref {
	return object.Ref{Kind: obj.Kind, Namespace: obj.Namespace, Name: obj.Name}
}

const (
	// releaseTime is how long teardown waits for the cluster's own controllers to let go of the strays.
	releaseTime = 10 * time.Second
	releasePoll = 20 * time.Millisecond
)

// purgeStrays deletes the strays, and returns those that the cluster's own controllers still hold.
func (t *Trial) purgeStrays(ctx context.Context) (held []ownership.Object, err error) {
	flushErr := t.outside.set.Flush(ctx)
	held, createdErr := t.purgeAll(ctx, t.outside.set.Created())
	claims, listErr := t.outside.set.Claims(ctx) // only now, since a StatefulSet would make its claims again
	heldClaims, claimsErr := t.purgeAll(ctx, claims)
	return append(held, heldClaims...), errors.Join(flushErr, createdErr, listErr, claimsErr)
}

// purgeAll deletes objects, last first, and returns those that are held.
func (t *Trial) purgeAll(ctx context.Context, objects []ownership.Object) (held []ownership.Object, err error) {
	var errs []error
	for _, obj := range slices.Backward(objects) {
		used, err := t.outside.set.UsedByOthers(ctx, obj)
		if used && err == nil {
			t.Options.Logf("%s stays, because others have made objects of that kind", refOfStray(obj))
			continue
		}
		var kept []string
		if err == nil {
			kept, err = t.purge(ctx, obj)
		}
		// Kubernetes empties these first, and the next trial may want the name.
		emptied := obj.Kind.Kind == "CustomResourceDefinition" || obj.Kind.Kind == "Namespace" && t.Env.Has(backend.Pods)
		switch {
		case err != nil:
		case emptied && len(held)+len(kept) == 0:
			if left := t.awaitGone(ctx, t.Env.Timeout(), obj); len(left) > 0 {
				err = timeoutError(t.Env.Timeout())
			}
		case emptied || len(kept) > 0:
			held = append(held, obj)
		}
		if client.IgnoreNotFound(err) != nil {
			errs = append(errs, fmt.Errorf("tear down %s: %w", refOfStray(obj), err))
		}
	}
	return held, errors.Join(errs...)
}

func (t *Trial) api(obj ownership.Object) dynamic.ResourceInterface {
	return t.plane.dynamic.Resource(obj.Resource).Namespace(obj.Namespace)
}

// purge deletes an object unless another has taken its name, and takes off
// the finalizers that nobody is left to take off. It returns the other finalizers.
func (t *Trial) purge(ctx context.Context, obj ownership.Object) (kept []string, err error) {
	err = t.api(obj).Delete(ctx, obj.Name, metav1.DeleteOptions{
		Preconditions: &metav1.Preconditions{UID: &obj.UID}, PropagationPolicy: new(metav1.DeletePropagationBackground),
	})
	if err != nil && !apierrors.IsConflict(err) {
		return nil, err
	}
	err = retry.OnError(retry.DefaultRetry, apierrors.IsInvalid, func() error {
		kept = nil
		live, err := t.api(obj).Get(ctx, obj.Name, metav1.GetOptions{})
		if err != nil || live.GetUID() != obj.UID {
			return err
		}
		var patch []byte
		if kept, patch = finalizers.Strip(live, func(name string) bool { return t.honours(live, name) }); patch != nil {
			_, err = t.api(obj).Patch(ctx, obj.Name, types.JSONPatchType, patch, metav1.PatchOptions{})
		}
		return err
	})
	return slices.DeleteFunc(kept, func(name string) bool { return name == crdCleanup }), err
}

// crdCleanup is the finalizer under which the API server deletes the objects of a CRD.
const crdCleanup = "customresourcecleanup.apiextensions.k8s.io"

// honours reports whether a controller that outlives the trial still has work to do under a finalizer.
func (t *Trial) honours(obj metav1.Object, finalizer string) bool {
	simulated := !t.Env.Has(backend.Containers) // there is then no disk, no load balancer and no other operator
	return finalizer == crdCleanup || !simulated && (finalizers.Releases(finalizer) || !t.outside.set.Placed(obj, finalizer))
}

// awaitGone returns those of the objects that are still there after the limit.
func (t *Trial) awaitGone(ctx context.Context, limit time.Duration, objects ...ownership.Object) (left []*unstructured.Unstructured) {
	_ = wait.PollUntilContextTimeout(ctx, releasePoll, limit, true, func(context.Context) (bool, error) {
		left = nil
		for _, obj := range objects {
			if live, err := t.api(obj).Get(ctx, obj.Name, metav1.GetOptions{}); err == nil && live.GetUID() == obj.UID {
				left = append(left, live)
			}
		}
		return len(left) == 0, nil
	})
	return left
}

// noteHeld names what has been deleted, but is slow to go.
func (t *Trial) noteHeld(ctx context.Context, held []ownership.Object) {
	for _, obj := range t.awaitGone(ctx, releaseTime, held...) {
		why := "what is in it"
		if len(obj.GetFinalizers()) > 0 {
			why = "the finalizer " + strings.Join(obj.GetFinalizers(), " and ")
		}
		t.Options.Logf("%s is deleted, and stays until the cluster's controllers have dealt with %s", object.RefOf(obj), why)
	}
}

// noteNamespace says so if the trial's namespace outlasts the teardown.
func (t *Trial) noteNamespace(ctx context.Context) {
	if live, err := t.plane.core.Namespaces().Get(ctx, t.Namespace, metav1.GetOptions{}); err == nil && live.DeletionTimestamp != nil {
		t.Options.Logf("Namespace %q is deleted, and stays until the cluster's controllers have dealt with what is in it", t.Namespace)
	}
}
