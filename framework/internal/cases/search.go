package cases

import (
	"fmt"
	"maps"
	"slices"
)

// The limits keep a slip in a definition from eating the memory or the time. The work is counted and not
// timed, so that all shards get the same answer.
const (
	maxCases = 100_000
	maxSteps = 500_000_000
	// callSteps is what a call of an exclusion counts for, and each value that it reads.
	callSteps = 10
)

var errTooHard = fmt.Errorf("choosing its cases takes more than %d million steps; use fewer axes, values or exclusions, or narrow it", maxSteps/1_000_000)

// unset marks an axis that has no value yet.
const unset = -1

// search builds cases axis by axis. It knows a value by its index in the choices of its axis.
type search struct {
	def     *Def
	choices [][]string
	all     [][]int // the indexes of each axis's choices
	// patterns holds, by axis and value, the other terms of each Pattern that lists the value.
	patterns [][][][]term

	row    []int    // the case that is being built
	values []string // the same by name, with "" for unset
	reads  reads
	steps  int
	rows   [][]int // the cases that are done
}

// term is the values of one axis that a Pattern lists.
type term struct {
	axis  int
	lists []bool
}

func newSearch(d *Def, choices [][]string) *search {
	s := &search{def: d, choices: choices, row: slices.Repeat([]int{unset}, len(choices)), values: make([]string, len(choices))}
	indexes := make([]map[string]int, len(choices))
	for axis, values := range choices {
		indexes[axis] = map[string]int{}
		s.all = append(s.all, make([]int, len(values)))
		s.patterns = append(s.patterns, make([][][]term, len(values)))
		for i, value := range values {
			s.all[axis][i], indexes[axis][fold(value)] = i, i
		}
	}
	for _, pattern := range d.Patterns {
		var terms []term
		for _, axis := range slices.Sorted(maps.Keys(pattern)) {
			t := term{axis, make([]bool, len(choices[axis]))}
			for _, value := range pattern[axis] {
				if i, ok := indexes[axis][fold(value)]; ok {
					t.lists[i] = true
				}
			}
			terms = append(terms, t)
		}
		for i, t := range terms {
			others := slices.Concat(terms[:i], terms[i+1:])
			for value, listed := range t.lists {
				if listed {
					s.patterns[t.axis][value] = append(s.patterns[t.axis][value], others)
				}
			}
		}
	}
	return s
}

func (s *search) set(axis, value int) {
	s.row[axis], s.values[axis] = value, ""
	if value != unset {
		s.values[axis] = s.choices[axis][value]
	}
}

func (s *search) exhausted() bool { return s.steps > maxSteps }

// keep adds the row to the cases, and reports whether there is room for it.
func (s *search) keep() bool {
	s.steps += callSteps * len(s.row)
	s.rows = append(s.rows, slices.Clone(s.row))
	return len(s.rows) <= maxCases
}

// ask calls an exclusion on the row. The answer is sure only if it read no axis that has no value yet.
// Otherwise it stays unsure until the first such axis, which is returned, has one.
func (s *search) ask(excluded func(Point) bool) (sure bool, waitsFor int) {
	s.reads = reads{firstGuess: unset}
	answer := excluded(Point{def: s.def, values: s.values, reads: &s.reads})
	s.steps += callSteps * (1 + s.reads.count)
	return answer && s.reads.firstGuess == unset, s.reads.firstGuess
}

// waiting returns the exclusions by the axis that they wait for. It reports false if one of them is sure
// to exclude every case that completes the row, so that a search can turn back early.
func (s *search) waiting() (map[int][]func(Point) bool, bool) {
	var byAxis map[int][]func(Point) bool
	for _, excluded := range s.def.Exclusions {
		sure, axis := s.ask(excluded)
		if sure {
			return nil, false
		}
		if byAxis == nil {
			byAxis = map[int][]func(Point) bool{}
		}
		byAxis[axis] = append(byAxis[axis], excluded)
	}
	return byAxis, true
}

// matched reports whether a Pattern that lists this value excludes the row with it.
func (s *search) matched(axis, value int) bool {
	return slices.ContainsFunc(s.patterns[axis][value], func(others []term) bool {
		return !slices.ContainsFunc(others, func(t term) bool {
			s.steps++
			return s.row[t.axis] == unset || !t.lists[s.row[t.axis]]
		})
	})
}

// viable lists the values that an axis without one can still take, given the exclusions that wait for it.
// The caller must not change the list.
func (s *search) viable(axis int, waiting []func(Point) bool) []int {
	s.steps += callSteps
	if len(waiting) == 0 && len(s.def.Patterns) == 0 {
		return s.all[axis]
	}
	s.steps += len(s.all[axis])
	values := slices.DeleteFunc(slices.Clone(s.all[axis]), func(value int) bool {
		s.set(axis, value)
		return s.matched(axis, value) || slices.ContainsFunc(waiting, func(excluded func(Point) bool) bool {
			sure, _ := s.ask(excluded)
			return sure
		})
	})
	s.set(axis, unset)
	return values
}

// product finds every case that is not excluded. The last axis changes fastest.
func product(s *search) error { return s.extend(0) }

func (s *search) extend(axis int) error {
	if axis == len(s.row) {
		if !s.keep() {
			return fmt.Errorf("it has more than %d cases; make it pairwise, or narrow it", maxCases)
		}
		return nil
	}
	if s.exhausted() {
		return errTooHard
	}
	waiting, possible := s.waiting()
	if !possible {
		return nil
	}
	for _, value := range s.viable(axis, waiting[axis]) {
		s.set(axis, value)
		if err := s.extend(axis + 1); err != nil {
			return err
		}
	}
	s.set(axis, unset)
	return nil
}
