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
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/cmd/seatrial/internal/verdict"
	"github.com/seatrial/seatrial/internal/suggest"
)

// input is what the commands check, render and run work on, beside their arguments.
type input struct {
	inventories, from, management, waived []string
	strict                                bool
	stdin                                 io.Reader
}

// addFlags adds the flags that all three commands have.
func (in *input) addFlags(command *cobra.Command) {
	command.Flags().StringArrayVar(&in.inventories, "hardware", nil, "the inventory, as a CSV or Hardware objects, in this `file` or directory (may be repeated)")
	command.Flags().StringSliceVar(&in.waived, "waive", nil, "leave out the findings of the `rule` with this id (may be repeated)")
}

// review loads and checks the files. It returns one member for each cluster, and at least one.
func (in *input) review(files []string, stdin io.Reader) ([]check.Member, *verdict.Verdict, error) {
	if err := knownRules(in.waived); err != nil {
		return nil, nil, err
	}
	if len(files)+len(in.inventories) == 0 {
		return nil, nil, errors.New("name a file or a directory, or - for standard input")
	}
	if err := oneStdin(slices.Concat(files, in.inventories, in.from, in.management)); err != nil {
		return nil, nil, err
	}
	in.stdin = stdin
	next, err := load(clusters.Loader{Strict: in.strict}, slices.Concat(in.sources(files, false), in.sources(in.inventories, true)))
	if err != nil {
		return nil, nil, err
	}
	old, aboutOld, err := in.others("--from", in.from)
	if err != nil {
		return nil, nil, err
	}
	management, aboutManagement, err := in.others("--management", in.management)
	if err != nil {
		return nil, nil, err
	}
	members := check.ReviewFleet(old, next, append(managedBy(management, old, next), check.Waiving(in.waived...))...)
	return members, verdict.New(members, slices.Concat(aboutOld, missingParts(old), aboutManagement), in.waived...), nil
}

func (in *input) sources(names []string, inventory bool) []clusters.Source {
	sources := make([]clusters.Source, len(names))
	for i, name := range names {
		if sources[i] = (clusters.Source{Name: name, CSV: inventory}); name == "-" {
			sources[i].Reader = in.stdin
		}
	}
	return sources
}

// load fails only for a file that cannot be read. What does not parse is among the findings of the configs.
func load(loader clusters.Loader, sources []clusters.Source) ([]*clusters.Config, error) {
	configs, err := loader.LoadFleet(sources...)
	if err != nil && !errors.As(err, new(finding.Finding)) {
		return nil, err
	}
	return configs, nil
}

// others loads configs that are not being checked, and returns the errors in their files. They must be
// whole to be of use. If they are not, there are no configs, and one of the errors cannot be waived.
func (in *input) others(flag string, names []string) ([]*clusters.Config, finding.List, error) {
	if len(names) == 0 {
		return nil, nil, nil
	}
	configs, err := load(clusters.Loader{}, in.sources(names, false))
	if err != nil {
		return nil, nil, err
	}
	var broken finding.List
	for i, config := range configs {
		if i > 0 { // the first has the findings about the inventory that they share
			config = withoutHardware(config)
		}
		for _, f := range config.Findings().Errors() {
			// No rule looks at seatrial's own kinds in such a config, and the change may be the one that mends them.
			if harmless := f.Waivable() && (f.Rule == "doc-kind" || f.Rule == "doc-unknown-field"); !harmless && !slices.Contains(broken, f) {
				broken = append(broken, f)
			}
		}
	}
	if slices.ContainsFunc(broken, func(f finding.Finding) bool { return f.Blocking }) {
		return nil, broken, nil
	}
	if configs[0].Cluster == nil {
		missing := finding.Errorf("doc-one-cluster", "", "%s gives no Cluster; name the file that has it", flag).At(names[0], 0)
		missing.Blocking = true
		return nil, append(broken, missing), nil
	}
	return configs, broken, nil
}

func withoutHardware(config *clusters.Config) *clusters.Config {
	documents := *config
	documents.Hardware = nil
	return &documents
}

// missingParts reports the documents that the old configs refer to and lack. Without them the upgrade
// rules could tell neither what changes nor which machines are in use.
func missingParts(old []*clusters.Config) (missing finding.List) {
	for _, config := range old {
		for _, f := range check.Create(withoutHardware(config)) {
			if f.Blocking && strings.HasPrefix(f.Rule, "ref-") {
				f.Message = "in the --from config, " + f.Message
				missing = append(missing, f)
			}
		}
	}
	return missing
}

// managedBy hands the clusters of --management to the rules. An export of a management cluster also
// has its workload clusters, which run beside the ones that are checked, or are among them.
func managedBy(given, old, next []*clusters.Config) (opts []check.Option) {
	named := func(list []*clusters.Config, name string) bool {
		return slices.ContainsFunc(list, func(c *clusters.Config) bool { return c.Cluster != nil && c.Cluster.Name == name })
	}
	manager := max(0, slices.IndexFunc(given, func(c *clusters.Config) bool { return c.Cluster.SelfManaged() }))
	for i, c := range given {
		manages := func(workload *clusters.Config) bool {
			return workload.Cluster != nil && workload.Cluster.Spec.ManagementCluster.Name == c.Cluster.Name
		}
		if slices.ContainsFunc(next, manages) {
			manager = i
		}
	}
	for i, c := range given {
		switch name := c.Cluster.Name; {
		case named(old, name), i == manager && len(next) > 1 && named(next, name): // it is a member of the fleet already
		case i == manager:
			opts = append(opts, check.ManagedBy(c))
		case c.Hardware == nil: // nothing says that it runs on machines of the new inventory
			c.Assignments = []hardware.Assignment{}
			fallthrough
		default:
			opts = append(opts, check.Beside(c))
		}
	}
	return opts
}

func oneStdin(names []string) error {
	if first := slices.Index(names, "-"); first >= 0 && slices.Contains(names[first+1:], "-") {
		return errors.New("only one file can be -, as standard input can be read only once")
	}
	return nil
}

func ruleIDs() (ids []string) {
	for _, rule := range check.Rules() {
		ids = append(ids, rule.ID)
	}
	return ids
}

func knownRules(waived []string) error {
	ids := ruleIDs()
	for _, id := range waived {
		if !slices.Contains(ids, id) {
			return fmt.Errorf("--waive: there is no rule %q%s", id, suggest.Hint(id, ids))
		}
	}
	return nil
}
