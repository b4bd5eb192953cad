package subprocess

import (
	"cmp"
	"context"
	"slices"

	"github.com/seatrial/seatrial/internal/settings"
)

// Older returns another release of the operator, which it prepares once. That has the Installation's variables, and
// also its program, manifest and quiet period unless the Spec has its own. The cluster keeps the Installation's CRDs and webhooks.
func (in *Installation) Older(ctx context.Context, given *Spec, s settings.Settings) (*Installation, error) {
	if err := in.preparing.lock(ctx); err != nil {
		return nil, err
	}
	defer in.preparing.unlock()
	if older := in.older[given]; older != nil {
		return older, nil
	}
	spec := *given
	if spec.Package == "" && spec.Binary == "" {
		spec.Package, spec.Binary, spec.Command = in.spec.Package, in.spec.Binary, in.spec.Command
	}
	spec.Env, spec.Quiet = slices.Concat(in.spec.Env, spec.Env), cmp.Or(spec.Quiet, in.spec.Quiet)
	older := newInstallation(spec)
	older.front = in
	if len(spec.Paths) == 0 {
		older.Manifest, older.ports, older.routes = in.Manifest, in.ports, in.routes
	} else if err := older.readManifest(); err != nil {
		return nil, err
	} else {
		older.Webhooks()
	}
	if err := older.findProgram(ctx, s); err != nil {
		return nil, err
	}
	in.older[given] = older
	return older, nil
}

// Retire is Stop, and also gives up the leader's lease and the address.
func (r *runner) Retire(ctx context.Context) error {
	if err := r.Stop(ctx); err != nil {
		return err
	}
	if l := r.current(); l != nil {
		if err := l.unlock(ctx); err != nil {
			return err
		}
	}
	if r.host == nil {
		return nil
	}
	return r.host.Close()
}
