package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/check"
	"github.com/seatrial/seatrial/clusters/controllers"
	"github.com/seatrial/seatrial/cmd/seatrial/internal/verdict"
	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/envtest"
	"github.com/seatrial/seatrial/framework/existing"
	"github.com/seatrial/seatrial/framework/kind"
)

type subject = framework.Subject[clusters.Config]

func newRunCommand() *cobra.Command {
	var in input
	command := &cobra.Command{
		Use:   "run FILE...",
		Short: "Take configs or an upgrade through a trial on a real control plane",
		Long: `Run reads YAML and CSV files, directories of them, or standard input for -, and
checks them. They may be plain manifests, such as Helm's output, and need no Cluster.
It then starts a control plane, makes Nodes of the assigned machines, applies each
config and waits until all is ready. It prints the machines, the objects and what it
has left out, and removes everything again. SEATRIAL_BACKEND chooses envtest, kind
or existing.

With --from it rehearses an upgrade. It applies the running configs first, and then
updates them to the new ones, which drains and replaces their Nodes.

It exits 0 if all gets ready, 1 if a config is refused, does not get ready or has a
Node that cannot be drained, and 2 for a wrong call, an unreadable file or a
control plane that does not start.`,
		Example: `  seatrial run cluster.yaml db.yaml --hardware hardware.csv
  seatrial run cluster.yaml db.yaml --hardware hardware.csv --from old.yaml --from db.yaml
  helm template shop ./chart | seatrial run -`,
		RunE: func(command *cobra.Command, files []string) error {
			members, v, err := in.review(files, command.InOrStdin())
			if err != nil {
				return err
			}
			if err := verdict.Formats["text"](v, command.OutOrStdout()); err != nil {
				return err
			}
			if v.Refused() {
				return errReported
			}
			var states bytes.Buffer
			err = tidily(command.Context(), func() error { return runTrial(command.Context(), members, &states) })
			if states.Len() > 0 {
				_, _ = states.WriteTo(command.OutOrStdout()) // execute reports a failure
			}
			return err
		},
	}
	in.addFlags(command)
	command.Flags().StringArrayVar(&in.from, "from", nil, "rehearse an upgrade from the running clusters in this `file` or directory (may be repeated)")
	return command
}

func runTrial(ctx context.Context, members []check.Member, out io.Writer) (err error) {
	env := framework.NewEnv(envtest.Backend(), kind.Backend(), existing.Backend(), controllers.Builtin())
	cleanUp := env.Stop
	defer func() {
		if ctx.Err() != nil {
			err = nil // it says only which step was cut short
		}
		err = errors.Join(err, cleanUp(context.WithoutCancel(ctx)))
	}()
	// The new configs have been judged and their findings printed, and the old ones are taken to be running.
	trial, err := env.Open(ctx, append(prepare(members), framework.WaiveRules(ruleIDs()...))...)
	if err != nil {
		return err
	}
	cleanUp = func(ctx context.Context) error { return errors.Join(trial.Close(ctx), env.Stop(ctx)) }

	subjects := make([]*subject, len(members))
	failure := applyOld(ctx, trial, members, subjects)
	if failure == nil {
		failure = applyNew(ctx, trial, members, subjects)
	}
	if failure == nil && !slices.ContainsFunc(applied(subjects), func(s *subject) bool { return len(s.Objects()) > 0 }) {
		failure = errors.New("nothing has been tried, since every object is left out")
	}
	if ctx.Err() == nil {
		err = printObjects(ctx, applied(subjects), out)
	}
	if failure != nil {
		return refusal{errors.Join(failure, err)}
	}
	return err
}

// applyOld applies the old config of each member that has one, and waits until they are ready.
func applyOld(ctx context.Context, trial *framework.Trial, members []check.Member, subjects []*subject) (err error) {
	for i, m := range members {
		if m.Old != nil && err == nil {
			subjects[i], err = framework.TryApply(ctx, trial, running(m))
		}
	}
	if err == nil {
		err = awaitReady(ctx, subjects)
	}
	if err != nil {
		return fmt.Errorf("before the upgrade, in the --from config: %w", err)
	}
	return nil
}

// applyNew creates or updates the clusters one after another, and waits until all are ready.
func applyNew(ctx context.Context, trial *framework.Trial, members []check.Member, subjects []*subject) (err error) {
	for i, m := range members {
		switch {
		case m.Next == nil:
		case m.Old == nil:
			subjects[i], err = framework.TryApply(ctx, trial, planned(m, members))
		default:
			err = subjects[i].TryUpdate(ctx, fill.Set(func(c *clusters.Config) { *c = *planned(m, members) }))
		}
		if err == nil {
			err = sameMachines(subjects[i].Config().Assignments, m.Plan.Assignments)
		}
		if err != nil {
			if m.Next != nil {
				err = placed(err, m.Next)
			}
			if len(members) > 1 && m.Next != nil {
				err = fmt.Errorf("cluster %q: %w", m.Next.Cluster.Name, err)
			}
			return err
		}
	}
	return awaitReady(ctx, subjects)
}

func applied(subjects []*subject) []*subject {
	return slices.DeleteFunc(slices.Clone(subjects), func(s *subject) bool { return s == nil })
}

// awaitReady returns the report on the first object that does not get ready, once the rest have come to rest.
func awaitReady(ctx context.Context, subjects []*subject) error {
	for _, s := range applied(subjects) {
		if err := s.TrySettle(ctx); err != nil {
			return err
		}
		for _, object := range s.Objects() {
			sent := object.(*unstructured.Unstructured)
			if matcher := readiness(sent); matcher != nil {
				handle := framework.GetUnstructured(s.Trial, sent.GroupVersionKind(), sent.GetName()).In(sent.GetNamespace())
				if _, err := handle.TryShould(ctx, matcher); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
