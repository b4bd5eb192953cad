package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/controllers"
	"github.com/seatrial/seatrial/clusters/render"
	"github.com/seatrial/seatrial/cmd/seatrial/internal/verdict"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/envtest"
	"github.com/seatrial/seatrial/framework/existing"
	"github.com/seatrial/seatrial/framework/kind"
	"github.com/seatrial/seatrial/framework/match"
)

func newRunCommand() *cobra.Command {
	var in input
	command := &cobra.Command{
		Use:   "run FILE...",
		Short: "Take a config through a trial on a real control plane",
		Long: `Run reads YAML and CSV files, or standard input for -, as one config, and checks it.
It then starts a control plane, makes Nodes of the assigned machines, applies the
config and waits until all is ready. It prints the machines and the objects, and
removes everything again. SEATRIAL_BACKEND chooses envtest, kind or existing.

It exits 0 if all gets ready, 1 if the config is refused or does not get ready,
and 2 for a wrong call, an unreadable file or a control plane that does not start.`,
		Example: `  seatrial run cluster.yaml db.yaml --hardware hardware.csv`,
		RunE: func(command *cobra.Command, files []string) error {
			config, result, err := in.read(files, command.InOrStdin())
			if err != nil {
				return err
			}
			v := verdict.New(config, result, in.waived...)
			if err := verdict.Formats["text"](v, command.OutOrStdout()); err != nil {
				return err
			}
			if len(v.Findings.Errors()) > 0 {
				return errReported
			}
			for _, warning := range v.Findings {
				in.waived = append(in.waived, warning.Rule) // so that the trial does not print it again
			}
			var states bytes.Buffer
			err = tidily(command.Context(), func() error { return runTrial(command.Context(), config, in.waived, &states) })
			if states.Len() > 0 {
				_, _ = states.WriteTo(command.OutOrStdout()) // execute reports a failure
			}
			return err
		},
	}
	in.addFlags(command)
	return command
}

func runTrial(ctx context.Context, config *clusters.Config, waived []string, out io.Writer) (err error) {
	env := framework.NewEnv(envtest.Backend(), kind.Backend(), existing.Backend(), controllers.Builtin())
	cleanUp := env.Stop
	defer func() {
		if ctx.Err() != nil {
			err = nil // it says only which step was cut short
		}
		err = errors.Join(err, cleanUp(context.WithoutCancel(ctx)))
	}()
	trial, err := env.Open(ctx, framework.WaiveRules(waived...))
	if err != nil {
		return err
	}
	cleanUp = func(ctx context.Context) error { return errors.Join(trial.Close(ctx), env.Stop(ctx)) }

	subject, err := framework.TryApply(ctx, trial, config)
	if err != nil {
		return refusal{err}
	}
	unready := awaitReady(ctx, subject)
	if ctx.Err() == nil {
		err = printObjects(ctx, subject, out)
	}
	if unready != nil {
		return refusal{errors.Join(unready, err)}
	}
	return err
}

// getsReady tells the kinds that have more to reach than existence.
func getsReady(object framework.Object) bool {
	return slices.Contains([]string{
		"Cluster.anywhere.eks.amazonaws.com", "EtcdCluster.seatrial.test", "Workload.seatrial.test", "ComponentSet.seatrial.test",
		"StatefulSet.apps", "Deployment.apps", "DaemonSet.apps", "Job.batch", "Pod",
	}, object.GetObjectKind().GroupVersionKind().GroupKind().String())
}

// awaitReady returns the report on the first object that does not get ready, once the rest have come to rest.
func awaitReady(ctx context.Context, subject *framework.Subject[clusters.Config]) error {
	if err := subject.TrySettle(ctx); err != nil {
		return err
	}
	for _, object := range subject.Objects() {
		if getsReady(object) {
			handle := framework.GetUnstructured(subject.Trial, object.GetObjectKind().GroupVersionKind(), object.GetName())
			if _, err := handle.TryShould(ctx, match.BeReady()); err != nil {
				return err
			}
		}
	}
	return nil
}

// printObjects lists what the config declares, and then what the reconcilers should have made of it.
func printObjects(ctx context.Context, subject *framework.Subject[clusters.Config], out io.Writer) error {
	objects := subject.Objects()
	made, _ := render.Objects(subject.Config(), subject.Namespace()) // what does not render has said so in its condition
	for _, object := range made {
		if !slices.ContainsFunc(objects, func(o framework.Object) bool {
			return o.GetName() == object.GetName() && o.GetObjectKind().GroupVersionKind() == object.GroupVersionKind()
		}) {
			objects = append(objects, object)
		}
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nKIND\tNAME\tSTATE")
	for _, object := range objects {
		state, err := stateOf(ctx, subject.Client(), object)
		if err != nil {
			return err
		}
		escaped := func(text string) string { return strings.Trim(strconv.Quote(text), `"`) }
		fmt.Fprintf(table, "%s\t%s\t%s\n", escaped(object.GetObjectKind().GroupVersionKind().Kind), escaped(object.GetName()), state)
	}
	return table.Flush()
}

func stateOf(ctx context.Context, c client.Client, object framework.Object) (string, error) {
	live := &unstructured.Unstructured{}
	live.SetGroupVersionKind(object.GetObjectKind().GroupVersionKind())
	switch err := c.Get(ctx, client.ObjectKey{Name: object.GetName()}, live); {
	case apierrors.IsNotFound(err) || meta.IsNoMatchError(err):
		return "missing", nil
	case err != nil:
		return "", err
	case !getsReady(live):
		return "present", nil
	}
	if ready, err := match.BeReady().Match(live); !ready {
		return "not ready", err
	}
	return "ready", nil
}
