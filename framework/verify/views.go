package verify

import (
	"context"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/seatrial/seatrial/framework/internal/object/garbage"
	"github.com/seatrial/seatrial/framework/internal/traffic"
)

// stepID is a step in the id of an experiment.
func stepID(step int) string {
	if step == deletion {
		return "deletion"
	}
	return strconv.Itoa(step)
}

func (l *lab) subjectKinds() sets.Set[schema.GroupKind] {
	own := sets.New[schema.GroupKind]()
	for _, obj := range slices.Concat(l.subject.Inputs().Revisions...) {
		own.Insert(obj.GroupVersionKind().GroupKind())
	}
	return own
}

// viewOf shows the subject's kinds at one moment, and all others at another. nil stands for the present.
func (l *lab) viewOf(subject, others *traffic.Moment) traffic.View {
	own := l.subjectKinds()
	return traffic.View{At: func(kind schema.GroupKind) *traffic.Moment {
		if own.Has(kind) {
			return subject
		}
		return others
	}}
}

// markedOrNow returns the moment that has been sent, or else the present one.
func (p *player) markedOrNow(ctx context.Context, marked <-chan *traffic.Moment) (*traffic.Moment, error) {
	select {
	case moment := <-marked:
		return moment, nil
	default:
		return p.fork.Mark(ctx)
	}
}

// takeUpTo plays the revisions from where the player stands.
func (p *player) takeUpTo(ctx context.Context, revision int) error {
	for step := len(p.stages); step <= revision; step++ {
		if _, err := p.take(ctx, step, p.likeClean(step)); err != nil {
			return err
		}
	}
	return nil
}

// awaitCollection waits until Kubernetes has removed all that it can without the operator.
func (p *player) awaitCollection(ctx context.Context) error {
	for {
		_, going, err := read(ctx, p.played())
		if err != nil {
			return err
		}
		if going = slices.DeleteFunc(going, garbage.Held); len(going) == 0 {
			return nil
		}
		for _, obj := range going {
			if err := p.played().Cluster().AwaitGone(ctx, obj); err != nil {
				return err
			}
		}
	}
}
