package suite

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"

	"github.com/seatrial/seatrial/framework/internal/cases"
	"github.com/seatrial/seatrial/internal/results"
	"github.com/seatrial/seatrial/internal/settings"
)

// Ginkgo takes such a node only at the top level, where DescribeMatrix need not be. It is added
// in init so that it follows, and sees the failures of, those that this package's variables add.
func init() {
	ginkgo.ReportAfterSuite("seatrial records the results", func(report ginkgo.Report) {
		process, err := watch()
		if err == nil && process != nil {
			err = recordSuite(process, report)
		}
		if err != nil {
			ginkgo.Fail(err.Error())
		}
	})
}

// watch returns the record of the suite. Under ginkgo -p the first process keeps it for all: Ginkgo gives that one
// the reports of the others, and does not run the node above if any of them has died.
var watch = sync.OnceValues(func() (*results.Process, error) {
	s, _ := settings.Load() // the selection and the Env report that error; the variables that parse are still set
	if ginkgo.GinkgoParallelProcess() != 1 {
		return nil, nil
	}
	return cases.Watch(results.Ginkgo, s)
})

// recordSuite records all that the records of the matrices do not hold.
func recordSuite(process *results.Process, report ginkgo.Report) error {
	var errs []error
	for _, spec := range report.SpecReports {
		name := strings.TrimSpace(fmt.Sprintf("[%s] %s", spec.LeafNodeType, spec.FullText()))
		switch {
		case spec.Failed() && !hasEntry(spec, rerunEntry):
			errs = append(errs, process.Problem(fmt.Sprintf("%s failed in %s:\n%s", name, process.Package(), failureText(spec))))
		case !spec.Failed() && retried(spec) && !hasEntry(spec, retriedEntry):
			errs = append(errs, process.Note(fmt.Sprintf("%s in %s is flaky: it took %d attempts.", name, process.Package(), spec.NumAttempts)))
		}
	}
	var reasons []string
	if !report.SuiteSucceeded {
		reasons = slices.Clone(report.SpecialSuiteFailureReasons)
		if len(reasons) == 0 && len(report.SpecReports.WithState(types.SpecStateFailureStates)) == 0 {
			reasons = []string{"see its output"}
		}
	}
	if report.SuiteHasProgrammaticFocus {
		reasons = append(reasons, "a spec is focused in the code, which leaves the others out")
	}
	for _, reason := range reasons {
		errs = append(errs, process.Problem(fmt.Sprintf("The Ginkgo suite of %s failed: %s.", process.Package(), reason)))
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	return process.End()
}

func hasEntry(spec ginkgo.SpecReport, name string) bool {
	return slices.ContainsFunc(spec.ReportEntries, func(entry types.ReportEntry) bool { return entry.Name == name })
}
