package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/check"
	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/cmd/seatrial/internal/verdict"
)

type checkCall struct {
	files, inventories, from, management, waived []string
	strict                                       bool
	stdin                                        io.Reader
}

func newCheckCommand() *cobra.Command {
	var call checkCall
	var output string
	command := &cobra.Command{
		Use:   "check FILE...",
		Short: "Find the mistakes in a bare-metal config, its hardware or an upgrade",
		Long: `Check reads YAML and CSV files, or standard input for -, as one config. It reports
every broken rule with its file and line, then which machine takes which role.
It needs no cluster and no network. Without a CSV it leaves out the hardware rules.

It exits 0 if no finding is an error, 1 if one is, and 2 for a wrong call or an
unreadable file.`,
		Example: `  seatrial check cluster.yaml --hardware hardware.csv
  git show HEAD:cluster.yaml | seatrial check cluster.yaml --hardware hardware.csv --from -`,
		RunE: func(command *cobra.Command, files []string) error {
			write, known := verdict.Formats[output]
			if !known {
				return fmt.Errorf("there is no output format %q; use text, json or github", output)
			}
			call.files, call.stdin = files, command.InOrStdin()
			result, err := call.run()
			if err != nil {
				return err
			}
			if err := write(result, command.OutOrStdout()); err != nil {
				return err
			}
			if len(result.Findings.Errors()) > 0 {
				return errReported
			}
			return nil
		},
	}
	flags := command.Flags()
	flags.StringArrayVar(&call.inventories, "hardware", nil, "the hardware inventory, a `CSV` file (may be repeated)")
	flags.StringArrayVar(&call.from, "from", nil, "check an upgrade from the running config in this `file` (may be repeated)")
	flags.StringArrayVar(&call.management, "management", nil, "the config of the management cluster, in this `file` (may be repeated)")
	flags.StringSliceVar(&call.waived, "waive", nil, "leave out the findings of the `rule` with this id (may be repeated)")
	flags.BoolVar(&call.strict, "strict", false, "make errors of all unknown fields, and of repeated keys and documents")
	flags.StringVarP(&output, "output", "o", "text", "`format`: text, json or github")
	return command
}

func (c checkCall) run() (*verdict.Verdict, error) {
	if err := knownRules(c.waived); err != nil {
		return nil, err
	}
	if len(c.files)+len(c.inventories) == 0 {
		return nil, errors.New("name a file to check, or - for standard input")
	}
	if err := oneStdin(slices.Concat(c.files, c.inventories, c.from, c.management)); err != nil {
		return nil, err
	}
	config, err := c.load(clusters.Loader{Strict: c.strict}, slices.Concat(c.sources(c.files, false), c.sources(c.inventories, true)))
	if err != nil {
		return nil, err
	}
	old, aboutOld, err := c.other("--from", c.from)
	if err != nil {
		return nil, err
	}
	aboutOld = append(aboutOld, missingParts(old)...)
	management, aboutManagement, err := c.other("--management", c.management)
	if err != nil {
		return nil, err
	}
	result := check.Review(old, config, check.ManagedBy(management), check.Waiving(c.waived...))
	// One inventory may be both the old and the new.
	aboutOthers := slices.DeleteFunc(slices.Concat(aboutOld, aboutManagement), func(f finding.Finding) bool { return slices.Contains(result.Findings, f) })
	result.Findings = slices.Concat(aboutOthers, result.Findings)
	return verdict.New(config, result, c.waived...), nil
}

func (c checkCall) sources(names []string, csv bool) []clusters.Source {
	sources := make([]clusters.Source, len(names))
	for i, name := range names {
		if sources[i] = (clusters.Source{Name: name, CSV: csv}); name == "-" {
			sources[i].Reader = c.stdin
		}
	}
	return sources
}

// load fails only for a file that cannot be read. What does not parse is among the config's findings.
func (checkCall) load(loader clusters.Loader, sources []clusters.Source) (*clusters.Config, error) {
	config := new(clusters.Config)
	if err := loader.Load(config, sources...); err != nil && !errors.As(err, new(finding.Finding)) {
		return nil, err
	}
	return config, nil
}

// other loads a config that is not being checked, and returns the errors in its files. It must be
// whole to be of use. If it is not, the config is nil, and one of the errors cannot be waived.
func (c checkCall) other(flag string, names []string) (*clusters.Config, finding.List, error) {
	if len(names) == 0 {
		return nil, nil, nil
	}
	config, err := c.load(clusters.Loader{}, c.sources(names, false))
	if err != nil {
		return nil, nil, err
	}
	// No rule looks at seatrial's own kinds in such a config, and the change may be the one that mends them.
	broken := slices.DeleteFunc(config.Findings().Errors(), func(f finding.Finding) bool {
		return f.Waivable() && (f.Rule == "doc-kind" || f.Rule == "doc-unknown-field")
	})
	if slices.ContainsFunc(broken, func(f finding.Finding) bool { return f.Blocking }) {
		return nil, broken, nil
	}
	if config.Cluster == nil {
		missing := finding.Errorf("doc-one-cluster", "", "%s gives no Cluster; name the file that has it", flag).At(names[0], 0)
		missing.Blocking = true
		return nil, append(broken, missing), nil
	}
	return config, broken, nil
}

// missingParts reports the documents that an old config refers to and lacks. Without them the upgrade
// rules could tell neither what changes nor which machines are in use.
func missingParts(old *clusters.Config) (missing finding.List) {
	if old == nil {
		return nil
	}
	documents := *old
	documents.Hardware = nil
	for _, f := range check.Create(&documents) {
		if f.Blocking && strings.HasPrefix(f.Rule, "ref-") {
			f.Message = "in the --from config, " + f.Message
			missing = append(missing, f)
		}
	}
	return missing
}
