package cases

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/seatrial/seatrial/internal/results"
	"github.com/seatrial/seatrial/internal/settings"
)

// current is the latest record of this process.
var current struct {
	sync.Mutex
	*results.Process
	announced bool // it is one that announce made
	due       bool // that record says that a matrix is due
	excused   bool
}

// Announce records that a test binary with a matrix has begun, so that a crash before the first matrix is seen.
// A matrix from a test file is due: the job fails if the process ends before it, unless [Excuse] is called.
// Any other may be a package's that is only imported.
func Announce(file string) {
	current.Lock()
	defer current.Unlock()
	due := strings.HasSuffix(file, "_test.go") && !current.excused
	if current.Process == nil || current.announced && due && !current.due {
		announce(due)
	}
}

// Excuse records that no matrix is due, because the tests use one in another way or their exit status is known.
func Excuse() {
	current.Lock()
	defer current.Unlock()
	current.excused = true
	if current.announced && current.due {
		announce(false)
	}
}

// announce replaces the current record. It does so only under go test, as a binary that tests start again as a helper is no test run.
func announce(due bool) {
	if !testing.Testing() || !slices.Contains(os.Args, "-test.paniconexit0") {
		return
	}
	// Not Load, which would keep every package that so much as imports a matrix out of go test's cache.
	s, _ := settings.Parse(os.Environ())
	if s.Results == "" {
		return
	}
	plan := newPlan(s)
	plan.Due = due
	// The first matrix meets the same errors, and has a test to fail with them.
	_ = current.Discard()
	current.Process, _ = results.Watch(s.Results, results.Unwatched, plan)
	current.announced, current.due = true, due
	_ = current.CatchCrash()
}

// Watch starts the record of a run of tests, which the caller must end. It is nil without SEATRIAL_RESULTS.
func Watch(watcher results.Watcher, s settings.Settings) (*results.Process, error) {
	process, err := results.Watch(s.Results, watcher, newPlan(s))
	if process == nil {
		return nil, err
	}
	current.Lock()
	defer current.Unlock()
	err = process.CatchCrash()
	if current.announced {
		err = errors.Join(err, current.Discard())
	}
	current.Process, current.announced = process, false
	return process, err
}

// Exiting records the status that a TestMain is about to exit with, and the error of its own if it has one.
func Exiting(status int, cause error) error {
	Excuse()
	current.Lock()
	defer current.Unlock()
	pkg, _ := testBinary()
	switch {
	case cause != nil:
		return current.Problem(fmt.Sprintf("The tests of %s failed at their end: %v", pkg, cause))
	case status != 0 && !current.Failed():
		return current.Unexplained(fmt.Sprintf("The tests of %s failed outside the cases of their matrices; see the output of go test.", pkg))
	}
	return nil
}

// newPlan returns what all records of this process have in common.
func newPlan(s settings.Settings) results.Plan {
	pkg, _ := testBinary()
	return results.Plan{Place: results.PlaceOf(s), Package: pkg, Filter: filterArguments(os.Args), Workflow: os.Getenv("GITHUB_RUN_ID")}
}

var filterFlag = regexp.MustCompile(`^--?(test\.(run|skip|list|short)|ginkgo\.(focus|skip|focus-file|skip-file|label-filter|sem-ver-filter|dry-run))(=|$)`)

// filterArguments returns the arguments that leave tests out. It is needed before the flags are parsed.
func filterArguments(args []string) string {
	var filters []string
	for i, arg := range args {
		if !filterFlag.MatchString(arg) {
			continue
		}
		if !strings.Contains(arg, "=") && i+1 < len(args) && !strings.HasPrefix(args[i+1], "-") {
			arg += "=" + args[i+1]
		}
		filters = append(filters, "-"+strings.TrimLeft(arg, "-"))
	}
	slices.Sort(filters)
	return strings.Join(filters, " ")
}
