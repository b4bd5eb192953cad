package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/internal/freshdir"
)

func newInitCommand() *cobra.Command {
	var ginkgo, workflow bool
	command := &cobra.Command{
		Use:   "init [DIR]",
		Short: "Write a cluster file, a hardware inventory and a test to start from, or a nightly workflow",
		Long: `Init writes cluster.yaml, hardware.csv and cluster_test.go into DIR, by default the
current directory. With --ginkgo, the test is a Ginkgo suite with a matrix.

With --workflow it writes a GitHub Actions workflow that runs the matrices of DIR's
module every night. It then writes the three files only if --ginkgo is given too.

If any of the files exists, it writes nothing and exits 1.`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) (err error) {
			dir := filepath.Clean(append(args, ".")[0])
			var files []newFile
			tests := ginkgo || !workflow
			if tests {
				if files, err = starterFiles(dir, ginkgo); err != nil {
					return err
				}
			}
			if workflow {
				file, err := workflowFile(dir)
				if err != nil {
					return err
				}
				files = append(files, file)
			}
			if err := tidily(command.Context(), func() error { return writeNew(files) }); err != nil {
				return err
			}
			var names []string
			for _, file := range files {
				names = append(names, strings.TrimPrefix(file.path, dir+string(filepath.Separator)))
			}
			fmt.Fprintf(command.OutOrStdout(), "Wrote %s. Next:\n\n  %s\n", strings.Join(names, ", "), strings.Join(nextSteps(dir, tests, ginkgo || workflow), "\n  "))
			return nil
		},
	}
	command.Flags().BoolVar(&ginkgo, "ginkgo", false, "start with a Ginkgo suite and a matrix")
	command.Flags().BoolVar(&workflow, "workflow", false, "write a scheduled GitHub Actions workflow for the module")
	return command
}

func nextSteps(dir string, tests, nightly bool) (steps []string) {
	if dir != "." {
		steps = append(steps, "cd "+shellescape.Quote(dir))
	}
	if tests {
		steps = append(steps, "seatrial check cluster.yaml --hardware hardware.csv")
		if _, ok := above(dir, "go.mod"); !ok {
			steps = append(steps, "go mod init example.com/cluster")
		}
		steps = append(steps, "go mod tidy")
	}
	if nightly {
		return append(steps, "seatrial nightly ./...")
	}
	return append(steps, "go test")
}

// writeNew writes all the files or none.
func writeNew(files []newFile) (err error) {
	var existing []string
	for _, file := range files {
		if _, err := os.Lstat(file.path); err == nil {
			existing = append(existing, file.path)
		}
	}
	if len(existing) > 0 {
		return refusal{fmt.Errorf("nothing was written, so as not to overwrite %s; move what is in the way, or name another directory", strings.Join(existing, ", "))}
	}
	var undos []func()
	defer func() {
		if err != nil {
			for _, undo := range slices.Backward(undos) {
				undo()
			}
			err = fmt.Errorf("%w; nothing was written", err)
		}
	}()
	for _, file := range files {
		undo, err := freshdir.Make(filepath.Dir(file.path))
		if undos = append(undos, undo); err != nil {
			return err
		}
		made, err := os.OpenFile(file.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, file.mode)
		if err != nil {
			return err
		}
		undos = append(undos, func() { _ = os.Remove(file.path) }) // the first error is the one to tell
		_, err = made.WriteString(file.content)
		if err := errors.Join(err, made.Close()); err != nil {
			return err
		}
	}
	return nil
}
