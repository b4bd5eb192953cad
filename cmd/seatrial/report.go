package main

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/internal/results"
	"github.com/seatrial/seatrial/internal/results/format"
)

func newReportCommand() *cobra.Command {
	var jobsFile, out string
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
			report, err := results.Merge(dirs, jobs)
			if err != nil {
				return err
			}
			out = cmp.Or(out, dirs[0])
			ctx := command.Context()
			if err := tidily(ctx, func() error { return format.WriteAll(ctx, out, report) }); err != nil {
				return err
			}
			fmt.Fprintf(command.OutOrStdout(), "%sThe report is in %s\n", format.Text(report), filepath.Join(out, format.PageFile))
			if report.Status != results.Pass {
				return errReported
			}
			return nil
		},
	}
	command.Flags().StringVar(&jobsFile, "jobs", "", "JSON `file` of the jobs that must have left results (default: every shard of the jobs found)")
	command.Flags().StringVar(&out, "out", "", "`directory` to write to (default: the first DIR)")
	return command
}
