package verify

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/verify/internal/compare"
)

// SelfHealing deletes each object that the reconciler created, then edits each field that the reconciler wrote, one
// after the other, and checks that it comes back as it was, without a nudge. Claims, namespaces, CRDs and Jobs are left
// alone, and so are a Secret with a generated password and the replicas of a workload that has an autoscaler.
func SelfHealing(opts ...Option) framework.Check { return healing.check(opts) }

var healing = property{name: "SelfHealing", onSubject: true, plan: func(ctx context.Context, l *lab) (experiments []experiment, _ error) {
	stages := l.updates()
	if !l.together {
		if l.subject.Deleted() {
			return nil, errDeleted
		}
		p := (&attempt{lab: l, step: l.revisions - 1}).ownPlayer()
		if _, err := p.observe(ctx, nil); err != nil {
			return nil, err
		}
		stages = p.stages
	}
	// Each object is treated once, at the last step that has it.
	for _, st := range slices.Backward(stages) {
		for _, item := range st.state.Items {
			name := l.baseline().model.Name(item.Kind, item.Name)
			id := fmt.Sprintf("selfhealing:%s:%s", item.Kind, name)
			if !treatable(item) || l.ignores(item.Kind, name, "") || slices.ContainsFunc(experiments, func(e experiment) bool { return e.id == id }) {
				continue
			}
			place := len(experiments)
			if isWorkload(item.Kind) { // it takes the longest, so it starts first
				place = 0
			}
			experiments = slices.Insert(experiments, place, experiment{id: id, play: func(ctx context.Context, a *attempt) error {
				return a.at(ctx, st.step, !l.together, func(p *player) error { return (&patient{player: p, kind: item.Kind, name: item.Name}).treat(ctx) })
			}})
		}
	}
	if len(experiments) == 0 {
		return nil, errNoneMade
	}
	return experiments, nil
}}

// treatable is false for what holds data that nobody can bring back, and for what runs only once.
func treatable(item compare.Item) bool {
	phase, _, _ := unstructured.NestedString(item.Live.Object, "status", "phase")
	return item.Origin == compare.Operator && !slices.Contains([]string{claimKind, "Namespace", "CustomResourceDefinition", "Job"}, item.Kind) &&
		(item.Kind != "Pod" || phase != "Succeeded")
}
