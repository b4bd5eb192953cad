package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

const (
	firstRelease = "a722282"
	sweepRounds  = 3
)

// sweep builds the program in bench/sweep against this checkout and against the first release, and lets each time itself.
func (b *bench) sweep(ctx context.Context) (float64, error) {
	dir, err := os.MkdirTemp("", "seatrial-bench-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	old := filepath.Join(dir, "checkout")
	if err := export(ctx, b.checkout, firstRelease, old); err != nil {
		return 0, err
	}
	var sides []side
	for _, build := range []struct{ name, checkout string }{{"seatrial", b.checkout}, {"first-release", old}} {
		program := filepath.Join(dir, build.name)
		if _, err := output(ctx, filepath.Join(build.checkout, "bench"), "go", "build", "-buildvcs=false", "-o", program, "./sweep"); err != nil {
			return 0, err
		}
		sides = append(sides, side{"sweep/" + build.name, func(ctx context.Context) (float64, error) {
			seconds, err := output(ctx, dir, program)
			if err != nil {
				return 0, err
			}
			return strconv.ParseFloat(seconds, 64)
		}})
	}
	return ratio(ctx, min(b.rounds, sweepRounds), sides...)
}

// export writes a commit into a new directory, with today's operator and sweep in place of its benchmarks.
// They become packages of its main module, and so are built with the dependencies that it had.
func export(ctx context.Context, checkout, commit, to string) error {
	archive, benchmarks := to+".tar", filepath.Join(to, "bench")
	if _, err := output(ctx, checkout, "git", "archive", "--output", archive, commit); err != nil {
		return fmt.Errorf("this needs a git clone that has commit %s; in a shallow one, run git fetch --unshallow: %w", commit, err)
	}
	if err := os.Mkdir(to, 0o700); err != nil {
		return err
	}
	if _, err := output(ctx, to, "tar", "-xf", archive); err != nil {
		return err
	}
	err := os.RemoveAll(benchmarks)
	for _, name := range []string{"store", "sweep"} {
		err = errors.Join(err, os.CopyFS(filepath.Join(benchmarks, name), os.DirFS(filepath.Join(checkout, "bench", name))))
	}
	return err
}

// output runs a program in a directory, and returns what it prints.
func output(ctx context.Context, dir, program string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%.2000s", cmd, err, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}
