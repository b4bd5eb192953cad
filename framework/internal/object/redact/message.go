package redact

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/onsi/gomega/format"
	"github.com/onsi/gomega/matchers"
	"github.com/onsi/gomega/types"

	"github.com/seatrial/seatrial/internal/secret"
	"github.com/seatrial/seatrial/internal/wanted"
)

// Actual is a value that a matcher has failed on. The verdict comes from the value itself. The message comes
// from a copy of the value and a copy of the matcher, both without secrets, so no formatting ever sees one.
type Actual struct {
	value, shown any
	name         string // that the value goes under
	all          bool   // the value is a secret, so whatever is wanted of it is one too
	opaque       bool   // the value was computed from a secret, and shown says nothing about it
	found        *findings
}

// findings are the secrets of a value and of the matchers that have been asked about it.
type findings struct {
	known  secret.Known
	held   map[string]bool // the secrets of the value
	fields map[string]bool // see copier
}

// NewActual takes a value that goes under the given name, which may be empty.
func NewActual(name string, value any) Actual {
	f := &findings{held: map[string]bool{}, fields: map[string]bool{}}
	shown := newCopier(func(text string) string {
		f.held[text] = true
		f.known.AddData("", text)
		return Mark
	}, nil, f.fields).copy(value, name, false)
	if len(f.held) > 0 {
		names := Redactor{known: f.known}
		decoded, _ := decode(shown) // a value that has no JSON form has no names to keep
		names.survey("", decoded)
		f.known = names.known
	}
	return Actual{value: value, shown: shown, name: name, all: onlyMarks(shown), found: f}
}

// Shown returns the copy of the value that has no secrets.
func (a Actual) Shown() any { return a.shown }

// Explain says why the value failed the matcher, or with negated why it should have. err is that of the matcher's Match.
func (a Actual) Explain(m types.GomegaMatcher, negated bool, err error) string {
	switch m := m.(type) {
	case *matchers.NotMatcher:
		return a.Explain(m.Matcher, !negated, err)
	case *matchers.AndMatcher:
		return a.explainParts(m.Matchers, false, negated, err, "Expected not to satisfy all of these matchers:")
	case *matchers.OrMatcher:
		return a.explainParts(m.Matchers, true, negated, err, "Expected to satisfy at least one of these matchers:")
	case *matchers.HaveFieldMatcher:
		field, ok := a.derive(func(inner types.GomegaMatcher) types.GomegaMatcher {
			return &matchers.HaveFieldMatcher{Field: m.Field, Expected: inner}
		})
		if ok {
			return field.explainField(m, negated, err)
		}
	case *matchers.WithTransformMatcher:
		result, ok := a.derive(func(inner types.GomegaMatcher) types.GomegaMatcher {
			return matchers.NewWithTransformMatcher(m.Transform, inner)
		})
		if ok {
			// Where a function finds nothing in a Secret, it has most likely looked for a key of its data.
			result.all = result.all || len(a.found.fields) > 0 && empty(result.value)
			return result.Explain(m.Matcher, negated, err)
		}
	case *matchers.HaveValueMatcher:
		if target, ok := a.derive(func(inner types.GomegaMatcher) types.GomegaMatcher { return &matchers.HaveValueMatcher{Matcher: inner} }); ok {
			return target.Explain(m.Matcher, negated, err)
		}
	case *matchers.HaveLenMatcher:
		if text, ok := a.explainLength(fmt.Sprintf("a length of %d", m.Count), fmt.Sprintf("a length other than %d", m.Count), negated); ok && err == nil {
			return text
		}
	case *matchers.BeEmptyMatcher:
		if text, ok := a.explainLength("a length of 0", "a length of at least 1", negated); ok && err == nil {
			return text
		}
	case *matchers.HaveEachMatcher, *matchers.ContainElementMatcher, *matchers.ContainElementsMatcher,
		*matchers.ConsistOfMatcher, *matchers.HaveExactElementsMatcher:
		if text, ok := a.explainMember(m, negated, err); ok {
			return text
		}
	case selfRedacting:
		if !a.all && !a.opaque {
			return message(m, a.value, negated, err)
		}
	}
	text := a.explainCopy(m, negated, err)
	return a.found.known.Hide(text)
}

// explainParts is for And and Or. decisive is the verdict of a part that decides for the whole.
func (a Actual) explainParts(parts []types.GomegaMatcher, decisive, negated bool, err error, headline string) string {
	if objection, ok := errors.AsType[*ObjectionError](err); ok {
		return a.Explain(objection.Part, negated, objection.Err)
	}
	// An error that no part gives is the wait's own objection to the verdict.
	if err != nil && !slices.ContainsFunc(parts, func(part types.GomegaMatcher) bool { _, err := part.Match(a.value); return err != nil }) {
		return a.found.known.Hide(err.Error())
	}
	for _, part := range parts {
		if matched, err := part.Match(a.value); err != nil || matched == decisive {
			return a.Explain(part, negated, err)
		}
	}
	for _, part := range parts {
		headline += "\n" + format.IndentString(a.Explain(part, negated, nil), 1)
	}
	return headline
}

func (a Actual) explainField(m *matchers.HaveFieldMatcher, negated bool, err error) string {
	a.name = NameAt(m.Field)
	a.all = a.all || (&copier{fields: a.found.fields}).hides(m.Field)
	verdict := "failed to satisfy matcher"
	if negated && err == nil {
		verdict = "satisfied matcher, but should not have"
	}
	return fmt.Sprintf("Value for field '%s' %s.\n%s", m.Field, verdict, a.Explain(wanted.OfField(m), negated, err))
}

// derive returns what a matcher that wraps another gives to that one.
func (a Actual) derive(wrap func(inner types.GomegaMatcher) types.GomegaMatcher) (Actual, bool) {
	var value, shown wanted.Spy
	if _, _, ok := try(wrap(&value), a.value); !ok || !value.Asked {
		return a, false
	}
	try(wrap(&shown), a.shown)
	return a.narrow(value.Got, shown.Got, shown.Asked), true
}

// narrow returns a part of the value. hasCopy says that the copy without secrets has that part too.
func (a Actual) narrow(value, shown any, hasCopy bool) Actual {
	a.value, a.shown = value, shown
	if !reflect.DeepEqual(a.value, a.shown) {
		a.opaque = a.opaque || !hasCopy || countMarks(reflect.ValueOf(a.shown), 0).marked == 0
		a.all = a.all || onlyMarks(a.shown)
	}
	return a
}

// try asks a matcher about a value that it was not written for, and on which it may panic.
func try(m types.GomegaMatcher, value any) (matched bool, problem string, ok bool) {
	defer func() { ok = recover() == nil }()
	matched, err := m.Match(value)
	if err != nil {
		problem = err.Error()
	}
	return matched, problem, true
}

func (a Actual) explainCopy(m types.GomegaMatcher, negated bool, err error) string {
	twin, changed := a.redactWanted(m)
	if !changed && !a.opaque && reflect.DeepEqual(a.value, a.shown) {
		return message(m, a.value, negated, err)
	}
	shown := format.Object(a.shown, 1)
	if a.opaque {
		shown = format.Indent + "a value that was computed from a secret"
	} else if matched, problem, ok := try(twin, a.shown); ok && err != nil && problem != "" {
		return problem
	} else if ok && err == nil && problem == "" && matched == negated {
		return message(twin, a.shown, negated, nil)
	}
	wish := "to satisfy %s, which it does not"
	if err != nil {
		wish = "to be judged by %s, which gives an error"
	} else if negated {
		wish = "not to satisfy %s, which it does"
	}
	return fmt.Sprintf("Expected\n%s\n"+wish+" because of what is redacted", shown, wanted.Name(m))
}

// redactWanted copies a matcher without the secrets that it wants. Those that the value does not hold get another mark.
func (a Actual) redactWanted(m types.GomegaMatcher) (twin types.GomegaMatcher, changed bool) {
	f := a.found
	c := newCopier(func(text string) string {
		changed = true
		f.known.AddData("", text)
		if f.held[text] {
			return Mark
		}
		return secret.Other
	}, func(text string) string {
		if secret.Name(text) { // as in And(HaveField("Name", "DB_PASS"), HaveField("Value", …))
			f.fields["Value"], f.fields["value"] = true, true
		}
		hidden := f.known.Hide(text)
		changed = changed || hidden != text
		return hidden
	}, f.fields)
	c.copy(m, a.name, a.all) // a name may come after its value
	return c.copy(m, a.name, a.all).(types.GomegaMatcher), changed
}

func message(m types.GomegaMatcher, value any, negated bool, err error) string {
	switch {
	case err != nil:
		return err.Error()
	case negated:
		return m.NegatedFailureMessage(value)
	}
	return m.FailureMessage(value)
}

func empty(value any) bool {
	v := reflect.ValueOf(value)
	return !v.IsValid() || slices.Contains([]reflect.Kind{reflect.String, reflect.Slice, reflect.Map}, v.Kind()) && v.Len() == 0
}

// onlyMarks reports whether a redacted value is a secret, or a list or map of them.
func onlyMarks(shown any) bool {
	n := countMarks(reflect.ValueOf(shown), 0)
	return n.marked > 0 && n.other == 0
}

// marks counts the texts of a value that have a mark in them, and all that is not just a mark.
type marks struct{ marked, other int }

func countMarks(v reflect.Value, depth int) (n marks) {
	add := func(part reflect.Value) {
		more := countMarks(part, depth+1)
		n.marked, n.other = n.marked+more.marked, n.other+more.other
	}
	switch kind := v.Kind(); {
	case kind == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8:
		add(reflect.ValueOf(string(v.Bytes())))
	case kind == reflect.String:
		n.marked = strings.Count(v.String(), Mark)
		n.other = len(strings.TrimPrefix(v.String(), Mark))
	case depth > 24: // it may be a cycle
	case kind == reflect.Pointer || kind == reflect.Interface:
		add(v.Elem())
	case kind == reflect.Slice || kind == reflect.Map:
		for _, item := range v.Seq2() {
			add(item)
		}
	case kind == reflect.Struct:
		n.other++
		for field, value := range v.Fields() {
			if field.IsExported() {
				add(value)
			}
		}
	}
	return n
}

// selfRedacting is a matcher of seatrial's own, whose messages hold no secret.
type selfRedacting interface {
	types.GomegaMatcher
	RedactsSecrets()
}
