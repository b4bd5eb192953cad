package main

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"go/build"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/internal/freshdir"
)

// The starter is a package of this module too, so its test runs with all the others.
//
//go:embed starter
var starter embed.FS

var starterFiles = []string{"cluster.yaml", "hardware.csv", "cluster_test.go"}

func newInitCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init [DIR]",
		Short: "Write a cluster file, a hardware inventory and a test to start from",
		Long: `Init writes cluster.yaml, hardware.csv and cluster_test.go into DIR, by default the
current directory. If any of the three exists, it writes nothing and exits 1.`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			dir := filepath.Clean(append(args, ".")[0])
			if err := tidily(command.Context(), func() error { return writeStarter(dir) }); err != nil {
				return err
			}
			var steps []string
			if dir != "." {
				steps = append(steps, "cd "+shellescape.Quote(dir))
			}
			steps = append(steps, "seatrial check cluster.yaml --hardware hardware.csv")
			if !inModule(dir) {
				steps = append(steps, "go mod init example.com/cluster")
			}
			fmt.Fprintf(command.OutOrStdout(), "Wrote %s. Next:\n\n  %s\n",
				strings.Join(starterFiles, ", "), strings.Join(append(steps, "go mod tidy", "go test"), "\n  "))
			return nil
		},
	}
}

// writeStarter writes all the files or none.
func writeStarter(dir string) (err error) {
	var existing []string
	for _, name := range starterFiles {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			existing = append(existing, filepath.Join(dir, name))
		}
	}
	if len(existing) > 0 {
		return refusal{fmt.Errorf("nothing was written, so as not to overwrite %s; name another directory", strings.Join(existing, ", "))}
	}
	var made []string
	undo, err := freshdir.Make(dir)
	defer func() {
		if err != nil {
			for _, path := range made {
				_ = os.Remove(path) // the first error is the one to tell
			}
			undo()
			err = fmt.Errorf("%w; nothing was written", err)
		}
	}()
	if err != nil {
		return err
	}
	clause := "package cluster_test"
	if neighbours, _ := build.ImportDir(dir, 0); neighbours.Name != "" { // the name is set despite most errors
		clause = "package " + neighbours.Name + "_test"
	}
	for _, name := range starterFiles {
		content, err := starter.ReadFile("starter/" + name)
		if err != nil {
			return err
		}
		mode := fs.FileMode(0o644)
		if name == "hardware.csv" {
			mode = 0o600 // it is going to hold passwords
		}
		file, err := os.OpenFile(filepath.Join(dir, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
		if err != nil {
			return err
		}
		made = append(made, file.Name())
		_, err = file.Write(bytes.Replace(content, []byte("package cluster_test"), []byte(clause), 1))
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
	}
	return nil
}

func inModule(dir string) bool {
	dir, _ = filepath.Abs(dir) // without a working directory, there is no module either
	for previous := ""; dir != previous; previous, dir = dir, filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return true
		}
	}
	return false
}
