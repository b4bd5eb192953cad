// Package ha makes a list of manifests highly available: it scales Deployments, raises the floor of
// autoscalers, and applies overrides to single workloads and disruption budgets.
//
// [Transform] does so for a whole list. [NewTransformer] gives the same as a function over one
// object, to chain with others. docs/reference/high-availability.md has the rules.
package ha

import (
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
)

// The classes of error, for [errors.Is].
var (
	// ErrInvalid means that the settings are out of range or contradict each other or the manifests.
	ErrInvalid = errors.New("invalid")
	// ErrMalformed means that a field of a manifest that has to be read has the wrong type.
	ErrMalformed = errors.New("malformed")
	// ErrUnknownWorkload means that an override names a workload, container or budget that is not there.
	ErrUnknownWorkload = errors.New("unknown-workload")
)

// Transformer changes one manifest in place. It can be passed where manifestival wants its own.
type Transformer = func(*unstructured.Unstructured) error

// Transform returns copies of the manifests, in their order, changed by settings and then by each of more.
// Whole numbers are int64 in the result, however they were decoded.
func Transform(manifests []unstructured.Unstructured, settings v1alpha1.HighAvailability, more ...Transformer) ([]unstructured.Unstructured, error) {
	first, err := NewTransformer(manifests, settings)
	if err != nil {
		return nil, err
	}
	out := slices.Clone(manifests)
	for i := range out {
		// Our own transformer swaps in a copy, so the others never see the caller's maps.
		if err := first(&out[i]); err != nil {
			return nil, err
		}
		for _, transform := range more {
			if err := transform(&out[i]); err != nil {
				return nil, fmt.Errorf("%s: %w", describe(&manifests[i]), err)
			}
		}
	}
	return out, nil
}

// NewTransformer returns a transformer that applies settings to any one of the manifests. It needs
// them all beforehand, to see which workloads are autoscaled and that each override has a target.
// The transformer leaves an object as it was when it fails, and is safe for concurrent use.
func NewTransformer(manifests []unstructured.Unstructured, settings v1alpha1.HighAvailability) (Transformer, error) {
	if err := validate(settings); err != nil {
		return nil, err
	}
	t := &transformer{settings: *settings.DeepCopy()}
	if err := t.survey(manifests); err != nil {
		return nil, err
	}
	return func(u *unstructured.Unstructured) error {
		changed, err := edit(u, t.apply)
		if err == nil {
			u.Object = changed
		}
		return err
	}, nil
}

type transformer struct {
	settings v1alpha1.HighAvailability
	// targeted holds the scale targets of the autoscalers.
	targeted map[ref]bool
	// counts holds the replica count of each workload for which an override gives one.
	counts map[ref]int32
}

func (t *transformer) legacy() bool { return t.settings.Profile == v1alpha1.ProfileLegacy }

func (t *transformer) apply(o object) {
	if t.idle() {
		return
	}
	id := identify(o)
	if t.legacy() {
		scaleLegacy(o, id, *t.settings.Replicas)
		return
	}
	t.scale(o, id)
	if id.isWorkload() {
		overrideWorkload(o, t.overridesOf(id.name))
	}
	for _, budget := range t.settings.Budgets {
		if id == (ref{kindBudget, budget.Name}) {
			overrideBudget(o, budget)
		}
	}
}

func (t *transformer) idle() bool {
	return t.settings.Replicas == nil && len(t.settings.Workloads) == 0 && len(t.settings.Budgets) == 0
}

func (t *transformer) overridesOf(name string) []v1alpha1.WorkloadOverride {
	return slices.DeleteFunc(slices.Clone(t.settings.Workloads), func(w v1alpha1.WorkloadOverride) bool { return w.Name != name })
}
