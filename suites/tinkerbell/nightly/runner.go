package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/seatrial/seatrial/framework/matrix"
	"github.com/seatrial/seatrial/internal/results"
	"github.com/seatrial/seatrial/internal/results/format"
)

const tailLines = 30

var errFailed = errors.New("the run failed")

type runner struct {
	suite []string // the command that runs the tests
	dir   string   // where the tests run
	// results and artifacts are absolute, and are emptied first. Each job gets a directory in both.
	results, artifacts string
	out                io.Writer
}

func (r runner) run(ctx context.Context, jobs []matrix.Job) error {
	if err := errors.Join(os.RemoveAll(r.results), os.RemoveAll(r.artifacts), os.MkdirAll(r.results, 0o755)); err != nil {
		return err
	}
	var places []results.Place
	for i, job := range jobs {
		places = append(places, results.Place{Backend: job.Backend, K8sVersion: job.K8sVersion, Shard: job.Shard})
		if ctx.Err() != nil {
			continue
		}
		fmt.Fprintf(r.out, "\n=== job %d of %d: %s\n", i+1, len(jobs), job.Name)
		if err := r.runJob(job, places[i]); err != nil {
			return err
		}
	}
	report, err := results.Merge([]string{r.results}, places)
	if err != nil {
		return err
	}
	if err := format.WriteAll(context.WithoutCancel(ctx), r.results, report); err != nil {
		return err
	}
	fmt.Fprintf(r.out, "\n%sThe report is in %s\n", format.Text(report), filepath.Join(r.results, format.PageFile))
	if report.Status != results.Pass {
		return errFailed
	}
	return nil
}

// runJob leaves the job's outcome in the results. Its error is one of keeping them.
func (r runner) runJob(job matrix.Job, place results.Place) error {
	dir := filepath.Join(r.results, job.Name)
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	log, err := os.Create(filepath.Join(dir, "output.log"))
	if err != nil {
		return err
	}
	defer log.Close()

	cmd := exec.Command(r.suite[0], r.suite[1:]...)
	cmd.Dir = r.dir
	cmd.Env = append(cmd.Environ(), "SEATRIAL_RESULTS="+dir, "SEATRIAL_ARTIFACTS="+filepath.Join(r.artifacts, job.Name))
	for name, value := range job.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	var output bytes.Buffer
	cmd.Stdout = io.MultiWriter(r.out, log, &output)
	cmd.Stderr = cmd.Stdout
	cmd.WaitDelay = time.Minute // for a stray process that holds the output open
	record, err := results.Watch(dir, results.Parent, results.Plan{Place: place, Package: job.Name})
	if err != nil {
		return err
	}
	exit := cmd.Run()
	if err := record.End(); err != nil || exit == nil {
		return err
	}

	report, err := results.Merge([]string{dir}, []results.Place{place})
	if err != nil {
		return err
	}
	if report.Failed > 0 && len(report.Jobs[0].Problems) == 0 {
		return nil // the failed cases explain the exit status
	}
	lines := strings.Split(strings.TrimSpace(output.String()), "\n")
	return record.Problem(fmt.Sprintf("The process failed: %v. Its last lines:\n%s", exit, strings.Join(lines[max(0, len(lines)-tailLines):], "\n")))
}
