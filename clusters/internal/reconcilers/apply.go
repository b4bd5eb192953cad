package reconcilers

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/csaupgrade"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/clusters/internal/desired"
)

// agreements remembers, for each object, a rendering and a live content between which the
// API server found no difference. It only saves requests: nothing is lost with it.
type agreements map[ref]agreement

type agreement struct{ rendered, live [sha256.Size]byte }

// step is one object on its way to the API server.
type step struct {
	rendered *unstructured.Unstructured
	live     *unstructured.Unstructured // nil while there is none
	write    bool
	// borrowed is set for a CRD that the trial or its Env has already. It is never written, and must be as it is rendered.
	borrowed bool
	// replacement is set when the rendering is valid only in place of the live object, not merged with it.
	replacement *unstructured.Unstructured
}

// apply makes the live objects match the rendered ones, prunes the rest, and returns the live ones
// in the same order. Every write is tried as a dry run before the first is made, so a refusal
// leaves all as it was.
func (p *pass) apply(ctx context.Context, objects []*unstructured.Unstructured) ([]*unstructured.Unstructured, error) {
	desired.ConfineLike(p.owner, objects)
	steps, err := p.rehearse(ctx, objects)
	if err != nil {
		return nil, err
	}
	live, err := p.perform(ctx, steps)
	if err != nil {
		return nil, err
	}
	return live, p.prune(ctx, live)
}

func (p *pass) rehearse(ctx context.Context, objects []*unstructured.Unstructured) ([]*step, error) {
	steps := make([]*step, len(objects))
	for i, object := range objects {
		var err error
		if steps[i], err = p.prepare(ctx, object); err != nil {
			return nil, err
		}
	}
	for _, s := range steps {
		if s.live != nil && p.agreed[refOf(s.rendered)] == s.agreement() {
			continue
		}
		if !p.fresh {
			return nil, errNeedsFreshPass
		}
		if err := p.dryRun(ctx, s); err != nil {
			return nil, rejection(s.rendered, err)
		}
	}
	return steps, nil
}

func (p *pass) prepare(ctx context.Context, object *unstructured.Unstructured) (*step, error) {
	s := &step{rendered: object}
	err := p.claim(object)
	if err != nil {
		return nil, err
	}
	if s.live, err = p.get(ctx, object.GroupVersionKind(), object.GetName()); s.live == nil {
		return s, err
	}
	if err := p.mayWrite(s.live); err != nil {
		trial := s.live.GetLabels()[trialLabel]
		if _, isCRD := desired.DefinedKind(object); !isCRD || trial != "" && trial != p.owner.GetNamespace() {
			return nil, err
		}
		s.borrowed = true
	}
	return s, p.yieldToAutoscaler(ctx, s)
}

// yieldToAutoscaler keeps the live replica count of an object that an autoscaler targets.
// The members of an etcd cluster are never left to one.
func (p *pass) yieldToAutoscaler(ctx context.Context, s *step) error {
	rendered, set, _ := unstructured.NestedInt64(s.rendered.Object, "spec", "replicas")
	live, found, _ := unstructured.NestedInt64(s.live.Object, "spec", "replicas")
	if _, etcd := p.owner.(*v1alpha1.EtcdCluster); etcd || !set || !found || rendered == live {
		return nil
	}
	gvk := autoscalingv1.SchemeGroupVersion.WithKind("HorizontalPodAutoscaler")
	if err := p.watches.start(ctx, gvk); err != nil {
		return err
	}
	autoscalers := &unstructured.UnstructuredList{}
	autoscalers.SetGroupVersionKind(gvk)
	if err := p.reader.List(ctx, autoscalers, client.InNamespace(p.owner.GetNamespace())); err != nil {
		return fmt.Errorf("list autoscalers: %w", err)
	}
	for _, autoscaler := range autoscalers.Items {
		target, _, _ := unstructured.NestedStringMap(autoscaler.Object, "spec", "scaleTargetRef")
		if target["kind"] == s.live.GetKind() && target["name"] == s.live.GetName() {
			p.watches.note(client.ObjectKeyFromObject(p.owner), refOf(&autoscaler))
			return unstructured.SetNestedField(s.rendered.Object, live, "spec", "replicas")
		}
	}
	return nil
}

// dryRun asks the API server whether it takes the rendering, and whether that would change anything.
// Only the server knows its defaults and how it spells a quantity.
func (p *pass) dryRun(ctx context.Context, s *step) error {
	result, err := p.send(ctx, s.rendered, client.DryRunAll)
	if s.borrowed {
		if err == nil && !equality.Semantic.DeepEqual(result.Object["spec"], s.live.Object["spec"]) {
			owner, _ := p.ownerOf(s.live)
			return apierrors.NewBadRequest("it exists already with another spec, from " + cmp.Or(owner, "outside the component sets"))
		}
		return err
	}
	if err == nil && !p.hasStrayData(s.rendered, result) {
		s.write = s.live == nil || digest(result) != digest(s.live) || wasReplaced(s.live)
		return nil
	}
	if s.live == nil || err != nil && !apierrors.IsInvalid(err) {
		return err
	}
	// A merge keeps what is not ours, and that can clash with the rendering: the default rollingUpdate
	// of a strategy that has become OnDelete, or a port that became an editor's when its number changed.
	alone := s.rendered.DeepCopy()
	alone.SetResourceVersion(s.live.GetResourceVersion())
	alone.SetFinalizers(s.live.GetFinalizers())
	alone.SetLabels(labels.Merge(s.live.GetLabels(), alone.GetLabels()))
	alone.SetAnnotations(labels.Merge(s.live.GetAnnotations(), alone.GetAnnotations()))
	switch errAlone := p.Update(ctx, alone.DeepCopy(), client.DryRunAll); {
	case apierrors.IsInvalid(errAlone):
		return cmp.Or(err, errAlone)
	case errAlone != nil:
		return errAlone
	}
	s.write, s.replacement = true, alone
	return nil
}

// hasStrayData reports a key that someone has added to a rendered ConfigMap, where it would be
// one more file or variable. The ConfigMaps of a component set are left for others to add to.
func (p *pass) hasStrayData(rendered, merged *unstructured.Unstructured) bool {
	if _, shipped := p.owner.(*v1alpha1.ComponentSet); shipped {
		return false
	}
	ours, _ := rendered.Object["data"].(map[string]any)
	all, _ := merged.Object["data"].(map[string]any)
	return len(all) > len(ours)
}

func (p *pass) perform(ctx context.Context, steps []*step) ([]*unstructured.Unstructured, error) {
	live := make([]*unstructured.Unstructured, len(steps))
	for i, s := range steps {
		if s.write {
			if err := p.write(ctx, s); err != nil {
				return nil, rejection(s.rendered, err)
			}
		}
		p.agreed[refOf(s.rendered)], live[i] = s.agreement(), s.live
	}
	return live, nil
}

func (p *pass) write(ctx context.Context, s *step) (err error) {
	if s.replacement != nil {
		if err := p.Update(ctx, s.replacement, client.FieldOwner(fieldManager)); err != nil {
			return err
		}
		s.live = s.replacement
	}
	if s.live != nil && wasReplaced(s.live) {
		// What an update has set would outlive the rendering, unless it is handed over to the applier.
		patch, err := csaupgrade.UpgradeManagedFieldsPatch(s.live, sets.New(fieldManager), fieldManager)
		if err != nil {
			return err
		}
		if err := p.Patch(ctx, s.live, client.RawPatch(types.JSONPatchType, patch)); err != nil {
			return err
		}
	}
	s.live, err = p.send(ctx, s.rendered)
	return err
}

// send applies on the server's side, which removes the fields that have left the rendering and keeps those of others.
func (p *pass) send(ctx context.Context, rendered *unstructured.Unstructured, opts ...client.ApplyOption) (*unstructured.Unstructured, error) {
	result := rendered.DeepCopy()
	opts = append(opts, client.FieldOwner(fieldManager), client.ForceOwnership)
	return result, p.Apply(ctx, client.ApplyConfigurationFromUnstructured(result), opts...)
}

func wasReplaced(live client.Object) bool {
	return slices.ContainsFunc(live.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Manager == fieldManager && entry.Operation == metav1.ManagedFieldsOperationUpdate
	})
}

// rejection tells the API server's verdict on an object, which is a refusal, from a failure that may pass.
func rejection(object client.Object, err error) error {
	refused := slices.ContainsFunc([]func(error) bool{
		apierrors.IsInvalid, apierrors.IsBadRequest, apierrors.IsForbidden, apierrors.IsNotFound,
		apierrors.IsMethodNotSupported, apierrors.IsRequestEntityTooLargeError, meta.IsNoMatchError,
	}, func(is func(error) bool) bool { return is(err) })
	// An unknown field or a repeated key is answered as an internal error, with no reason but this text.
	if refused || strings.Contains(err.Error(), "failed to create typed patch object") {
		return refusal{v1alpha1.ReasonRefused, fmt.Errorf("the API server refuses %s: %w", refOf(object), err)}
	}
	return fmt.Errorf("apply %s: %w", refOf(object), err)
}

func (s *step) agreement() agreement { return agreement{digest(s.rendered), digest(s.live)} }

// digest covers an object without the parts that change when its status does.
func digest(object *unstructured.Unstructured) [sha256.Size]byte {
	fields := maps.Clone(object.Object)
	delete(fields, "status")
	fields["metadata"] = []any{object.GetUID(), object.GetLabels(), object.GetAnnotations(), object.GetOwnerReferences(), object.GetFinalizers()}
	data, _ := json.Marshal(fields) // it was decoded from JSON, or converted as if it were
	return sha256.Sum256(data)
}
