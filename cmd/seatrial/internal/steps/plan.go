package steps

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/internal/relocate"
)

// Position is the config of a subject that goes through a History: the step that it is at, and its trial's namespace.
type Position struct {
	Step      int
	Namespace string
}

// DeepCopy lets fillers work on a Position.
func (p *Position) DeepCopy() *Position { return new(*p) }

// EnvOption installs the steps' CRDs, and lets a trial apply a [Position].
func (h *History) EnvOption() framework.EnvOption {
	return framework.Combine(framework.WithCRDs(h.CRDs...), framework.WithPlanner(func(_, at *Position) (framework.Plan, error) {
		step := h.Steps[at.Step]
		return framework.Plan{Objects: h.movedTo(at.Namespace, step.Subject), Fixtures: h.movedTo(at.Namespace, step.Fixtures)}, nil
	}))
}

// Open opens a trial that has the constant fixtures.
func (h *History) Open(ctx context.Context, env *framework.Env, opts ...framework.Option) (*framework.Trial, error) {
	fixtures := make([]framework.Object, len(h.Constant))
	for i, o := range h.Constant {
		fixtures[i] = o.DeepCopy()
	}
	trial, err := env.Open(ctx, append(slices.Clone(opts), framework.WithObjects(fixtures...))...)
	if err != nil {
		return nil, err
	}
	// Only now is the namespace known. The trial reads its fixtures when it is first used.
	move := h.moveTo(trial.Namespace())
	for _, obj := range fixtures {
		move.Fields(obj.(*unstructured.Unstructured).Object)
	}
	return trial, nil
}

func (h *History) movedTo(namespace string, objects []Object) (moved []framework.Object) {
	move := h.moveTo(namespace)
	for _, o := range objects {
		obj := o.DeepCopy()
		move.Fields(obj.Object)
		moved = append(moved, obj)
	}
	return moved
}

// moveTo has a field such as secretRef.namespace follow the objects that it may refer to.
func (h *History) moveTo(namespace string) relocate.Move {
	objects := map[string]bool{}
	for _, step := range h.Steps {
		for _, o := range slices.Concat(step.Subject, step.Fixtures, h.Constant) {
			objects[o.GetName()] = true
		}
	}
	return relocate.Move{From: slices.Compact(slices.Sorted(slices.Values(h.namespaces))), To: namespace, Objects: objects}
}
