package machinematch

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/onsi/gomega/types"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/internal/wanted"
)

// HaveAction matches a machine whose workflow has an action of that name which all the matchers match.
// The name is a string or a matcher.
//
// The matchers see an [anywhere.Action], with the variables and volumes that it inherits from its task.
// Use [HaveImage], [HaveEnv], or Gomega's HaveField for any other field:
//
//	HaveAction("reboot", HaveImage(HaveSuffix("/reboot")), HaveField("PID", "host"))
func HaveAction(name any, matchers ...types.GomegaMatcher) types.GomegaMatcher {
	m := matcher[*machine]{wish: "have an action as wanted", wants: []any{name}, misuse: checkWants("the name of an action", name), read: readMachine}
	literal := ""
	if v := reflect.ValueOf(name); v.Kind() == reflect.String {
		literal = v.String()
		m.wish, m.misuse = wishFor("action", literal, len(matchers)), named("action", literal)
	}
	for _, inner := range matchers {
		m.wants = append(m.wants, inner)
		m.misuse = cmp.Or(m.misuse, usableOnAction(inner))
	}
	m.check = func(subject *machine) (string, error) {
		var names, differences []string
		for _, a := range subject.actions {
			names = append(names, a.Name)
			if other, err := compare("the name", a.Name, name); err != nil {
				return "", err
			} else if other != "" {
				continue
			}
			found, err := matchAction(a, matchers)
			if err != nil || len(found) == 0 {
				return "", err
			}
			differences = append(differences, found...)
		}
		switch {
		case len(differences) > 0:
			return strings.Join(differences, "\n"), nil
		case literal != "":
			return absent("action", literal, names)
		}
		return "no action has a name that matches\n" + present(names), nil
	}
	return m
}

// usableOnAction refuses a matcher that can judge no action, also where the machine lacks the action.
func usableOnAction(inner types.GomegaMatcher) error {
	switch ours := inner.(type) {
	case matcher[action]:
		return ours.misuse
	case matcher[*machine]:
		return fmt.Errorf("only a machine can %s; give that matcher beside HaveAction, not inside it", ours.wish)
	}
	return wanted.Check(inner, anywhere.Action{})
}

func matchAction(a anywhere.Action, matchers []types.GomegaMatcher) (differences []string, err error) {
	for _, inner := range matchers {
		if ok, err := inner.Match(a); err != nil {
			return nil, fmt.Errorf("%s: %w", action(a), err)
		} else if ok {
			continue
		}
		why := inner.FailureMessage(a)
		if ours, ok := inner.(matcher[action]); ok {
			_, why, _ = ours.judge(a) // without the headline
		}
		differences = append(differences, fmt.Sprintf("%s: %s", action(a), why))
	}
	return differences, nil
}

// HaveImage matches an action by its container image. It goes inside [HaveAction].
func HaveImage(want any) types.GomegaMatcher {
	return matcher[action]{
		wish: "have the wanted image", wants: []any{want}, misuse: checkWants("an image", want), read: readAction,
		check: func(a action) (string, error) { return compare("the image", a.Image, want) },
	}
}

// HaveEnv matches an action that has the environment variable, with the wanted value if one is given.
// It goes inside [HaveAction].
func HaveEnv(name string, want ...any) types.GomegaMatcher {
	return matcher[action]{
		wish: wishFor("variable", name, len(want)), wants: want, read: readAction,
		misuse: cmp.Or(named("variable", name), checkWants("the value of a variable", want...)),
		check: func(a action) (string, error) {
			if value, ok := a.Environment[name]; ok {
				return compare(name, value, want...)
			}
			return absent("variable", name, slices.Collect(maps.Keys(a.Environment)))
		},
	}
}

type action anywhere.Action

func (a action) String() string { return fmt.Sprintf("action %q", a.Name) }

func readAction(actual any) (action, error) {
	a, ok := actual.(anywhere.Action)
	if !ok {
		return action{}, fmt.Errorf("HaveImage and HaveEnv match an action, not a %T; put them inside HaveAction", actual)
	}
	return action(a), nil
}

// named refuses an empty name. Nothing has it, so a negated matcher would always pass.
func named(what, name string) error {
	if strings.TrimSpace(name) == "" {
		return errors.New("the name of the " + what + " is empty")
	}
	return nil
}
