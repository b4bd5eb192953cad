package fill

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// MissingEnvError lists every variable that the fillers need and that is unset or blank.
type MissingEnvError struct {
	Names []string
}

func (e *MissingEnvError) Error() string {
	if len(e.Names) == 1 {
		return "environment variable " + e.Names[0] + " is unset or blank"
	}
	return "environment variables " + strings.Join(e.Names, ", ") + " are unset or blank"
}

// FromEnv calls with on the value of an environment variable, which is read each time the filler
// is applied. If it is unset or blank no filler runs, and the error is a [MissingEnvError].
func FromEnv[T any, V Value](name string, with func(V) Filler[T]) Filler[T] {
	return fromEnv(callSite("fill.FromEnv"), name, nil, with)
}

// FromEnvOr is [FromEnv] with a value to use when the variable is unset or blank.
func FromEnvOr[T any, V Value](name string, def V, with func(V) Filler[T]) Filler[T] {
	unshare(&def)
	return fromEnv(callSite("fill.FromEnvOr"), name, &def, with)
}

func fromEnv[T any, V Value](origin Origin, name string, def *V, with func(V) Filler[T]) Filler[T] {
	origin.Env = name
	return Filler[T]{origin: origin, bind: func(b binding) step[T] {
		by := b.credit(origin)
		by.Env = name
		var inner Filler[T]
		err := guard(by, func() error {
			value, set, err := lookup[V](name)
			switch {
			case err != nil:
				return err
			case !set && def == nil:
				b.miss(name)
				return nil
			case !set:
				value, by.Env = *def, ""
				unshare(&value)
			}
			if inner = with(value); inner.bind == nil {
				return fmt.Errorf("the result %w", errZero)
			}
			return nil
		})
		b.fail(err)
		if inner.bind == nil {
			return nil
		}
		b.through = &by
		return inner.bind(b)
	}}
}

// binding is what a filler is bound under.
type binding struct {
	*problems
	// through is the FromEnv that built the filler, if one did.
	through *Origin
	// dry is for a run that only looks for missing variables, and so goes on after a filler that fails.
	dry bool
}

// credit gives the origin to report. A filler that FromEnv builds has no line of its own.
func (b binding) credit(own Origin) Origin {
	if b.through == nil {
		return own
	}
	by := *b.through
	if by.anonymous() && !own.anonymous() {
		by.Name = own.Name
	}
	return by
}

// problems collects what is wrong with a set of fillers before any has run.
type problems struct {
	missing []string
	others  []error
	// astray says that a dry run has left out a filler, so that later ones may fail for the lack of it.
	astray bool
}

func (p *problems) miss(name string) {
	if !slices.Contains(p.missing, name) {
		p.missing = append(p.missing, name)
	}
}

func (p *problems) fail(err error) { p.others = append(p.others, err) }

func (p *problems) err() error {
	if len(p.missing) == 0 {
		return errors.Join(p.others...)
	}
	return errors.Join(append([]error{&MissingEnvError{Names: p.missing}}, p.others...)...)
}
