package verify

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/framework/internal/engine/checks"
	"github.com/seatrial/seatrial/framework/internal/traffic"
	"github.com/seatrial/seatrial/framework/verify/internal/compare"
)

// deletion is the step of a subject's life that comes after its revisions.
const deletion = -1

func stepName(step int) string {
	switch step {
	case 0:
		return "the creation"
	case deletion:
		return "the deletion"
	}
	return fmt.Sprintf("update %d", step)
}

// stage is one step of a run: what the operator did in it, and the state that it came to.
type stage struct {
	step  int
	state compare.State
	// writes are all that the operator sent, and changes those that had an effect.
	writes  []traffic.Write
	changes []change
	calls   []string
	// left is what has outlived the subject, and refused what the operator sends again and again in vain.
	left, refused []compare.Difference
}

func (st stage) objects() (live objects) {
	for _, item := range st.state.Items {
		live = append(live, item.Live)
	}
	return live
}

func changesIn(stages []stage) (all []change) {
	for i, st := range stages {
		for _, c := range st.changes {
			c.earlier = i < len(stages)-1
			all = append(all, c)
		}
	}
	return all
}

// player takes a subject through steps, and keeps a stage for each.
type player struct {
	*attempt
	// fork is nil if the subject is the test's own.
	fork   checks.Fork
	stages []stage
	// These count the operator's writes and calls that came before the stage to come.
	writes, calls int
	since         string // the resource version at which the trial began
}

func (a *attempt) playerIn(f checks.Fork) *player { return &player{attempt: a, fork: f} }

func (a *attempt) ownPlayer() *player { return &player{attempt: a} }

// run calls do, and notes the error that is the operator's doing.
func (p *player) run(ctx context.Context, do func(*player) error) error {
	err := do(p)
	return p.blame(ctx, err, p.lastRefusal())
}

// lastRefusal returns the latest write that the API server has refused for good, or "".
func (p *player) lastRefusal() string {
	if p.played() == nil {
		return ""
	}
	writes := p.played().Operator().Writes()
	for i, w := range slices.Backward(writes) {
		if w.Message != "" && w.Code != http.StatusConflict && !slices.ContainsFunc(writes[i:], func(later traffic.Write) bool { return later.Ref == w.Ref && later.Succeeded() }) {
			return w.String()
		}
	}
	return ""
}

// played is the subject that the player acts on.
func (p *player) played() checks.Subject {
	if p.fork == nil {
		return p.subject
	}
	return p.fork.Subject()
}

// take plays a step, and observes what comes of it.
func (p *player) take(ctx context.Context, step int, expected func(stage) bool) (_ stage, err error) {
	if p.step = step; step == deletion {
		err = p.played().Delete(ctx)
	} else {
		err = p.fork.Play(ctx, step)
	}
	if err != nil {
		return stage{}, err
	}
	return p.observe(ctx, expected)
}

// observe lets the trial converge, and adds a stage for all that has happened since the last.
// Where settling is inferred, only a state that is not the expected one is made sure of. expected may be nil.
func (p *player) observe(ctx context.Context, expected func(stage) bool) (st stage, err error) {
	operator := p.played().Operator()
	settled := false
	if expected != nil && operator.Infers() {
		st, err = p.converge(ctx, operator.Settle)
		settled = ctx.Err() != nil || err == nil && operator.Doubt() == nil && expected(st)
	}
	if !settled && err == nil {
		st, err = p.converge(ctx, operator.Confirm)
	}
	if err == nil {
		err = operator.Doubt()
	}
	if err != nil {
		return stage{}, err
	}
	p.stages, p.writes, p.calls = append(p.stages, st), p.writes+len(st.writes), p.calls+len(st.calls)
	p.saw(st)
	return st, nil
}

// converge brings the trial to where it would be after a long time: settled, and with its garbage collected.
func (p *player) converge(ctx context.Context, settle func(context.Context) error) (stage, error) {
	s := p.played()
	for round := 0; ; round++ {
		if err := settle(ctx); err != nil {
			return stage{}, err
		}
		writes := writesFor(s)
		found, going, err := read(ctx, s, p.stages, p.lab.stages())
		if err != nil {
			return stage{}, err
		}
		// What the operator has deleted may have gone only after it settled, and it has yet to act on that.
		if len(going) == 0 && round < lateRounds && slices.ContainsFunc(writes[p.writes:], lingers) {
			if err := settle(ctx); err != nil {
				return stage{}, err
			}
			if slices.ContainsFunc(writesFor(s)[len(writes):], func(w traffic.Write) bool { return !hasVersion(writes, w.Object) }) {
				continue
			}
		}
		if len(going) == 0 {
			return p.stageOf(ctx, found), nil
		}
		for _, obj := range going {
			if err := s.Cluster().AwaitGone(ctx, obj); err != nil {
				return stage{}, err
			}
		}
	}
}

// lateRounds ends the looking again for an operator that never stops writing.
const lateRounds = 8

// hasVersion reports whether one of the writes has left that very version of an object.
func hasVersion(writes []traffic.Write, obj *unstructured.Unstructured) bool {
	return obj != nil && slices.ContainsFunc(writes, func(w traffic.Write) bool {
		return w.Object != nil && w.Object.GetUID() == obj.GetUID() && w.Object.GetResourceVersion() == obj.GetResourceVersion()
	})
}

// lingers reports whether a write has deleted an object that did not go at once.
func lingers(w traffic.Write) bool {
	return w.Verb == "delete" && w.Object != nil && len(w.Object.GetFinalizers()) > 0
}

func (p *player) stageOf(ctx context.Context, found []compare.Found) stage {
	s := p.played()
	if p.since == "" {
		p.since = s.Cluster().FirstVersion(ctx)
	}
	all := writesFor(s)
	st := stage{step: p.step, state: compare.NewState(found, written(all), p.since), writes: all[p.writes:]}
	var before objects
	if len(p.stages) > 0 {
		before = p.last().objects()
	}
	st.changes = changesBy(st.writes, before, st.state.Text)
	for _, call := range s.Operator().Calls()[p.calls:] {
		st.calls = append(st.calls, st.state.Text(call))
	}
	if s.Deleted() {
		st.changes, st.left = withoutLateCreates(st.changes, st.state), leftovers(s, st.state)
	}
	return st
}

func (p *player) last() stage { return p.stages[len(p.stages)-1] }

// follow takes the steps of the life from where the player stands up to an index, and compares each with the clean run's.
// It stops at the first that differs, and reports whether none has. disturbed is asked after each whether the disturbance has come.
func (p *player) follow(ctx context.Context, until int, disturbed func() bool) (same bool, err error) {
	life := p.life()
	for i := len(p.stages); i <= until; i++ {
		_, err := p.take(ctx, life[i], p.likeClean(i))
		if p.pending = !disturbed(); err != nil {
			return false, fmt.Errorf("in %s: %w", stepName(life[i]), err)
		}
		stages := slices.Clone(p.stages)
		if p.look(p.played(), scene{what: stepName(life[i]), summary: "ends differently from the clean run"}, func() []symptom {
			b := p.baseline()
			return diagnose(b.differences(i, stages, b.runs), changesIn(stages), changesIn(b.runs[0].stages[:i+1]))
		}) {
			return false, nil
		}
	}
	return true, nil
}
