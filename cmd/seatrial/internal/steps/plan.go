package steps

import (
	"slices"
	"strings"

	"github.com/seatrial/seatrial/framework"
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

// TrialOption creates the constant fixtures.
func (h *History) TrialOption() framework.Option {
	var objects []framework.Object
	for _, o := range h.Constant {
		objects = append(objects, o.Unstructured)
	}
	return framework.WithObjects(objects...)
}

func (h *History) movedTo(namespace string, objects []Object) (moved []framework.Object) {
	for _, o := range objects {
		obj := o.DeepCopy()
		h.redirect(obj.Object, namespace)
		moved = append(moved, obj)
	}
	return moved
}

// redirect has a field such as secretRef.namespace follow the objects that it may refer to.
func (h *History) redirect(value any, namespace string) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			h.redirect(item, namespace)
		}
	case map[string]any:
		for key, item := range value {
			if text, _ := item.(string); slices.Contains(h.namespaces, text) && (key == "namespace" || strings.HasSuffix(key, "Namespace")) {
				value[key] = namespace
			}
			h.redirect(item, namespace)
		}
	}
}
