package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/internal/results"
	"github.com/seatrial/seatrial/internal/results/format"
	"github.com/seatrial/seatrial/internal/settings"
)

func newReportCommand() *cobra.Command {
	var jobsFile, out, previousPath string
	command := &cobra.Command{
		Use:   "report DIR...",
		Short: "Merge the results of matrix runs into JUnit, JSON, Markdown and HTML",
		Long: `Report merges what matrix runs recorded in SEATRIAL_RESULTS, anywhere below the
directories, into junit.xml, results.json, summary.md and report.html.

It exits 1 if a case or a test beside the matrices failed, if a job left no
result, ended early or skipped every case, if shards do not add up, or if no
case ran. It names what the records cannot show.`,
		Example: "  seatrial report results --jobs jobs.json --out report",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, dirs []string) (err error) {
			var jobs []results.Place
			if jobsFile != "" {
				if jobs, err = results.ReadJobs(jobsFile); err != nil {
					return err
				}
			}
			s, _ := settings.Parse(os.Environ()) // the other variables are for the tests
			previous, err := readBaseline(cmp.Or(previousPath, s.Previous))
			if err != nil {
				return err
			}
			report, err := results.Merge(dirs, jobs)
			if err != nil {
				return err
			}
			previous.compare(report)
			ctx := command.Context()
			return tidily(ctx, func() error { return publish(ctx, ctx, command.OutOrStdout(), report, cmp.Or(out, dirs[0])) })
		},
	}
	command.Flags().StringVar(&jobsFile, "jobs", "", "JSON `file` of the jobs that must have left results (default: every shard of the jobs found)")
	command.Flags().StringVar(&out, "out", "", "`directory` to write to (default: the first DIR)")
	command.Flags().StringVar(&previousPath, "previous", "", previousUsage)
	return command
}

const previousUsage = "`path` of the previous run's results.json, or of its directory, to compare with"

// baseline is the previous run. Its report is nil if none is given, and before the first run.
type baseline struct {
	path   string
	report *results.Report
}

func readBaseline(path string) (b baseline, err error) {
	if b.path = path; path != "" {
		b.report, err = results.ReadPrevious(path)
	}
	return b, err
}

func (b baseline) compare(report *results.Report) {
	if b.report != nil {
		report.Compare(b.report)
	} else if b.path != "" {
		report.Notes = append(report.Notes, "There are no previous results to compare with yet.")
	}
}

// publish writes the report's files unless writing ends, prints its summary, and returns its verdict. It runs inside tidily.
func publish(ctx, writing context.Context, out io.Writer, report *results.Report, dir string) error {
	if err := format.WriteAll(writing, dir, report); err != nil {
		return err
	}
	if err := printBriefly(ctx, func() error {
		_, err := fmt.Fprintf(out, "%sThe report is in %s\n", format.Text(report), filepath.Join(dir, format.PageFile))
		return err
	}); err != nil {
		return err
	}
	if report.Status != results.Pass {
		return errReported
	}
	return nil
}
