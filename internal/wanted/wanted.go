// Package wanted looks into the Gomega matchers that seatrial's own matchers are given as wanted values.
package wanted

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/onsi/gomega/matchers"
	"github.com/onsi/gomega/types"
)

// Name is what a message calls a matcher whose own words cannot be shown, such as "Equal".
func Name(m types.GomegaMatcher) string {
	name := strings.TrimPrefix(fmt.Sprintf("%T", m), "*")
	if short, ok := strings.CutPrefix(name, "matchers."); ok {
		return strings.TrimSuffix(short, "Matcher")
	}
	return name
}

// Check refuses a matcher that gives the same verdict on every value of the sample's type. A nil sample can be of any type.
func Check(m types.GomegaMatcher, sample any) error {
	if v := reflect.ValueOf(m); m == nil || v.Kind() == reflect.Pointer && v.IsNil() {
		return errors.New("the matcher is nil")
	}
	switch m := m.(type) {
	case *matchers.NotMatcher:
		return Check(m.Matcher, sample)
	case *matchers.AndMatcher:
		return checkAll(m.Matchers, sample)
	case *matchers.OrMatcher:
		return checkAll(m.Matchers, nil) // the alternatives may be for different types
	case *matchers.HaveFieldMatcher:
		return checkField(m, sample)
	case *matchers.WithTransformMatcher:
		result := &Spy{}
		if sample != nil {
			_, _ = matchers.NewWithTransformMatcher(m.Transform, result).Match(sample) // an error is for the matcher itself to report
		}
		return Check(m.Matcher, result.Got)
	case *matchers.ContainElementMatcher:
		return checkMembers(sample, m.Element)
	case *matchers.HaveEachMatcher:
		return checkMembers(sample, m.Element)
	case *matchers.ContainElementsMatcher:
		return checkMembers(sample, m.Elements...)
	case *matchers.ConsistOfMatcher:
		return checkMembers(sample, m.Elements...)
	case *matchers.HaveExactElementsMatcher:
		return checkMembers(sample, m.Elements...)
	case *matchers.EqualMatcher:
		if sample != nil && reflect.TypeOf(m.Expected) != reflect.TypeOf(sample) {
			return fmt.Errorf("the value is a %T, so it can never equal a %T", sample, m.Expected)
		}
	}
	return nil
}

func checkAll(parts []types.GomegaMatcher, sample any) error {
	for _, part := range parts {
		if err := Check(part, sample); err != nil {
			return err
		}
	}
	return nil
}

// checkMembers refuses an element that suits no member of a list. The members need not all be of one type.
func checkMembers(sample any, elements ...any) error {
	list := reflect.ValueOf(sample)
	if list.Kind() != reflect.Slice {
		return nil
	}
	for _, element := range elements {
		if element == nil || reflect.TypeOf(element).Kind() == reflect.Slice {
			continue // Gomega may take one slice for the list of the elements
		}
		var err error
		for _, member := range list.Seq2() {
			if err = Check(asMatcher(element), member.Interface()); err == nil {
				break
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checkField has Gomega find the field. One that it cannot find is for the matcher itself to report.
func checkField(m *matchers.HaveFieldMatcher, sample any) error {
	field := &Spy{}
	if sample != nil {
		_, _ = (&matchers.HaveFieldMatcher{Field: m.Field, Expected: field}).Match(sample)
	}
	if err := Check(OfField(m), field.Got); err != nil {
		return fmt.Errorf("%s: %w", m.Field, err)
	}
	return nil
}

// OfField returns the matcher that HaveField holds its field against.
func OfField(m *matchers.HaveFieldMatcher) types.GomegaMatcher { return asMatcher(m.Expected) }

func asMatcher(expected any) types.GomegaMatcher {
	if inner, ok := expected.(types.GomegaMatcher); ok {
		return inner
	}
	return &matchers.EqualMatcher{Expected: expected}
}

// Spy is a matcher that keeps what it is asked about.
type Spy struct {
	types.GomegaMatcher
	Got   any
	Asked bool
}

// Match is content with any value.
func (s *Spy) Match(actual any) (bool, error) {
	s.Got, s.Asked = actual, true
	return true, nil
}
