package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/cmd/seatrial/internal/nightly"
	"github.com/seatrial/seatrial/internal/jobs"
	"github.com/seatrial/seatrial/internal/output"
	"github.com/seatrial/seatrial/internal/plural"
	"github.com/seatrial/seatrial/internal/results"
	"github.com/seatrial/seatrial/internal/results/format"
	"github.com/seatrial/seatrial/internal/settings"
)

type nightlyCall struct {
	backends, versions, targets []string
	shards                      int
	job, out, previous          string
	print, image, claim         string

	patterns, testFlags []string
	settings            settings.Settings
}

func newNightlyCommand() *cobra.Command {
	var call nightlyCall
	command := &cobra.Command{
		Use:   "nightly [flags] [PACKAGES] [-- FLAGS OF GO TEST]",
		Short: "Run the matrices of a module over backends, versions and shards, and merge the results",
		Long: `Nightly runs go test on the packages, by default ./..., once for each job. With no
flags there is one job, on the default backend. It merges the results as report
does, adds the failures outside the matrices, and exits as report does.

With --print it runs nothing, and prints the jobs for other machines to run.`,
		Example: `  seatrial nightly ./...
  seatrial nightly --backend envtest --k8s 1.33,1.34 --shards 2 ./... -- -race
  seatrial nightly --target envtest/4 --target 'kind@1.34 size=small' --print github ./...`,
		RunE: func(command *cobra.Command, args []string) (err error) {
			if call.patterns = args; command.ArgsLenAtDash() >= 0 {
				call.patterns, call.testFlags = args[:command.ArgsLenAtDash()], args[command.ArgsLenAtDash():]
			}
			if len(call.patterns) == 0 {
				call.patterns = []string{"./..."}
			}
			if call.settings, err = settings.Parse(os.Environ()); err != nil {
				return err
			}
			call.previous = cmp.Or(call.previous, call.settings.Previous)
			if err := call.check(command.Flags().Changed); err != nil {
				return err
			}
			return call.execute(command)
		},
	}
	flags := command.Flags()
	flags.StringSliceVar(&call.backends, "backend", nil, "`backends` to run on, separated by commas")
	flags.StringSliceVar(&call.versions, "k8s", nil, "`versions` of Kubernetes to run each backend with, separated by commas")
	flags.StringArrayVar(&call.targets, "target", nil, "one more `target`, as 'BACKEND[@VERSION][/SHARDS] [AXIS=VALUE,VALUE]...'")
	flags.IntVar(&call.shards, "shards", 0, "`number` of jobs that share the cases of each backend and version")
	flags.StringVar(&call.job, "job", "", "run only the job of this `name`, or of this index from 0")
	flags.StringVar(&call.out, "out", "", "`directory` to write to (default: results/nightly)")
	flags.StringVar(&call.previous, "previous", "", previousUsage+", and to balance the shards by")
	flags.StringVar(&call.print, "print", "", "print the jobs in this `format`: github or kubernetes")
	flags.StringVar(&call.image, "image", "", "for --print kubernetes, the `image` that has Go, seatrial and the module")
	flags.StringVar(&call.claim, "claim", "seatrial-results", "for --print kubernetes, the `name` of the volume claim for the results")
	command.MarkFlagsMutuallyExclusive("print", "job")
	command.MarkFlagsMutuallyExclusive("print", "out")
	return command
}

func (c nightlyCall) check(given func(flag string) bool) error {
	switch {
	case given("shards") && c.shards < 1:
		return errors.New("--shards: want 1 or more")
	case given("job") && c.job == "":
		return errors.New("--job: want the name or the index of a job")
	case given("print") && c.print != "github" && c.print != "kubernetes":
		return fmt.Errorf("--print %q: want github or kubernetes", c.print)
	case c.print == "kubernetes" && c.image == "":
		return errors.New("--print kubernetes needs --image, which must have Go, seatrial and the module")
	case c.print != "kubernetes" && (given("image") || given("claim")):
		return errors.New("--image and --claim are for --print kubernetes")
	}
	return nil
}

func (c nightlyCall) execute(command *cobra.Command) error {
	ctx, out := command.Context(), command.OutOrStdout()
	targets, err := nightly.Targets(c.backends, c.versions, c.targets, c.shards)
	if err != nil {
		return err
	}
	var previous baseline
	if c.print == "" { // otherwise the path is one on the machines that run the jobs
		if previous, err = c.baseline(); err != nil {
			return err
		}
	}
	tests, err := nightly.Find(ctx, c.patterns, c.testFlags)
	if err != nil {
		return err
	}
	var all []jobs.Job
	if err := tidily(ctx, func() (err error) {
		all, err = tests.Plan(ctx, targets, c.settings, command.ErrOrStderr())
		return err
	}); err != nil {
		return err
	}
	switch c.print {
	case "github":
		return json.NewEncoder(out).Encode(map[string][]jobs.Job{"include": all})
	case "kubernetes":
		manifest, err := yaml.Marshal(nightly.Indexed{
			Image: c.image, Claim: c.claim, Jobs: len(all), Targets: targets, Settings: c.settings,
			Previous: c.previous, Patterns: c.patterns, Flags: c.testFlags,
		}.Job(time.Now()))
		if err == nil {
			_, err = out.Write(manifest)
		}
		return err
	}
	if nightly.IsSpare(targets, all, c.job) {
		_, err := fmt.Fprintf(out, "Job %s has nothing to run, as the cases fill only %s.\n", c.job, plural.Of(len(all), "job"))
		return err
	}
	return tidily(ctx, func() error { return c.run(ctx, out, tests, all, previous) })
}

func (c nightlyCall) outDir() string {
	return cmp.Or(c.out, filepath.Join(cmp.Or(c.settings.Results, "results"), "nightly"))
}

// baseline takes the command's own report for that of the first night, if no run has written it yet.
func (c nightlyCall) baseline() (baseline, error) {
	previous, err := readBaseline(c.previous)
	given, _ := filepath.Abs(c.previous) // without a working directory, go fails next
	own, _ := filepath.Abs(c.outDir())
	if errors.Is(err, fs.ErrNotExist) && (given == own || given == filepath.Join(own, results.ReportFile)) {
		return previous, nil
	}
	return previous, err
}

// run writes the report after an interrupt too, in which the jobs that never began have failed.
func (c nightlyCall) run(ctx context.Context, out io.Writer, tests *nightly.Tests, all []jobs.Job, previous baseline) (err error) {
	reportDir := c.outDir()
	night := nightly.Night{Jobs: all, Out: reportDir, Artifacts: c.settings.Artifacts, Previous: previous.report, Say: func(line string) {
		_ = printBriefly(ctx, func() error { _, err := fmt.Fprintln(out, output.Line(line)); return err }) // main reports a failed write
	}}
	for _, path := range []*string{&night.Out, &night.Artifacts} {
		if *path != "" {
			if *path, err = filepath.Abs(*path); err != nil {
				return err
			}
		}
	}
	chosen := all
	if c.job != "" {
		job, err := nightly.Choose(all, c.job)
		if err != nil {
			return err
		}
		chosen, reportDir = []jobs.Job{job}, filepath.Join(reportDir, job.Name)
	}
	if err := night.Prepare(chosen, c.job == ""); err != nil {
		return err
	}
	var dirs []string
	var places []results.Place
	for _, job := range chosen {
		dirs, places = append(dirs, night.Dir(job)), append(places, job.Place)
	}
	// Until the end, the report says that no job has left a result. So a run that is killed does not leave an earlier pass.
	unfinished, err := results.Merge(dirs, places)
	if err == nil {
		err = format.WriteAll(ctx, reportDir, unfinished)
	}
	if err != nil {
		return err
	}
	for i, job := range chosen {
		if ctx.Err() == nil {
			night.Say(fmt.Sprintf("=== job %d of %d: %s", i+1, len(chosen), job.Name))
			if err := tests.Run(ctx, night, job); err != nil {
				return err
			}
		}
	}
	report, err := results.Merge(dirs, places)
	if err != nil {
		return err
	}
	previous.compare(report)
	return publish(ctx, context.WithoutCancel(ctx), out, report, reportDir)
}
