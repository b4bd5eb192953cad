package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/cmd/seatrial/internal/verdict"
)

func newCheckCommand() *cobra.Command {
	var in input
	var output string
	command := &cobra.Command{
		Use:   "check FILE...",
		Short: "Find the mistakes in manifests, bare-metal configs, their hardware or an upgrade",
		Long: `Check reads YAML and CSV files, directories of them, or standard input for -. They
may hold several Clusters, which then share the machines. It reports every broken
rule with its file and line, then which machine takes which role. With --from it
also says whether each machine stays, joins, leaves or is reimaged, and why.
It needs no cluster and no network. Without an inventory it skips the hardware
rules, and says so.

It exits 0 if no finding is an error, 1 if one is, and 2 for a wrong call or an
unreadable file.`,
		Example: `  seatrial check cluster.yaml --hardware hardware.csv
  git show HEAD:cluster.yaml | seatrial check cluster.yaml --hardware hardware.csv --from -
  seatrial check clusters/ --from running/ -o markdown`,
		RunE: func(command *cobra.Command, files []string) error {
			write, known := verdict.Formats[output]
			if !known {
				return fmt.Errorf("there is no output format %q; use text, json or github, or markdown for a comment", output)
			}
			_, v, err := in.review(files, command.InOrStdin())
			if err != nil {
				return err
			}
			if err := write(v, command.OutOrStdout()); err != nil {
				return err
			}
			if v.Refused() {
				return errReported
			}
			return nil
		},
	}
	in.addFlags(command)
	flags := command.Flags()
	flags.StringArrayVar(&in.from, "from", nil, "check an upgrade from the running clusters in this `file` or directory (may be repeated)")
	flags.StringArrayVar(&in.management, "management", nil, "the config of the management cluster, in this `file` or directory (may be repeated)")
	flags.BoolVar(&in.strict, "strict", false, "make errors of all unknown fields, and of repeated keys and documents")
	flags.StringVarP(&output, "output", "o", "text", "`format`: text, json, markdown or github")
	return command
}
