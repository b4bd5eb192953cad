package verify

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/seatrial/seatrial/framework/verify/internal/compare"
)

// callKind stands in the place of a kind, for a call to a stand-in.
const callKind = "Call"

// callDifferences compares which calls a run has made by its last stage, and not how often: no
// operator can know whether a call has come through before a crash, so a sound one may make it again.
func callDifferences(stages []stage, clean []*run) (found []compare.Difference) {
	index := len(stages) - 1
	got := callsIn(stages)
	always, ever := callsIn(clean[0].stages[:index+1]), sets.New[string]()
	for _, r := range clean {
		always, ever = always.Intersection(callsIn(r.stages[:index+1])), ever.Union(callsIn(r.stages))
	}
	about := func(call string, nature compare.Nature, note string) compare.Difference {
		return compare.About(compare.Item{Kind: callKind, Name: call, Origin: compare.Kubernetes}, "", nature, note)
	}
	// One clean run does not show which calls have something generated in them.
	if len(clean) < leastCleanRuns {
		return nil
	}
	for _, call := range sets.List(always.Intersection(callsIn(clean[0].stages[index : index+1]))) {
		if !slices.ContainsFunc(got.UnsortedList(), func(made string) bool { return subsumes(made, call) }) {
			found = append(found, about(call, compare.Missing, "the clean run makes it, and this one never does"))
		}
	}
	// A command may only ask how things stand. A request says by its method that it changes something.
	steady := callsIn(clean[0].stages).Equal(ever)
	for _, call := range sets.List(callsIn(stages[index:]).Difference(ever)) {
		if steady && !strings.HasPrefix(call, "exec ") {
			found = append(found, about(call, compare.Extra, "no clean run makes it"))
		}
	}
	return found
}

func callsIn(stages []stage) sets.Set[string] {
	calls := sets.New[string]()
	for _, st := range stages {
		calls.Insert(st.calls...)
	}
	calls.Delete("")
	return calls
}

// subsumes reports whether a call has all the words of another, as one that names every member has of one that named the first.
func subsumes(call, other string) bool {
	words := func(text string) []string {
		return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(` ,;&='"`, r) })
	}
	return sets.New(words(call)...).HasAll(words(other)...)
}
