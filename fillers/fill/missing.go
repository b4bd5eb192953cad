package fill

import "errors"

// MissingEnv returns every variable that the fillers need and that is unset or blank, in the order in which they ask.
//
// It finds those of [FromEnv] at any depth. Given a base, it also runs the fillers on a copy of it, and so finds
// the variables whose names depend on the config: a filler names those by returning a [MissingEnvError].
//
// It goes on after a filler that fails. The error has the failures that setting the variables would not mend:
// a value that does not parse, a zero Filler, and a filler that fails before any has missed a variable.
func MissingEnv[T any](base *T, fs ...Filler[T]) ([]string, error) {
	var found problems
	run := bindAll(binding{problems: &found, dry: true}, callSite("fill.MissingEnv"), fs)
	if base != nil {
		config := *base
		if err := guard(callSite("fill.MissingEnv"), func() error {
			unshare(&config)
			return run(&config, func(Origin) {})
		}); err != nil {
			found.passOver(err)
		}
	}
	return found.missing, errors.Join(found.others...)
}

// passOver notes the error of a filler in a dry run.
func (p *problems) passOver(err error) {
	if _, misses := errors.AsType[*MissingEnvError](err); !misses && !p.astray {
		p.fail(err)
	}
	p.missIn(err)
	p.astray = true
}

// missIn notes the variables of every MissingEnvError in an error's tree.
func (p *problems) missIn(err error) {
	switch err := err.(type) { //nolint:errorlint // errors.As would find only the first
	case *MissingEnvError:
		for _, name := range err.Names {
			p.miss(name)
		}
	case interface{ Unwrap() error }:
		p.missIn(err.Unwrap())
	case interface{ Unwrap() []error }:
		for _, one := range err.Unwrap() {
			p.missIn(one)
		}
	}
}
