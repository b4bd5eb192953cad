package verify

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/internal/engine/checks"
	"github.com/seatrial/seatrial/framework/internal/object/diff"
	"github.com/seatrial/seatrial/framework/internal/traffic"
)

// idleRounds is set by Go's maps: one of two keys comes in its other order only one time in eight,
// so it takes this many reconciles to miss it less than once in ten thousand.
const idleRounds = 72

// Where settling is inferred, each round may take a restart and two quiet periods. The rounds beyond leastRounds then get only so long.
const (
	leastRounds    = 8
	inferredRounds = 20 * time.Second
)

// Idempotent checks that reconciling again changes nothing, and names each field that flips. It reconciles
// many times and across a tick of the clock, to catch an order that comes from a map and a time stamp.
// A write that the API server finds to change nothing is allowed.
func Idempotent(opts ...Option) framework.Check { return check("Idempotent", opts, idempotent) }

func idempotent(ctx context.Context, s checks.Subject, o options) error {
	if s.Deleted() {
		return errDeleted
	}
	before, err := converge(ctx, s)
	if err != nil {
		return err
	}
	seen := len(writesFor(s))
	if !wrote(writesFor(s), o) {
		return errNoWrites
	}
	tick := time.After(time.Until(time.Now().Truncate(time.Second).Add(time.Second)))
	for round, began := 1, time.Now(); round <= idleRounds; round++ {
		if round > leastRounds && round < idleRounds && s.Operator().Infers() && time.Since(began) > inferredRounds {
			s.Test().Logf("Idempotent ends after %d of %d reconciles, since each takes a quiet period", round, idleRounds)
			round = idleRounds
		}
		if round == idleRounds {
			<-tick // Kubernetes keeps times in whole seconds
		}
		if err := s.Operator().Reconcile(ctx); err != nil {
			return err
		}
		if round == idleRounds && s.Operator().Infers() {
			if err := s.Operator().Confirm(ctx); err != nil {
				return err
			}
		}
		if found := changes(before, writesFor(s)[seen:], o); len(found) > 0 {
			return finding(s, "one more reconcile", "changed something", found)
		}
	}
	return s.Operator().Doubt()
}

// changes lists what writes did to a state. It looks at each write, so a field that flips and flips back counts.
func changes(before objects, writes []traffic.Write, o options) []diff.Mismatch {
	var found []diff.Mismatch
	for _, w := range writes {
		i := slices.IndexFunc(before, func(obj *unstructured.Unstructured) bool {
			return w.Object != nil && obj.GetUID() == w.Object.GetUID()
		})
		switch {
		case !w.Succeeded() || w.Verb == "deletecollection" || o.ignoresIn(w.Kind.Kind, stableName(w), ""):
		case w.Created():
			found = append(found, diff.Mismatch{Path: w.Ref.String(), Note: "it was created"})
		case w.Verb == "delete":
			found = append(found, diff.Mismatch{Path: w.Ref.String(), Note: "it was deleted"})
		case i >= 0 && !sameVersion(before[i], w.Object):
			was := before[i].DeepCopy()
			was.SetAPIVersion(w.Object.GetAPIVersion())
			for _, m := range diff.Objects(was, w.Object) {
				if !o.ignores(was, m.Path) {
					m.Path, m.Note = w.Ref.String()+" "+m.Path, "was "+m.Want+", became "+m.Got
					found = append(found, m)
				}
			}
		}
		if len(found) > 0 && w.Verb != "delete" {
			break
		}
	}
	return found
}
