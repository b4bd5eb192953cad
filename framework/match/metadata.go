package match

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/onsi/gomega/types"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/seatrial/seatrial/framework/internal/object/diff"
	"github.com/seatrial/seatrial/framework/internal/object/redact"
)

// HaveLabel matches an object whose label has the wanted text.
func HaveLabel(key string, want any) types.GomegaMatcher {
	return forObjects("have the wanted label "+key, func(obj object) (mismatches, error) {
		return lookUp("metadata.labels", obj.get("metadata", "labels"), key, want)
	}).unless(possible("key of a label", key, content.IsLabelKey), possibleLabelValue(want)).wanting(want)
}

// HaveAnnotation matches an object whose annotation has the wanted text.
func HaveAnnotation(key string, want any) types.GomegaMatcher {
	return forObjects("have the wanted annotation "+key, func(obj object) (mismatches, error) {
		found, err := lookUp("metadata.annotations", obj.get("metadata", "annotations"), key, want)
		if obj.kind != "Secret" || !strings.HasPrefix(text(obj.get("metadata", "annotations", key)), "{") {
			return found, err
		}
		// It may be a copy of the Secret as it was applied.
		if err != nil {
			return nil, redact.Reworded(err, fmt.Sprintf("metadata.annotations[%s] cannot be held against a %T", key, want))
		}
		for i, m := range found {
			found[i] = m.Redacted()
		}
		return found, nil
	}).unless(possible("key of an annotation", key, func(key string) []string { return content.IsLabelKey(strings.ToLower(key)) })).wanting(want)
}

func possibleLabelValue(want any) error {
	if value, ok := plain(want).(string); ok && value != "" {
		return possible("value of a label", value, content.IsLabelValue)
	}
	return nil
}

// BeOwnedBy matches an object that has the owner, as its controller or not.
func BeOwnedBy(kind, name string) types.GomegaMatcher { return owned("owned", kind, name, false) }

// BeControlledBy matches an object whose controlling owner it is.
func BeControlledBy(kind, name string) types.GomegaMatcher {
	return owned("controlled", kind, name, true)
}

func owned(verb, kind, name string, controller bool) matcher {
	describe := func(kind, name string, controller bool) string {
		if controller {
			return fmt.Sprintf("%s %q as controller", kind, name)
		}
		return fmt.Sprintf("%s %q", kind, name)
	}
	return forObjects(fmt.Sprintf("be %s by %s %q", verb, kind, name), func(obj object) (mismatches, error) {
		var owners []string
		for _, ref := range entries(obj.get("metadata", "ownerReferences")) {
			controls := ref.get("controller") == true
			if ref.get("kind") == kind && ref.get("name") == name && (controls || !controller) {
				return nil, nil
			}
			hasKind, hasName := text(ref.get("kind")), text(ref.get("name"))
			if hasKind != kind && strings.EqualFold(hasKind, kind) || hasKind == name && hasName == kind {
				return nil, fmt.Errorf("there is no owner %s %q; did you mean %s %q?", kind, name, hasKind, hasName)
			}
			owners = append(owners, describe(hasKind, hasName, controls))
		}
		got := cmp.Or(strings.Join(owners, ", "), diff.Absent)
		return mismatches{{Path: "metadata.ownerReferences", Want: describe(kind, name, controller), Got: got}}, nil
	}).unless(
		possible("kind of an owner", kind, func(kind string) []string { return validation.IsDNS1035Label(strings.ToLower(kind)) }),
		possible("name of an owner", name, content.IsPathSegmentName))
}

// BreakRule matches an error that is, wraps or joins a framework.RuleError with the id.
func BreakRule(id string) types.GomegaMatcher {
	return matcher{wish: "break rule " + id, check: func(actual any) (mismatches, error) {
		if actual == nil {
			return mismatches{{Path: "rules broken", Want: id, Got: "no error"}}, nil
		}
		err, ok := actual.(error)
		if !ok {
			return nil, fmt.Errorf("BreakRule needs an error, and got a %T", actual)
		}
		if ids := ruleIDs(err); !slices.Contains(ids, id) {
			if i := slices.IndexFunc(ids, func(has string) bool { return spelling(has) == spelling(id) }); i >= 0 {
				return nil, fmt.Errorf("the rule %s is not broken; did you mean %s?", id, ids[i])
			}
			return mismatches{{Path: "rules broken", Want: id, Got: cmp.Or(strings.Join(ids, ", "), diff.Absent)}}, nil
		}
		return nil, nil
	}}.unless(possible("id of a rule", strings.TrimSpace(id), func(string) []string { return nil }))
}

func spelling(id string) string {
	return strings.NewReplacer("-", "", "_", "", " ", "").Replace(strings.ToLower(id))
}

func ruleIDs(err error) (ids []string) {
	for ; err != nil; err = errors.Unwrap(err) {
		if rule, ok := err.(interface{ RuleID() string }); ok {
			ids = append(ids, rule.RuleID())
		}
		if joined, ok := err.(interface{ Unwrap() []error }); ok {
			for _, part := range joined.Unwrap() {
				ids = append(ids, ruleIDs(part)...)
			}
		}
	}
	return ids
}
