package engine

import (
	"cmp"
	"context"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/framework/internal/object/kinds"
	"github.com/seatrial/seatrial/framework/internal/report"
	"github.com/seatrial/seatrial/framework/internal/watch"
)

// Judge returns nil when the objects are as wanted. An error means that no later version can be.
type Judge func([]*unstructured.Unstructured) (Explainer, error)

// Assertion is what a test claims about live objects. Unlike a Wait, it is a claim
// about the state that the test's last step leads to, and not about any state on the way.
type Assertion struct {
	What    string
	Targets []Target
	// Pick, if set, chooses from the targets' objects those that are judged. With an Explainer, there are none to judge.
	Pick  func(watch.State) ([]*unstructured.Unstructured, Explainer, error)
	Judge Judge
	// Negative marks a claim that would also hold if the reconciler did nothing: that something is not so, or stays so.
	Negative bool
	// Lacks marks a claim that fields are empty, and no more. A reconciler that fails may not have got to them.
	Lacks bool
	// Staying marks a claim about every version, and not only about where a step leads.
	Staying bool
	// Midway makes it a claim about some state on the way.
	Midway bool
	// Limit and NeedsPods are as in a Wait.
	Limit     time.Duration
	NeedsPods bool
}

func (a Assertion) pick(state watch.State) ([]*unstructured.Unstructured, Explainer, error) {
	if a.Pick == nil {
		return state[0], nil, nil
	}
	return a.Pick(state)
}

// wait is the assertion as it applies to any one state.
func (a Assertion) wait() Wait {
	return Wait{What: a.What, Targets: a.Targets, Limit: a.Limit, NeedsPods: a.NeedsPods, Check: func(state watch.State) (Explainer, error) {
		objects, explain, err := a.pick(state)
		if explain != nil || err != nil {
			return explain, err
		}
		return a.Judge(objects)
	}}
}

func (a Assertion) rigour() rigour {
	return rigour{lenient: !a.Negative, polls: true, sure: a.Negative || a.Lacks, endpoints: kinds.ListsEndpoints(a.Targets[0].Kind.GroupKind())}
}

// leastSettling is how long the trial may take to settle, however short a positive assertion's own limit is.
const leastSettling = 10 * time.Second

func (ws *Waits) settleLimit(a Assertion) time.Duration {
	if a.Negative || a.Limit == 0 {
		return max(a.Limit, ws.Env.Timeout())
	}
	return max(a.Limit, min(leastSettling, ws.Env.Timeout()))
}

// Assert lets the trial settle and judges the state. After a miss it follows the targets,
// since something outside may yet act, and lets the trial settle again when they look right.
// The last call of Judge that returns nil is for the objects that have passed.
func (ws *Waits) Assert(ctx context.Context, a Assertion) error {
	w := a.wait()
	if a.Midway {
		return ws.Await(ctx, w)
	}
	if err := ws.lacksPods(w); err != nil {
		return err
	}
	var still stillness
	if err := ws.calls.doWithin(ctx, ws.settleLimit(a), func(ctx context.Context) (err error) {
		if _, err = ws.objects.sources(a.Targets...); err != nil {
			return err
		}
		if still, err = ws.settler.rest(ctx, a.rigour()); err != nil {
			return ws.unsettled(ctx, w, err)
		}
		return nil
	}); err != nil {
		return err
	}

	return ws.pursue(ctx, w, func(ctx context.Context, sources []watch.Source, missing func(Explainer)) error {
		for {
			var final bool // the first state that Until shows is the one at rest
			var judged []*unstructured.Unstructured
			seen := 0
			err := watch.Until(ctx, sources, func(state watch.State) (bool, error) {
				seen++
				if final, judged = seen == 1, state[0]; !final {
					still.stalls = nil // they were those of an earlier state
				}
				explain, err := ws.weigh(ctx, a, still, state)
				missing(explain)
				return explain == nil, err
			})
			if err != nil {
				return err
			}
			if final {
				doubt := func() *doubt { return ws.doubts.about(a, still, judged) }
				if doubt() == nil {
					ws.doubts.passed(a, still)
					return nil
				}
				if err := ws.doubts.outwait(ctx, a.Limit, doubt, missing); err != nil {
					return err
				}
			}
			if still, err = ws.settler.rest(ctx, a.rigour()); err != nil {
				missing(func() report.Miss { return report.Miss{Summary: notFinal} })
				return err
			}
		}
	})
}

const notFinal = "is as wanted for now, but the trial has not settled"

// unsettled makes the failure of a wait in a trial that does not settle, with what is wrong with its targets meanwhile.
func (ws *Waits) unsettled(ctx context.Context, w Wait, cause error) error {
	if ws.life.Err() != nil {
		return cause
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lookLimit)
	defer cancel()
	sources, _ := ws.objects.sources(w.Targets...) // they have been resolved before
	state, err := watch.Read(ctx, sources)
	if err != nil {
		return errors.Join(cause, err)
	}
	if explain, _ := w.Check(state); explain != nil {
		return ws.reporter.missed(w, explain(), cause)
	}
	return ws.reporter.missed(w, report.Miss{Summary: notFinal}, cause)
}

// weigh judges a state at rest. Beside the objects as they are, it shows
// Judge some as they might be, to learn whether a pass rests on what is going away.
func (ws *Waits) weigh(ctx context.Context, a Assertion, still stillness, state watch.State) (Explainer, error) {
	objects, explain, err := a.pick(state)
	if explain == nil && err == nil {
		explain, err = a.Judge(objects)
	}
	if explain != nil || err != nil {
		return explain, err
	}
	asked := false
	passes := func(other []*unstructured.Unstructured) bool {
		asked = true
		explain, err := a.Judge(other)
		return explain == nil && err == nil
	}
	if reason := cmp.Or(ws.unknownNamespace(ctx, a.Targets[0]), ws.outlook.vanishing(ctx, objects, passes), ws.outlook.lagging(ctx, objects), onOldPods(a, still, objects, passes)); reason != "" {
		return func() report.Miss { return report.Miss{Summary: reason} }, nil
	}
	if asked {
		return a.Judge(objects)
	}
	return nil, nil
}

// onOldPods says so if the objects pass thanks to pods that a stuck rollout has left running.
func onOldPods(a Assertion, still stillness, objects []*unstructured.Unstructured, passes func([]*unstructured.Unstructured) bool) string {
	selection := a.Targets[len(a.Targets)-1].Name == ""
	for _, stall := range still.stalls {
		var onOld bool
		if without, isWorkload := stall.WithoutOldPods(objects, true); isWorkload {
			// A count that falls short shows the stall. To ask for it is to know of the stall, unless a full count would do too.
			none, _ := stall.WithoutOldPods(objects, false)
			onOld = !passes(without) || !a.Staying && !passes(none) && passes(stall.Completed(objects))
		} else if healed, hasOldPods := stall.Healed(objects); selection && hasOldPods {
			onOld = passes(healed)
		}
		if onOld {
			return "is as wanted only with the old pods, and " + stall.String() + " (if that is the state to test, use Midway)"
		}
	}
	return ""
}
