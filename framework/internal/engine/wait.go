package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/object"
	"github.com/seatrial/seatrial/framework/internal/object/garbage"
	"github.com/seatrial/seatrial/framework/internal/report"
	"github.com/seatrial/seatrial/framework/internal/traffic"
	"github.com/seatrial/seatrial/framework/internal/watch"
)

// Waits follows live objects until a claim about them holds, or explains why it does not.
type Waits struct {
	*scope
	objects  *Objects
	reporter *Reporter
	calls    *calls
	settler  *settler
	doubts   *doubts
	outlook  *outlook
}

// Explainer describes a state that is not the wanted one. It is called only if the wait fails in that state.
type Explainer func() report.Miss

// Wait is a condition on live objects.
type Wait struct {
	What    string
	Targets []Target
	// Check returns nil when the state, which has a list for each target, is the wanted one. An error ends the wait.
	Check func(watch.State) (Explainer, error)
	// Limit replaces the Env's timeout, and the wait then never ends for want of hope.
	Limit time.Duration
	// NeedsPods makes the wait fail at once on a backend without them.
	NeedsPods bool
}

// Await follows the targets until the check is content. Its error is a *report.Failure.
func (ws *Waits) Await(ctx context.Context, w Wait) error {
	return ws.pursue(ctx, w, func(ctx context.Context, sources []watch.Source, missing func(Explainer)) error {
		return watch.Until(ctx, sources, func(state watch.State) (bool, error) {
			explain, err := w.Check(state)
			missing(explain)
			return explain == nil, err
		})
	})
}

// AwaitAbsence waits until an object is gone, or no longer has the UID if one is given. A limit of 0 means the Env's.
func (ws *Waits) AwaitAbsence(ctx context.Context, ref object.Ref, uid types.UID, limit time.Duration) error {
	return ws.Await(ctx, Wait{What: ref.String(), Targets: []Target{{Ref: ref}}, Limit: limit, Check: func(state watch.State) (Explainer, error) {
		if len(state[0]) == 0 || uid != "" && state[0][0].GetUID() != uid {
			return nil, nil
		}
		return func() report.Miss { return report.Miss{Summary: garbage.Lingering(state[0][0])} }, nil
	}})
}

// pursue runs a wait under its limit, and ends it early when there is no hope.
// If it fails, the report is that of the last miss that it has passed to missing.
func (ws *Waits) pursue(ctx context.Context, w Wait, wait func(_ context.Context, _ []watch.Source, missing func(Explainer)) error) error {
	if err := ws.lacksPods(w); err != nil {
		return err
	}
	return ws.calls.doWithin(ctx, cmp.Or(w.Limit, ws.Env.Timeout()), func(ctx context.Context) error {
		sources, err := ws.objects.sources(w.Targets...)
		if err != nil {
			return err
		}
		ctx, giveUp := context.WithCancelCause(ctx)
		var lookout sync.WaitGroup
		defer lookout.Wait()
		defer giveUp(nil)
		if w.Limit == 0 && ws.canLoseHope(w.Targets[0].Kind) {
			lookout.Go(func() { giveUp(ws.awaitHopeless(ctx)) })
		}

		var last Explainer
		err = wait(ctx, sources, func(explain Explainer) {
			if explain != nil {
				last = explain
			}
		})
		if err == nil {
			return nil
		}
		if last == nil {
			return fmt.Errorf("%s: %w", w.What, err)
		}
		return ws.reporter.missed(w, last(), err)
	})
}

func (ws *Waits) lacksPods(w Wait) error {
	if reason := ws.Env.started.Lacks(backend.Pods); w.NeedsPods && reason != "" {
		return &report.Failure{What: w.What, Miss: report.Miss{Summary: "cannot be waited for, as that needs pods: " + reason}}
	}
	return nil
}

// ErrHopeless ends a wait early.
var ErrHopeless = errors.New("the reconciler has settled and nothing in the trial is about to change (if something else will act, set a limit with Within)")

// The lookout starts after patience, and gives up when the trial has then been at rest for quietSpell.
// Rest is proved, not guessed; the extra time is for the scheduler's back-off and the garbage collector.
const (
	patience   = time.Second
	quietSpell = 3 * time.Second
)

// canLoseHope is false where something that rest does not cover may yet act: real
// kubelets, which retry at long intervals, and the controllers of kinds that are no workloads.
func (ws *Waits) canLoseHope(kind schema.GroupVersionKind) bool {
	others := []string{"Namespace", "Event", "ServiceAccount", "PersistentVolume", "PersistentVolumeClaim", "PodDisruptionBudget"}
	return !ws.Env.Has(backend.Containers) && !slices.Contains(others, kind.Kind)
}

// awaitHopeless returns a reason to give up, or that for which ctx ended.
func (ws *Waits) awaitHopeless(ctx context.Context) error {
	deadline, _ := ctx.Deadline()
	var previous *stillness
	for pause := patience; ; pause = quietSpell {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pause):
		}
		still, err := ws.settler.calm(ctx, sure)
		if _, hot := errors.AsType[*traffic.HotLoopError](err); hot {
			return err
		}
		timed := !still.due.IsZero() && still.due.Before(deadline)
		if err == nil && previous != nil && still.same(*previous) && !timed && !ws.requeuer().RequeuesBefore(deadline) && !ws.objects.collecting(ctx) {
			return ErrHopeless
		}
		previous = &still
	}
}
