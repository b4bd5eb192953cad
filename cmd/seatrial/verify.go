package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/cmd/seatrial/internal/inspection"
	"github.com/seatrial/seatrial/cmd/seatrial/internal/steps"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/envtest"
	"github.com/seatrial/seatrial/framework/existing"
	"github.com/seatrial/seatrial/framework/kind"
	"github.com/seatrial/seatrial/framework/process"
	"github.com/seatrial/seatrial/framework/verify"
)

type verifyFlags struct {
	operatorFlags
	checkFlags
	output string
}

func newVerifyCommand() *cobra.Command {
	var f verifyFlags
	command := &cobra.Command{
		Use:   "verify --install PATH --operator PROGRAM STEP...",
		Short: "Find the bugs of an operator, with no test written",
		Long: `Verify runs an operator, unchanged, with the arguments, rights and webhooks of its
install manifest. Each STEP is a YAML file: the first is created, and each later
one is the next desired state. Objects beside the operator's own kinds are fixtures.

It then checks what holds for any sound operator, and reports each finding with
the command that replays it. SEATRIAL_SHARD=2/5 runs one of five parts.

It exits 0 if all is well, 1 on a finding, and 2 if it could not tell.

The checks are:
  ` + strings.Join(verify.Names(), "\n  "),
		Example: `  seatrial verify --install dist/install.yaml --operator ./cmd small.yaml large.yaml
  kustomize build config/default | seatrial verify --install - --operator bin/manager sample.yaml -o json`,
		RunE: f.run,
	}
	f.operatorFlags.add(command)
	f.checkFlags.add(command)
	flags := command.Flags()
	flags.DurationVar(&f.quiet, "quiet-period", 500*time.Millisecond, "how long an operator without metrics must do nothing to count as settled")
	flags.StringVarP(&f.output, "output", "o", "text", "`format`: text, json, junit or github")
	return command
}

func (f *verifyFlags) run(command *cobra.Command, paths []string) error {
	if err := new(verify.Result).Print(io.Discard, f.output); err != nil {
		return err
	}
	ctx := command.Context()
	in, err := f.describe(command, paths)
	if err != nil {
		return err
	}
	return tidily(ctx, func() error {
		if err := in.Env.Start(ctx); err != nil {
			return cmp.Or(ctx.Err(), err)
		}
		result := in.Run(ctx)
		result.Err = errors.Join(result.Err, in.Env.Stop(context.WithoutCancel(ctx)))
		err := printBriefly(ctx, func() error { return result.PrintAt(command.OutOrStdout(), f.output, in.Place) })
		switch {
		case err != nil || ctx.Err() != nil:
			return cmp.Or(err, ctx.Err())
		case len(result.Findings) > 0:
			complain(result.Err)
			return errReported
		}
		return result.Err
	})
}

// describe reads the flags and the files. It starts no control plane.
func (f *verifyFlags) describe(command *cobra.Command, paths []string) (in *inspection.Inspection, err error) {
	if f.quiet <= 0 {
		return nil, fmt.Errorf("--quiet-period %s: want a positive duration such as 2s", f.quiet)
	}
	in = &inspection.Inspection{Command: commandLine(os.Args)}
	operator, operatorErr := f.operator()
	var checksErr, trialErr error
	in.Checks, checksErr = f.checks(command, f.choice())
	in.Trial, trialErr = f.trialOptions()
	if err := errors.Join(operatorErr, checksErr, trialErr); err != nil {
		return nil, err
	}
	switch {
	case len(paths) == 0:
		return nil, errors.New("name at least one STEP: a YAML file with a resource for the operator")
	case slices.Contains(paths, "-"):
		return nil, errors.New("a STEP cannot come from standard input; name a file")
	}
	manifest, err := process.ReadManifest(f.install...)
	if err != nil {
		return nil, err
	}
	options := []framework.EnvOption{envtest.Backend(), kind.Backend(), existing.Backend(), operator}
	if !slices.ContainsFunc(manifest.Objects, func(obj *unstructured.Unstructured) bool { return obj.GetKind() == "Deployment" }) {
		return nil, framework.NewEnv(options...).Start(command.Context()) // which refuses the manifest, and so the steps are not blamed
	}
	if in.History, err = steps.Read(paths, manifest.CRDs); err != nil {
		return nil, err
	}
	in.Env = framework.NewEnv(append(options, in.History.EnvOption())...)
	return in, nil
}
