package fill

// MissingEnv returns every variable that the fillers need and that is unset or blank, in the order in which they ask.
//
// It finds those of [FromEnv] at any depth. Given a base, it also runs the fillers on a copy of it, and so finds
// the variables whose names depend on the config: a filler names those by returning a [MissingEnvError].
// It passes over a filler that fails, and leaves that error for [Apply] to report.
func MissingEnv[T any](base *T, fs ...Filler[T]) []string {
	var found problems
	run := bindAll(binding{problems: &found, dry: true}, Origin{}, fs)
	if base != nil {
		config := *base
		found.missIn(guard(Origin{}, func() error {
			unshare(&config)
			return run(&config, func(Origin) {})
		}))
	}
	return found.missing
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
