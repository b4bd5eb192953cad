package framework

import (
	"reflect"
	"slices"

	"github.com/onsi/gomega/gstruct"
	"github.com/onsi/gomega/matchers"
	"github.com/onsi/gomega/types"

	"github.com/seatrial/seatrial/framework/internal/report/mismatch"
	"github.com/seatrial/seatrial/internal/wanted"
)

// anyWithin asks about the matchers, and about those that they combine or pass a part of the value on to.
func anyWithin(list []types.GomegaMatcher, is func(types.GomegaMatcher) bool) bool {
	return slices.ContainsFunc(list, func(matcher types.GomegaMatcher) bool { return is(matcher) || anyWithin(parts(matcher), is) })
}

func isA[M types.GomegaMatcher](matcher types.GomegaMatcher) bool {
	_, ok := matcher.(M)
	return ok
}

// parts returns the matchers within one. Those of Gomega and gstruct keep them in exported fields.
func parts(matcher types.GomegaMatcher) (found []types.GomegaMatcher) {
	if ours, ok := matcher.(interface{ Parts() []types.GomegaMatcher }); ok {
		return ours.Parts()
	}
	fields := reflect.Indirect(reflect.ValueOf(matcher))
	if fields.Kind() != reflect.Struct {
		return nil
	}
	add := func(value reflect.Value) {
		if part, ok := value.Interface().(types.GomegaMatcher); ok {
			found = append(found, part)
		} else if list, ok := value.Interface().([]types.GomegaMatcher); ok { // ConsistOf and its like unpack one
			found = append(found, list...)
		}
	}
	for _, field := range fields.Fields() {
		switch kind := field.Kind(); {
		case !field.CanInterface():
		case kind == reflect.Slice || kind == reflect.Map:
			for _, item := range field.Seq2() {
				add(item)
			}
		case kind == reflect.Interface:
			add(field)
		}
	}
	return found
}

// onlyLacks reports whether there are matchers, and all that they ask is that fields are empty.
func onlyLacks(list []types.GomegaMatcher) bool {
	return len(list) > 0 && !slices.ContainsFunc(list, func(matcher types.GomegaMatcher) bool { return !lacks(matcher) })
}

func lacks(matcher types.GomegaMatcher) bool {
	zero := func(value any) bool { return value == nil || reflect.ValueOf(value).IsZero() }
	switch m := matcher.(type) {
	case *matchers.BeEmptyMatcher, *matchers.BeNilMatcher, *matchers.BeZeroMatcher, *matchers.BeFalseMatcher:
		return true
	case *matchers.NotMatcher:
		return false
	case *matchers.HaveLenMatcher:
		return m.Count == 0
	case *matchers.EqualMatcher:
		return zero(m.Expected)
	case *matchers.HaveFieldMatcher:
		if len(parts(m)) == 0 {
			return zero(m.Expected)
		}
	case interface{ OnlyLacks() bool }:
		if m.OnlyLacks() {
			return true
		}
	}
	return onlyLacks(parts(matcher))
}

// asksForNone reports whether an empty list is one way for a matcher to give the verdict, because the matcher
// is about emptiness. Others, such as HaveEach and most negations, give it only for want of a member to judge.
func asksForNone(matcher types.GomegaMatcher, verdict bool) bool {
	switch m := matcher.(type) {
	case *matchers.BeEmptyMatcher:
		return verdict
	case *matchers.HaveLenMatcher:
		return verdict && m.Count == 0
	case *matchers.ConsistOfMatcher, *matchers.HaveExactElementsMatcher:
		matched, err := m.Match([]any{})
		return verdict && matched && err == nil
	case *matchers.NotMatcher:
		return asksForNone(m.Matcher, !verdict)
	case *matchers.AndMatcher, *matchers.OrMatcher:
		return slices.ContainsFunc(parts(m), func(part types.GomegaMatcher) bool { return asksForNone(part, verdict) })
	}
	return false
}

// againstNone returns the parts of a matcher that keep it from giving the verdict on an empty list, each as a matcher
// that should have matched. Those that need members to judge never do.
func againstNone(matcher types.GomegaMatcher, none any, verdict bool) (against []types.GomegaMatcher) {
	switch m := matcher.(type) {
	case mismatch.Lister, *matchers.HaveEachMatcher:
		return nil
	case *matchers.NotMatcher:
		return againstNone(m.Matcher, none, !verdict)
	case *matchers.AndMatcher, *matchers.OrMatcher:
		onAll := isA[*matchers.AndMatcher](m) == verdict
		for _, part := range parts(m) {
			more := againstNone(part, none, verdict)
			if len(more) == 0 && !onAll {
				return nil
			}
			against = append(against, more...)
		}
		return against
	}
	inner, value, wraps := handedOn(matcher, none)
	if list := reflect.ValueOf(value); wraps && list.Kind() == reflect.Slice && list.Len() == 0 && len(againstNone(inner, value, verdict)) == 0 {
		return nil
	}
	if matched, err := matcher.Match(none); err == nil && matched == verdict {
		return nil
	}
	if !verdict {
		matcher = &matchers.NotMatcher{Matcher: matcher}
	}
	return []types.GomegaMatcher{matcher}
}

// handedOn is for a matcher whose verdict is that of another on a part of the value. It returns that one and the part.
func handedOn(matcher types.GomegaMatcher, actual any) (inner types.GomegaMatcher, value any, ok bool) {
	spy := &wanted.Spy{}
	switch m := matcher.(type) {
	case *matchers.WithTransformMatcher:
		inner, matcher = m.Matcher, matchers.NewWithTransformMatcher(m.Transform, spy)
	case *matchers.HaveValueMatcher:
		inner, matcher = m.Matcher, &matchers.HaveValueMatcher{Matcher: spy}
	case *matchers.HaveFieldMatcher:
		inner, matcher = wanted.OfField(m), &matchers.HaveFieldMatcher{Field: m.Field, Expected: spy}
	case *gstruct.PointerMatcher:
		inner, matcher = m.Matcher, gstruct.PointTo(spy)
	default:
		return nil, nil, false
	}
	_, _ = matcher.Match(actual) // if there is no such part, the spy is not asked
	return inner, spy.Got, spy.Asked
}

// judgesEachMember reports whether a matcher of a list asks the same of each member, whatever the others are.
func judgesEachMember(matcher types.GomegaMatcher) bool {
	switch m := matcher.(type) {
	case mismatch.Deniable:
		return true
	case mismatch.Memberwise:
		return m.JudgesEachMember()
	case *matchers.NotMatcher, *matchers.AndMatcher, *matchers.OrMatcher:
		return !slices.ContainsFunc(parts(m), func(part types.GomegaMatcher) bool { return !judgesEachMember(part) })
	}
	return false
}
