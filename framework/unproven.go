package framework

import (
	"cmp"
	"errors"
	"reflect"
	"slices"

	"github.com/onsi/gomega/matchers"
	"github.com/onsi/gomega/types"

	"github.com/seatrial/seatrial/framework/internal/object/redact"
	"github.com/seatrial/seatrial/framework/internal/report/mismatch"
)

// unproven is for a matcher that has given the verdict on a value. It returns why that says less than it seems to, if it does.
func (e expectation) unproven(matcher types.GomegaMatcher, actual any, verdict bool) error {
	ofNoMember := !verdict && e.negated && reflect.ValueOf(actual).Kind() == reflect.Slice
	switch m := matcher.(type) {
	case *matchers.NotMatcher:
		return e.unproven(m.Matcher, actual, !verdict)
	case *matchers.AndMatcher:
		if !ofNoMember {
			return e.unprovenAmong(m.Matchers, actual, verdict, verdict)
		}
		if judgesEachMember(m) {
			return noMemberMatches(m, actual)
		}
		return e.unprovenAmong(joinMemberwise(m.Matchers), actual, false, false)
	case *matchers.OrMatcher:
		return e.unprovenAmong(m.Matchers, actual, verdict, !verdict)
	case mismatch.Deniable:
		if !verdict {
			return m.Deny(actual)
		}
	case mismatch.Memberwise:
		if ofNoMember && m.JudgesEachMember() {
			return noMemberMatches(matcher, actual)
		}
	case *matchers.HaveEachMatcher:
		if verdict {
			return e.unprovenOfMembers(parts(m), actual, true)
		}
	case *matchers.ContainElementMatcher, *matchers.ContainElementsMatcher, *matchers.ConsistOfMatcher, *matchers.HaveExactElementsMatcher:
		if !verdict {
			return cmp.Or(swallowed(parts(m), actual), e.unprovenOfMembers(parts(m), actual, false))
		}
	}
	if inner, value, ok := handedOn(matcher, actual); ok {
		return e.unproven(inner, value, verdict)
	}
	return nil
}

// joinMemberwise makes one of those parts of an And that judge each member, since they are about the same member.
func joinMemberwise(list []types.GomegaMatcher) []types.GomegaMatcher {
	each := slices.DeleteFunc(slices.Clone(list), func(part types.GomegaMatcher) bool { return !judgesEachMember(part) })
	if len(each) < 2 {
		return list
	}
	return append(slices.DeleteFunc(slices.Clone(list), judgesEachMember), &matchers.AndMatcher{Matchers: each})
}

// noMemberMatches returns an error for the first member of a list that matches, or of which the matcher cannot tell.
func noMemberMatches(matcher types.GomegaMatcher, actual any) error {
	members := reflect.ValueOf(actual)
	for i := range members.Len() {
		member := members.Slice(i, i+1).Interface()
		matched, err := matcher.Match(member)
		switch {
		case err != nil:
		case matched && isA[*matchers.AndMatcher](matcher):
			err = errors.New(redact.NewActual("", member).Explain(matcher, true, nil))
		case matched:
			err = errors.New(matcher.NegatedFailureMessage(member))
		default:
			err = expectation{}.unproven(matcher, member, false)
		}
		if err != nil {
			return err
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
		if err := e.unproven(matcher, actual, verdict); err != nil {
			first = cmp.Or[error](first, &redact.ObjectionError{Part: matcher, Err: err})
		} else if !onAll {
			return nil
		}
	}
	return first
}

// unprovenOfMembers looks into the verdicts that the matchers have given on the members of a list or a map.
func (e expectation) unprovenOfMembers(list []types.GomegaMatcher, actual any, verdict bool) error {
	for i, member := range membersOf(actual) {
		for _, matcher := range list {
			if matched, err := matcher.Match(member); err != nil || matched != verdict {
				continue
			}
			if err := e.unproven(matcher, member, verdict); err != nil {
				return &redact.ObjectionError{Part: matcher, Member: i, Err: err}
			}
		}
	}
	return nil
}

// swallowed finds an error on a member of a list that Gomega has taken for a plain "no". Any error of one of our
// matchers counts. Another matcher may be meant for some members only, so it must have an error for every one.
func swallowed(list []types.GomegaMatcher, actual any) error {
	members := membersOf(actual)
	for _, matcher := range list {
		var errs []error
		for i, member := range members {
			if _, err := matcher.Match(member); err != nil {
				errs = append(errs, &redact.ObjectionError{Part: matcher, Member: i, Err: err})
			}
		}
		if len(errs) > 0 && (len(errs) == len(members) || anyWithin([]types.GomegaMatcher{matcher}, isOurs)) {
			return errs[0]
		}
	}
	return nil
}

func isOurs(matcher types.GomegaMatcher) bool {
	_, ok := matcher.(mismatch.Lister)
	return ok
}

func membersOf(actual any) (members []any) {
	if list := reflect.ValueOf(actual); list.Kind() == reflect.Slice || list.Kind() == reflect.Array || list.Kind() == reflect.Map {
		for _, member := range list.Seq2() {
			members = append(members, member.Interface())
		}
	}
	return members
}
