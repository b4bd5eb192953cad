// Package disruption works out what Kubernetes' disruption controller will allow for the budgets of a
// config, once all pods are ready. It does no I/O.
//
// It counts the pods that the config's own objects stand for. Where their number cannot be known, as
// with a DaemonSet, it reports only what holds for any number.
package disruption

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
)

// Object is a manifest, with the path in the config of what it comes from. Its namespace may be empty.
type Object struct {
	*unstructured.Unstructured
	Path string
}

// Budget is a PodDisruptionBudget with the pods that it selects.
type Budget struct {
	Object
	Spec policyv1.PodDisruptionBudgetSpec
	// Invalid is why the API server would refuse the budget. The fields below are then empty.
	Invalid error
	// Selected are the pods that it covers.
	Selected []Share
	// Elsewhere are the workloads that it would cover if they were in its namespace.
	Elsewhere []*Workload
	// Idle says that it selects no pod, and that there is no sign of pods that the objects do not show.
	Idle bool

	selector labels.Selector
	open     bool // it selects every pod of a namespace in which an operator may make more
}

// Share is some of the pods of a workload, and mostly all.
type Share struct {
	*Workload
	Pods int
}

// IsBudget reports whether an object is a PodDisruptionBudget.
func IsBudget(o *unstructured.Unstructured) bool {
	return o != nil && o.GetKind() == "PodDisruptionBudget" && o.GetAPIVersion() == policyv1.SchemeGroupVersion.String()
}

// Survey pairs the budgets among the objects with their pods. It passes over an object that does not decode.
func Survey(objects []Object) (budgets []*Budget) {
	workloads, unknown := workloadsOf(objects)
	for _, o := range objects {
		var typed policyv1.PodDisruptionBudget
		if !IsBudget(o.Unstructured) || runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, &typed) != nil {
			continue
		}
		b := &Budget{Object: o, Spec: typed.Spec}
		if budgets = append(budgets, b); b.validate() {
			b.pair(workloads)
			b.open = b.selector.Empty() && unknown[namespaceOf(o)]
			// Where a namespace has no workload at all, its workloads are likely to be in other files.
			shown := len(b.Elsewhere) > 0 || slices.ContainsFunc(workloads, b.beside)
			b.Idle = b.Spec.Selector == nil || len(b.Selected) == 0 && shown && !unknown[namespaceOf(o)]
		}
	}
	return budgets
}

func (b *Budget) validate() bool {
	var err error
	if b.selector, err = metav1.LabelSelectorAsSelector(b.Spec.Selector); err != nil {
		b.Invalid = fmt.Errorf("its selector is invalid: %w", err)
	}
	field, limit := b.Limit()
	switch {
	case limit == nil:
	case b.Spec.MinAvailable != nil && b.Spec.MaxUnavailable != nil:
		b.Invalid = errors.New("it has both minAvailable and maxUnavailable")
	case limit.Type == intstr.Int && limit.IntVal < 0:
		b.Invalid = fmt.Errorf("%s is negative", field)
	case limit.Type == intstr.String && len(validation.IsValidPercent(limit.StrVal)) > 0:
		b.Invalid = fmt.Errorf("%s is the text %q, which is no whole percentage", field, limit.StrVal)
	case limit.Type == intstr.String && percent(limit) > 100:
		b.Invalid = fmt.Errorf("%s is %s, which is over 100%%", field, limit)
	}
	return b.Invalid == nil
}

func percent(limit *intstr.IntOrString) int {
	n, _ := strconv.Atoi(strings.TrimSuffix(limit.StrVal, "%")) // too many digits give the largest int
	return n
}

// pair finds the budget's pods. An object that names no namespace is in "default", unless the budget
// then selects nothing: the files may well be applied to the namespace that the others name.
func (b *Budget) pair(workloads []*Workload) {
	var unplaced []Share
	for _, w := range workloads {
		switch pods, selected := w.selectedBy(b.selector); {
		case !selected:
		case b.beside(w):
			b.Selected = append(b.Selected, Share{w, pods})
		case w.GetNamespace() == "" || b.GetNamespace() == "":
			unplaced = append(unplaced, Share{w, pods})
		default:
			b.Elsewhere = append(b.Elsewhere, w)
		}
	}
	if len(b.Selected) == 0 && len(unplaced) > 0 {
		b.Selected = keep(unplaced, func(s Share) bool { return s.GetNamespace() == unplaced[0].GetNamespace() })
	}
}

func (b *Budget) beside(w *Workload) bool { return namespaceOf(w.Object) == namespaceOf(b.Object) }

// Limit returns the field that limits disruptions, with its name. It is nil if the budget has neither.
func (b *Budget) Limit() (field string, limit *intstr.IntOrString) {
	if b.Spec.MaxUnavailable != nil {
		return "maxUnavailable", b.Spec.MaxUnavailable
	}
	return "minAvailable", b.Spec.MinAvailable
}

// Shared returns the workloads that have a pod which both budgets select.
func (b *Budget) Shared(other *Budget) (shared []*Workload) {
	for _, mine := range b.Selected {
		for _, theirs := range other.Selected {
			if mine.Workload != theirs.Workload || mine.Hook {
				continue
			}
			if pods, both := mine.selectedBy(b.selector, other.selector); both && pods > 0 {
				shared = append(shared, mine.Workload)
			}
		}
	}
	return shared
}
