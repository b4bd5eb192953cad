package results

import (
	"slices"
	"strings"
)

// Change is one way in which a case stands out against the runs before.
type Change string

// The changes.
const (
	NewlyFailing Change = "newly-failing"
	StillFailing Change = "still-failing"
	Mended       Change = "mended"
	Flaky        Change = "flaky"
	Slower       Change = "slower"
)

// The letters of a history.
const (
	LetterPass    = 'p'
	LetterFail    = 'f'
	LetterRetried = 'r' // passed, but not on the first attempt
)

const (
	// maxHistory is how many earlier outcomes a case keeps.
	maxHistory = 9
	// flakyTurns is how often a verdict must turn. A case that breaks and is mended has turned twice.
	flakyTurns = 3
	// A case is much slower if it takes slowerFactor times as long, and slowerSeconds more.
	slowerFactor, slowerSeconds = 2, 2
)

// Past is what the runs before say of a case on the same backend and version.
type Past struct {
	// History has a letter for each of the latest earlier runs in which the case ran, the oldest first.
	History string `json:"history,omitempty"`
	// PreviousSeconds is its time in the previous run.
	PreviousSeconds float64  `json:"previous_seconds,omitempty"`
	Changes         []Change `json:"changes,omitempty"`
}

// Is reports whether the case has that change.
func (p Past) Is(change Change) bool { return slices.Contains(p.Changes, change) }

// Compare marks how each case differs from the previous run. It changes no verdict.
func (r *Report) Compare(previous *Report) {
	type key struct {
		pkg, test, matrix, name string
		target                  Place
	}
	keyOf := func(s Suite, c Case) key { return key{s.Package, s.Test, s.Matrix, c.Name, c.Place.target()} }
	before := map[key]*Case{}
	for _, suite := range previous.Suites {
		for i, c := range suite.Cases {
			before[keyOf(suite, c)] = &suite.Cases[i]
		}
	}
	r.Compared = true
	for _, suite := range r.Suites {
		for i, c := range suite.Cases {
			suite.Cases[i].Past = c.against(before[keyOf(suite, c)])
		}
	}
}

// against takes nil for a case that is new.
func (c Case) against(before *Case) Past {
	var past Past
	if before != nil {
		past.History, past.PreviousSeconds = before.Outcomes(), before.Seconds
		past.History = past.History[max(0, len(past.History)-maxHistory):]
	}
	if !c.ran() {
		return past
	}
	mark := func(change Change, applies bool) {
		if applies {
			past.Changes = append(past.Changes, change)
		}
	}
	c.Past = past
	failedLast := strings.HasSuffix(past.History, string(LetterFail))
	flaky := c.Flaky || turns(c.Outcomes()) >= flakyTurns
	mark(NewlyFailing, c.Status == Fail && !failedLast)
	mark(StillFailing, c.Status == Fail && failedLast)
	mark(Mended, c.Status == Pass && failedLast && !flaky)
	mark(Flaky, flaky)
	mark(Slower, before != nil && c.Status == Pass && before.Status == Pass && !c.Flaky && (!c.First || before.First) &&
		c.Seconds >= max(slowerFactor*before.Seconds, before.Seconds+slowerSeconds))
	return past
}

// Outcomes is the case's History, followed by the letter of this run if it ran.
func (c Case) Outcomes() string {
	switch {
	case !c.ran():
		return c.History
	case c.Status == Fail:
		return c.History + string(LetterFail)
	case c.Flaky:
		return c.History + string(LetterRetried)
	}
	return c.History + string(LetterPass)
}

// turns counts the changes between passing and failing. A retry stands for a failure and then a pass.
func turns(outcomes string) int {
	attempts := strings.ReplaceAll(outcomes, string(LetterRetried), string(LetterFail)+string(LetterPass))
	return len(slices.Compact([]byte(attempts))) - 1
}
