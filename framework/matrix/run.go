package matrix

import (
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/seatrial/seatrial/framework/internal/cases"
	"github.com/seatrial/seatrial/internal/results"
)

// T is the subtest of one case. It stands in for *testing.T, which does not tell what a test
// reported, so that the failure text and the reason for a skip reach the results.
type T interface {
	testing.TB
	Parallel()
	Run(name string, f func(*testing.T)) bool
}

// Run runs body in a subtest for each case, named MATRIX/CASE, and returns when all have ended.
// A case that fails prints the command that reruns it alone. A panic fails only its own case.
// A case with steps or options fails unless body gives it to [Play].
func (m *Matrix[C]) Run(t *testing.T, body func(T, Case[C])) {
	t.Helper()
	process, err := watch(t)
	if err != nil {
		t.Fatal(err)
	}
	parent := t.Name()
	t.Run(m.Name(), func(t *testing.T) {
		t.Helper()
		// go test numbers a second use of the matrix in one test. Its cases are others, not repeats.
		test := parent + strings.TrimPrefix(t.Name(), parent+"/"+m.Name())
		all, err := m.Cases()
		var points []cases.Point
		for _, c := range all {
			points = append(points, cases.Unseal(c))
		}
		session, err := cases.Begin(process, m.Name(), test, points, err, func(p cases.Point) []string {
			return []string{"-run", cases.RunPattern(t.Name() + "/" + p.Name())}
		})
		if errors.Is(err, cases.ErrElsewhere) {
			t.Skip(err)
		} else if err != nil {
			t.Fatal(err)
		}

		ran := 0
		for i, c := range all {
			before := ran
			t.Run(c.Name(), func(t *testing.T) {
				t.Helper()
				ran++
				(&caseT{T: t, session: session, point: points[i], progress: cases.ProgressOf(c)}).run(func(t T) { body(t, c) })
			})
			if ran == before {
				err = errors.Join(err, session.Unselect(c.Name()))
			}
		}
		if ran == 0 {
			problem := fmt.Sprintf("matrix %s: -run and -skip leave none of its %d cases, which have names like %s", m.Name(), len(all), all[0].Name())
			err = errors.Join(errors.New(problem), session.Problem(problem), err)
		}
		if err != nil {
			t.Error(err)
		}
	})
}

type caseT struct {
	*testing.T
	session  *cases.Session
	point    cases.Point
	progress *cases.Progress

	mu       sync.Mutex
	began    time.Time
	messages []string
}

func (t *caseT) run(body func(T)) {
	t.Helper()
	t.began = time.Now()
	t.T.Cleanup(t.end) // first in, so it sees what the other cleanups report
	defer t.failOnPanic()
	t.progress.Attempt(nil)
	if err := t.session.Start(t.point.Name()); err != nil {
		t.Fatal(err)
	}
	if reason, fail := t.session.Admit(t.point); fail {
		t.Fatal(reason)
	} else if reason != "" {
		t.Skip(reason)
	}
	body(t)
}

func (t *caseT) end() {
	t.Helper()
	if unplayed := t.progress.Unplayed(); unplayed != "" && !t.Failed() && !t.Skipped() {
		t.Error(unplayed)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	status, message := results.Pass, strings.Join(t.messages, "\n")
	switch {
	case t.Failed():
		status = results.Fail
		if message == "" {
			message = "The case failed without a message of its own; see the output of go test."
		}
		if step := t.progress.Current(); step != "" {
			t.Logf("failed in %s", step)
		}
		t.Logf("rerun this case alone:\n%s", t.session.Rerun(t.point))
	case t.Skipped():
		status = results.Skip
	case t.progress.Skipped():
		status, message = results.Skip, "The subtest that plays the case was skipped; see the output of go test."
	}
	linked := t.session.Link(t.point, t.Name())
	if err := errors.Join(linked, t.session.End(t.point.Name(), status, time.Since(t.began), t.progress.Locate(message))); err != nil {
		t.T.Error(err)
	}
}

func (t *caseT) failOnPanic() {
	if value := recover(); value != nil {
		t.Errorf("panic: %v\n%s", value, debug.Stack())
	}
}

func (t *caseT) note(message string) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	message = strings.TrimSuffix(message, "\n")
	t.messages = append(t.messages, message)
	return message
}

// Parallel keeps the wait for a free slot out of the case's time, and out of what a crash is blamed on.
func (t *caseT) Parallel() {
	t.Helper()
	paused := t.session.Pause(t.point.Name())
	t.T.Parallel()
	t.began = time.Now()
	if err := errors.Join(paused, t.session.Start(t.point.Name())); err != nil {
		t.Fatal(err)
	}
}

func (t *caseT) Cleanup(f func()) {
	t.Helper()
	t.T.Cleanup(func() {
		t.Helper()
		defer t.failOnPanic()
		f()
	})
}

func (t *caseT) Error(args ...any) { t.Helper(); t.T.Error(t.note(fmt.Sprintln(args...))) }
func (t *caseT) Fatal(args ...any) { t.Helper(); t.T.Fatal(t.note(fmt.Sprintln(args...))) }
func (t *caseT) Skip(args ...any)  { t.Helper(); t.T.Skip(t.note(fmt.Sprintln(args...))) }

func (t *caseT) Errorf(format string, args ...any) { t.Helper(); t.Error(fmt.Sprintf(format, args...)) }
func (t *caseT) Fatalf(format string, args ...any) { t.Helper(); t.Fatal(fmt.Sprintf(format, args...)) }
func (t *caseT) Skipf(format string, args ...any)  { t.Helper(); t.Skip(fmt.Sprintf(format, args...)) }
