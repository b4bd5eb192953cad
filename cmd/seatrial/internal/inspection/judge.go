package inspection

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/cmd/seatrial/internal/steps"
	"github.com/seatrial/seatrial/framework/verify"
)

// judge adds the findings in an error of a check to the report, and returns the check's outcome.
func (in *Inspection) judge(check string, err error) Outcome {
	result := verify.ResultOf(err)
	for _, f := range result.Findings {
		at := in.placeOf(func(o steps.Object) bool { return o.String() == f.Object })
		if !slices.ContainsFunc(in.report.Findings, func(seen Finding) bool { return seen.Rule == check && seen.ID == f.ID }) {
			in.report.Findings = append(in.report.Findings, Finding{
				Finding: finding.Finding{Rule: check, Severity: finding.Error, File: at.File, Line: at.Line, Message: reword(check, f.Message)},
				ID:      f.ID, Object: cmp.Or(f.Object, at.String()), Replay: f.Replay,
			})
		}
	}
	outcome := Outcome{Name: check, Result: Passed}
	switch {
	case result.Err != nil:
		outcome.Result, outcome.Reason = Inconclusive, reword(check, result.Err.Error())
		if check == converges {
			at := in.placeOf(func(o steps.Object) bool {
				return strings.Contains(outcome.Reason, fmt.Sprintf("%s %q", o.GetKind(), o.GetName()))
			})
			outcome.Reason = at.Place() + ": " + outcome.Reason
		}
	case result.Skipped != nil:
		outcome.Result, outcome.Reason = Skipped, reword(check, result.Skipped.Error())
	}
	if len(result.Findings) > 0 {
		outcome.Result = Failed
	}
	return outcome
}

// placeOf returns the object of the current step that is meant, or else the first of its subject.
func (in *Inspection) placeOf(meant func(steps.Object) bool) steps.Object {
	step := in.History.Steps[in.step]
	objects := slices.Concat(step.Subject, step.Fixtures, in.History.Constant)
	return objects[max(0, slices.IndexFunc(objects, meant))]
}

// The framework's advice names Go options. These are the flags that stand for them.
var (
	flags = strings.NewReplacer(
		"verify.Ignoring", "--ignore", "verify.WithoutRollback", "--no-rollback", "process.Quiet", "--quiet-period",
		"add its CRD with framework.WithCRDPaths", "add its CRD with --install",
	)
	goOnly = regexp.MustCompile(` \(if the test means it to[^)]*\)|; process\.NeedsSandbox skips a trial that has none|\n *in Go: .*`)
)

func reword(check, text string) string { return Reword(strings.TrimPrefix(text, check+": ")) }

// Reword fits a report of the framework to the command line.
func Reword(text string) string { return flags.Replace(goOnly.ReplaceAllString(text, "")) }
