package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/object"
	"github.com/seatrial/seatrial/framework/internal/operator/inprocess"
	"github.com/seatrial/seatrial/framework/internal/report"
	"github.com/seatrial/seatrial/framework/internal/watch"
)

var podKind = corev1.SchemeGroupVersion.WithKind("Pod")

// HasPods reports whether a kind is a pod or one of Kubernetes' own workloads.
func HasPods(kind schema.GroupVersionKind) bool {
	return kind == podKind || kind.Group == "apps" || kind.Group == "batch"
}

// Target is the objects of one kind that a wait looks at: all, or the one with a name, or those
// with labels. An empty namespace is the trial's. Other trials' cluster-scoped objects are left out.
type Target struct {
	object.Ref
	Labels, Fields string
}

// covers reports whether an object is of the target's kind and, if that has a name, has it too.
func (t Target) covers(ref object.Ref) bool {
	return ref.Kind.GroupKind() == t.Kind.GroupKind() && (t.Name == "" || ref.Name == t.Name)
}

// Explainer describes a state that is not the wanted one. It is called only if the wait fails in that state.
type Explainer func() report.Miss

// Wait is a condition on live objects.
type Wait struct {
	What    string
	Targets []Target
	// Check returns nil when the state, which has a list for each target, is the wanted one. An error ends the wait.
	Check func(watch.State) (Explainer, error)
	// Limit replaces the Env's timeout, and the wait then never ends for want of hope.
	Limit time.Duration
	// NeedsPods makes the wait fail at once on a backend without them.
	NeedsPods bool
}

func (t *Trial) sources(targets ...Target) ([]watch.Source, error) {
	sources := make([]watch.Source, len(targets))
	for i, target := range targets {
		mapping, err := t.mapping(target.Kind)
		if err != nil {
			return nil, err
		}
		namespace := ""
		if mapping.Scope.Name() == meta.RESTScopeNameNamespace {
			namespace = cmp.Or(target.Namespace, t.Namespace)
		}
		if target.Name != "" {
			target.Fields = fields.OneTermEqualSelector("metadata.name", target.Name).String()
		}
		sources[i] = watch.Source{
			Resource: t.plane.dynamic.Resource(mapping.Resource).Namespace(namespace),
			Options:  metav1.ListOptions{LabelSelector: target.Labels, FieldSelector: target.Fields},
			Skip:     func(obj *unstructured.Unstructured) bool { return inprocess.Foreign(obj, t.Namespace) },
		}
	}
	return sources, nil
}

// Read returns the targets' objects as they are now.
func (t *Trial) Read(ctx context.Context, targets ...Target) ([]*unstructured.Unstructured, error) {
	sources, err := t.sources(targets...)
	if err != nil {
		return nil, err
	}
	state, err := watch.Read(ctx, sources)
	return slices.Concat(state...), err
}

// Await follows the targets until the check is content. Its error is a *report.Failure.
func (t *Trial) Await(ctx context.Context, w Wait) error {
	return t.pursue(ctx, w, func(ctx context.Context, sources []watch.Source, missing func(Explainer)) error {
		return watch.Until(ctx, sources, func(state watch.State) (bool, error) {
			explain, err := w.Check(state)
			missing(explain)
			return explain == nil, err
		})
	})
}

// pursue runs a wait under its limit, and ends it early when there is no hope.
// If it fails, the report is that of the last miss that it has passed to missing.
func (t *Trial) pursue(ctx context.Context, w Wait, wait func(_ context.Context, _ []watch.Source, missing func(Explainer)) error) error {
	if err := t.lacksPods(w); err != nil {
		return err
	}
	return t.doWithin(ctx, cmp.Or(w.Limit, t.Env.Timeout()), func(ctx context.Context) error {
		sources, err := t.sources(w.Targets...)
		if err != nil {
			return err
		}
		ctx, giveUp := context.WithCancelCause(ctx)
		var lookout sync.WaitGroup
		defer lookout.Wait()
		defer giveUp(nil)
		if w.Limit == 0 && t.canLoseHope(w.Targets[0].Kind) {
			lookout.Go(func() { giveUp(t.awaitHopeless(ctx)) })
		}

		var last Explainer
		err = wait(ctx, sources, func(explain Explainer) {
			if explain != nil {
				last = explain
			}
		})
		if err == nil {
			return nil
		}
		if last == nil {
			return fmt.Errorf("%s: %w", w.What, err)
		}
		return t.missed(w, last(), err)
	})
}

func (t *Trial) lacksPods(w Wait) error {
	if reason := t.Env.provider.Lacks(backend.Pods); w.NeedsPods && reason != "" {
		return &report.Failure{What: w.What, Miss: report.Miss{Summary: "cannot be waited for, as that needs pods: " + reason}}
	}
	return nil
}

// ErrHopeless ends a wait early.
var ErrHopeless = errors.New("the reconciler has settled and nothing in the trial is about to change (if something else will act, set a limit with Within)")

// The lookout starts after patience, and gives up when the trial has then been at rest for quietSpell.
// Rest is proved, not guessed; the extra time is for the scheduler's back-off and the garbage collector.
const (
	patience   = time.Second
	quietSpell = 3 * time.Second
)

// canLoseHope is false where something that rest does not cover may yet act: real
// kubelets, which retry at long intervals, and the controllers of kinds that are no workloads.
func (t *Trial) canLoseHope(kind schema.GroupVersionKind) bool {
	others := []string{"Namespace", "Event", "ServiceAccount", "PersistentVolume", "PersistentVolumeClaim", "PodDisruptionBudget"}
	return !t.Env.Has(backend.Containers) && !slices.Contains(others, kind.Kind)
}

// awaitHopeless returns a reason to give up, or that for which ctx ended.
func (t *Trial) awaitHopeless(ctx context.Context) error {
	deadline, _ := ctx.Deadline()
	var previous *stillness
	for pause := patience; ; pause = quietSpell {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pause):
		}
		still, err := t.calm(ctx, strict)
		if _, hot := errors.AsType[*inprocess.HotLoopError](err); hot {
			return err
		}
		if err == nil && previous != nil && still.same(*previous) && !t.host.RequeuesBefore(deadline) && !t.collecting(ctx) {
			return ErrHopeless
		}
		previous = &still
	}
}
