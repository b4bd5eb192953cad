// Package results records the outcomes of matrix cases while they run, and merges the records of many processes.
//
// Each process appends to files of its own, one JSON event a line. The record of a matrix opens with
// the cases that are going to run, so that the report can name those that a crashed process never finished.
// The record of a [Process] holds what failed outside the cases, and whether the tests reached their end.
package results

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/seatrial/seatrial/internal/settings"
)

const logSuffix = ".seatrial.jsonl"

// Status is how a case, a job or a whole run ended.
type Status string

// The statuses.
const (
	Pass Status = "pass"
	Fail Status = "fail"
	Skip Status = "skip"

	started    Status = "started"
	paused     Status = "paused"
	unselected Status = "unselected"
	ended      Status = "ended"
	noted      Status = "noted"
	saved      Status = "saved"
)

// Place is where a job runs: the values of SEATRIAL_BACKEND, SEATRIAL_K8S_VERSION and SEATRIAL_SHARD.
type Place struct {
	Backend    string `json:"backend"`
	K8sVersion string `json:"k8s"`
	Shard      string `json:"shard"`
}

// PlaceOf returns the place of a process with these settings.
func PlaceOf(s settings.Settings) Place {
	p := Place{Backend: s.Backend, K8sVersion: s.K8sVersion}
	if s.Shard.Count > 0 {
		p.Shard = fmt.Sprintf("%d/%d", s.Shard.Index, s.Shard.Count)
	}
	return p
}

// JobName names the job that runs at p, as in "envtest-1.34-2of5".
func (p Place) JobName() string {
	parts := []string{cmp.Or(p.Backend, "default"), p.K8sVersion, strings.Replace(p.Shard, "/", "of", 1)}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "-")
}

// Plan is what one test is about to run of one matrix.
type Plan struct {
	Place
	Package string    `json:"package"`
	Test    string    `json:"test"`
	Matrix  string    `json:"matrix"`
	Axes    []string  `json:"axes"`
	Cases   []Planned `json:"cases"`

	// The first release wrote none of the fields below.

	// Began is set by Create.
	Began time.Time `json:"began,omitzero"`
	// Process is the name of the Process that vouches for this record, or that this record is about.
	Process string `json:"process,omitempty"`
	// Watcher is set in the record of a Process, and in no other.
	Watcher Watcher `json:"watcher,omitempty"`
	// Due marks an Unwatched process whose test files declare a matrix, so that it ought to reach one.
	Due bool `json:"due,omitempty"`
	// Filter is the arguments, such as -run, with which the test runner leaves tests out.
	Filter string `json:"filter,omitempty"`
	// Workflow is the number of the GitHub Actions run.
	Workflow string `json:"workflow,omitempty"`
	// Whole is what all shards divide between them. It is zero without shards.
	Whole Whole `json:"whole,omitzero"`
	// Jobs is set by a Parent. It lists all jobs of the run, whether they run here or elsewhere.
	Jobs []Place `json:"jobs,omitempty"`
	// Output is set by a Parent. It is the name of the file, beside the record, with all that the tests printed.
	Output string `json:"output,omitempty"`
}

// Whole identifies a list of cases, so that shards can be compared without each recording all of it.
type Whole struct {
	Count  int    `json:"count"`
	Digest string `json:"digest"`
	// Narrowing is the SEATRIAL_AXIS_ variables that chose the cases.
	Narrowing string `json:"narrowing,omitempty"`
}

// Planned is one case of a Plan. Values has one entry for each of the Plan's axes.
type Planned struct {
	Name   string   `json:"name"`
	Values []string `json:"values"`
	Extra  string   `json:"extra,omitempty"`
	Rerun  string   `json:"rerun"`
}

// event is one line of a file. With neither a plan nor a case, it is about the whole job.
type event struct {
	Plan    *Plan   `json:"plan,omitempty"`
	Case    string  `json:"case,omitempty"`
	Status  Status  `json:"status,omitempty"`
	Seconds float64 `json:"seconds,omitempty"`
	Message string  `json:"message,omitempty"`
	Flaky   bool    `json:"flaky,omitempty"`
	// Vague marks a problem that does not give its cause.
	Vague bool `json:"vague,omitempty"`
	// Paths are directories of artefacts, relative to the record's own.
	Paths []string `json:"paths,omitempty"`
	// Records is the number of matrix records that a process had written when its tests ended.
	Records int `json:"records,omitempty"`
}

// Log appends to one file, from any goroutine. It hides the secrets that a message gives away. A nil Log records nothing.
type Log struct {
	mu    sync.Mutex
	path  string
	cases []Planned
	// failed is set once the file holds a failure.
	failed bool
}

// Create starts a new file in dir. It returns a nil Log when dir is empty.
func Create(dir string, plan Plan) (*Log, error) {
	if dir == "" {
		return nil, nil
	}
	// Tests may change the working directory.
	dir, err := filepath.Abs(dir)
	if err == nil {
		err = os.MkdirAll(dir, 0o755)
	}
	if err != nil {
		return nil, fmt.Errorf("SEATRIAL_RESULTS: %w", err)
	}
	plan.Began = time.Now().UTC()
	log := &Log{path: filepath.Join(dir, rand.Text()+logSuffix), cases: plan.Cases}
	return log, log.append(event{Plan: &plan})
}

// Start records that a case has begun.
func (l *Log) Start(name string) error { return l.append(event{Case: name, Status: started}) }

// Pause records that a case waits for its turn. Until it starts again, it counts as not run.
func (l *Log) Pause(name string) error { return l.append(event{Case: name, Status: paused}) }

// End records a case's outcome. The message is the failure text, or the reason for a skip.
func (l *Log) End(name string, status Status, took time.Duration, message string) error {
	return l.append(event{Case: name, Status: status, Seconds: took.Round(time.Millisecond).Seconds(), Message: message})
}

// EndRetried is End for a case that the test runner repeated after a failure, and that then did not fail.
// The message is the text of the failed attempts.
func (l *Log) EndRetried(name string, status Status, took time.Duration, message string) error {
	return l.append(event{Case: name, Status: status, Seconds: took.Round(time.Millisecond).Seconds(), Message: message, Flaky: true})
}

// Unselect records that the test runner's own filter left a case out.
func (l *Log) Unselect(name string) error { return l.append(event{Case: name, Status: unselected}) }

// Problem records a failure that belongs to the job and to none of its cases.
func (l *Log) Problem(message string) error { return l.append(event{Status: Fail, Message: message}) }

// Artifacts records the directories in which a case's failed trials have saved their state.
func (l *Log) Artifacts(name string, dirs []string) error {
	if l == nil || len(dirs) == 0 {
		return nil
	}
	return l.append(event{Case: name, Status: saved, Paths: relativeTo(filepath.Dir(l.path), dirs)})
}

func (l *Log) append(e event) error {
	if l == nil {
		return nil
	}
	e.Message = clip(scrub(e.Message, l.cases))
	l.mu.Lock()
	defer l.mu.Unlock()
	l.failed = l.failed || e.Status == Fail
	file, err := os.OpenFile(l.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err == nil {
		err = errors.Join(json.NewEncoder(file).Encode(e), file.Close())
	}
	if err != nil {
		return fmt.Errorf("SEATRIAL_RESULTS: %w", err)
	}
	return nil
}

// maxMessage bounds the text of one event, in bytes.
const maxMessage = 1 << 20

func clip(message string) string {
	const notice = "\n… (cut at 1 MiB)"
	if len(message) <= maxMessage {
		return message
	}
	return strings.ToValidUTF8(message[:maxMessage-len(notice)], "") + notice
}
