package machinematch

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/onsi/gomega/types"

	"github.com/seatrial/seatrial/internal/secret"
	"github.com/seatrial/seatrial/internal/suggest"
	"github.com/seatrial/seatrial/internal/wanted"
)

// matcher is every matcher of this package. Its subject is a machine or an action.
type matcher[S fmt.Stringer] struct {
	wish   string // completes "Expected X to …"
	wants  []any
	misuse error // about the arguments; the matcher then refuses every value
	read   func(actual any) (S, error)
	// check returns how the subject differs from what is wanted, or "" if it matches.
	check func(S) (string, error)
}

func (m matcher[S]) judge(actual any) (subject S, difference string, err error) {
	if m.misuse != nil {
		return subject, "", m.misuse
	}
	if subject, err = m.read(actual); err != nil {
		return subject, "", err
	}
	difference, err = m.check(subject)
	return subject, difference, err
}

func (m matcher[S]) Match(actual any) (bool, error) {
	_, difference, err := m.judge(actual)
	if err != nil {
		return false, errors.New(secret.Text(err.Error()))
	}
	return difference == "", nil
}

func (m matcher[S]) FailureMessage(actual any) string {
	subject, difference, err := m.judge(actual)
	if err != nil {
		return secret.Text(err.Error())
	}
	return secret.Text(fmt.Sprintf("Expected %s to %s\n%s", subject, m.wish, indent(difference)))
}

func (m matcher[S]) NegatedFailureMessage(actual any) string {
	subject, _, err := m.judge(actual)
	if err != nil {
		return secret.Text(err.Error())
	}
	return secret.Text(fmt.Sprintf("Expected %s not to %s", subject, m.wish))
}

// RedactsSecrets tells a wait that the matcher may be asked for its message about the object as it is.
func (matcher[S]) RedactsSecrets() {}

// GomegaString keeps a matcher around this one from printing the wanted values.
func (m matcher[S]) GomegaString() string { return secret.Text("to " + m.wish) }

// String is GomegaString for And and Or, which print their matchers with fmt.
func (m matcher[S]) String() string { return m.GomegaString() }

// Parts lets a wait see a negation within the matcher.
func (m matcher[S]) Parts() (parts []types.GomegaMatcher) {
	for _, want := range m.wants {
		if part, ok := want.(types.GomegaMatcher); ok {
			parts = append(parts, part)
		}
	}
	return parts
}

func indent(text string) string { return "  " + strings.ReplaceAll(text, "\n", "\n  ") }

// checkWants refuses a wanted value that no text could satisfy.
func checkWants(what string, wants ...any) error {
	for _, want := range wants {
		if inner, ok := want.(types.GomegaMatcher); ok {
			if err := wanted.Check(inner, ""); err != nil {
				return fmt.Errorf("%s: %w", what, err)
			}
		} else if reflect.ValueOf(want).Kind() != reflect.String {
			return fmt.Errorf("%s is a string, and cannot be compared with a %T", what, want)
		}
	}
	return nil
}

// compare returns how a text that goes under a name differs from the first wanted value that it does not match.
func compare(name, got string, wants ...any) (string, error) {
	for _, want := range wants {
		inner, isMatcher := want.(types.GomegaMatcher)
		if !isMatcher {
			switch text := reflect.ValueOf(want).String(); {
			case text == got:
				continue
			case secret.Value(name, text) == got:
				return "", fmt.Errorf("%s has a secret, which is rendered as %s and cannot be compared; want %q instead", name, secret.Mark, got)
			case secret.Is(name, text) || secret.Is(name, got):
				return fmt.Sprintf("%s is %s, want %s", name, secret.Mark, secret.Other), nil
			default:
				return fmt.Sprintf("%s is %q, want %q", name, got, secret.Value(name, text)), nil
			}
		}
		switch ok, err := inner.Match(got); {
		case err != nil:
			return "", fmt.Errorf("%s: %w", name, err)
		case !ok && secret.Name(name):
			return fmt.Sprintf("%s does not satisfy %s", name, wanted.Name(inner)), nil
		case !ok:
			return name + ":\n" + indent(inner.FailureMessage(got)), nil
		}
	}
	return "", nil
}

// absent says that there is no thing of that name, and what there is. It is an error if the name is a slip
// for one that is there, since a negated matcher would pass for the wrong reason.
func absent(what, name string, there []string) (string, error) {
	there = slices.Compact(slices.Sorted(slices.Values(there)))
	if i := slices.IndexFunc(there, func(meant string) bool { return suggest.Slip(name, meant) }); i >= 0 {
		return "", fmt.Errorf("there is no %s %q; did you mean %q?", what, name, there[i])
	}
	text := fmt.Sprintf("there is no %s %q", what, name)
	if near := suggest.Near(name, there); len(near) > 0 {
		text += fmt.Sprintf("; did you mean %q?", near[0])
	}
	return text + "\n" + present(there), nil
}

// present lists the names that there are.
func present(names []string) string {
	const most = 20
	if len(names) == 0 {
		return "it has none"
	}
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, strconv.Quote(name))
	}
	if len(names) > most {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(names)-most))
	}
	return "it has " + strings.Join(quoted, ", ")
}

// wishFor completes "Expected X to …" for a named thing, which may have to be as wanted too.
func wishFor(what, name string, wants int) string {
	if wants > 0 {
		return fmt.Sprintf("have the %s %q as wanted", what, name)
	}
	return fmt.Sprintf("have the %s %q", what, name)
}
