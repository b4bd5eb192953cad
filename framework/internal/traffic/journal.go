package traffic

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/framework/internal/object/kinds"

	"github.com/seatrial/seatrial/framework/internal/object"
	"github.com/seatrial/seatrial/framework/internal/object/diff"
)

// hotLimit is how many changes to one object, within one wait to settle, make a hot loop.
const hotLimit = 200

type journal struct {
	sent   int
	writes []Write
	// changes holds, for each object, the indexes of the writes that gave it a new version.
	changes map[object.Ref][]int
	// madeFor holds the For of the write that created each object.
	madeFor map[types.UID]string
}

// account returns the name of the object that a write serves, going by owner references. What the operator made for
// an object passes that on to what it owns. A change to a custom resource that has no owner serves the resource itself.
func (j *journal) account(w Write) string {
	if w.Object == nil {
		return ""
	}
	owners := w.Object.GetOwnerReferences()
	if controller := metav1.GetControllerOf(w.Object); controller != nil {
		owners = []metav1.OwnerReference{*controller}
	}
	switch {
	case len(owners) > 0:
		return cmp.Or(j.madeFor[owners[0].UID], owners[0].Name)
	case !w.Created() && kinds.IsCustom(w.Kind):
		return w.Name
	}
	return ""
}

// record adds a write and reports whether it may have changed anything.
func (j *journal) record(w Write) bool {
	if j.changes == nil {
		j.changes, j.madeFor = map[object.Ref][]int{}, map[types.UID]string{}
	}
	if !w.InReconcile {
		w.For = j.account(w)
	}
	if w.Created() && w.Object != nil {
		j.madeFor[w.Object.GetUID()] = w.For
	}
	j.writes = append(j.writes, w)
	if !w.Succeeded() {
		return false
	}
	if earlier := j.changes[w.Ref]; len(earlier) > 0 && w.Object != nil {
		if last := j.writes[earlier[len(earlier)-1]].Object; last != nil && last.GetResourceVersion() == w.Object.GetResourceVersion() {
			return false
		}
	}
	j.changes[w.Ref] = append(j.changes[w.Ref], len(j.writes)-1)
	return true
}

// HotLoopError says that the operator never stops changing an object.
type HotLoopError struct {
	Ref    object.Ref
	Fields []string // those in which its last versions differ
}

func (e *HotLoopError) Error() string {
	text := fmt.Sprintf("hot loop: the reconciler has changed %s %d times without settling", e.Ref, hotLimit)
	if len(e.Fields) > 0 {
		text += "; it keeps changing " + strings.Join(e.Fields, ", ")
	}
	return text
}

// hotLoop looks at the writes from index first on.
func (j *journal) hotLoop(first int) error {
	if len(j.writes)-first < hotLimit {
		return nil
	}
	for ref, changes := range j.changes {
		if len(changes) < hotLimit || changes[len(changes)-hotLimit] < first {
			continue
		}
		var fields []string
		recent := changes[len(changes)-4:]
		for n, index := range recent[1:] {
			if before, after := j.writes[recent[n]].Object, j.writes[index].Object; before != nil && after != nil {
				for _, m := range diff.Objects(before, after) {
					fields = append(fields, m.Path)
				}
			}
		}
		slices.Sort(fields)
		return &HotLoopError{Ref: ref, Fields: slices.Compact(fields)}
	}
	return nil
}
