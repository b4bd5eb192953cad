package results

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
)

// Watcher is what reports the end of a test process. It decides how much of the process the record shows.
type Watcher string

// The watchers.
const (
	// Unwatched is a test binary that has not reached a matrix. Only a crash is recorded, and whether a matrix is due.
	Unwatched Watcher = "none"
	// GoTest sees every test function, but not what runs after the last one.
	GoTest Watcher = "go test"
	// Ginkgo sees the suite, across parallel processes, but nothing else in the test binary.
	Ginkgo Watcher = "ginkgo"
	// Parent is a program that started the job and saw its exit status.
	Parent Watcher = "parent"
)

// Process is the record of one run of a test binary. Unless it is [Unwatched], its job fails
// if it is never ended. A nil Process records nothing.
type Process struct {
	log       *Log
	name, pkg string

	mu       sync.Mutex
	matrices []*Log
}

// Watch starts the record of a process in dir. It returns a nil Process when dir is empty.
func Watch(dir string, watcher Watcher, plan Plan) (*Process, error) {
	plan.Watcher, plan.Process = watcher, rand.Text()
	log, err := Create(dir, plan)
	if log == nil || err != nil {
		return nil, err
	}
	return &Process{log: log, name: plan.Process, pkg: plan.Package}, nil
}

// Package returns the package whose tests the process runs.
func (p *Process) Package() string { return p.pkg }

// CatchCrash has the Go runtime append to the record the panic or the timeout that kills this process.
func (p *Process) CatchCrash() error {
	if p == nil {
		return nil
	}
	file, err := os.OpenFile(p.log.path, os.O_WRONLY|os.O_APPEND, 0)
	if err == nil {
		err = errors.Join(debug.SetCrashOutput(file, debug.CrashOptions{}), file.Close())
	}
	if err != nil {
		return fmt.Errorf("SEATRIAL_RESULTS: %w", err)
	}
	return nil
}

// Create starts the record of a matrix, as the function [Create] does, and has the process vouch for it.
func (p *Process) Create(dir string, plan Plan) (*Log, error) {
	if p == nil {
		return Create(dir, plan)
	}
	plan.Process = p.name
	log, err := Create(dir, plan)
	if log != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.matrices = append(p.matrices, log)
	}
	return log, err
}

// Failed reports whether the process has recorded any failure, of a case or of its own.
func (p *Process) Failed() bool {
	if p == nil {
		return false
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.log.hasFailed() || slices.ContainsFunc(p.matrices, (*Log).hasFailed)
}

func (l *Log) hasFailed() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.failed
}

// Problem records a failure outside the cases.
func (p *Process) Problem(message string) error {
	if p == nil {
		return nil
	}
	return p.log.Problem(message)
}

// Unexplained records a failure outside the cases whose cause only the tests' output has. A [Parent] that gives causes replaces it.
func (p *Process) Unexplained(message string) error {
	if p == nil {
		return nil
	}
	return p.log.append(event{Status: Fail, Message: message, Vague: true})
}

// Artifacts records the directories in which the job's failed trials have saved their state, in cases or outside them.
func (p *Process) Artifacts(dirs []string) error { return p.log.Artifacts("", dirs) }

// Note records something that the report must show, and that is no failure.
func (p *Process) Note(message string) error {
	if p == nil {
		return nil
	}
	return p.log.append(event{Status: noted, Message: message})
}

// End records that the tests have ended, and that all their failures are in the records.
func (p *Process) End() error {
	if p == nil {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.log.append(event{Status: ended, Records: len(p.matrices)})
}

// Discard removes the record, for when another takes its place.
func (p *Process) Discard() error {
	if p == nil {
		return nil
	}
	if err := os.Remove(p.log.path); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return nil // a TestMain may empty the directory
}

// binary is the tests of one package in one job.
type binary struct {
	place Place
	pkg   string
}

func (r *record) binary() binary { return binary{r.Place, r.Package} }

func placesWithParent(processes []record) map[Place]bool {
	places := map[Place]bool{}
	for _, r := range processes {
		places[r.Place] = places[r.Place] || r.Watcher == Parent
	}
	return places
}

// processProblems finds the processes that failed outside their cases, died, or lost a record.
func processProblems(processes, matrices []record) []problem {
	written, known := map[string]int{}, map[string]bool{}
	earliest := map[binary]*record{}
	for i, r := range matrices {
		written[r.Process]++
		if earliest[r.binary()] == nil {
			earliest[r.binary()] = &matrices[i]
		}
	}
	explained := map[Place]bool{}
	for _, r := range processes {
		explained[r.Place] = explained[r.Place] || r.Watcher == Parent && len(r.problems) > 0
	}
	var problems []problem
	add := func(r record, format string, args ...any) {
		problems = append(problems, problem{r.Place, fmt.Sprintf(format, args...)})
	}
	for _, r := range processes {
		known[r.Process] = true
		for _, text := range r.problems {
			add(r, "%s", text)
		}
		if r.vague != "" && !explained[r.Place] {
			add(r, "%s", r.vague)
		}
		switch before := earliest[r.binary()]; {
		case len(r.crash) > 0:
			add(r, "The tests of %s crashed:\n%s", r.Package, strings.Join(r.crash, "\n"))
		case r.Due && r.Filter == "" && !explained[r.Place]:
			add(r, "The tests of %s declare a matrix and never reached one: their set-up failed, or they were skipped before it. "+
				"See the output of go test, and skip inside the cases if that is meant.", r.Package)
		case r.Watcher == Unwatched:
			if before != nil && before.Began.Before(r.Began) && r.Filter == "" {
				add(r, "The tests of %s ran again and reached no matrix, so their results are those of an earlier run.", r.Package)
			}
		case !r.ended && r.Watcher == Parent:
			add(r, "The job did not reach its end: it was killed, or is still running.")
		case !r.ended:
			add(r, "The tests of %s did not reach their end: the process was killed, exited early, or is still running.", r.Package)
		case written[r.Process] < r.records:
			add(r, "The tests of %s wrote %d records of matrices, of which %d were found.", r.Package, r.records, written[r.Process])
		}
	}
	for _, r := range matrices {
		if r.Process != "" && !known[r.Process] {
			add(r, "The record of how the tests of %s ended is missing.", r.Package)
		}
	}
	return problems
}
