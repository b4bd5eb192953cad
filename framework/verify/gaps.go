package verify

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/framework/verify/internal/compare"
)

// judge compares the stage after a gap with the clean run's, apart from what the steps that were skipped would have left.
func (g gap) judge(l *lab, before []stage, after stage) []symptom {
	b, index := l.baseline(), slices.Index(l.life(), g.end())
	clean := l.stages()[index]
	var found []compare.Difference
	switch {
	case len(g.unseen) == 1:
		found = append(b.between(clean.state, after.state), b.callDifferences(append(slices.Clone(before), after), b.runs)...)
	case g.end() == deletion:
		found = slices.DeleteFunc(b.between(clean.state, after.state), func(d compare.Difference) bool { return !isSurplus(d) || l.outlives(d.Kind) })
	case g.unseen[0] == deletion:
		found = slices.DeleteFunc(b.acrossPaths(clean.state, after.state), func(d compare.Difference) bool {
			return (isSurplus(d) || d.Kind == claimKind && d.Field != "") && l.outlives(d.Kind) // it is the predecessor's
		})
	default:
		found = l.withoutSkipped(clean.state, after.state)
	}
	found = slices.Concat(found, b.model.Copies(index, after.state), unobserved(clean.state, after.state))
	if len(before) > 0 && !slices.Contains(g.unseen, deletion) {
		last := before[len(before)-1]
		found = append(found, l.newPasswords(last, after, l.stages()[last.step], clean)...)
	}
	return diagnose(found, append(changesIn(before), after.changes...), changesIn(l.stages()[:index+1]))
}

func isSurplus(d compare.Difference) bool { return d.Field == "" && d.Nature == compare.Extra }

// outlives reports whether the clean run's deletion leaves objects of a kind, as it does claims that are kept by policy.
func (l *lab) outlives(kind string) bool {
	return slices.ContainsFunc(l.stages()[len(l.stages())-1].state.Own(), func(item compare.Item) bool { return item.Kind == kind })
}

// withoutSkipped compares a state with that of a run which has seen more revisions. Only that one may have more claims and finished Jobs.
func (l *lab) withoutSkipped(clean, got compare.State) []compare.Difference {
	b := l.baseline()
	forth, back := b.acrossPaths(clean, got), b.acrossPaths(got, clean)
	return slices.DeleteFunc(b.between(clean, got), func(d compare.Difference) bool {
		switch {
		case d.Field != "":
			return !mentions(forth, d)
		case d.Nature == compare.Missing:
			return !mentions(back, d) || l.isResidue(d)
		}
		return false
	})
}

// unobserved finds a subject whose status is behind its generation, although in the clean run it keeps up.
func unobserved(clean, got compare.State) (found []compare.Difference) {
	observed := func(item compare.Item) int64 {
		generation, _, _ := unstructured.NestedInt64(item.Live.Object, "status", "observedGeneration")
		return generation
	}
	for _, item := range got.Own() {
		keepsUp := slices.ContainsFunc(clean.Items, func(other compare.Item) bool {
			return other.Kind == item.Kind && other.Name == item.Name && observed(other) == other.Live.GetGeneration()
		})
		if keepsUp && item.Origin == compare.Test && observed(item) != item.Live.GetGeneration() {
			found = append(found, compare.About(item, "status.observedGeneration", compare.Value, fmt.Sprintf("it stays %d, at generation %d", observed(item), item.Live.GetGeneration())))
		}
	}
	return found
}
