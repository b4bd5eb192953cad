package verify

import (
	"context"
	"fmt"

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
func play(ctx context.Context, f checks.Fork, step int) (_ objects, err error) {
	if step == deletion {
		err = f.Subject().Delete(ctx)
	} else {
		err = f.Play(ctx, step)
	}
	if err != nil {
		return nil, err
	}
	return converge(ctx, f.Subject())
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
