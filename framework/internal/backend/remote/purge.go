package remote

import (
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/metadata"

	"github.com/seatrial/seatrial/framework/internal/object/finalizers"
)

const purgeWorkers = 8

// scope is a trial's objects of one type.
type scope struct {
	of         *Namespace
	kind       schema.GroupKind
	api        metadata.ResourceInterface
	resource   schema.GroupResource
	selector   string
	namespaced bool
	denied     bool // the user may not list or delete them
}

// remains names what a purge found.
type remains struct {
	going []string
	held  []string // those that wait for a controller of the cluster
}

// purge deletes what it finds in the scopes.
func purge(ctx context.Context, scopes []*scope) (remains, error) {
	found := make([]remains, len(scopes))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(purgeWorkers)
	for i, s := range scopes {
		if s.denied {
			continue
		}
		group.Go(func() (err error) {
			found[i], err = s.purge(ctx)
			s.denied = apierrors.IsForbidden(err)
			if err == nil || s.denied || apierrors.IsNotFound(err) {
				return nil
			}
			return fmt.Errorf("%s: %w", s.resource, err)
		})
	}
	err := group.Wait()
	var all remains
	for _, r := range found {
		all.going, all.held = append(all.going, r.going...), append(all.held, r.held...)
	}
	return all, err
}

func (s *scope) purge(ctx context.Context) (found remains, err error) {
	list, err := s.api.List(ctx, metav1.ListOptions{LabelSelector: s.selector})
	if err != nil {
		return remains{}, err
	}
	for _, object := range list.Items {
		ours, err := s.of.owns(ctx, s.kind, &object)
		if err != nil {
			return remains{}, err
		}
		if !ours {
			continue
		}
		kept, patch := finalizers.Strip(&object, func(name string) bool { return s.of.honours(&object, name) })
		switch name := s.resource.String() + "/" + object.Name; {
		case len(kept) == 0 || patch != nil || object.DeletionTimestamp == nil:
			found.going = append(found.going, name)
		case s.namespaced: // a cluster-scoped object does not hold up the namespace
			found.held = append(found.held, name)
		}
		// After a conflict the object has changed, and the next purge sees it afresh.
		if err := s.remove(ctx, &object, patch); err != nil && !apierrors.IsNotFound(err) && !apierrors.IsConflict(err) {
			return remains{}, err
		}
	}
	return found, nil
}

func (s *scope) remove(ctx context.Context, object *metav1.PartialObjectMetadata, strip []byte) error {
	err := s.api.Delete(ctx, object.Name, metav1.DeleteOptions{
		GracePeriodSeconds: new(int64(0)),
		PropagationPolicy:  new(metav1.DeletePropagationBackground),
		Preconditions:      &metav1.Preconditions{UID: &object.UID},
	})
	if err != nil || strip == nil {
		return err
	}
	_, err = s.api.Patch(ctx, object.Name, types.JSONPatchType, strip, metav1.PatchOptions{})
	if apierrors.IsInvalid(err) {
		return nil // its finalizers have just changed
	}
	return err
}

// owns does not go by the label alone, which anybody may have copied to an object of theirs.
func (n *Namespace) owns(ctx context.Context, kind schema.GroupKind, object metav1.Object) (bool, error) {
	switch {
	case object.GetNamespace() == n.name:
		return true, nil
	case n.Owner != nil:
		return n.Owner.Owns(ctx, kind, object)
	}
	return !object.GetCreationTimestamp().Time.Before(n.created), nil
}

// honours reports whether a finalizer stays, because a controller that outlives the trial has work to do under it.
func (n *Namespace) honours(object metav1.Object, finalizer string) bool {
	if object.GetNamespace() != "" && finalizers.Orders(finalizer) {
		return false
	}
	return finalizers.Releases(finalizer) || n.Owner != nil && !n.Owner.Placed(object, finalizer)
}
