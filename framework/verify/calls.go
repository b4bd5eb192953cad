package verify

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/seatrial/seatrial/framework/verify/internal/compare"
)

// callKind stands in the place of a kind, for a call to a stand-in.
const callKind = "Call"

// callDifferences compares which calls a run has made in its last stage, and not how often: no
// operator can know whether a call has come through before a crash, so a sound one may make it again.
func (b *baseline) callDifferences(stages []stage, clean []*run) (found []compare.Difference) {
	clean = slices.DeleteFunc(slices.Clone(clean), func(r *run) bool { return len(r.stages) < len(stages) })
	if len(clean) < leastCleanRuns { // one does not show which calls depend on timing
		return nil
	}
	index := len(stages) - 1
	got, soFar, departed := b.callsIn(stages[index:]), b.callsIn(stages), sets.New[string]()
	if index > 0 {
		departed = podsOf(stages[index-1]).Difference(podsOf(stages[index]))
	}
	always, ever := b.callsIn(clean[0].stages[index:index+1]), sets.New[string]()
	for _, r := range clean {
		always, ever = always.Intersection(b.callsIn(r.stages[index:index+1])), ever.Union(b.callsIn(r.stages))
	}
	about := func(call string, nature compare.Nature, note string) compare.Difference {
		// The call may hold a secret, and a name is never redacted.
		d := compare.About(compare.Item{Kind: callKind, Name: digest(call, 12), Origin: compare.Kubernetes}, "", nature, call)
		d.Mismatch.Path = note
		return d
	}
	for _, call := range sets.List(always) {
		counted := got
		// An operator may go on with its usual calls until it learns that the subject or the pod has gone, or it may learn that at once.
		if stages[index].step == deletion || departed.HasAny(wordsOf(call)...) {
			counted = soFar
		}
		if !slices.ContainsFunc(counted.UnsortedList(), func(made string) bool { return subsumes(made, call) }) {
			found = append(found, about(call, compare.Missing, "a call that only the clean run makes"))
		}
	}
	// A command may only ask how things stand. A request says by its method that it changes something.
	steady := b.callsIn(clean[0].stages).Equal(ever)
	for _, call := range sets.List(got.Difference(ever)) {
		if steady && !strings.HasPrefix(call, "exec ") {
			found = append(found, about(call, compare.Extra, "a call that no clean run makes"))
		}
	}
	return found
}

func (b *baseline) callsIn(stages []stage) sets.Set[string] {
	calls := sets.New[string]()
	for _, st := range stages {
		calls.Insert(b.model.Masked(st.state, st.calls)...)
	}
	calls.Delete("")
	return calls
}

// subsumes reports whether a call has all the words of another, as one that names every member has of one that named the first.
func subsumes(call, other string) bool { return sets.New(wordsOf(call)...).HasAll(wordsOf(other)...) }

func wordsOf(call string) []string {
	return strings.FieldsFunc(call, func(r rune) bool { return strings.ContainsRune(` ,;&='"`, r) })
}

func podsOf(st stage) sets.Set[string] {
	names := sets.New[string]()
	for _, item := range st.state.Items {
		if item.Kind == "Pod" {
			names.Insert(item.Name)
		}
	}
	return names
}
