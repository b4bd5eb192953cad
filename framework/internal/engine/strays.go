package engine

import (
	"context"
	"errors"
	"fmt"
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
	"github.com/seatrial/seatrial/framework/internal/object/kinds"
	"github.com/seatrial/seatrial/framework/internal/traffic/ownership"
)

// strays deletes, at the end of a trial, the objects that it has made outside its namespace.
type strays struct{ *scope }

func refOfStray(obj ownership.Object) object.Ref {
	return object.Ref{Kind: obj.Kind, Namespace: obj.Namespace, Name: obj.Name}
}

const (
	// releaseTime is how long teardown waits for the cluster's own controllers to let go of the strays.
	releaseTime = 10 * time.Second
	releasePoll = 20 * time.Millisecond
)

// remove deletes the strays, and returns those that the cluster's own controllers still hold.
func (s *strays) remove(ctx context.Context) (held []ownership.Object, err error) {
	flushErr := s.owned.Flush(ctx)
	// The backend removes the namespaces.
	held, createdErr := s.purgeAll(ctx, slices.DeleteFunc(s.owned.Created(), func(obj ownership.Object) bool { return obj.Kind.GroupKind() == kinds.Namespace }))
	claims, listErr := s.owned.Claims(ctx) // only now, since a StatefulSet would make its claims again
	heldClaims, claimsErr := s.purgeAll(ctx, claims)
	return append(held, heldClaims...), errors.Join(flushErr, createdErr, listErr, claimsErr)
}

// purgeAll deletes objects, last first, and returns those that are held.
func (s *strays) purgeAll(ctx context.Context, objects []ownership.Object) (held []ownership.Object, err error) {
	var errs []error
	for _, obj := range slices.Backward(objects) {
		used, err := s.owned.UsedByOthers(ctx, obj)
		if used && err == nil {
			s.Options.Logf("%s stays, because others have made objects of that kind", refOfStray(obj))
			continue
		}
		var kept []string
		if err == nil {
			kept, err = s.purge(ctx, obj)
		}
		// Kubernetes empties a CRD first, and the next trial may want the name.
		emptied := obj.Kind.Kind == "CustomResourceDefinition"
		switch {
		case err != nil:
		case emptied && len(held)+len(kept) == 0:
			if left := s.awaitGone(ctx, s.Env.Timeout(), obj); len(left) > 0 {
				err = timeoutError(s.Env.Timeout())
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

func (s *strays) resource(obj ownership.Object) dynamic.ResourceInterface {
	return s.api.dynamic.Resource(obj.Resource).Namespace(obj.Namespace)
}

// purge deletes an object unless another has taken its name, and takes off
// the finalizers that nobody is left to take off. It returns the other finalizers.
func (s *strays) purge(ctx context.Context, obj ownership.Object) (kept []string, err error) {
	err = s.resource(obj).Delete(ctx, obj.Name, metav1.DeleteOptions{
		Preconditions: &metav1.Preconditions{UID: &obj.UID}, PropagationPolicy: new(metav1.DeletePropagationBackground),
	})
	if err != nil && !apierrors.IsConflict(err) {
		return nil, err
	}
	err = retry.OnError(retry.DefaultRetry, apierrors.IsInvalid, func() error {
		kept = nil
		live, err := s.resource(obj).Get(ctx, obj.Name, metav1.GetOptions{})
		if err != nil || live.GetUID() != obj.UID {
			return err
		}
		var patch []byte
		if kept, patch = finalizers.Strip(live, func(name string) bool { return s.honours(live, name) }); patch != nil {
			_, err = s.resource(obj).Patch(ctx, obj.Name, types.JSONPatchType, patch, metav1.PatchOptions{})
		}
		return err
	})
	return slices.DeleteFunc(kept, func(name string) bool { return name == crdCleanup }), err
}

// crdCleanup is the finalizer under which the API server deletes the objects of a CRD.
const crdCleanup = "customresourcecleanup.apiextensions.k8s.io"

// honours reports whether a controller that outlives the trial still has work to do under a finalizer.
func (s *strays) honours(obj metav1.Object, finalizer string) bool {
	simulated := !s.Env.Has(backend.Containers) // there is then no disk, no load balancer and no other operator
	return finalizer == crdCleanup || !simulated && (finalizers.Releases(finalizer) || !s.owned.Placed(obj, finalizer))
}

// awaitGone returns those of the objects that are still there after the limit.
func (s *strays) awaitGone(ctx context.Context, limit time.Duration, objects ...ownership.Object) (left []*unstructured.Unstructured) {
	_ = wait.PollUntilContextTimeout(ctx, releasePoll, limit, true, func(context.Context) (bool, error) {
		left = nil
		for _, obj := range objects {
			if live, err := s.resource(obj).Get(ctx, obj.Name, metav1.GetOptions{}); err == nil && live.GetUID() == obj.UID {
				left = append(left, live)
			}
		}
		return len(left) == 0, nil
	})
	return left
}

// noteHeld names what has been deleted, but is slow to go.
func (s *strays) noteHeld(ctx context.Context, held []ownership.Object) {
	for _, obj := range s.awaitGone(ctx, releaseTime, held...) {
		why := "what is in it"
		if len(obj.GetFinalizers()) > 0 {
			why = "the finalizer " + strings.Join(obj.GetFinalizers(), " and ")
		}
		s.Options.Logf("%s is deleted, and stays until the cluster's controllers have dealt with %s", object.RefOf(obj), why)
	}
}

// noteNamespaces names those of the trial's that outlast the teardown.
func (s *strays) noteNamespaces(ctx context.Context) {
	for _, name := range s.Namespaces() {
		if live, err := s.api.typed.CoreV1().Namespaces().Get(ctx, name, metav1.GetOptions{}); err == nil && live.DeletionTimestamp != nil {
			s.Options.Logf("Namespace %q is deleted, and stays until the cluster's controllers have dealt with what is in it", name)
		}
	}
}
