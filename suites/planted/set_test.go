package main

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/framework/verify"
)

func TestEachBugHasACauseAndEachOperatorAHistory(t *testing.T) {
	g := NewWithT(t)
	var sound, bugs []string
	for _, c := range allCases() {
		if c.bug == "" {
			sound = append(sound, c.operator)
		} else {
			bugs = append(bugs, c.bug)
		}
	}
	g.Expect(slices.Collect(maps.Keys(histories))).To(ConsistOf(sound))
	g.Expect(slices.Collect(maps.Keys(causes))).To(ConsistOf(bugs))
	for bug, c := range causes {
		g.Expect(c.report).NotTo(BeEmpty(), bug)
		for _, pattern := range append([]string{c.write}, c.report...) {
			g.Expect(regexp.Compile(pattern)).Error().NotTo(HaveOccurred(), bug)
		}
		g.Expect(verify.Names()).To(ContainElements(strings.Fields(c.checks)), bug)
	}
}

func TestABugIsCaughtOnlyByOneFindingWithItsWholeCause(t *testing.T) {
	bug, sound := testCase{"certificate", "second-secret-never-made"}, testCase{operator: "certificate"}
	const write, message = `create Secret "sample-tls"`, `Secret "sample-peer-tls" is missing`
	right := verify.Finding{Check: "CrashSafe", Write: write, Message: message}
	otherCheck := verify.Finding{Check: "SelfHealing", Write: write, Message: message}
	otherWrite := verify.Finding{Check: "CrashSafe", Write: `create ConfigMap "sample-ca"`, Message: message}
	otherObject := verify.Finding{Check: "CrashSafe", Write: write, Message: `ConfigMap "sample-ca" is missing`}
	grouped := otherCheck
	grouped.Also = []string{"crashsafe-3fa9c1-a1b"}
	found := func(findings ...verify.Finding) verify.Result { return verify.Result{Findings: findings} }

	for name, test := range map[string]struct {
		c            testCase
		result       verify.Result
		needsSandbox bool
		want         verdict
	}{
		"among others":           {c: bug, result: found(otherCheck, right), want: caught},
		"grouped":                {c: bug, result: found(grouped), want: caught},
		"a part in each finding": {c: bug, result: found(otherCheck, otherWrite, otherObject), want: misleading},
		"no finding":             {c: bug, want: missed},
		"sound":                  {c: sound, want: passed},
		"sound and blamed":       {c: sound, result: found(right), want: falseAlarm},
		"an error":               {c: sound, result: verify.Result{Err: errors.New("out of time")}, want: undecided},
		"skipped for no reason":  {c: sound, result: verify.Result{Skipped: errors.ErrUnsupported}, want: undecided},
		"without the sandbox":    {c: sound, result: verify.Result{Skipped: errors.ErrUnsupported}, needsSandbox: true, want: skipped},
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(judge(test.c, test.result, test.needsSandbox)).To(Equal(test.want))
		})
	}
}

func TestChoosingCases(t *testing.T) {
	g := NewWithT(t)
	g.Expect(choose("stamp,call-lost,jobs/sound", "1/1")).To(ConsistOf(
		testCase{"stamp", ""}, testCase{"stamp", "double-restart"}, testCase{"calls", "call-lost"}, testCase{"jobs", ""}))

	var together []testCase
	for _, words := range []string{"sound", "bugs"} {
		for _, part := range []string{"1/3", "2/3", "3/3"} {
			cases, err := choose(words, part)
			g.Expect(err).NotTo(HaveOccurred())
			together = append(together, cases...)
		}
	}
	g.Expect(together).To(ConsistOf(allCases()))

	g.Expect(choose("stump", "1/1")).Error().To(MatchError(ContainSubstring(`no case is called "stump"`)))
	g.Expect(choose("call-lost", "2/2")).Error().To(MatchError(ContainSubstring("has no case")))
	for _, part := range []string{"", "0/2", "3/2", "1/0", "1/2/3", "half"} {
		g.Expect(choose("all", part)).Error().To(MatchError(ContainSubstring("is not like 2/4")), part)
	}
}
