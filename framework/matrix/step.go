package matrix

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework"
)

// Step is one thing that a case does after its first apply. [Choice.Then] gives steps to a value, and [Play] plays them.
// Its name is one line of text, which failures and logs show beside its number.
type Step[C any] struct {
	name       string
	filler     func(Case[C]) fill.Filler[C] // of an update
	deletes    bool
	assertions []func(State[C])
	lacks      string // what its maker was not given
}

// State is what an assertion sees: the subject, with its trial's handles, and the case that it was made from.
type State[C any] struct {
	*framework.Subject[C]
	Case Case[C]
	// T is the test that was given to [Play].
	T framework.TB
	// Previous is the config as it was before the latest step that is an update or a deletion. It is nil until there has been one.
	Previous *C
}

// Update returns a step that runs more fillers on the subject, as [framework.Subject.Update] does.
func Update[C any](name string, fillers ...fill.Filler[C]) Step[C] {
	chain := fill.Chain(fillers...)
	step := UpdateFunc(name, func(Case[C]) fill.Filler[C] { return chain })
	if len(fillers) == 0 {
		step.lacks = "filler"
	}
	return step
}

// UpdateFunc is [Update] for a filler that depends on the case's other values, such as an upgrade to the next version.
// It may be called more than once for a case, and its answer must depend on nothing else.
func UpdateFunc[C any](name string, filler func(Case[C]) fill.Filler[C]) Step[C] {
	step := Step[C]{name: name, filler: filler}
	if filler == nil {
		step.lacks = "function"
	}
	return step
}

// Expect returns a step that runs the assertions in order. They may call anything that a test can call on a subject.
func Expect[C any](name string, assertions ...func(State[C])) Step[C] {
	step := Step[C]{name: name, assertions: slices.Clone(assertions)}
	if len(assertions) == 0 {
		step.lacks = "assertion"
	}
	return step
}

// Delete returns a step that deletes the subject, as [framework.Subject.Delete] does, and then runs the
// assertions on what is left. No step can follow it. Without assertions it spells out its type: Delete[Config]("delete").
func Delete[C any](name string, assertions ...func(State[C])) Step[C] {
	return Step[C]{name: name, deletes: true, assertions: slices.Clone(assertions)}
}

// checkSteps returns the first mistake in a list of steps.
func checkSteps[C any](steps []Step[C]) error {
	for i, step := range steps {
		switch {
		case strings.TrimSpace(step.name) == "":
			return errors.New("a step has no name; make it with Update, UpdateFunc, Expect or Delete, and name it")
		case strings.ContainsFunc(step.name, unicode.IsControl):
			return fmt.Errorf("the name of the step %q has a control character", step.name)
		case step.lacks != "":
			return fmt.Errorf("the step %q has no %s", step.name, step.lacks)
		case slices.ContainsFunc(step.assertions, func(assert func(State[C])) bool { return assert == nil }):
			return fmt.Errorf("an assertion of the step %q is nil", step.name)
		case i > 0 && steps[i-1].deletes:
			return fmt.Errorf("the step %q comes after %q, which deletes the subject; give Delete the assertions on what is left", step.name, steps[i-1].name)
		}
	}
	return nil
}
