package engine

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/seatrial/seatrial/framework/internal/object/diff"
	"github.com/seatrial/seatrial/framework/internal/object/kinds"
	"github.com/seatrial/seatrial/framework/internal/operator"
)

// onlyShuffled reports whether all that the writes of a process after the first count have changed is the order of lists,
// and quoted resource versions. Its next requeue, which may cost a restart, would then only shuffle again.
func (s *settler) onlyShuffled(count int) bool {
	if _, isProcess := s.runner.(operator.Inferrer); !isProcess {
		return false
	}
	last, versions, shuffled := map[types.UID]*unstructured.Unstructured{}, sets.New[string](), false
	for i, w := range s.record.Writes() {
		var was *unstructured.Unstructured
		if w.Object != nil {
			was, last[w.Object.GetUID()] = last[w.Object.GetUID()], w.Object
			versions.Insert(w.Object.GetResourceVersion())
		}
		if i < count || !w.Succeeded() {
			continue
		}
		if was == nil {
			return false
		}
		pairs := slices.DeleteFunc(diff.Pairs(was.Object, w.Object.Object), func(p diff.Pair) bool {
			return diff.Bookkeeping(p.Path) || diff.Under(p.Path, "status") && !kinds.IsCustom(w.Kind)
		})
		for _, p := range pairs {
			if text, _ := p.Got.Real.(string); !p.Reordered && !versions.Has(text) || diff.Under(p.Path, "spec.template") {
				return false
			}
			shuffled = true
		}
	}
	return shuffled
}
