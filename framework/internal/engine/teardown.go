package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/cases"
	"github.com/seatrial/seatrial/framework/internal/traffic/ownership"
)

func (t *Trial) tearDown(ctx context.Context, failed bool) error {
	if t.place == nil {
		return nil
	}
	defer t.unwatch()
	var errs []error
	if failed && t.Env.Settings.Artifacts != "" {
		dir, err := t.Reporter.saveArtifacts(ctx)
		if err != nil {
			errs = append(errs, fmt.Errorf("save artefacts: %w", err))
		}
		cases.Saved(t.Options.Name, dir)
		t.Options.Logf("artefacts are in %s", dir)
	}
	errs = append(errs, t.closeNetwork())
	alive := t.place.Alive().Err() == nil
	if failed && alive && t.Env.Settings.Keep {
		return errors.Join(append(errs, t.keep(ctx))...)
	}
	t.owned.End()
	var held []ownership.Object
	if alive && !t.Options.Whole { // a whole cluster ends with its trial
		var err error
		held, err = t.strays.remove(ctx)
		errs = append(errs, err)
	}
	if err := t.place.Close(ctx); err != nil && alive {
		errs = append(errs, fmt.Errorf("tear down: %w", err))
	}
	if alive && !t.Env.Has(backend.OwnCluster) && t.api != nil {
		t.strays.noteNamespaces(ctx)
	}
	if len(held) > 0 {
		t.strays.noteHeld(ctx, held) // only now, since a volume goes after its claim
	}
	return errors.Join(errs...)
}

func (t *Trial) keep(ctx context.Context) error {
	kept, err := t.place.Keep(ctx)
	if err != nil {
		return fmt.Errorf("keep the trial: %w", err)
	}
	command := []string{"kubectl", "--kubeconfig", kept.Kubeconfig}
	if kept.Context != "" {
		command = append(command, "--context", kept.Context)
	}
	command = append(command, "--namespace", t.Namespace, "get", "all,configmaps")
	t.Options.Logf("%s", strings.Join([]string{
		"the trial is kept, with its controllers stopped. To look at it:", "  " + shellescape.QuoteCommand(command),
		"To remove it:", "  " + kept.Remove,
	}, "\n"))
	return nil
}
