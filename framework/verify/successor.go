package verify

import (
	"context"
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/framework/internal/traffic"
	"github.com/seatrial/seatrial/framework/verify/internal/compare"
)

// succeed is update for the deletion. The successor comes into view last, since the operator cannot have made anything for it before.
func (r rewind) succeed(ctx context.Context, p *player) ([]traffic.View, error) {
	if err := p.takeUpTo(ctx, r.present); err != nil {
		return nil, err
	}
	predecessor := p.last()
	moment, err := r.delete(ctx, p)
	if err != nil {
		return nil, err
	}
	gone, err := p.fork.Mark(ctx)
	if err != nil {
		return nil, err
	}
	p.step = r.present
	var successor stage
	if err = p.fork.Recreate(ctx, r.present); err == nil {
		successor, err = p.observe(ctx, func(st stage) bool { return len(p.neverMade(predecessor, st)) == 0 })
	}
	if err != nil {
		return nil, fmt.Errorf("in making the subject again after its deletion: %w", err)
	}
	p.pending, p.step = false, deletion
	if p.look(p.played(), scene{what: "making the subject again", summary: "leaves it without some of its objects, even before the restart"},
		func() []symptom { return diagnose(p.neverMade(predecessor, successor), nil, predecessor.changes) }) {
		return nil, nil
	}
	return []traffic.View{p.viewOf(moment, moment), p.viewOf(gone, moment), p.viewOf(gone, nil)}, nil
}

// delete plays the deletion, and returns the moment. The operator is kept from acting on it until its start has been marked.
func (r rewind) delete(ctx context.Context, p *player) (*traffic.Moment, error) {
	p.step = deletion
	if _, err := p.fork.Freeze(ctx); err != nil {
		return nil, err
	}
	finish, err := p.fork.BeginDelete(ctx)
	if err != nil {
		return nil, err
	}
	moment, err := p.fork.Mark(ctx)
	if err != nil {
		return nil, err
	}
	marked := p.fork.MarkBefore(func(w traffic.Write) bool { return isDelete(w) && w.Kind.Kind == r.deletes })
	if err := p.fork.Show(ctx, traffic.View{}); err != nil {
		return nil, err
	}
	if err := finish(ctx); err != nil {
		return nil, err
	}
	_, err = p.observe(ctx, p.likeClean(len(p.stages)))
	select {
	case moment = <-marked:
	default:
	}
	return moment, err
}

// neverMade lists what the operator has made for a subject, and not for its successor.
func (l *lab) neverMade(predecessor, successor stage) []compare.Difference {
	// The predecessor's own differences are taken the other way round, which leaves out its finished Jobs.
	records := l.baseline().acrossPaths(successor.state, predecessor.state)
	return slices.DeleteFunc(l.baseline().acrossPaths(predecessor.state, successor.state), func(d compare.Difference) bool {
		return d.Field != "" || d.Nature != compare.Missing || d.Origin != compare.Operator || !mentions(records, d) || l.isResidue(d)
	})
}
