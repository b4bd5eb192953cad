package match

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/onsi/gomega/types"

	"github.com/seatrial/seatrial/framework/internal/object/diff"
	"github.com/seatrial/seatrial/framework/internal/object/redact"
	"github.com/seatrial/seatrial/internal/wanted"
)

// compare holds a value that is there against a plain value or a matcher.
func compare(path string, want, got any) (mismatches, error) {
	if err := checkWant(path, want, got); err != nil {
		return nil, err
	}
	inner, isMatcher := want.(types.GomegaMatcher)
	if !isMatcher {
		if want, got = plain(want), plain(got); want == got {
			return nil, nil
		}
		return mismatches{diff.Between(path, diff.Redacted(path, want), diff.Redacted(path, got))}, nil
	}
	ok, err := inner.Match(got)
	if ok && err == nil {
		return nil, nil
	}
	actual := redact.NewActual(redact.NameAt(path), got)
	why := actual.Explain(inner, false, err)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, redact.Reworded(err, why))
	}
	return mismatches{{Path: path, Got: diff.Show(actual.Shown()), Note: why}}, nil
}

// checkWant refuses a want that no value of the sample's type could satisfy.
func checkWant(path string, want, sample any) error {
	if inner, isMatcher := want.(types.GomegaMatcher); isMatcher {
		if err := wanted.Check(inner, sample); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		return nil
	}
	if want == nil {
		return errors.New(path + ": the wanted value is nil; to ask that it is absent, use HaveFields with null")
	}
	if reflect.TypeOf(plain(want)) != reflect.TypeOf(plain(sample)) {
		return fmt.Errorf("%s is a %T, and cannot be compared with a %T", path, sample, want)
	}
	return nil
}

// plain turns any text into a string, and any whole number into an int64.
func plain(value any) any {
	switch v := reflect.ValueOf(value); {
	case v.Kind() == reflect.String:
		return v.String()
	case v.CanInt():
		return v.Int()
	}
	return value
}

// show prints a want that is no secret.
func show(want any) string { return showAt("", want) }

// showAt prints what is wanted at a path.
func showAt(path string, want any) string {
	if _, isMatcher := want.(types.GomegaMatcher); isMatcher {
		return "a value that matches"
	}
	return diff.Redacted(path, plain(want)).String()
}

// lookUp compares the entry of a map of texts.
func lookUp(path string, values any, key string, want any) (mismatches, error) {
	all, _ := values.(map[string]any)
	path += "[" + key + "]"
	if got, ok := all[key]; ok {
		return compare(path, want, got)
	}
	if err := checkWant(path, want, ""); err != nil {
		return nil, err
	}
	return missing(path, showAt(path, want), key, slices.Sorted(maps.Keys(all))), nil
}
