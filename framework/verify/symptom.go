package verify

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/framework/internal/object/diff"
	"github.com/seatrial/seatrial/framework/verify/internal/compare"
)

// symptom is one thing that is amiss: a difference, or the cause of an error.
type symptom struct {
	compare.Difference
	cause string
	// after keeps apart what one check finds in one object in two ways.
	after string
	// write is the operator's that has a part in it, role says which, and rank is its place in the run.
	write, role string
	rank        int
	// follows marks what is taken for a consequence, if anything else is amiss too.
	follows bool
}

// The roles of a write.
const (
	lastWrite    = "the last write with a part in it"
	oldWrite     = "this step has not written to it; an earlier one has"
	lackingWrite = "the write that only the clean run makes in this step"
)

func (s symptom) same(other symptom) bool {
	return s.object() == other.object() && s.aspect() == other.aspect()
}

// object is what the symptom is about.
func (s symptom) object() string { return cmp.Or(s.cause, s.Kind+"/"+s.Name) }

// aspect is what is amiss with the object, in words that are the same in every run.
func (s symptom) aspect() string {
	if s.Field == "" {
		return string(s.Nature)
	}
	return compare.AnyIndex(s.Field)
}

func digest(text string, digits int) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))[:digits]
}

func isWorkload(kind string) bool {
	return slices.Contains([]string{"StatefulSet", "Deployment", "DaemonSet"}, kind)
}

func isConfig(kind string) bool { return kind == "ConfigMap" || kind == "Secret" }

// diagnose orders differences so that a cause comes before what has followed from it, and finds the write behind each.
// The changes are those of the run so far. The ones of another run place what this one has never written.
func diagnose(found []compare.Difference, changes, expected []change) (symptoms []symptom) {
	configDiffers := slices.ContainsFunc(found, func(d compare.Difference) bool { return isConfig(d.Kind) })
	for _, d := range found {
		s := symptom{Difference: d, rank: len(changes) + len(expected)}
		if i := lastChange(changes, d); i >= 0 {
			s.write, s.role, s.rank = changes[i].text, lastWrite, i
			if changes[i].earlier {
				s.role = oldWrite
			}
		}
		if i := lastChange(expected, d); i >= 0 && s.role != lastWrite && !expected[i].earlier {
			s.write, s.role, s.rank = expected[i].text, lackingWrite, i
		}
		s.follows = d.Origin == compare.Kubernetes || diff.Under(d.Field, "status") || d.Field == restarts ||
			configDiffers && diff.Under(d.Field, "spec.template.metadata") ||
			d.Origin == compare.Test && diff.Under(d.Field, "metadata.annotations") // where an operator keeps its notes
		symptoms = append(symptoms, s)
	}
	return causesFirst(symptoms)
}

func causesFirst(symptoms []symptom) []symptom {
	slices.SortStableFunc(symptoms, func(a, b symptom) int { return cmp.Or(a.distance()-b.distance(), a.rank-b.rank) })
	return symptoms
}

// distance is how far down the chain from a cause to its consequences a symptom is likely to stand.
func (s symptom) distance() int {
	switch {
	case !s.follows:
		return 0
	case diff.Under(s.Field, "status") || s.Origin == compare.Test:
		return 3
	case s.Origin == compare.Kubernetes:
		return 2
	}
	return 1
}

// lastChange returns the index of the last change to a difference's field, or else to its object, or -1.
func lastChange(changes []change, d compare.Difference) int {
	toObject := -1
	for i, c := range slices.Backward(changes) {
		if c.Kind.Kind != d.Kind || c.name != d.Name {
			continue
		}
		if d.Field == deletes && c.Verb == "delete" || d.Field == creates && c.Created() || d.Field == "" && (c.Created() || c.Verb == "delete") || slices.ContainsFunc(c.fields, func(changed compare.Difference) bool {
			return diff.Under(d.Field, changed.Field) || diff.Under(changed.Field, d.Field) || d.Field == restarts && strings.HasPrefix(changed.Field, "spec.template")
		}) {
			return i
		}
		toObject = max(toObject, i)
	}
	return toObject
}

// unexcused leaves out what the test ignores, and what is already known to differ with nothing disturbed.
func (l *lab) unexcused(symptoms []symptom) []symptom {
	causes := slices.ContainsFunc(symptoms, func(s symptom) bool { return !s.follows })
	raced := false
	symptoms = slices.DeleteFunc(slices.Clone(symptoms), func(s symptom) bool {
		unsteady := l.isUnsteady(s)
		raced = raced || unsteady && !s.follows
		return unsteady || l.ignoresDifference(s.Difference)
	})
	if causes && raced && !slices.ContainsFunc(symptoms, func(s symptom) bool { return !s.follows }) {
		return nil // the rest has followed from the race
	}
	return symptoms
}
