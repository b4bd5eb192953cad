package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/framework/internal/object"
	"github.com/seatrial/seatrial/framework/internal/object/diff"
	"github.com/seatrial/seatrial/framework/internal/report"
	"github.com/seatrial/seatrial/framework/verify/internal/compare"
)

const edited = " edited"

// editAll edits the fields of the patient one at a time. Together they could hide each other: an operator may write all when it sees one differ.
func (p *patient) editAll(ctx context.Context, wrote sets.Set[string]) error {
	if done := p.played().Cluster().Tamper(); p.fork == nil { // a side trial ends without waiting for its pods
		defer done()
	}
	item := p.healthy.Items[0]
	edits := slices.DeleteFunc(editsOf(item.Live), func(e edit) bool { return !wrote.Has(e.path) || p.spares(item, e) })
	seen := scene{p.label(), "did not come back as it was after it was edited", healingHint}
	var drifted []symptom
	var err error
	for done, e := range edits {
		var found []symptom
		if found, err = p.edit(ctx, e); err != nil {
			err = fmt.Errorf("after %d of %d fields, %s of %s was edited: %w", done, len(edits), e.path, p.label(), err)
			break
		}
		if len(found) == 0 {
			continue
		}
		drifted = append(drifted, found...)
		if len(p.focus) > 0 && done == len(edits)-1 {
			break // a run for the rate needs no hint, and is over
		}
		if len(drifted) == len(found) {
			if hint := p.unwatched(ctx); hint != "" { // which would be the cause of all the others too
				seen.hint = hint
				break
			}
		}
		if err = p.restore(ctx, p.healthy.Items[0].Live); err != nil {
			break
		}
	}
	for i := range drifted {
		drifted[i].after = edited
	}
	p.look(nil, seen, func() []symptom { return drifted })
	if err == nil && p.fork == nil {
		_, err = p.recover(ctx)
	}
	return err
}

// spares reports whether a field is one that a sound operator need not, or cannot, put back.
func (p *patient) spares(item compare.Item, e edit) bool {
	generatedName := compare.Text(item.Live.GetName()) != p.baseline().model.Name(item.Kind, item.Name)
	_, isNumber := strconv.Atoi(fmt.Sprint(e.was))
	switch {
	case len(p.focus) > 0 && !slices.ContainsFunc(p.focus, func(s symptom) bool { return s.after == edited && diff.Under(s.Field, e.path) }):
	case p.ignores(item.Kind, item.Name, e.path), p.isRandom(e.path), item.Kind == "Pod" && !diff.Under(e.path, "metadata"):
	case e.path == "spec.replicas" && autoscaled(item.Live, p.last().state):
	case diff.Under(e.path, "metadata.labels") && (generatedName || p.played().Operator().SelectsBy(e.key)): // by which the operator finds it
	case diff.Under(e.path, "metadata") && compare.Bookkeeping(e.key):
	case compare.Timeless(fmt.Sprint(e.was)) != fmt.Sprint(e.was), isNumber == nil && p.baseline().model.Generates(item, e.path): // a time or a version
	default:
		return false
	}
	return true
}

// edit returns what has not come back.
func (p *patient) edit(ctx context.Context, e edit) ([]symptom, error) {
	s, was := p.played(), p.healthy.Items[0].Live
	value, made, err := e.apply(ctx, s.Cluster().Stranger(), was)
	if err != nil || !made {
		return nil, err
	}
	// Most edits are undone at once, and the next need not wait for the pods.
	if err := s.Operator().Rest(ctx); err != nil {
		return nil, err
	}
	now, err := s.Cluster().Read(ctx, object.RefOf(was))
	if err != nil {
		return nil, err
	}
	if len(now) == 1 && !slices.ContainsFunc(compare.Versions(was, now[0]), func(d compare.Difference) bool {
		return !diff.Under(d.Field, "status") && !compare.Bookkeeping(d.Field) && d.Field != "metadata.annotations[deployment.kubernetes.io/revision]"
	}) {
		return nil, nil
	}
	st, err := p.recover(ctx)
	if isBlamed(err) && report.CauseOf(err) == report.KeepsFailing {
		headline, _, _ := strings.Cut(err.Error(), "\n")
		return alone([]compare.Difference{compare.About(p.healthy.Items[0], e.path, compare.Value, headline)}), nil
	} else if err != nil {
		return nil, err
	}
	// An operator may note in an annotation that it has written.
	found := slices.DeleteFunc(p.unexcused(p.differences(p.healthy, st)), func(s symptom) bool {
		return s.Nature == compare.Extra && diff.Under(s.Field, "metadata.annotations")
	})
	state := p.within(st)
	if len(state.Items) > 0 && diff.Same(valueAt(state.Items[0].Live, e.path), value) {
		// What else differs has followed from the edit. A mask may even hide that itself.
		found = slices.DeleteFunc(found, func(s symptom) bool { return !diff.Under(s.Field, e.path) })
		if len(found) != 1 {
			found = alone([]compare.Difference{compare.About(p.healthy.Items[0], e.path, compare.Value, "the edit has stayed")})
		}
	}
	if len(found) == 0 && len(state.Items) > 0 {
		p.healthy = state
	}
	return found, nil
}

// recover lets the trial converge after an edit. A StatefulSet does not replace a pod that an edited template has
// kept from starting, even once the template is right again. That is Kubernetes' doing, so such a pod is deleted.
func (p *patient) recover(ctx context.Context) (stage, error) {
	st, err := p.observe(ctx, p.healed)
	if err != nil || p.kind != "StatefulSet" || len(p.within(st).Items) == 0 {
		return st, err
	}
	set := p.within(st).Items[0].Live
	revision, _, _ := unstructured.NestedString(set.Object, "status", "updateRevision")
	stuck := false
	for _, pod := range st.state.Items {
		if phase, _, _ := unstructured.NestedString(pod.Live.Object, "status", "phase"); phase == "Pending" &&
			pod.Live.GetGenerateName() == set.GetName()+"-" && pod.Live.GetLabels()["controller-revision-hash"] != revision {
			stuck, err = true, errors.Join(err, client.IgnoreNotFound(p.played().Cluster().Stranger().Delete(ctx, pod.Live.DeepCopy())))
		}
	}
	if !stuck || err != nil {
		return st, err
	}
	return p.observe(ctx, p.healed)
}

func autoscaled(workload *unstructured.Unstructured, state compare.State) bool {
	return slices.ContainsFunc(state.Items, func(item compare.Item) bool {
		target, _, _ := unstructured.NestedStringMap(item.Live.Object, "spec", "scaleTargetRef")
		return target["name"] == workload.GetName() && target["kind"] == workload.GetKind()
	})
}
