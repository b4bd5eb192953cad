package verify

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/seatrial/seatrial/framework"
)

// Option adjusts a check.
type Option func(*options)

type options struct {
	ignored    []*exemption
	known      []knownFlaw
	noRollback bool
	older      framework.Option
	budget     time.Duration
	only, skip []string
	progress   io.Writer
	into       *Result
	err        error // of an option that cannot be
}

func optionsOf(opts []Option) (o options) {
	for _, opt := range opts {
		opt(&o)
	}
	if o.older == nil && slices.Contains(o.only, upgrades.name) {
		o.err = errors.Join(o.err, errors.New("UpgradeSafe needs the older release; name its program with verify.UpgradingFrom"))
	}
	return o
}

// Validate returns the mistakes in options that a check would fail with before it does anything, such as the name of no check.
func Validate(opts ...Option) error { return optionsOf(opts).err }

// WithoutRollback keeps the checks from going back to an earlier config, for an update that is one-way.
func WithoutRollback() Option { return func(o *options) { o.noRollback = true } }

// Budget limits the time of a check, which otherwise ends shortly before the test's deadline.
// When the time is up, the check fails with what it has found and what it has not run.
func Budget(limit time.Duration) Option {
	return func(o *options) {
		if o.budget = limit; limit <= 0 {
			o.err = errors.Join(o.err, fmt.Errorf("verify.Budget(%s): want a positive duration", limit))
		}
	}
}

// Only narrows [All] to the checks of these [Names], and [Converges], on which they build.
func Only(names ...string) Option {
	names, err := spelt(names)
	return func(o *options) { o.only, o.err = append(o.only, names...), errors.Join(o.err, err) }
}

// Skip leaves the checks of these [Names] out of [All].
func Skip(names ...string) Option {
	names, err := spelt(names)
	if slices.Contains(names, convergence.name) {
		err = errors.Join(err, errors.New("the other checks build on Converges, so it cannot be left out"))
	}
	return func(o *options) { o.skip, o.err = append(o.skip, names...), errors.Join(o.err, err) }
}

// Progress writes how far the checks have come to w, and not to the test's log.
func Progress(w io.Writer) Option { return func(o *options) { o.progress = w } }

// Into stores the whole [Result] of a check, also when it passes.
func Into(result *Result) Option { return func(o *options) { o.into = result } }
