package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/object/trialname"
	"github.com/seatrial/seatrial/framework/internal/operator/inprocess"
)

// Open checks the options against the backend. It makes no request yet.
func (e *Env) Open(opts Options) (*Trial, error) {
	needs := slices.Clone(opts.Needs)
	if len(opts.Holds)+len(opts.Hooks) > 0 {
		needs = append(needs, backend.PodControl)
	}
	if len(opts.Nodes) > 0 {
		needs = append(needs, backend.NodeLayout)
	}
	if e.webhooks != nil {
		needs = append(needs, backend.Webhooks)
	}
	if err := cmp.Or(validate(opts.Faults), e.knowsRules(opts), e.Need(needs...)); err != nil {
		return nil, err
	}
	if opts.Logf == nil {
		opts.Logf = func(string, ...any) {}
	}
	t := &Trial{Env: e, Options: opts, warned: map[string]bool{}, Namespace: trialname.New()}
	t.life, t.end = context.WithCancelCause(context.Background())
	e.mu.Lock()
	defer e.mu.Unlock()
	e.trials[t] = struct{}{}
	return t, nil
}

func validate(faults []inprocess.Fault) error {
	var errs []error
	for _, f := range faults {
		errs = append(errs, f.Validate())
	}
	return errors.Join(errs...)
}
