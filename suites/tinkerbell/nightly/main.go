// Command nightly is behind "make matrix" and "make nightly". Run it from the root of the repository.
//
//	nightly jobs   prints the jobs of the nightly run as JSON
//	nightly run    runs them one after another, and merges their results
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"

	"github.com/seatrial/seatrial/framework/matrix"
	"github.com/seatrial/seatrial/internal/settings"
	"github.com/seatrial/seatrial/suites/tinkerbell"
)

func main() {
	if err := execute(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "nightly:", err)
		os.Exit(1)
	}
}

func execute(args []string) error {
	if len(args) != 1 || (args[0] != "jobs" && args[0] != "run") {
		return errors.New(`want one argument, "jobs" or "run"`)
	}
	jobs, err := tinkerbell.Matrix.Jobs(tinkerbell.Nightly...)
	if err != nil {
		return err
	}
	if args[0] == "jobs" {
		return json.NewEncoder(os.Stdout).Encode(jobs)
	}
	return buildAndRun(jobs.Include)
}

func buildAndRun(jobs []matrix.Job) error {
	s, err := settings.Load()
	if err != nil {
		return err
	}
	root, err := os.Getwd()
	if err != nil {
		return err
	}
	// The suite is built once for all the jobs.
	binary := filepath.Join(root, "bin", "tinkerbell.test")
	build := exec.Command("go", "test", "-c", "-o", binary, "./suites/tinkerbell")
	build.Stdout, build.Stderr = os.Stderr, os.Stderr
	if err := build.Run(); err != nil {
		return fmt.Errorf("build the suite: %w", err)
	}
	r := runner{
		suite: []string{binary, "-test.run=^TestTinkerbell$", "-ginkgo.no-color", "-ginkgo.fail-on-empty"},
		dir:   filepath.Join(root, "suites", "tinkerbell"),
		out:   os.Stdout,
	}
	if r.results, err = filepath.Abs(filepath.Join(cmp.Or(s.Results, "results"), "nightly")); err != nil {
		return err
	}
	if r.artifacts, err = filepath.Abs(filepath.Join(cmp.Or(s.Artifacts, "artifacts"), "nightly")); err != nil {
		return err
	}
	// The terminal interrupts the running job too. It tidies up, no other starts, and the report is written.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	return r.run(ctx, jobs)
}
