package verify

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/internal/object/diff"
	"github.com/seatrial/seatrial/framework/internal/traffic"
	"github.com/seatrial/seatrial/framework/verify/internal/compare"
)

// PathIndependent checks that each of the subject's updates ends in the same state as creating
// that config afresh, and that going back to its first config ends as that one began.
func PathIndependent(opts ...Option) framework.Check { return pathIndependence.check(opts) }

var pathIndependence = property{name: "PathIndependent", plan: func(_ context.Context, l *lab) (experiments []experiment, _ error) {
	updates := l.updates()
	if len(l.subject.Inputs().Revisions) < 2 {
		return nil, errNoUpdate
	} else if len(updates) < 2 {
		return nil, errNoPath
	}
	for step := 1; step < len(updates); step++ {
		experiments = append(experiments, experiment{id: fmt.Sprintf("pathindependent:%d", step), rank: step, play: func(ctx context.Context, a *attempt) error {
			return a.fork(ctx, traffic.Sabotage{}, func(p *player) error { return p.createAfresh(ctx, step) })
		}})
	}
	if reason := l.oneWay(0, len(updates)-1); reason != "" {
		l.logf("PathIndependent does not roll back: %s", reason)
		return experiments, nil
	}
	return append(experiments, experiment{id: "pathindependent:rollback", rank: len(updates), play: func(ctx context.Context, a *attempt) error {
		return a.at(ctx, len(updates)-1, false, func(p *player) error { return p.rollBack(ctx) })
	}}), nil
}}

const pathHint = "wanted is what a fresh one gets; if they rightly differ, say so with verify.Ignoring"

// createAfresh compares a fresh creation with what the clean run has come to by updates.
func (p *player) createAfresh(ctx context.Context, step int) error {
	judge := func(fresh stage) []symptom {
		stages := p.lab.stages()
		return diagnose(p.baseline().acrossPaths(fresh.state, stages[step].state), changesIn(stages[:step+1]), nil)
	}
	fresh, err := p.take(ctx, step, func(st stage) bool { return len(p.unexcused(judge(st))) == 0 })
	if err != nil {
		return fmt.Errorf("in creating the config of %s afresh: %w", stepName(step), err)
	}
	// The circumstances are those of the fresh trial, which would mislead.
	p.look(nil, scene{"reaching the config by " + stepName(step), "ends differently from creating it", pathHint}, func() []symptom { return judge(fresh) })
	return nil
}

func (p *player) rollBack(ctx context.Context) error {
	before := p.last()
	judge := func(back stage) []symptom {
		b := p.baseline()
		found := slices.Concat(b.acrossPaths(p.stages[0].state, back.state), b.model.Copies(0, back.state), b.model.Changes(before.step, before.state, 0, back.state))
		return diagnose(found, changesIn(p.stages), nil)
	}
	back, err := p.take(ctx, 0, func(st stage) bool { return len(p.unexcused(judge(st))) == 0 })
	if p.step = before.step; refusedByAdmission(err) {
		p.logf("PathIndependent does not roll back: the API server refuses the first config")
		return nil
	} else if err != nil {
		return fmt.Errorf("roll back (verify.WithoutRollback leaves that out): %w", err)
	}
	p.look(p.played(), scene{"rolling back to the first config", "ends differently from creating it", pathHint}, func() []symptom { return judge(back) })
	return nil
}

// refusedByAdmission reports whether a step has failed because the subject's own schema or webhook forbids it.
func refusedByAdmission(err error) bool {
	return !isBlamed(err) && (apierrors.IsInvalid(err) || apierrors.IsForbidden(err) || apierrors.IsBadRequest(err))
}

// oneWay returns why the subject cannot go back from one revision to an earlier one, or "".
func (l *lab) oneWay(earlier, later int) string {
	if l.noRollback {
		return "the test says that its updates are one-way"
	}
	for _, c := range changesIn(l.stages()[earlier+1 : later+1]) {
		if c.Kind.Kind == claimKind && slices.ContainsFunc(c.fields, func(d compare.Difference) bool { return diff.Under(d.Field, "spec.resources") }) {
			return "an update expands a claim, and none can shrink"
		}
	}
	return ""
}

// acrossPaths compares two states of one config that have been reached in different ways. What only tells of the way is left out.
func (b *baseline) acrossPaths(want, got compare.State) []compare.Difference {
	found := b.between(want, got)
	claimsDiffer := slices.ContainsFunc(found, func(d compare.Difference) bool { return d.Kind == claimKind && diff.Under(d.Field, "spec.resources") })
	return slices.DeleteFunc(found, func(d compare.Difference) bool {
		switch {
		case d.IsStamp():
			return true
		case d.Kind == claimKind && d.Origin == compare.Kubernetes: // which keeps the labels of its day, and outlasts its pod by policy
			return !diff.Under(d.Field, "spec.resources")
		case strings.HasPrefix(d.Field, "spec.volumeClaimTemplates") && strings.Contains(d.Field, ".spec.resources"): // which cannot change
			return !claimsDiffer
		}
		// A Job that has run tells of its own day, and may be named after a generation.
		jobs := got.Where(func(item compare.Item) bool {
			return item.Kind == "Job" && digits.ReplaceAllString(b.model.Name(item.Kind, item.Name), "") == digits.ReplaceAllString(d.Name, "")
		}).Items
		return d.Kind == "Job" && len(jobs) > 0 && !slices.ContainsFunc(jobs, func(item compare.Item) bool { return !finished(item.Live) })
	})
}

var digits = regexp.MustCompile(`\b\d+\b`)

// finished reports whether a Job has run to its end. It is then only a record.
func finished(job *unstructured.Unstructured) bool {
	conditions, _, _ := unstructured.NestedSlice(job.Object, "status", "conditions")
	return slices.ContainsFunc(conditions, func(item any) bool {
		c, _ := item.(map[string]any)
		return c["status"] == "True" && (c["type"] == "Complete" || c["type"] == "Failed")
	})
}
