package suite

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"

	"github.com/seatrial/seatrial/framework/internal/cases"
	"github.com/seatrial/seatrial/framework/matrix"
	"github.com/seatrial/seatrial/internal/results"
)

// DescribeMatrix is Ginkgo's DescribeTable for a matrix: a container, with the given decorators, that
// has one entry for each case. An entry has the labels "axis:value", so --label-filter='os:ubuntu'
// works. One that fails reports the command that reruns it alone. A case with steps or options fails unless body
// gives it to [matrix.Play], and each step is a By in the spec's timeline.
//
//	var _ = suite.DescribeMatrix("a cluster", clusterMatrix, func(c matrix.Case[clusters.Config]) {
//		cluster := framework.Run(GinkgoTB(), env, clusters.New("prod"), c.Filler())
//		cluster.ConfigMap("prod-machines").Should()
//	})
func DescribeMatrix[C any](text string, m *matrix.Matrix[C], body func(matrix.Case[C]), decorators ...any) bool {
	here := types.NewCodeLocation(1)
	return ginkgo.Describe(text, here, decorators, func() {
		describesMatrix = true
		all, err := m.Cases()
		var points []cases.Point
		for _, c := range all {
			points = append(points, cases.Unseal(c))
		}
		test, run := ginkgo.CurrentTreeConstructionNodeReport().FullText(), cases.CallerPattern()
		// Ginkgo cannot focus on an exact text, as it puts the suite's description in front. A label is exact.
		id := func(p cases.Point) string {
			sum := sha256.Sum256([]byte(test + "\n" + m.Name() + "\n" + p.Name()))
			return fmt.Sprintf("case:%x", sum[:5])
		}
		process, watchErr := watch()
		if watchErr != nil {
			err = watchErr
		}
		session, err := cases.Begin(process, m.Name(), test, points, err, func(p cases.Point) []string {
			return []string{"-run", run, "-ginkgo.label-filter=" + id(p), "-ginkgo.fail-on-empty"}
		})
		if err != nil {
			ginkgo.It("has cases to run", here, func() { stop(err.Error(), !errors.Is(err, cases.ErrElsewhere)) })
			return
		}

		byName := map[string]matrix.Case[C]{}
		for i, p := range points {
			byName[p.Name()] = all[i]
			ginkgo.It(p.Name(), here, ginkgo.Labels(append(p.Labels(), id(p))), func() {
				progress := cases.ProgressOf(all[i])
				progress.Attempt(func(step string) { ginkgo.By(step) })
				if err := session.Start(p.Name()); err != nil {
					ginkgo.Fail(err.Error())
				}
				if reason, fail := session.Admit(p); reason != "" {
					stop(reason, fail)
				}
				body(all[i])
				if unplayed := progress.Unplayed(); unplayed != "" {
					ginkgo.Fail(unplayed)
				}
			})
		}
		ginkgo.ReportAfterEach(func(report ginkgo.SpecReport) {
			c := byName[report.LeafNodeText]
			linked := session.Link(cases.Unseal(c), report.FullText())
			if err := errors.Join(linked, recordCase(session, cases.Unseal(c), cases.ProgressOf(c), report)); err != nil {
				ginkgo.Fail(err.Error())
			}
		}, here)
	})
}

// These report entries mark the specs whose failure or retry is in the record of their matrix.
const (
	rerunEntry   = "rerun this case alone"
	retriedEntry = "seatrial recorded the retry"
)

func stop(reason string, fail bool) {
	if fail {
		ginkgo.Fail(reason)
	}
	ginkgo.Skip(reason)
}

func recordCase(session *cases.Session, p cases.Point, progress *cases.Progress, report ginkgo.SpecReport) error {
	config, _ := ginkgo.GinkgoConfiguration()
	filtered := config.LabelFilter != "" || config.SemVerFilter != "" ||
		len(config.FocusStrings)+len(config.SkipStrings)+len(config.FocusFiles)+len(config.SkipFiles) > 0
	switch {
	case config.DryRun:
		return session.Unselect(p.Name())
	case report.Failed():
		if step := progress.Current(); step != "" {
			ginkgo.AddReportEntry("failed in "+step, report.LeafNodeLocation)
		}
		ginkgo.AddReportEntry(rerunEntry, session.Rerun(p), report.LeafNodeLocation)
		return session.End(p.Name(), results.Fail, report.RunTime, progress.Locate(failureText(report)))
	case retried(report):
		status := results.Pass
		if report.State != types.SpecStatePassed {
			status = results.Skip
		}
		ginkgo.AddReportEntry(retriedEntry, ginkgo.ReportEntryVisibilityNever)
		return session.EndRetried(p.Name(), status, report.RunTime, progress.LocateEarlier(failureText(report)))
	case report.State == types.SpecStatePassed:
		return session.End(p.Name(), results.Pass, report.RunTime, "")
	case report.State == types.SpecStatePending || report.Failure.Message != "":
		return session.End(p.Name(), results.Skip, report.RunTime, progress.Locate(cmp.Or(report.Failure.Message, "pending")))
	case filtered:
		return session.Unselect(p.Name())
	}
	return nil // Ginkgo gave up before this spec, which the report shows as never run
}

// retried reports whether a spec had a failed attempt before its last, as FlakeAttempts allows.
func retried(report ginkgo.SpecReport) bool {
	return report.NumAttempts > 1 && report.MaxMustPassRepeatedly == 0
}

func failureText(report ginkgo.SpecReport) string {
	var failures []types.Failure
	if !report.Failure.IsZero() {
		failures = append(failures, report.Failure)
	}
	if more := report.Failure.AdditionalFailure; more != nil {
		failures = append(failures, more.Failure)
	}
	for _, more := range report.AdditionalFailures {
		failures = append(failures, more.Failure)
	}
	var texts []string
	for _, f := range failures {
		text := strings.TrimSpace(f.Message)
		if f.ForwardedPanic != "" {
			text += ": " + f.ForwardedPanic
		}
		texts = append(texts, fmt.Sprintf("%s\nat %s", text, f.Location))
	}
	return strings.Join(texts, "\n\n")
}
