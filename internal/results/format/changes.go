package format

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/results"
)

var changeNames = map[results.Change]string{
	results.NewlyFailing: "newly failing",
	results.StillFailing: "still failing",
	results.Mended:       "mended",
	results.Flaky:        "flaky",
	results.Slower:       "much slower",
}

// changeGroup is the cases that have changed in one way since the previous run.
type changeGroup struct {
	Change results.Change
	Name   string
	Cases  []changedCase
}

type changedCase struct {
	Suite results.Suite
	results.Case
	// Detail is the two times of a slower case, and otherwise empty.
	Detail string
}

// changes has the groups that are not empty, the most urgent first.
func changes(report *results.Report) []changeGroup {
	var all []changeGroup
	for _, change := range []results.Change{results.NewlyFailing, results.Flaky, results.Slower, results.Mended, results.StillFailing} {
		group := changeGroup{Change: change, Name: changeNames[change]}
		for _, suite := range report.Suites {
			for _, c := range casesOf(suite, func(c results.Case) bool { return c.Is(change) }) {
				changed := changedCase{Suite: suite, Case: c}
				if change == results.Slower {
					changed.Detail = fmt.Sprintf("%s, was %s", duration(c.Seconds), duration(c.PreviousSeconds))
				}
				group.Cases = append(group.Cases, changed)
			}
		}
		if change == results.Slower {
			slices.SortStableFunc(group.Cases, func(a, b changedCase) int {
				return cmp.Compare(b.Seconds-b.PreviousSeconds, a.Seconds-a.PreviousSeconds)
			})
		}
		if len(group.Cases) > 0 {
			all = append(all, group)
		}
	}
	return all
}

// since sums up the changes in one sentence.
func since(groups []changeGroup) string {
	var parts []string
	for _, group := range groups {
		parts = append(parts, fmt.Sprintf("%d %s", len(group.Cases), group.Name))
	}
	return "Since the previous run: " + cmp.Or(strings.Join(parts, ", "), "no case has changed") + "."
}

// marked is the changes of a case for the end of a heading, or "".
func marked(c results.Case) string {
	var names []string
	for _, change := range c.Changes {
		names = append(names, changeNames[change])
	}
	if len(names) == 0 {
		return ""
	}
	return " (" + strings.Join(names, ", ") + ")"
}

// trail is the classes of the squares for a case's latest runs, this one last.
func trail(c results.Case) []string {
	var states []string
	for _, letter := range c.Outcomes() {
		states = append(states, map[rune]string{results.LetterPass: "pass", results.LetterFail: "fail", results.LetterRetried: "retried"}[letter])
	}
	return states
}
