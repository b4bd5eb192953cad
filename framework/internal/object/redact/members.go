package redact

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/onsi/gomega/matchers"
	"github.com/onsi/gomega/types"
)

// ObjectionError is a wait's reason not to trust the verdict of a matcher that has parts. It says
// which part the reason is about, so that [Actual.Explain] can give it without the secrets that Err may hold.
type ObjectionError struct {
	Part   types.GomegaMatcher
	Member int // the index of the member that the part was given, if the matcher is one of a list
	Err    error
}

func (e *ObjectionError) Error() string { return e.Err.Error() }
func (e *ObjectionError) Unwrap() error { return e.Err }

// explainMember explains a matcher of a list by the first member that decides it, where Gomega would print
// all members whole. It returns false if there is no such member, or if the members are plain values.
func (a Actual) explainMember(m types.GomegaMatcher, negated bool, err error) (string, bool) {
	list, shown := reflect.ValueOf(a.value), reflect.ValueOf(a.shown)
	if list.Kind() != reflect.Slice || a.opaque || shown.Kind() != reflect.Slice || shown.Len() != list.Len() {
		return "", false
	}
	a.redactWanted(m) // one part of the matcher may tell that what another wants is a secret
	about := func(i int, verdict string, part types.GomegaMatcher, negated bool, err error) (string, bool) {
		name := fmt.Sprintf("at index %d", i)
		if own := memberName(shown.Index(i)); own != "" {
			name = fmt.Sprintf("%q", a.found.known.Hide(own))
		}
		member := a.narrow(list.Index(i).Interface(), shown.Index(i).Interface(), true)
		return fmt.Sprintf("The member %s %s.\n%s", name, verdict, member.Explain(part, negated, err)), true
	}
	if objection, ok := errors.AsType[*ObjectionError](err); ok && objection.Member < list.Len() {
		return about(objection.Member, "cannot be judged", objection.Part, negated, objection.Err)
	}
	part := elementOf(m, negated)
	kind := list.Type().Elem().Kind()
	if part == nil || !slices.Contains([]reflect.Kind{reflect.Struct, reflect.Pointer, reflect.Map, reflect.Interface}, kind) {
		return "", false
	}
	for i := range list.Len() {
		switch matched, problem := part.Match(list.Index(i).Interface()); {
		case err != nil && problem != nil:
			return about(i, "cannot be judged", part, negated, problem)
		case err != nil || problem != nil || matched != negated:
		case negated:
			return about(i, "matches, but should not", part, true, nil)
		default:
			text, _ := about(i, "does not match", part, false, nil)
			if _, ofEach := m.(*matchers.HaveEachMatcher); !ofEach {
				text = fmt.Sprintf("Expected to contain an element, but none of the members matches: %s\n%s", cmp.Or(a.memberNames(), "they have no names"), text)
			}
			return text, true
		}
	}
	return "", false
}

// elementOf returns the matcher that one of a list holds each member against, or nil if it has a plain value or several.
func elementOf(m types.GomegaMatcher, negated bool) types.GomegaMatcher {
	var element any
	switch m := m.(type) {
	case *matchers.HaveEachMatcher:
		element = m.Element
	case *matchers.ContainElementMatcher:
		element = m.Element
	case *matchers.ContainElementsMatcher:
		if len(m.Elements) == 1 || negated && len(m.Elements) > 1 {
			element = m.Elements[0]
		}
	}
	part, _ := element.(types.GomegaMatcher)
	return part
}
