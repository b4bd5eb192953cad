package verify

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/internal/traffic"
	"github.com/seatrial/seatrial/framework/verify/internal/compare"
)

// RewindSafe restarts the operator with caches that show an earlier moment, as an API server that lags would, and then lets them
// catch up. It does so after the updates, and after the subject has been deleted and made again under its name. The operator may act on
// what it sees. But all must end as it was, and it must not delete data, an address, or any object of the subject's successor.
func RewindSafe(opts ...Option) framework.Check { return rewinds.check(opts) }

var rewinds = property{name: "RewindSafe", plan: func(_ context.Context, l *lab) (experiments []experiment, _ error) {
	var all []rewind
	for _, st := range l.stages() {
		all = append(all, l.rewindsTo(st)...)
	}
	if len(all) == 0 {
		return nil, errNoEnd
	}
	for rank, r := range all {
		experiments = append(experiments, experiment{id: r.id(), when: r.String(), rank: rank, play: func(ctx context.Context, a *attempt) error {
			a.pending = true
			return a.fork(ctx, traffic.Sabotage{}, func(p *player) error { return r.play(ctx, p) })
		}})
	}
	return experiments, nil
}}

// rewind is one moment to go back to, and the present from which that is done.
type rewind struct {
	// The moment lies in step. It is before the step's first delete of a kind, or else at its start or its end.
	step    int
	deletes string
	atEnd   bool
	// present is the revision that the subject has come to since. It is an earlier one after a rollback.
	present int
}

// rewindsTo chooses the moments of a step. At its start the operator has the most to do, and at its end no failed write stops it halfway.
// A delete counts if the subject comes to have that object again.
func (l *lab) rewindsTo(st stage) (found []rewind) {
	last := len(l.updates()) - 1
	if st.step < last {
		found = append(found, rewind{step: st.step, present: last})
	}
	if st.step < last && st.step != deletion {
		found = append(found, rewind{step: st.step, atEnd: true, present: last})
	}
	for i, w := range st.writes {
		r, counts := rewind{step: st.step, deletes: w.Kind.Kind, present: last}, i > 0
		if st.step != deletion {
			r.present, counts = l.restores(st, w)
		}
		if counts && isDelete(w) && !slices.ContainsFunc(found, func(other rewind) bool { return other.deletes == r.deletes }) {
			found = append(found, r)
		}
	}
	return found
}

// restores returns a revision that has the data again which an update has deleted.
func (l *lab) restores(st stage, w traffic.Write) (revision int, ok bool) {
	if st.step == 0 || !w.Succeeded() || !holdsData(w.Kind.Kind) && w.Kind.Kind != "Secret" {
		return 0, false
	}
	for _, later := range l.updates()[st.step:] {
		if slices.ContainsFunc(later.state.Items, func(item compare.Item) bool { return targets(w, item) }) {
			return later.step, true
		}
	}
	return st.step - 1, l.oneWay(st.step-1, st.step) == ""
}

func (r rewind) id() string {
	moment := "start"
	if r.atEnd {
		moment = "end"
	} else if r.deletes != "" {
		moment = "delete:" + r.deletes
	}
	return "rewindsafe:" + stepID(r.step) + ":" + moment
}

func (r rewind) String() string {
	moment, since := "at the start of "+stepName(r.step), "after "+stepName(r.present)+","
	if r.atEnd {
		moment = "at the end of " + stepName(r.step)
	} else if r.deletes != "" {
		moment = fmt.Sprintf("before it deleted a %s in %s", r.deletes, stepName(r.step))
	}
	if r.step == deletion {
		since = "after the subject has been deleted and made again,"
	} else if r.present < r.step {
		since = "after " + stepName(r.step) + " has been rolled back,"
	}
	return "the reconciler is restarted " + since + " with its caches as they were " + moment
}

func (r rewind) play(ctx context.Context, p *player) error {
	lead := r.update
	if r.step == deletion {
		lead = r.succeed
	}
	views, err := lead(ctx, p)
	if refusedByAdmission(err) {
		p.pending = false
		p.logf("RewindSafe leaves out %s: the API server refuses the config", r.id())
		return nil
	}
	if err != nil || views == nil {
		return err
	}
	before := p.last()
	p.pending = false
	if err := p.fork.RestartOn(ctx, views[0]); err != nil {
		return err
	}
	if !views[0].At(schema.GroupKind{}).Shown() {
		p.logf("RewindSafe has only restarted the operator in %s: it has no cache, or fills it by consistent reads", r.id())
	}
	for _, view := range append(views[1:], traffic.View{}) {
		if err := p.fork.Show(ctx, view); err != nil {
			return err
		}
	}
	after, err := p.observe(ctx, func(st stage) bool { return len(p.unexcused(r.judge(p.lab, before, st))) == 0 })
	if err != nil {
		return fmt.Errorf("after it has caught up: %w", err)
	}
	seen := scene{what: "catching up", summary: "does not undo what it has done meanwhile"}
	if slices.ContainsFunc(after.writes, isDelete) {
		seen.hint = "before a delete, read the subject from the API server; or see that the cached object is its own and make its UID a precondition"
	}
	p.look(p.played(), seen, func() []symptom { return r.judge(p.lab, before, after) })
	return nil
}

// update leads up to the present, and returns the views from the moment on, or nil if that has not come.
// The subject catches up before the rest, since it has changed first.
func (r rewind) update(ctx context.Context, p *player) ([]traffic.View, error) {
	if err := p.takeUpTo(ctx, r.step-1); err != nil {
		return nil, err
	}
	marked := p.fork.MarkBefore(r.comesBefore(p))
	if err := p.takeUpTo(ctx, r.step); err != nil {
		return nil, err
	}
	moment, err := p.markedOrNow(ctx, marked)
	if err == nil && r.present < r.step {
		_, err = p.take(ctx, r.present, nil)
	} else if err == nil {
		err = p.takeUpTo(ctx, r.present)
	}
	return []traffic.View{p.viewOf(moment, moment), p.viewOf(nil, moment)}, err
}

// comesBefore tells the write before which the moment lies. At the start of a step, the operator's notes on the subject are let pass.
func (r rewind) comesBefore(p *player) func(traffic.Write) bool {
	own := p.subjectKinds()
	return func(w traffic.Write) bool {
		if r.deletes != "" {
			return isDelete(w) && w.Kind.Kind == r.deletes
		}
		return !r.atEnd && (w.Verb == "create" || !own.Has(w.Kind.GroupKind()))
	}
}
