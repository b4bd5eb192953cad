package nightly

import (
	"cmp"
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

	"github.com/seatrial/seatrial/internal/jobs"
	"github.com/seatrial/seatrial/internal/output"
	"github.com/seatrial/seatrial/internal/settings"
	"github.com/seatrial/seatrial/internal/suggest"
)

// Plan divides the tests into jobs. It builds them only where the jobs depend on the matrices.
// If that fails, it says so in log and plans every job that is asked for, so that those report the cause.
func (t *Tests) Plan(ctx context.Context, targets []jobs.Target, s settings.Settings, log io.Writer) ([]jobs.Job, error) {
	var narrowings []jobs.Narrowing
	indexOf := func(wanted jobs.Narrowing) int {
		return slices.IndexFunc(narrowings, func(asked jobs.Narrowing) bool { return maps.EqualFunc(asked, wanted, slices.Equal) })
	}
	sharded, narrowed := s.Shard.Count > 1, false
	for _, target := range targets {
		left := target.Narrowed(s)
		for _, narrowing := range []jobs.Narrowing{target.Only, left} {
			if indexOf(narrowing) < 0 { // each costs the test binaries a search for the cases
				narrowings = append(narrowings, narrowing)
			}
		}
		sharded, narrowed = sharded || target.Shards > 1, narrowed || len(left) > 0
	}
	unbounded := func(jobs.Narrowing) (int, error) { return math.MaxInt, nil }
	if !sharded && !narrowed || len(t.withMatrices()) == 0 {
		return jobs.Plan(targets, s, unbounded)
	}
	matrices, err := t.list(ctx, narrowings)
	if failure, ok := errors.AsType[listFailure](err); ok && ctx.Err() == nil {
		fmt.Fprintf(log, "The matrices cannot all be listed, so the jobs are planned without them:\n%s\n", output.Lines(string(failure)))
		if narrowed {
			t.unchecked = string(failure)
		}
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
		i := indexOf(narrowed)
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
		return errors.New("no axis can be narrowed, as no test binary has a matrix at package level")
	}
	return err
}

// listFailure is the output of a go test that failed to list the matrices.
type listFailure string

func (f listFailure) Error() string { return string(f) }

// list starts each test binary that may have a matrix, and runs none of its tests.
// One whose TestMain returns early does not answer, and has no cases to run either.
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
	command.Env = inherited()
	var log strings.Builder
	script := newTranscript(&log, nil)
	status, err := follow(ctx, command, script)
	if err != nil {
		return nil, err
	}
	if strings.Contains(log.String(), "flag provided but not defined: -"+jobs.ListFlag) {
		return nil, errors.New("shards and narrowing need a newer seatrial in the module; run: go get " + module + "@latest")
	}
	if status != 0 {
		return nil, listFailure(cmp.Or(script.of(source{}).String(), "go test printed nothing"))
	}
	return jobs.Answers(dir)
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

// IsSpare reports whether which is the index of a job that the targets ask for, and that the plan has no cases left for.
func IsSpare(targets []jobs.Target, all []jobs.Job, which string) bool {
	asked := 0
	for _, target := range targets {
		asked += max(target.Shards, 1)
	}
	index, err := strconv.Atoi(which)
	return err == nil && len(all) <= index && index < asked
}
