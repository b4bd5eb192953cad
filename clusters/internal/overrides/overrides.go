// Package overrides judges an override by its result. A merge by name cannot tell a misspelt name
// from a new one, and passes over what it cannot apply, so the merge itself reports neither.
//
// Only what an override brings about is a fault. One that the base has by itself is not reported.
package overrides

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/seatrial/seatrial/clusters/internal/desired"
	"github.com/seatrial/seatrial/internal/suggest"
)

// Kind is a class of fault. Package check has a rule for each.
type Kind int

// The kinds of fault.
const (
	NoEffect Kind = iota // the result is not what the override asks for
	NoImage              // a container has no image
	Dangling             // a name refers to nothing
	Refused              // the API server refuses the result for another reason
	Unused               // nothing uses what the override adds
	NearMiss             // a new name looks like a misspelling
)

// Fault is one thing that is wrong with an override. It holds names, and no value that could be a secret.
type Fault struct {
	Kind Kind
	// Path is the field of the override, as in a finding.
	Path string
	// Text says what is wrong. Fix is a sentence that says how to mend it, or "" for the rule's own.
	Text, Fix string
}

// faults collects the faults of the overrides of one subject, such as Workload "db".
type faults struct {
	subject    string
	neighbours desired.Neighbours
	list       []Fault
}

// add takes a format that goes on from "the override of SUBJECT".
func (f *faults) add(kind Kind, path, fix, format string, args ...any) {
	f.list = append(f.list, Fault{kind, path, "the override of " + f.subject + " " + fmt.Sprintf(format, args...), fix})
}

// slip returns the name of the base's of which a new one is a misspelling, or "".
// An override that gives both names knows that they are two.
func slip(name string, base, given []string) string {
	if slices.Contains(base, name) || suggest.Typo(name, base) == "" { // most names need no more than this
		return ""
	}
	return suggest.Typo(name, without(base, given))
}

// nearMiss reports a name that the override adds, if it is a misspelling of one that the base has.
func (f *faults) nearMiss(path, what, name string, base, given []string) {
	if meant := slip(name, base, given); meant != "" {
		f.add(NearMiss, path, "Did you mean "+meant+"?", "adds the %s %q, and leaves %q as it is", what, name, meant)
	}
}

// newName judges the name of a container or a volume that the override adds.
func (f *faults) newName(path, what, name string) {
	if len(validation.IsDNS1123Label(name)) > 0 {
		f.add(Refused, path, "Use up to 63 lower-case letters, digits and dashes.", "adds the %s %q, whose name Kubernetes refuses", what, name)
	}
}

// hint is the fix for a name that is surely wrong, or else otherwise.
func hint(name string, choices []string, otherwise string) string {
	if near := suggest.Near(name, without(choices, []string{name, ""})); len(near) > 0 && name != "" {
		return "Did you mean " + near[0] + "?"
	}
	return otherwise
}

func without(names, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(names), sets.New(unwanted...).Has)
}

func namesOf[E any](list []E, name func(E) string) []string {
	names := make([]string, len(list))
	for i, entry := range list {
		names[i] = name(entry)
	}
	return names
}

// label returns what stands in a path for entry i of a list: its name, or its index if it has none or an earlier entry has the same.
func label(names []string, i int) string {
	if names[i] == "" || slices.Index(names, names[i]) < i {
		return strconv.Itoa(i)
	}
	return names[i]
}

func entry(path string, names []string, i int) string { return path + "[" + label(names, i) + "]" }

func keysOf[K ~string, V any](m map[K]V) []string {
	return namesOf(slices.Sorted(maps.Keys(m)), func(key K) string { return string(key) })
}

// keys judges the keys of a map that is merged key by key.
func (f *faults) keys(path, what string, base, given map[string]string) {
	old, keys := keysOf(base), keysOf(given)
	for _, key := range keys {
		f.nearMiss(path+"["+key+"]", what, key, old, keys)
	}
}

func index(path string, i int) string { return path + "[" + strconv.Itoa(i) + "]" }
