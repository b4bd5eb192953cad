package verify

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/framework/internal/object/diff"
	"github.com/seatrial/seatrial/framework/internal/object/kinds"
	"github.com/seatrial/seatrial/framework/internal/traffic"
	"github.com/seatrial/seatrial/framework/verify/internal/compare"
)

// change is a write that has had an effect, or may have.
type change struct {
	traffic.Write
	// name is the object's, and text describes the write. Both are as in every run.
	name, text string
	// fields are those that it has changed, if the version before it is known.
	fields []compare.Difference
	// earlier is true for one of a step before the one that is looked at.
	earlier bool
}

// orphans reports whether a change deletes an object and leaves what that owns.
func (c change) orphans() bool {
	return c.Verb == "delete" && c.Object != nil && slices.Contains(c.Object.GetFinalizers(), metav1.FinalizerOrphanDependents)
}

// changesBy leaves out the writes that have failed or changed nothing. before is what the trial had when they began.
func changesBy(writes []traffic.Write, before objects, stable func(string) string) (changes []change) {
	last := map[types.UID]*unstructured.Unstructured{}
	for _, obj := range before {
		last[obj.GetUID()] = obj
	}
	for _, w := range writes {
		if !w.Succeeded() {
			continue
		}
		c := change{Write: w, name: stable(w.Name), text: stable(w.String())}
		if w.Object != nil {
			was := last[w.Object.GetUID()]
			last[w.Object.GetUID()] = w.Object
			switch {
			case was == nil:
			case w.Verb == "delete":
				if was.GetDeletionTimestamp() != nil {
					continue
				}
			default:
				if c.fields = fieldsChanged(w, was); len(c.fields) == 0 {
					continue
				}
			}
		}
		changes = append(changes, c)
	}
	return changes
}

// fieldsChanged leaves out the parts of an object that a write cannot have changed, and somebody else has.
func fieldsChanged(w traffic.Write, was *unstructured.Unstructured) []compare.Difference {
	if was.GetResourceVersion() == w.Object.GetResourceVersion() {
		return nil
	}
	return slices.DeleteFunc(compare.Versions(was, w.Object), func(d compare.Difference) bool {
		inStatus := diff.Under(d.Field, "status")
		if w.Subresource == "status" {
			return !inStatus
		}
		return inStatus && !kinds.IsCustom(w.Kind)
	})
}

// withoutLateCreates drops, from the changes of a deletion, each create for an owner that was already gone. Any reconciler may
// learn that an object has been collected before it learns that the owner has gone. It then makes the object again, and Kubernetes
// collects it again. An owner that was still there had a finalizer, which a later write has taken off.
func withoutLateCreates(changes []change, left compare.State) (kept []change) {
	for i, c := range changes {
		late := c.Created() && c.Object != nil && len(c.Object.GetOwnerReferences()) > 0 &&
			!slices.ContainsFunc(changes[i+1:], func(later change) bool { return later.writesToOwnerOf(c.Object) })
		if late {
			_, stays := left.Find(c.Object.GetUID())
			late = !stays
		}
		if !late {
			kept = append(kept, c)
		}
	}
	return kept
}

func (c change) writesToOwnerOf(obj *unstructured.Unstructured) bool {
	return slices.ContainsFunc(obj.GetOwnerReferences(), func(owner metav1.OwnerReference) bool {
		return owner.Kind == c.Kind.Kind && owner.Name == c.Name
	})
}

// written returns each version of an object that the writes left.
func written(writes []traffic.Write) (versions objects) {
	for _, w := range writes {
		if w.Object != nil {
			versions = append(versions, w.Object)
		} else {
			named := &unstructured.Unstructured{}
			named.SetGroupVersionKind(w.Kind)
			named.SetName(w.Name)
			versions = append(versions, named)
		}
	}
	return versions
}
