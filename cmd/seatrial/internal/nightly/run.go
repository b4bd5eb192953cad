package nightly

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/cmd/seatrial/internal/child"
	"github.com/seatrial/seatrial/internal/jobs"
	"github.com/seatrial/seatrial/internal/results"
	"github.com/seatrial/seatrial/internal/settings"
)

// timeout replaces the ten minutes that go test gives a package. It is what Ginkgo gives a suite.
const timeout = "-timeout=1h"

// Night is what the jobs of one run have in common. Its directories are absolute.
type Night struct {
	Jobs []jobs.Job
	// Out gets a directory for each job.
	Out string
	// Artifacts gets one too. If it is empty, the artefacts go into the job's directory in Out.
	Artifacts string
	// Previous is the report whose times balance the shards, if there is one.
	Previous *results.Report
	// Say shows one line of progress.
	Say func(line string)
}

// Places returns where the jobs run.
func (n Night) Places() (places []results.Place) {
	for _, job := range n.Jobs {
		places = append(places, job.Place)
	}
	return places
}

// Run runs one job, in a directory that [Night.Prepare] has made, and leaves its outcome in the records there.
// Its error is one of keeping them. A signal that this process gets is passed on to the tests.
func (t *Tests) Run(ctx context.Context, n Night, job jobs.Job) error {
	dir := n.Dir(job)
	record, err := results.Watch(dir, results.Parent, results.Plan{Place: job.Place, Package: job.Name, Jobs: n.Places(), Output: outputFile})
	if err != nil {
		return err
	}
	log, err := os.Create(filepath.Join(dir, outputFile))
	if err != nil {
		return err
	}
	defer log.Close()
	script := newTranscript(log, func(pkg, action string, seconds float64) {
		if word := map[string]string{"pass": "ok  ", "fail": "FAIL"}[action]; word != "" {
			n.Say(fmt.Sprintf("%s %s %.1fs", word, pkg, seconds))
		}
	})

	artifacts := filepath.Join(dir, "artifacts")
	if n.Artifacts != "" {
		artifacts = filepath.Join(n.Artifacts, job.Name)
	}
	earlier := subdirectories(artifacts)
	status := 0
	if paths := t.inShard(job.Part()); len(paths) > 0 {
		command := exec.Command("go", slices.Concat([]string{"test", "-json", "-count=1", timeout}, paths, t.flags)...)
		environ, tidy, err := n.environment(job)
		if err != nil {
			return err
		}
		defer tidy()
		command.Env = append(environ, "SEATRIAL_RESULTS="+dir, "SEATRIAL_ARTIFACTS="+artifacts)
		// The tests have the signal themselves, and may need minutes to delete a cluster.
		if status, err = follow(context.WithoutCancel(ctx), command, script); err != nil {
			return err
		}
	}

	accounts, err := results.Accounts(dir)
	causes := script.causes(status, accounts)
	if ctx.Err() != nil {
		causes = append(causes, "The job was interrupted.")
	} else if status == 0 && len(t.withMatrices()) == 0 {
		causes = append(causes, "The tests of no package import "+framework+"/matrix, so there is no case to run.")
	} else if status == 0 && t.unchecked != "" {
		causes = append(causes, quoting("The names of the axes and values are unchecked, as the matrices could not be listed", t.unchecked))
	}
	for _, cause := range causes {
		err = errors.Join(err, record.Problem(cause))
	}
	saved := slices.DeleteFunc(subdirectories(artifacts), func(dir string) bool { return slices.Contains(earlier, dir) })
	return errors.Join(err, log.Close(), record.Artifacts(saved), record.End())
}

// environment sets SEATRIAL_JOB and SEATRIAL_PREVIOUS only for a job that needs them,
// because a module on the first release refuses variables that it does not know.
func (n Night) environment(job jobs.Job) (environ []string, tidy func(), err error) {
	environ, tidy = append(inherited(), "GINKGO_NO_COLOR=true"), func() {}
	for name, value := range job.Env {
		environ = append(environ, name+"="+value)
	}
	s, _ := settings.Parse(environ) // the command has refused what does not parse
	if s.Shard.Count > 1 || len(s.Axes) > 0 {
		environ = append(environ, "SEATRIAL_JOB="+job.Name)
	}
	if s.Shard.Count <= 1 || n.Previous == nil {
		return environ, tidy, nil
	}
	// The tests get a copy, since the original may have been in a directory that this run has emptied.
	file, err := os.CreateTemp("", "seatrial-previous-*.json")
	if err != nil {
		return nil, nil, err
	}
	tidy = func() { _ = os.Remove(file.Name()) }
	if err := errors.Join(json.NewEncoder(file).Encode(n.Previous), file.Close()); err != nil {
		tidy()
		return nil, nil, err
	}
	return append(environ, "SEATRIAL_PREVIOUS="+file.Name()), tidy, nil
}

// inherited is this process's environment, without the variables that the command sets anew for each job.
func inherited() []string {
	return slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return name == "SEATRIAL_RESULTS" || name == "SEATRIAL_PREVIOUS" || name == "SEATRIAL_JOB" || strings.HasPrefix(name, settings.AxisVariable(""))
	})
}

// follow runs go test, and gives the transcript each line of its outputs.
func follow(ctx context.Context, command *exec.Cmd, script *transcript) (status int, err error) {
	reader, writer := io.Pipe()
	command.Stdout, command.Stderr = writer, writer
	command.WaitDelay = time.Minute // for a stray process that holds the output open
	go func() {
		status, err = child.RunInterrupting(ctx, command)
		_ = writer.Close()
	}()
	lines := make(chan string)
	go func() {
		defer close(lines)
		for buffered, end := bufio.NewReader(reader), error(nil); end == nil; {
			var line string
			line, end = buffered.ReadString('\n')
			lines <- line
		}
	}()
	for ticks := time.Tick(time.Second); ; {
		select {
		case <-ticks:
			script.tick()
		case line, more := <-lines:
			if !more {
				return status, errors.Join(err, script.end())
			}
			script.take(line)
		}
	}
}

func subdirectories(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir) // it exists only once a trial has failed
	for _, entry := range entries {
		if entry.IsDir() {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}
