package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/operator/inprocess"
	"github.com/seatrial/seatrial/framework/internal/watch/workloads"
)

// stillness is a trial at one moment at which nothing moved.
type stillness struct {
	progress  int    // of the controllers
	versions  string // of the workloads
	stalls    []workloads.Stall
	untracked error // names a controller that this does not cover
}

// same reports whether nothing happened between two moments.
func (s stillness) same(other stillness) bool {
	return s.progress == other.progress && s.versions == other.versions
}

// calm waits for a moment at which the controllers have settled and the workloads are at rest.
func (t *Trial) calm(ctx context.Context, r rigour) (still stillness, err error) {
	defer t.host.PutOffRequeues()()
	_, _, err = t.settleHost(ctx, r)
	for round := 0; err == nil; round++ {
		before := t.host.WriteCount()
		if still, err = t.restWorkloads(ctx, r); err != nil {
			break
		}
		still.progress, still.untracked, err = t.settleHost(ctx, r)
		changes := t.host.ChangesSince(before)
		if round >= heartbeatRounds {
			changes = slices.DeleteFunc(changes, heartbeat)
		}
		if !slices.ContainsFunc(changes, movesWorkloads) {
			break
		}
	}
	return still, err
}

// heartbeatRounds is how often calm looks at the workloads again for nothing but a heartbeat.
const heartbeatRounds = 3

// heartbeat reports whether a write may be one that a Runnable repeats for ever.
func heartbeat(w inprocess.Write) bool {
	return w.For == "" && !w.Created() && (w.Verb == "update" || w.Verb == "patch") && !HasPods(w.Kind)
}

// movesWorkloads is false for the status of a custom resource, which none of Kubernetes' controllers acts on.
func movesWorkloads(w inprocess.Write) bool { return w.Subresource != "status" || !IsCustom(w.Kind) }

func (t *Trial) settleHost(ctx context.Context, r rigour) (progress int, untracked, err error) {
	progress, err = t.host.Settle(ctx)
	if _, ok := errors.AsType[*inprocess.UntrackedError](err); ok && r.lenient {
		return progress, err, nil
	}
	if err != nil {
		return 0, nil, fmt.Errorf("the reconciler does not settle: %w", err)
	}
	return progress, nil, nil
}

func (t *Trial) restWorkloads(ctx context.Context, r rigour) (stillness, error) {
	if !t.Env.Has(backend.Pods) {
		return stillness{}, nil
	}
	snapshot, err := t.awaitWorkloads(ctx, r)
	// A pod that waits for a ConfigMap which has just been made must not count as held up.
	if kubelet := t.place.Kubelet(); err == nil && kubelet != nil && !snapshot.AllRunning() {
		if err = kubelet.Sync(ctx); err == nil {
			snapshot, err = t.awaitWorkloads(ctx, r)
		}
	}
	if err != nil {
		return stillness{}, err
	}
	return stillness{versions: snapshot.Versions(), stalls: snapshot.Stalls()}, nil
}

func (t *Trial) awaitWorkloads(ctx context.Context, r rigour) (*workloads.Snapshot, error) {
	var moving string
	snapshot, err := t.mirror().Until(ctx, t.Namespace, func(snapshot *workloads.Snapshot) bool {
		snapshot.Impatient, snapshot.Simulated = r.lenient, !t.Env.Has(backend.Containers)
		moving = snapshot.Moving()
		return moving == ""
	})
	if err != nil && moving != "" {
		err = fmt.Errorf("the workloads do not settle: %s: %w", moving, err)
	}
	return snapshot, err
}

// mirror is that of the whole control plane if it is simulated. A real cluster may be large,
// and its user may not be let into other namespaces, so there each trial has its own.
func (t *Trial) mirror() *workloads.Mirror {
	if t.plane.mirror != nil {
		return t.plane.mirror
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ownMirror == nil {
		t.ownMirror = workloads.NewMirror(t.life, t.plane.typed, t.Namespace)
	}
	return t.ownMirror
}
