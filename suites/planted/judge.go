package main

import (
	"slices"

	"github.com/seatrial/seatrial/framework/verify"
)

// verdict is how the checks did on one run of a case. The bad ones are in capitals.
type verdict string

const (
	passed     verdict = "passed"
	caught     verdict = "caught"
	skipped    verdict = "skipped"
	falseAlarm verdict = "FALSE ALARM"
	missed     verdict = "MISSED"
	misleading verdict = "MISLEADING" // there are findings, and none names the cause
	undecided  verdict = "UNDECIDED"
)

func (v verdict) good() bool { return v == passed || v == caught || v == skipped }

// judge takes the result of a run. Only a case that needs the sandbox may be skipped.
func judge(c testCase, result verify.Result, needsSandbox bool) verdict {
	found := len(result.Findings) > 0
	switch {
	case found && c.bug == "":
		return falseAlarm
	case slices.ContainsFunc(result.Findings, causes[c.bug].namedBy):
		return caught
	case found:
		return misleading
	case result.Err != nil, result.Skipped != nil && !needsSandbox:
		return undecided
	case result.Skipped != nil:
		return skipped
	case c.bug == "":
		return passed
	}
	return missed
}
