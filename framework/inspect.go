package framework

import (
	"cmp"
	"errors"
	"reflect"
	"slices"

	"github.com/onsi/gomega/matchers"
	"github.com/onsi/gomega/types"

	"github.com/seatrial/seatrial/framework/internal/report/mismatch"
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

// unproven is for a matcher that has given the verdict on a list. It returns why that says less than it seems to, if it does.
func (e expectation) unproven(matcher types.GomegaMatcher, actual any, verdict bool) error {
	switch m := matcher.(type) {
	case *matchers.NotMatcher:
		return e.unproven(m.Matcher, actual, !verdict)
	case *matchers.AndMatcher:
		return e.unprovenAmong(m.Matchers, actual, verdict, verdict)
	case *matchers.OrMatcher:
		return e.unprovenAmong(m.Matchers, actual, verdict, !verdict)
	case mismatch.Deniable:
		if !verdict {
			return m.Deny(actual)
		}
	case mismatch.Memberwise:
		if !verdict && e.negated && m.JudgesEachMember() {
			return noMemberMatches(matcher, actual)
		}
	case *matchers.ContainElementsMatcher, *matchers.ConsistOfMatcher, *matchers.HaveExactElementsMatcher:
		if !verdict {
			return swallowed(parts(m), actual)
		}
	}
	return nil
}

// noMemberMatches returns an error for the first member of a list that matches, or of which the matcher cannot tell.
func noMemberMatches(matcher types.GomegaMatcher, actual any) error {
	members := reflect.ValueOf(actual)
	if members.Kind() != reflect.Slice {
		return nil
	}
	for i := range members.Len() {
		member := members.Slice(i, i+1).Interface()
		if matched, err := matcher.Match(member); err != nil {
			return err
		} else if matched {
			return errors.New(matcher.NegatedFailureMessage(member))
		}
	}
	return nil
}

// unprovenAmong is for a verdict that rests on all the matchers, or else on any one of those that share it.
func (e expectation) unprovenAmong(list []types.GomegaMatcher, actual any, verdict, onAll bool) (first error) {
	for _, matcher := range list {
		if !onAll {
			if matched, err := matcher.Match(actual); err != nil || matched != verdict {
				continue
			}
		}
		err := e.unproven(matcher, actual, verdict)
		if err == nil && !onAll {
			return nil
		}
		first = cmp.Or(first, err)
	}
	return first
}

// swallowed finds the error of one of our matchers on a member of a list, which Gomega has taken for a plain "no".
func swallowed(list []types.GomegaMatcher, actual any) (err error) {
	members := reflect.ValueOf(actual)
	if members.Kind() != reflect.Slice {
		return nil
	}
	isOurs := func(matcher types.GomegaMatcher) bool { _, ok := matcher.(mismatch.Lister); return ok }
	for _, matcher := range list {
		if !anyWithin([]types.GomegaMatcher{matcher}, isOurs) {
			continue
		}
		for _, member := range members.Seq2() {
			if _, err = matcher.Match(member.Interface()); err != nil {
				return err
			}
		}
	}
	return nil
}
