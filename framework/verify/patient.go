package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/framework/internal/object/diff"
	"github.com/seatrial/seatrial/framework/verify/internal/compare"
)

// patient is one object under SelfHealing.
type patient struct {
	*player
	kind, name string
	// healthy has the objects that go by the patient's name, which for a generated one may be several.
	healthy compare.State
	// random are its fields that are drawn anew whenever it is made.
	random []compare.Difference
}

const healingHint = "if that is meant, name it with verify.Ignoring"

var stranger = client.FieldOwner("someone-else")

func (p *patient) label() string { return fmt.Sprintf("%s %q", p.kind, p.name) }

func (p *patient) within(st stage) compare.State {
	model := p.baseline().model
	return st.state.Where(func(item compare.Item) bool {
		return item.Kind == p.kind && model.Name(p.kind, item.Name) == model.Name(p.kind, p.name)
	})
}

func (p *patient) treat(ctx context.Context) error {
	if len(p.stages) == 0 {
		if _, err := p.observe(ctx, nil); err != nil {
			return err
		}
	}
	if p.healthy = p.within(p.last()); len(p.healthy.Items) == 0 {
		return errors.New(p.label() + " is not there to be healed: it went away while another object was healing, or depends on timing")
	}
	wrote := fieldsWritten(changesIn(p.stages), p.healthy.Items[0].UID)
	if len(p.focus) > 0 && !slices.ContainsFunc(p.focus, func(s symptom) bool { return s.after != edited }) {
		return p.editAll(ctx, wrote) // the run is for the rate of an edit
	}
	if back, err := p.delete(ctx); err != nil || !back {
		return err
	}
	if p.kind == "Secret" && len(p.random) > 0 {
		return nil // it is made once, and then it is the only place that knows the password
	}
	return p.editAll(ctx, wrote)
}

// differences compares the patient with what it was. A time stamp is lost with the object that held it.
func (p *patient) differences(healthy compare.State, st stage) []symptom {
	found := slices.DeleteFunc(p.baseline().model.Differences(healthy, p.within(st)), compare.Difference.IsStamp)
	return alone(found)
}

// alone makes symptoms of which none follows from another.
func alone(found []compare.Difference) (symptoms []symptom) {
	for _, d := range found {
		symptoms = append(symptoms, symptom{Difference: d})
	}
	return symptoms
}

func (p *patient) healed(st stage) bool { return len(p.unexcused(p.differences(p.healthy, st))) == 0 }

// delete reports whether the patient has come back.
func (p *patient) delete(ctx context.Context) (back bool, _ error) {
	healthy := p.healthy
	st, err := p.remove(ctx, healthy)
	if err != nil {
		return false, err
	}
	if !p.healed(st) && len(p.within(st).Items) == len(healthy.Items) && len(p.baseline().runs) == 0 {
		_ = p.learn(ctx, leastCleanRuns) // without clean runs, nothing is excused
	}
	seen := scene{p.label(), "did not come back as it was after it was deleted", healingHint}
	if !p.healed(st) {
		if hint := p.unwatched(ctx); hint != "" {
			seen.hint = hint
		}
		p.look(p.played(), seen, func() []symptom { return p.differences(healthy, st) })
		if len(p.within(p.last()).Items) == 0 { // the test's own subject may be needed again
			return false, p.restore(ctx, healthy.Items[0].Live)
		}
		p.healthy = p.within(p.last())
		return seen.hint == healingHint && len(p.healthy.Items) > 0, nil
	}
	p.healthy = p.within(st)
	redrawn := p.baseline().model.Redrawn(healthy, p.healthy)
	if len(redrawn) == 0 {
		return len(p.healthy.Items) > 0, nil
	}
	// A value that comes back the same the second time is not drawn, but follows from something, and was out of date.
	once := p.healthy
	if st, err = p.remove(ctx, once); err != nil {
		return false, err
	}
	p.healthy = p.within(st)
	p.random = p.baseline().model.Redrawn(once, p.healthy)
	stale := slices.DeleteFunc(redrawn, func(d compare.Difference) bool { return p.isRandom(d.Field) })
	seen.hint = "it comes back with the same value each time, so the one that it had was out of date"
	p.look(p.played(), seen, func() []symptom { return alone(stale) })
	return len(p.healthy.Items) > 0, nil
}

func (p *patient) isRandom(path string) bool {
	return slices.ContainsFunc(p.random, func(d compare.Difference) bool { return diff.Under(d.Field, path) })
}

func (p *patient) remove(ctx context.Context, state compare.State) (st stage, err error) {
	obj, cluster := state.Items[0].Live, p.played().Cluster()
	if err = cluster.Stranger().Delete(ctx, obj.DeepCopy(), client.PropagationPolicy(metav1.DeletePropagationBackground)); err == nil {
		err = cluster.AwaitGone(ctx, obj)
	}
	if err == nil {
		st, err = p.observe(ctx, p.healed)
	}
	if err != nil {
		return st, fmt.Errorf("after %s was deleted: %w", p.label(), err)
	}
	return st, nil
}

// unwatched returns a hint if one more reconcile heals the patient.
func (p *patient) unwatched(ctx context.Context) string {
	if p.played().Operator().Reconcile(ctx) != nil {
		return ""
	}
	if st, err := p.observe(ctx, p.healed); err != nil || !p.healed(st) {
		return ""
	}
	return fmt.Sprintf("a reconcile mends it, but none was triggered: does the controller watch %s objects, as with Owns?", p.kind)
}

// restore puts an object back as it was, where the operator has not.
func (p *patient) restore(ctx context.Context, was *unstructured.Unstructured) error {
	obj := was.DeepCopy()
	obj.SetResourceVersion("")
	obj.SetManagedFields(nil)
	writer := p.played().Cluster().Stranger()
	var steps []map[string]any
	for field, value := range obj.Object {
		if field != "metadata" && field != "status" {
			steps = append(steps, map[string]any{"op": "add", "path": "/" + field, "value": value})
		}
	}
	steps = append(steps, map[string]any{"op": "add", "path": "/metadata/labels", "value": obj.GetLabels()},
		map[string]any{"op": "add", "path": "/metadata/annotations", "value": obj.GetAnnotations()})
	err := writer.Patch(ctx, obj.DeepCopy(), jsonPatch(steps...), stranger)
	if apierrors.IsNotFound(err) {
		obj.SetUID("")
		err = writer.Create(ctx, obj, stranger)
	}
	if err != nil {
		return fmt.Errorf("put %s back as it was: %w", p.label(), err)
	}
	return nil
}
