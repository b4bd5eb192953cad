package verify

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/framework/internal/engine/checks"
	"github.com/seatrial/seatrial/framework/internal/object/normalize"
	"github.com/seatrial/seatrial/framework/internal/traffic"
)

// deletion is the step of a subject's life that comes after its revisions.
const deletion = -1

// life returns the steps of a subject's life: the index of each revision, and then its deletion.
func life(s checks.Subject) (steps []int) {
	for i := range s.Inputs().Revisions {
		steps = append(steps, i)
	}
	return append(steps, deletion)
}

// play takes a step in a side trial, and returns the state that follows.
func play(ctx context.Context, f checks.Fork, step int) (objects, error) {
	return playToward(ctx, f, step, nil)
}

// playToward is play for a check that may know what to expect.
func playToward(ctx context.Context, f checks.Fork, step int, expected func(objects) bool) (_ objects, err error) {
	if step == deletion {
		err = f.Subject().Delete(ctx)
	} else {
		err = f.Play(ctx, step)
	}
	if err != nil {
		return nil, err
	}
	if expected != nil {
		return convergeOn(ctx, f.Subject(), expected)
	}
	return converge(ctx, f.Subject())
}

// playLife takes the steps of a life, and shows after how each has ended. It returns the operator's writes, less the creates that came too late.
func playLife(ctx context.Context, f checks.Fork, steps []int, expected func(i int) func(objects) bool, after func(i int, state objects, err error) error) (writes []traffic.Write, _ error) {
	for i, step := range steps {
		state, err := playToward(ctx, f, step, expected(i))
		if err := after(i, state, err); err != nil {
			return nil, err
		}
		if all := f.Writes(); step == deletion {
			writes = append(writes, withoutLateCreates(all[len(writes):], state)...)
		} else {
			writes = all
		}
	}
	return writes, nil
}

// withoutLateCreates drops, from the writes of a deletion, each create for an owner that was already gone. Any reconciler may
// learn that an object has been collected before it learns that the owner has gone. It then makes the object again, and Kubernetes
// collects it again. An owner that was still there had a finalizer, which a later write has taken off.
func withoutLateCreates(writes []traffic.Write, left objects) (kept []traffic.Write) {
	for i, w := range writes {
		late := w.Created() && w.Object != nil && len(w.Object.GetOwnerReferences()) > 0 &&
			!slices.ContainsFunc(left, func(obj *unstructured.Unstructured) bool { return obj.GetUID() == w.Object.GetUID() }) &&
			!slices.ContainsFunc(writes[i+1:], func(later traffic.Write) bool { return writesToOwnerOf(later, w.Object) })
		if !late {
			kept = append(kept, w)
		}
	}
	return kept
}

func writesToOwnerOf(w traffic.Write, obj *unstructured.Unstructured) bool {
	return w.Succeeded() && slices.ContainsFunc(obj.GetOwnerReferences(), func(owner metav1.OwnerReference) bool {
		return owner.Kind == w.Kind.Kind && owner.Name == w.Name
	})
}

func stepName(step int) string {
	switch step {
	case 0:
		return "the creation"
	case deletion:
		return "the deletion"
	}
	return fmt.Sprintf("update %d", step)
}

// stableName is the name of a write's object as it is in every run.
func stableName(w traffic.Write) string {
	if w.Object != nil {
		return normalize.Name(w.Object)
	}
	return normalize.Text(w.Name)
}
