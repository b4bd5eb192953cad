package matrix

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/seatrial/seatrial/framework/internal/cases"
	"github.com/seatrial/seatrial/framework/internal/cases/tally"
	"github.com/seatrial/seatrial/internal/results"
	"github.com/seatrial/seatrial/internal/settings"
)

// watched is one pass of go test through a package's tests, of which -count makes several, in one job.
type watched struct {
	root  testing.TB
	dir   string
	place results.Place
}

type pass struct {
	process *results.Process
	tests   []testing.TB // the top-level tests that ran a matrix
}

var (
	passesMu sync.Mutex
	passes   = map[watched]*pass{}
)

// watch returns the record that will say how all the tests around t ended. It is nil without SEATRIAL_RESULTS.
func watch(t *testing.T) (*results.Process, error) {
	s, _ := settings.Load() // the selection reports that error; the variables that parse are still set
	if s.Results == "" {
		return nil, nil
	}
	line := append(tally.Ancestors(t), t)
	if len(line) < 2 {
		return nil, errors.New("SEATRIAL_RESULTS: seatrial cannot see the end of the tests with this version of Go")
	}
	passesMu.Lock()
	defer passesMu.Unlock()
	key := watched{line[0], s.Results, results.PlaceOf(s)}
	p := passes[key]
	if p == nil {
		process, err := cases.Watch(results.GoTest, s)
		if err != nil {
			return nil, err
		}
		p = &pass{process: process}
		passes[key] = p
		key.root.Cleanup(func() {
			// The directory is gone if it was a test's own. A record that lacks its end fails anyway.
			if err := p.end(key.root); err != nil && !errors.Is(err, os.ErrNotExist) {
				fmt.Fprintln(os.Stderr, "seatrial:", err) // go test does not print the root's own log
				key.root.Fail()
			}
		})
	}
	if !slices.Contains(p.tests, line[1]) {
		p.tests = append(p.tests, line[1])
	}
	return p.process, nil
}

// end runs after the last test. go test tells only whether any test failed, so a failure
// outside the cases is recorded only when no case has one. The job fails either way.
func (p *pass) end(root testing.TB) error {
	var err error
	if verdict := tally.Total().Verdict(); verdict != nil {
		err = p.process.Problem(verdict.Error())
	} else if root.Failed() && !p.process.Failed() {
		var names []string
		for _, test := range p.tests {
			if test.Failed() {
				names = append(names, test.Name())
			}
		}
		if len(names) == 0 {
			names = []string{"A test"}
		}
		err = p.process.Unexplained(fmt.Sprintf("%s of %s failed outside the cases of a matrix; see the output of go test.", strings.Join(names, ", "), p.process.Package()))
	}
	if err != nil {
		return err
	}
	return p.process.End()
}
