package engine

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/seatrial/seatrial/framework/internal/watch/workloads"
)

// settler brings the operator and the workloads of a trial to rest.
type settler struct {
	*scope
	calls    *calls
	services *services
	// turn lets one caller rest the trial at a time. Several would keep the operator busy for each other, with early requeues.
	turn   chan struct{}
	rested lastRest // guarded by the turn

	mirrorOnce sync.Once
	ownMirror  *workloads.Mirror
}

// rigour is what a caller asks of settling.
type rigour struct {
	// lenient does without a controller that cannot be tracked, and does not wait out a long minReadySeconds or Job.
	lenient bool
	// polls gives a reconciler that polls quickly some real time, in case it is counting that.
	polls bool
	// endpoints waits for those of the Services, even if the operator does not read them.
	endpoints bool
	// sure is for a caller who may conclude that something has not happened. Settling that is only inferred is then confirmed.
	sure bool
}

var (
	lenient = rigour{lenient: true}
	strict  = rigour{}
	sure    = rigour{sure: true}
	patient = rigour{polls: true, sure: true}
)

// settleOperator waits until the operator has seen everything and has nothing running or due.
func (s *settler) settleOperator(ctx context.Context, r rigour) error {
	return s.calls.do(ctx, func(ctx context.Context) error {
		_, _, err := s.settleRunner(ctx, r)
		return err
	})
}

// settle is rest as one call of a test.
func (s *settler) settle(ctx context.Context, r rigour) (still stillness, err error) {
	err = s.calls.do(ctx, func(ctx context.Context) (err error) {
		still, err = s.rest(ctx, r)
		return err
	})
	return still, err
}

// Requeues are run early until fruitlessRequeues rounds in a row change nothing. A reconciler
// that stamps each poll changes something every time, so fruitfulRequeues rounds are the most.
const (
	fruitlessRequeues = 3
	fruitfulRequeues  = 32
)

// A requeue that is of no use early is waited for, if it is due this soon.
const (
	fixedHorizon = 5 * time.Second
	pollHorizon  = 2 * time.Second
	clockWaits   = 8 // in one settling
)

// lastRest is what the latest settling has done, which the next need not repeat if the controllers have not moved since.
type lastRest struct {
	progress int
	stamps   bool // every early requeue has changed something
	shuffles bool // the last early requeue has changed nothing but an order
	polled   bool // the polls have had their time
}

// rest brings the trial to the state that its last step leads to.
func (s *settler) rest(ctx context.Context, r rigour) (stillness, error) {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		err := context.Cause(ctx)
		if busy := s.inspector().Running(0); len(busy) > 0 {
			err = fmt.Errorf("%w (%s)", err, strings.Join(busy, "; "))
		}
		return stillness{}, fmt.Errorf("the trial does not settle: %w", err)
	}
	defer s.requeuer().PutOffRequeues()()
	still, err := s.calm(ctx, r)
	if err != nil {
		return still, err
	}
	if still.progress != s.rested.progress {
		s.rested = lastRest{}
	}
	still, err = s.runRequeues(ctx, r, still)
	horizon := time.Now().Add(fixedHorizon)
	for waits := 0; err == nil && waits < clockWaits; waits++ {
		due, ok := s.dueSoon(horizon, r.polls)
		if !ok {
			break
		}
		select {
		case <-time.After(time.Until(due)):
			s.rested.shuffles = false
			still, err = s.runRequeues(ctx, r, still)
		case <-ctx.Done():
			s.rested.polled = false
			err = fmt.Errorf("the reconciler waits for a RequeueAfter: %w", context.Cause(ctx))
		}
	}
	s.rested.progress = still.progress
	return still, err
}

func (s *settler) runRequeues(ctx context.Context, r rigour, still stillness) (stillness, error) {
	rounds := fruitfulRequeues
	if s.rested.stamps {
		rounds = fruitlessRequeues
	}
	for fruitless := 0; fruitless < fruitlessRequeues && rounds > 0 && !s.rested.shuffles; {
		before := s.record.WriteCount()
		if !s.requeuer().Hurry() && s.requeuer().StillAt(still.progress) {
			break
		}
		progress, _, err := s.settleRunner(ctx, r)
		if fruitless++; err == nil && progress != still.progress {
			fruitless, rounds = 0, rounds-1
			still, err = s.calm(ctx, r)
			s.rested.shuffles = s.onlyShuffled(before)
		}
		if err != nil {
			return still, err
		}
	}
	s.rested.stamps = rounds == 0
	return still, nil
}

// dueSoon returns until when the requeues are worth waiting for. A fixed moment
// may be the first of several. Polls have their time once, as they would come for ever.
func (s *settler) dueSoon(horizon time.Time, polls bool) (last time.Time, ok bool) {
	for _, requeue := range s.requeuer().Requeues() {
		due := requeue.Due
		switch {
		case requeue.Fixed && due.Before(horizon):
		case polls && !s.rested.polled && time.Until(due) <= pollHorizon:
			due, s.rested.polled = time.Now().Add(pollHorizon), true
		default:
			continue
		}
		if due.After(last) {
			last, ok = due, true
		}
	}
	return last, ok
}
