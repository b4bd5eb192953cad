package cases

import (
	"cmp"
	"fmt"
	"slices"
)

// The limits of a pairwise matrix.
const (
	maxPairs = 5_000_000 // of values
	maxAxes  = 500
)

// coverage is a search that knows which pairs of values its cases hold.
type coverage struct {
	*search
	// covered[a][b], for a > b, has an entry for each value of a with each value of b.
	covered [][][]bool
	// missing[a][b][v] counts the values of b that the value v of a has not met.
	missing [][][]int32
}

// pairwise finds cases that are not excluded and hold every pair of values that any such case holds.
// Each case grows from the first pair that is still missing.
func pairwise(s *search) error {
	pairs, values := 0, 0
	for _, choices := range s.choices {
		if len(choices) == 0 {
			return nil
		}
		pairs, values = pairs+values*len(choices), values+len(choices)
	}
	if pairs > maxPairs || len(s.choices) > maxAxes {
		return fmt.Errorf("it has %d pairs of values on %d axes, and pairwise coverage takes up to %d on %d; use fewer, or narrow it",
			pairs, len(s.choices), maxPairs, maxAxes)
	}
	c := newCoverage(s)
	for _, axes := range c.axisPairs() {
		a, b := axes[0], axes[1]
		for _, valueA := range s.all[a] {
			for _, valueB := range s.all[b] {
				if err := c.cover(a, valueA, b, valueB); err != nil {
					return err
				}
			}
		}
	}
	slices.SortFunc(s.rows, slices.Compare)
	return nil
}

func newCoverage(s *search) coverage {
	c := coverage{s, make([][][]bool, len(s.choices)), make([][][]int32, len(s.choices))}
	for a, own := range s.choices {
		for b, other := range s.choices {
			c.missing[a] = append(c.missing[a], slices.Repeat([]int32{int32(len(other))}, len(own)))
			if b < a {
				c.covered[a] = append(c.covered[a], make([]bool, len(own)*len(other)))
			}
		}
	}
	return c
}

// axisPairs lists the longest axes first: they need the most cases, which the rest can share.
func (c coverage) axisPairs() [][2]int {
	var pairs [][2]int
	for b := range c.choices {
		for a := range b {
			pairs = append(pairs, [2]int{a, b})
		}
	}
	size := func(p [2]int) int { return len(c.choices[p[0]]) * len(c.choices[p[1]]) }
	slices.SortStableFunc(pairs, func(p, q [2]int) int { return cmp.Compare(size(q), size(p)) })
	return pairs
}

func (c coverage) met(a, valueA, b, valueB int) *bool {
	if a < b {
		a, valueA, b, valueB = b, valueB, a, valueA
	}
	return &c.covered[a][b][valueA*len(c.choices[b])+valueB]
}

// cover adds a case with the two values, unless they have met or the exclusions keep them apart.
func (c coverage) cover(a, valueA, b, valueB int) error {
	if *c.met(a, valueA, b, valueB) {
		return nil
	}
	for axis := range c.row {
		c.set(axis, unset)
	}
	c.set(a, valueA)
	c.set(b, valueB)
	found := !c.matched(a, valueA) && !c.matched(b, valueB) && c.complete()
	switch {
	case c.exhausted():
		return errTooHard
	case !found:
		return nil
	case !c.keep():
		return fmt.Errorf("even pairwise it has more than %d cases; use fewer values, or narrow it", maxCases)
	}
	for x, valueX := range c.row {
		for y, valueY := range c.row[:x] {
			if met := c.met(x, valueX, y, valueY); !*met {
				*met = true
				c.missing[x][y][valueX]--
				c.missing[y][x][valueY]--
			}
		}
	}
	return nil
}

// complete gives a value to each axis of the row that has none, trying first the value that covers the
// most new pairs. It reports false, with the row unchanged, if the exclusions leave no way to do so.
func (c coverage) complete() bool {
	waiting, possible := c.waiting()
	if !possible {
		return false
	}
	// The axis with the fewest values left goes first, so a dead end shows at once.
	axis, values := unset, []int(nil)
	for i, value := range c.row {
		if value == unset {
			if viable := c.viable(i, waiting[i]); axis == unset || len(viable) < len(values) {
				axis, values = i, viable
			}
		}
	}
	if axis == unset {
		return true
	}
	gains := make([]int, len(values))
	for i, value := range values {
		gains[i] = c.gain(axis, value)
	}
	for range values {
		if c.steps += callSteps + len(values); c.exhausted() {
			break
		}
		best := slices.Index(gains, slices.Max(gains))
		gains[best] = -1
		if c.set(axis, values[best]); c.complete() {
			return true
		}
	}
	c.set(axis, unset)
	return false
}

// gain scores a value by the missing pairs that it covers. Those that it might
// cover, once the other axes have values, break ties.
func (c coverage) gain(axis, value int) int {
	const sure = 1 << 16
	c.steps += len(c.row)
	gain := 0
	for other, otherValue := range c.row {
		switch {
		case other == axis:
		case otherValue == unset:
			gain += int(c.missing[axis][other][value])
		case !*c.met(axis, value, other, otherValue):
			gain += sure
		}
	}
	return gain
}
