// Package tally makes sure that a run that has tested nothing does not pass.
//
// It counts the trials that a test process begins and skips. After the last test, [Counts.Verdict] fails the run if CI is
// set and every trial was skipped, some of them for want of a feature, or if a replay was asked for and nothing was replayed.
package tally

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/seatrial/seatrial/internal/plural"
	"github.com/seatrial/seatrial/internal/settings"
)

// Counts describes the trials of a run, or of a part of one.
type Counts struct {
	Begun    int
	Skipped  int            // of those begun, for whatever reason
	Lacking  map[string]int // the skips for want of a feature, by reason
	Replayed int            // sweeps that SEATRIAL_REPLAY applied to
}

// Add adds more to c.
func (c *Counts) Add(more Counts) {
	c.Begun += more.Begun
	c.Skipped += more.Skipped
	c.Replayed += more.Replayed
	for reason, n := range more.Lacking {
		if c.Lacking == nil {
			c.Lacking = map[string]int{}
		}
		c.Lacking[reason] += n
	}
}

// Verdict returns why a whole run with these counts must fail although none of its tests did.
func (c Counts) Verdict() error {
	s, _ := settings.Load() // each trial has reported that error; the variables that parse are still set
	ran := c.Begun > c.Skipped
	if s.CI && !ran && len(c.Lacking) > 0 {
		var text strings.Builder
		text.WriteString("no trial ran, which is a failure because CI is set")
		for _, reason := range slices.Sorted(maps.Keys(c.Lacking)) {
			fmt.Fprintf(&text, "\n  %s skipped: %s", plural.Of(c.Lacking[reason], "trial"), reason)
		}
		return errors.New(text.String())
	}
	if s.Replay != "" && ran && c.Replayed == 0 {
		return fmt.Errorf("SEATRIAL_REPLAY=%s replayed nothing, as no test ran the check that it belongs to; run the test that printed it, or unset it", s.Replay)
	}
	return nil
}

var (
	mu      sync.Mutex
	total   Counts
	windows = map[*Counts]struct{}{}
)

// Record counts something that has happened in this process.
func Record(event Counts) {
	mu.Lock()
	defer mu.Unlock()
	total.Add(event)
	for window := range windows {
		window.Add(event)
	}
}

// Total returns all that has been recorded.
func Total() (sum Counts) {
	mu.Lock()
	defer mu.Unlock()
	sum.Add(total)
	return sum
}

// Watch starts a count of its own. The function that it returns ends that count.
func Watch() func() Counts {
	mu.Lock()
	defer mu.Unlock()
	window := &Counts{}
	windows[window] = struct{}{}
	return func() Counts {
		mu.Lock()
		defer mu.Unlock()
		delete(windows, window)
		return *window
	}
}

// Partial reports whether this process is one of several under ginkgo -p, so that its counts are not the run's.
func Partial() bool {
	processes := flag.Lookup("ginkgo.parallel.total")
	return processes != nil && processes.Value.String() != "1"
}
