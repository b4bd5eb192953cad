package results

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/internal/plural"
)

// oneRun is the longest time between two records that raises no doubt about their being of the same run.
const oneRun = 12 * time.Hour

// notes says what a passing report does not vouch for.
func notes(processes, matrices []record, filtered map[Place]int) []string {
	var all []string
	for _, r := range processes {
		all = append(all, r.notes...)
	}
	slices.Sort(all)
	all = append(slices.Compact(all), blindSpots(processes, matrices)...)

	left := 0
	for _, n := range filtered {
		left += n
	}
	if left > 0 {
		all = append(all, fmt.Sprintf("Not shown: %s that the test runner's filters left out.", plural.Of(left, "case")))
	}
	if first := slices.IndexFunc(matrices, func(r record) bool { return !r.Began.IsZero() }); first >= 0 {
		if from, to := matrices[first].Began, matrices[len(matrices)-1].Began; to.Sub(from) > oneRun {
			all = append(all, fmt.Sprintf("The records date from %s to %s, so some may be of an earlier run.", from.Format(time.RFC3339), to.Format(time.RFC3339)))
		}
	}
	return all
}

// blindSpots names the failures that show only in the exit status of a test binary, unless a Parent saw that.
func blindSpots(processes, matrices []record) []string {
	const old Watcher = ""
	seen := placesWithParent(processes)
	packages := map[Watcher]map[string]bool{GoTest: {}, Ginkgo: {}, Unwatched: {}, old: {}}
	for _, r := range slices.Concat(processes, matrices) {
		if names := packages[r.Watcher]; names != nil && !seen[r.Place] && r.Package != "" && (r.Watcher != old || r.Began.IsZero()) {
			names[r.Package] = true
		}
	}
	var notes []string
	for _, spot := range []struct {
		watcher Watcher
		text    string
	}{
		{GoTest, "Not seen in %s: examples, fuzz tests, and what TestMain does after the tests."},
		{Ginkgo, "Not seen in %s: Go tests beside the Ginkgo suite, its own ReportAfterSuite nodes, and what TestMain does after the tests."},
		{Unwatched, "Not seen in %s, which began and ran no matrix: how the tests ended."},
		{old, "Not seen in %s, recorded by an earlier release: anything outside the cases."},
	} {
		if names := packages[spot.watcher]; len(names) > 0 {
			notes = append(notes, fmt.Sprintf(spot.text, strings.Join(slices.Sorted(maps.Keys(names)), ", ")))
		}
	}
	if len(notes) > 0 {
		notes = append(notes, "Only the exit status of the test command shows those, and the packages that left no record.")
	}
	return notes
}
