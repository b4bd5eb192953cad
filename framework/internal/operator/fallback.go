package operator

import (
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/seatrial/seatrial/framework/internal/traffic"
)

// RequeuerOf returns the runner if it is a Requeuer. The requeues of any other run in their own time, and one may always be coming.
func RequeuerOf(r Runner) Requeuer {
	if requeuer, ok := r.(Requeuer); ok {
		return requeuer
	}
	return ownTime{}
}

type ownTime struct{}

func (ownTime) PutOffRequeues() func()        { return func() {} }
func (ownTime) Hurry() bool                   { return false }
func (ownTime) Requeues() []Requeue           { return nil }
func (ownTime) RequeuesBefore(time.Time) bool { return true }
func (ownTime) StillAt(int) bool              { return true }

// InspectorOf returns the runner if it is an Inspector. Any other is known by its last error, its log and its writes.
func InspectorOf(r Runner, record *traffic.Recorder) Inspector {
	if inspector, ok := r.(Inspector); ok {
		return inspector
	}
	return fromOutside{r, record}
}

type fromOutside struct {
	runner Runner
	record *traffic.Recorder
}

func (fromOutside) Refusals() []Refusal              { return nil }
func (fromOutside) Running(time.Duration) []string   { return nil }
func (o fromOutside) HasFailedWith(text string) bool { return strings.Contains(o.runner.Log(), text) }

func (o fromOutside) Failing() []ReconcileError {
	if last, ok := o.runner.LastError(); ok && last.Current {
		return []ReconcileError{last}
	}
	return nil
}

// Tended returns the kinds of the objects that the operator has written, and of their owners.
func (o fromOutside) Tended() sets.Set[schema.GroupKind] {
	tended := sets.New[schema.GroupKind]()
	for _, w := range o.record.Writes() {
		if tended.Insert(w.Kind.GroupKind()); w.Object != nil {
			for _, owner := range w.Object.GetOwnerReferences() {
				tended.Insert(schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind())
			}
		}
	}
	return tended
}
