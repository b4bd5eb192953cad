package results

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
)

// ReportFile is the name of a Report in its JSON form.
const ReportFile = "results.json"

const maxReportFile = 512 << 20

// ReadPrevious reads the report of an earlier run, from its file or from the directory that has it.
// It returns nil for a directory that is empty, as that is on the first night.
func ReadPrevious(path string) (*Report, error) {
	if entries, err := os.ReadDir(path); err == nil {
		if len(entries) == 0 {
			return nil, nil
		}
		path = filepath.Join(path, ReportFile)
	}
	var report Report
	if err := readJSON(path, "the results of a run", maxReportFile, &report); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w; want the %s that seatrial report writes, or an empty directory before the first run", err, ReportFile)
	} else if err != nil {
		return nil, err
	}
	if (report.Status != Pass && report.Status != Fail) || report.Suites == nil {
		return nil, fmt.Errorf("%s: not the results of a run: want the %s that seatrial report writes", path, ReportFile)
	}
	places := map[string]Place{}
	for _, job := range report.Jobs {
		places[job.Name] = job.Place
	}
	for _, suite := range report.Suites {
		for i, c := range suite.Cases {
			place, ok := places[c.Job]
			if fault := c.fault(ok); fault != "" {
				return nil, fmt.Errorf("%s: not the results of a run: the case %q has %s", path, c.Name, fault)
			}
			suite.Cases[i].Place = place
		}
	}
	return &report, nil
}

// fault says what no case that seatrial has written has, or returns "".
func (c Case) fault(knownJob bool) string {
	switch {
	case !knownJob:
		return "no such job"
	case c.Status != Pass && c.Status != Fail && c.Status != Skip:
		return fmt.Sprintf("the status %q; want pass, fail or skip", c.Status)
	case c.Seconds < 0 || c.Seconds >= maxSeconds:
		return "an impossible time"
	case strings.Trim(c.History, string([]rune{LetterPass, LetterFail, LetterRetried})) != "":
		return fmt.Sprintf("the history %q; want the letters p, f and r", c.History)
	}
	return ""
}

// MatrixName tells one matrix of a run from the others.
type MatrixName struct{ Package, Matrix string }

// Compare orders matrices by package and name.
func (n MatrixName) Compare(other MatrixName) int {
	return cmp.Or(cmp.Compare(n.Package, other.Package), cmp.Compare(n.Matrix, other.Matrix))
}

// Times holds how many milliseconds each case took, in all the tests that use its matrix. Only a skipped case has 0.
type Times map[MatrixName]map[string]int64

// Times returns the times of the cases that ran or were skipped, on the backend and version that are most like those of here. A nil Report has none.
func (r *Report) Times(here Place) Times {
	if r == nil {
		return nil
	}
	var nearest Place
	best := -1
	for _, job := range r.Jobs {
		likeness := 0
		if job.Backend == here.Backend {
			likeness += 2
		}
		if job.K8sVersion == here.K8sVersion {
			likeness++
		}
		if job.Seconds > 0 && likeness > best {
			nearest, best = job.target(), likeness
		}
	}
	times := Times{}
	for _, suite := range r.Suites {
		name := MatrixName{suite.Package, suite.Matrix}
		for _, c := range suite.Cases {
			if c.Place.target() != nearest || c.NotRun {
				continue
			}
			if times[name] == nil {
				times[name] = map[string]int64{}
			}
			var took int64
			if c.ran() {
				took = max(int64(math.Round(c.Seconds*1000)), 1)
			}
			times[name][c.Name] += took
		}
	}
	return times
}

// target is the place without its shard, since a case moves between shards from run to run.
func (p Place) target() Place { return Place{Backend: p.Backend, K8sVersion: p.K8sVersion} }

func (c Case) ran() bool { return c.Status != Skip && !c.NotRun }
