package nightly

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"github.com/seatrial/seatrial/cmd/seatrial/internal/child"
	"github.com/seatrial/seatrial/internal/jobs"
	"github.com/seatrial/seatrial/internal/output"
	"github.com/seatrial/seatrial/internal/results"
	"github.com/seatrial/seatrial/internal/settings"
	"github.com/seatrial/seatrial/internal/suggest"
)

// Plan divides the tests into jobs. It builds them only where the jobs depend on the matrices.
// If that fails, it says so in log and plans every job that is asked for, so that those report the cause.
func (t *Tests) Plan(ctx context.Context, targets []jobs.Target, s settings.Settings, log io.Writer) ([]jobs.Job, error) {
	var narrowings []jobs.Narrowing
	divided := s.Shard.Count > 1
	for _, target := range targets {
		narrowings = append(narrowings, target.Only, target.Narrowed(s))
		divided = divided || target.Shards > 1 || len(target.Narrowed(s)) > 0
	}
	unbounded := func(jobs.Narrowing) (int, error) { return math.MaxInt, nil }
	if !divided || len(t.withMatrices()) == 0 {
		return jobs.Plan(targets, s, unbounded)
	}
	matrices, err := t.list(ctx, narrowings)
	if failure, ok := errors.AsType[listFailure](err); ok && ctx.Err() == nil {
		fmt.Fprintf(log, "The matrices cannot all be listed, so the jobs are planned without them:\n%s\n", output.Lines(results.Scrub(string(failure))))
		return jobs.Plan(targets, s, unbounded)
	} else if err != nil {
		return nil, err
	}
	if err := checkAxes(matrices, targets, s); err != nil {
		return nil, err
	}
	if len(matrices) == 0 {
		return jobs.Plan(targets, s, unbounded)
	}
	return jobs.Plan(targets, s, func(narrowed jobs.Narrowing) (most int, _ error) {
		i := slices.IndexFunc(narrowings, func(asked jobs.Narrowing) bool { return maps.EqualFunc(asked, narrowed, slices.Equal) })
		for _, m := range matrices {
			if m.Cases == nil {
				return unbounded(narrowed)
			}
			most = max(most, m.Cases[i])
		}
		return most, nil
	})
}

func checkAxes(matrices []jobs.Matrix, targets []jobs.Target, s settings.Settings) error {
	var axes []jobs.Axis
	for _, m := range matrices {
		axes = append(axes, m.Axes...)
	}
	err := jobs.CheckNarrowing(axes, s.Axes)
	for _, target := range targets {
		if wrong := jobs.CheckNarrowing(axes, target.Only); wrong != nil {
			err = errors.Join(err, fmt.Errorf("target %s: %w", target, wrong))
		}
	}
	if err != nil && len(matrices) == 0 {
		return errors.New("no axis can be narrowed, as no matrix is declared at package level")
	}
	return err
}

// listFailure is the output of a go test that did not get every test binary to answer.
type listFailure string

func (f listFailure) Error() string { return string(f) }

// list starts each test binary that may have a matrix, and runs none of its tests.
func (t *Tests) list(ctx context.Context, narrowings []jobs.Narrowing) ([]jobs.Matrix, error) {
	dir, err := os.MkdirTemp("", "seatrial-list-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if err := jobs.Ask(dir, narrowings); err != nil {
		return nil, err
	}
	paths := t.withMatrices()
	command := exec.Command("go", slices.Concat([]string{"test", "-count=1", "-list=^$"}, paths, []string{"-" + jobs.ListFlag + "=" + dir}, t.flags)...)
	var printed excerpt
	command.Env, command.Stdout, command.Stderr = inherited(), &printed, &printed
	if _, err := child.Run(ctx, command); err != nil {
		return nil, err
	}
	matrices, answered, err := jobs.Answers(dir)
	if err == nil && answered < len(paths) {
		err = listFailure(printed.String())
	}
	return matrices, err
}

// Choose returns the job of that name, or of that index from 0.
func Choose(all []jobs.Job, which string) (jobs.Job, error) {
	var names []string
	for i, job := range all {
		if strings.EqualFold(which, job.Name) || which == strconv.Itoa(i) {
			return job, nil
		}
		names = append(names, job.Name)
	}
	return jobs.Job{}, fmt.Errorf("no job %q: want an index from 0 to %d, or one of %s%s", which, len(all)-1, strings.Join(names, ", "), suggest.Hint(which, names))
}
