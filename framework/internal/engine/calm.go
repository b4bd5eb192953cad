package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/object/kinds"
	"github.com/seatrial/seatrial/framework/internal/operator"
	"github.com/seatrial/seatrial/framework/internal/report"
	"github.com/seatrial/seatrial/framework/internal/traffic"
	"github.com/seatrial/seatrial/framework/internal/watch/workloads"
)

// stillness is a trial at one moment at which nothing moved.
type stillness struct {
	progress  int    // of the controllers
	versions  string // of the workloads
	stalls    []workloads.Stall
	due       time.Time // when Kubernetes next acts by the clock, if it does
	untracked error     // names a controller that this does not cover
}

// same reports whether nothing happened between two moments.
func (s stillness) same(other stillness) bool {
	return s.progress == other.progress && s.versions == other.versions
}

// calm waits for a moment at which the controllers have settled and the workloads are at rest.
func (s *settler) calm(ctx context.Context, r rigour) (still stillness, err error) {
	defer s.requeuer().PutOffRequeues()()
	_, _, err = s.settleRunner(ctx, r)
	for round := 0; err == nil; round++ {
		before, readEndpoints := s.record.WriteCount(), s.record.ReadsEndpoints()
		if still, err = s.restWithStandIns(ctx, r); err == nil {
			err = s.services.rest(ctx, r)
		}
		if err != nil {
			break
		}
		still.progress, still.untracked, err = s.settleRunner(ctx, r)
		changes := s.record.ChangesSince(before)
		if round >= heartbeatRounds {
			changes = slices.DeleteFunc(changes, heartbeat)
		}
		if !slices.ContainsFunc(changes, movesWorkloads) && readEndpoints == s.record.ReadsEndpoints() {
			break
		}
	}
	return still, err
}

// heartbeatRounds is how often calm looks at the workloads again for nothing but a heartbeat.
const heartbeatRounds = 3

// heartbeat reports whether a write may be one that a Runnable repeats for ever.
func heartbeat(w traffic.Write) bool {
	return !w.InReconcile && !w.Created() && (w.Verb == "update" || w.Verb == "patch") && !kinds.HasPods(w.Kind)
}

// movesWorkloads is false for the status of a custom resource, which none of Kubernetes' controllers acts on.
func movesWorkloads(w traffic.Write) bool {
	return w.Subresource != "status" || !kinds.IsCustom(w.Kind)
}

func (s *settler) settleRunner(ctx context.Context, r rigour) (progress int, untracked, err error) {
	progress, err = s.runner.Settle(ctx)
	if inferrer, ok := s.runner.(operator.Inferrer); ok && err == nil && r.sure && inferrer.Infers() {
		progress, err = inferrer.Confirm(ctx)
	}
	if _, ok := errors.AsType[*operator.UntrackedError](err); ok && r.lenient {
		return progress, err, nil
	}
	if err != nil {
		err = fmt.Errorf("the reconciler does not settle: %w", err)
		if _, timedOut := errors.AsType[timeoutError](context.Cause(ctx)); timedOut && len(s.inspector().Running(hangsAfter)) > 0 {
			err = report.Blame(report.Restless, err)
		}
		return 0, nil, err
	}
	return progress, nil, nil
}

func (s *settler) restWorkloads(ctx context.Context, r rigour) (stillness, error) {
	if !s.Env.Has(backend.Pods) {
		return stillness{}, nil
	}
	snapshot, err := s.awaitWorkloads(ctx, r)
	// A pod that waits for a ConfigMap which has just been made must not count as held up.
	if kubelet := s.place.Kubelet(); err == nil && kubelet != nil && !snapshot.AllRunning() {
		if err = kubelet.Sync(ctx); err == nil {
			snapshot, err = s.awaitWorkloads(ctx, r)
		}
	}
	if err != nil {
		return stillness{}, err
	}
	return stillness{versions: snapshot.Versions(), stalls: snapshot.Stalls(), due: snapshot.Due()}, nil
}

func (s *settler) awaitWorkloads(ctx context.Context, r rigour) (*workloads.Snapshot, error) {
	var moving string
	snapshot, err := s.follower().Until(ctx, s.workloads(), func(snapshot *workloads.Snapshot) bool {
		snapshot.Impatient = r.lenient
		moving = snapshot.Moving()
		return moving == ""
	})
	if err != nil && moving != "" {
		err = fmt.Errorf("the workloads do not settle: %s: %w", moving, err)
	}
	return snapshot, err
}

// follower reads the copy of a simulated control plane. A real cluster may be large,
// and its user may not be let into other namespaces, so there each trial has its own watches.
func (s *settler) follower() workloads.Follower {
	if s.api.stored != nil {
		return workloads.Replicated{Client: s.api.typed, Replica: s.api.stored}
	}
	s.mirrorOnce.Do(func() { s.ownMirror = workloads.NewMirror(s.life, s.api.typed) })
	return s.ownMirror
}
