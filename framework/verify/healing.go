package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/internal/engine/checks"
	"github.com/seatrial/seatrial/framework/internal/object/diff"
	"github.com/seatrial/seatrial/framework/internal/object/normalize"
)

// SelfHealing deletes each object that the reconciler created, then edits it, and checks that it comes back
// as it was, without a nudge. Of a workload it edits the images, and the replicas unless an autoscaler has them;
// of anything else, some fields that the reconciler set. Claims, namespaces and CRDs are left alone.
func SelfHealing(opts ...Option) framework.Check { return check("SelfHealing", opts, selfHealing) }

func selfHealing(ctx context.Context, s checks.Subject, o options) error {
	if s.Deleted() {
		return errDeleted
	}
	live, err := converge(ctx, s)
	if err != nil {
		return err
	}
	if err := o.findFixed(ctx, s); err != nil {
		return err
	}
	owned, creates := made(s, live, o)
	treatable := func(obj *unstructured.Unstructured) bool {
		return !slices.Contains([]string{"PersistentVolumeClaim", "Namespace", "CustomResourceDefinition"}, obj.GetKind())
	}
	if !slices.ContainsFunc(owned, treatable) {
		return errNoneMade
	}
	for i, obj := range owned {
		if !treatable(obj) {
			continue
		}
		p := patient{subject: s, options: o, healthy: obj, live: live}
		err := p.delete(ctx)
		if err == nil {
			err = p.edit(ctx, edits(obj, creates[i].Sent, autoscaled(obj, live)))
		}
		if err != nil {
			return err
		}
		live, o = p.live, p.options
	}
	return nil
}

// patient is one object under SelfHealing.
type patient struct {
	subject checks.Subject
	options options
	healthy *unstructured.Unstructured
	live    objects // as of the last convergence
}

// namesakes are the objects that go by the patient's name, which for a generated one may be several.
func (p *patient) namesakes(state objects) objects {
	return slices.DeleteFunc(slices.Clone(state), func(obj *unstructured.Unstructured) bool {
		return obj.GetKind() != p.healthy.GetKind() || obj.GetNamespace() != p.healthy.GetNamespace() || normalize.Name(obj) != normalize.Name(p.healthy)
	})
}

// recovers lets the trial converge after harm, and compares the patient with what it was before.
func (p *patient) recovers(ctx context.Context, harm string) error {
	want := p.namesakes(p.live)
	var err error
	if p.live, err = convergeOn(ctx, p.subject, func(live objects) bool { return len(differences(want, p.namesakes(live), p.options)) == 0 }); err != nil {
		return fmt.Errorf("after %s was %s: %w", diff.Label(p.healthy), harm, err)
	}
	got := p.namesakes(p.live)
	found := differences(want, got, p.options)
	if len(found) > 0 && len(differences(want, got, p.options.withNothingFixed())) == 0 {
		if err := p.options.dropRandom(ctx, p.subject); err != nil {
			return err
		}
		found = differences(want, got, p.options)
	}
	if len(found) == 0 {
		return nil
	}
	hint := "if that is meant, name it with verify.Ignoring"
	if p.mendedByReconcile(ctx, want) {
		hint = fmt.Sprintf("a reconcile mends it, but none was triggered: does the controller watch %s objects, as with Owns?", p.healthy.GetKind())
	}
	return finding(p.subject, diff.Label(p.healthy), "did not come back as it was after it was "+harm, found, hint)
}

func (p *patient) mendedByReconcile(ctx context.Context, want objects) bool {
	if p.subject.Operator().Reconcile(ctx) != nil {
		return false
	}
	live, err := converge(ctx, p.subject)
	return err == nil && len(differences(want, p.namesakes(live), p.options)) == 0
}

// current is the patient as it now exists: under its own name or, if it has been made anew, under a generated one.
func (p *patient) current() (*unstructured.Unstructured, error) {
	candidates := p.namesakes(p.live)
	if len(candidates) == 0 {
		return nil, errors.New(diff.Label(p.healthy) + " went away while another object was healing")
	}
	return candidates[max(0, slices.IndexFunc(candidates, func(obj *unstructured.Unstructured) bool { return obj.GetName() == p.healthy.GetName() }))], nil
}

func (p *patient) delete(ctx context.Context) error {
	obj, err := p.current()
	if err == nil {
		err = p.subject.Cluster().Stranger().Delete(ctx, obj.DeepCopy(), client.PropagationPolicy(metav1.DeletePropagationBackground))
	}
	if err == nil {
		err = p.subject.Cluster().AwaitGone(ctx, obj)
	}
	if err != nil {
		return err
	}
	return p.recovers(ctx, "deleted")
}

// editLimit is how many fields of one object are edited, one after the other.
const editLimit = 4

func (p *patient) edit(ctx context.Context, candidates []edit) error {
	done := 0
	for _, e := range candidates {
		if done == editLimit || p.options.ignores(p.healthy, e.path) {
			continue
		}
		obj, err := p.current()
		if err != nil {
			return err
		}
		err = p.subject.Cluster().Stranger().Patch(ctx, obj.DeepCopy(), client.RawPatch(types.JSONPatchType, e.patch), client.FieldOwner("someone-else"))
		if apierrors.IsInvalid(err) || apierrors.IsForbidden(err) || apierrors.IsBadRequest(err) {
			continue // nobody could have made this edit
		}
		if err != nil {
			return fmt.Errorf("edit %s: %w", diff.Label(obj), err)
		}
		done++
		if err := p.recovers(ctx, "edited"); err != nil {
			return err
		}
	}
	return nil
}

func autoscaled(workload *unstructured.Unstructured, live objects) bool {
	return slices.ContainsFunc(live, func(obj *unstructured.Unstructured) bool {
		target, _, _ := unstructured.NestedStringMap(obj.Object, "spec", "scaleTargetRef")
		return target["name"] == workload.GetName() && target["kind"] == workload.GetKind()
	})
}
