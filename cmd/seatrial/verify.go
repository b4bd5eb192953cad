package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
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
	"github.com/seatrial/seatrial/internal/settings"
)

type verifyFlags struct {
	operatorFlags
	ignore, only, skip []string
	noRollback         bool
	output             string
}

func newVerifyCommand() *cobra.Command {
	var f verifyFlags
	command := &cobra.Command{
		Use:   "verify --install PATH --operator PROGRAM STEP...",
		Short: "Find the bugs of an operator, with no test written",
		Long: `Verify runs an operator, unchanged, with the arguments, rights and webhooks of its
install manifest. Each STEP is a YAML file: the first is created, and each later
one is the next desired state. Objects beside the operator's own kinds are fixtures.

It then checks what holds for any sound operator: Converges, Idempotent,
PathIndependent, StaleSafe, CrashSafe, SelfHealing and LeavesNothing.

It exits 0 if all is well, 1 on a finding, and 2 if it could not tell.`,
		Example: `  seatrial verify --install dist/install.yaml --operator ./cmd small.yaml large.yaml
  kustomize build config/default | seatrial verify --install - --operator bin/manager sample.yaml -o json`,
		RunE: f.run,
	}
	f.add(command)
	flags := command.Flags()
	flags.DurationVar(&f.quiet, "quiet-period", 500*time.Millisecond, "how long an operator without metrics must do nothing to count as settled")
	flags.StringArrayVar(&f.ignore, "ignore", nil, "an object or field that rightly differs, as `KIND[/NAME][:PATH]` (may be repeated)")
	flags.StringSliceVar(&f.only, "check", nil, "run only the checks of these `names` (may be repeated)")
	flags.StringSliceVar(&f.skip, "skip", nil, "leave out the checks of these `names` (may be repeated)")
	flags.BoolVar(&f.noRollback, "no-rollback", false, "do not go back from the last step to the first")
	flags.StringVarP(&f.output, "output", "o", "text", "`format`: text or json")
	return command
}

func (f *verifyFlags) run(command *cobra.Command, paths []string) error {
	write, known := inspection.Formats[f.output]
	if !known {
		return fmt.Errorf("there is no output format %q; use text or json", f.output)
	}
	ctx := command.Context()
	in, err := f.describe(ctx, paths)
	if err != nil {
		return err
	}
	in.Progress = command.ErrOrStderr()
	var report *inspection.Report
	err = tidily(ctx, func() error {
		if err := in.Env.Start(ctx); err != nil {
			return cmp.Or(ctx.Err(), err)
		}
		report = in.Run(ctx)
		return errors.Join(ctx.Err(), in.Env.Stop(context.WithoutCancel(ctx)))
	})
	if report == nil || ctx.Err() != nil {
		return err
	}
	if err := write(report, command.OutOrStdout()); err != nil {
		return err
	}
	if err = errors.Join(report.Doubt(in.Only), err); len(report.Findings) > 0 {
		complain(err)
		return errReported
	}
	return err
}

// describe reads the flags and the files. It starts no control plane.
func (f *verifyFlags) describe(ctx context.Context, paths []string) (in *inspection.Inspection, err error) {
	if f.quiet <= 0 {
		return nil, fmt.Errorf("--quiet-period %s: want a positive duration such as 2s", f.quiet)
	}
	in = &inspection.Inspection{}
	operator, operatorErr := f.operator()
	chosen, settingsErr := settings.Load()
	var errs [4]error
	in.Only, errs[0] = inspection.Names(f.only)
	in.Skip, errs[1] = inspection.Names(f.skip)
	in.Options, errs[2] = f.checkOptions()
	in.Trial, errs[3] = f.trialOptions()
	if err := errors.Join(operatorErr, settingsErr, errors.Join(errs[:]...)); err != nil {
		return nil, err
	}
	switch {
	case slices.Contains(in.Skip, "Converges"):
		return nil, errors.New("--skip: the other checks build on Converges, so it cannot be left out")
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
		return nil, framework.NewEnv(options...).Start(ctx) // which refuses the manifest, and so the steps are not blamed
	}
	if in.History, err = steps.Read(paths, manifest.CRDs); err != nil {
		return nil, err
	}
	in.Env, in.Replay = framework.NewEnv(append(options, in.History.EnvOption())...), chosen.Replay
	return in, nil
}

var ignoreForm = regexp.MustCompile(`^(\w+(?:/[^\s]+?)?)(?::([a-z]\w*(?:[.\[].*)?))?$`)

func (f *verifyFlags) checkOptions() (opts []verify.Option, err error) {
	if f.noRollback {
		opts = append(opts, verify.WithoutRollback())
	}
	for _, text := range f.ignore {
		switch parts := ignoreForm.FindStringSubmatch(text); {
		case parts == nil:
			return nil, fmt.Errorf("--ignore %q: want KIND[/NAME][:PATH], as in Secret/credentials:data[password]", text)
		case parts[2] == "":
			opts = append(opts, verify.Ignoring(parts[1]))
		default:
			opts = append(opts, verify.Ignoring(parts[1], parts[2]))
		}
	}
	return opts, nil
}
