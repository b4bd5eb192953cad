package main

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/check"
	"github.com/seatrial/seatrial/internal/suggest"
)

// input is the config that the run and render commands work on.
type input struct{ inventories, waived []string }

func (in *input) addFlags(command *cobra.Command) {
	command.Flags().StringArrayVar(&in.inventories, "hardware", nil, "the hardware inventory, a `CSV` file (may be repeated)")
	command.Flags().StringSliceVar(&in.waived, "waive", nil, "go on although the `rule` with this id is broken (may be repeated)")
}

// read loads and checks the files.
func (in *input) read(files []string, stdin io.Reader) (*clusters.Config, check.Result, error) {
	if err := knownRules(in.waived); err != nil {
		return nil, check.Result{}, err
	}
	if len(files) == 0 {
		return nil, check.Result{}, errors.New("name a file, or - for standard input")
	}
	if err := oneStdin(slices.Concat(files, in.inventories)); err != nil {
		return nil, check.Result{}, err
	}
	call := checkCall{stdin: stdin}
	config, err := call.load(clusters.Loader{}, slices.Concat(call.sources(files, false), call.sources(in.inventories, true)))
	if err != nil {
		return nil, check.Result{}, err
	}
	return config, check.Review(nil, config, check.Waiving(in.waived...)), nil
}

func oneStdin(names []string) error {
	if first := slices.Index(names, "-"); first >= 0 && slices.Contains(names[first+1:], "-") {
		return errors.New("only one file can be -, as standard input can be read only once")
	}
	return nil
}

func knownRules(waived []string) error {
	var ids []string
	for _, rule := range check.Rules() {
		ids = append(ids, rule.ID)
	}
	for _, id := range waived {
		if !slices.Contains(ids, id) {
			return fmt.Errorf("--waive: there is no rule %q%s", id, suggest.Hint(id, ids))
		}
	}
	return nil
}
