package results

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// Tally counts the cases that have one value of one axis.
type Tally struct {
	Axis  string `json:"axis"`
	Value string `json:"value"`
	Counts
}

// Tallies counts the cases by value, axis by axis. Where the jobs differ in backend or
// Kubernetes version, those follow as two more axes, under the names of their variables.
func (s *Suite) Tallies() [][]Tally { return tallies(s.Axes, s.Cases) }

func tallies(axes []string, cases []Case) [][]Tally {
	var all [][]Tally
	for _, axis := range axes {
		all = append(all, tally(axis, cases, func(c Case) string { return c.Values[axis] }))
	}
	for _, t := range [][]Tally{
		tally("SEATRIAL_BACKEND", cases, func(c Case) string { return cmp.Or(c.Place.Backend, "default") }),
		tally("SEATRIAL_K8S_VERSION", cases, func(c Case) string { return cmp.Or(c.Place.K8sVersion, "default") }),
	} {
		if len(t) > 1 {
			all = append(all, t)
		}
	}
	return all
}

func tally(axis string, cases []Case, value func(Case) string) []Tally {
	byValue := map[string]Tally{}
	for _, c := range cases {
		t := byValue[value(c)]
		t.Axis, t.Value = axis, value(c)
		t.Add(c.Status)
		byValue[t.Value] = t
	}
	return slices.SortedFunc(maps.Values(byValue), func(a, b Tally) int { return CompareNaturally(a.Value, b.Value) })
}

// suspects finds the values that all failures share while a case with another value passes,
// those that fail most often first. Only cases that ran are evidence, and one failure is no pattern.
func (s *Suite) suspects() []Tally {
	var total Counts
	ran := slices.DeleteFunc(slices.Clone(s.Cases), func(c Case) bool { return c.NotRun || c.Status == Skip })
	for _, c := range ran {
		total.Add(c.Status)
	}
	if total.Failed < 2 {
		return nil
	}
	// A backend or version is suspect only if a case that failed on it passed on another.
	failed := map[string]bool{}
	for _, c := range ran {
		failed[c.Name] = failed[c.Name] || c.Status == Fail
	}
	twins := slices.DeleteFunc(slices.Clone(ran), func(c Case) bool { return !failed[c.Name] })
	differs := map[string]bool{}
	for _, axis := range tallies(nil, twins) {
		differs[axis[0].Axis] = true
	}
	var suspects []Tally
	for _, t := range slices.Concat(tallies(s.Axes, ran)...) {
		if t.Failed == total.Failed && t.Passed < total.Passed && (differs[t.Axis] || slices.Contains(s.Axes, t.Axis)) {
			suspects = append(suspects, t)
		}
	}
	slices.SortStableFunc(suspects, func(a, b Tally) int { return cmp.Compare(a.Passed, b.Passed) })
	return suspects
}

// CompareNaturally orders text with its numbers by size, so that 1.9 comes before 1.10.
func CompareNaturally(a, b string) int {
	const digits = "0123456789"
	x, y := a, b
	for x != "" && y != "" {
		if !isDigit(x[0]) || !isDigit(y[0]) {
			if x[0] != y[0] {
				return cmp.Compare(x[0], y[0])
			}
			x, y = x[1:], y[1:]
			continue
		}
		restX, restY := strings.TrimLeft(x, digits), strings.TrimLeft(y, digits)
		m, n := strings.TrimLeft(x[:len(x)-len(restX)], "0"), strings.TrimLeft(y[:len(y)-len(restY)], "0")
		if order := cmp.Or(cmp.Compare(len(m), len(n)), cmp.Compare(m, n)); order != 0 {
			return order
		}
		x, y = restX, restY
	}
	return cmp.Or(cmp.Compare(len(x), len(y)), cmp.Compare(a, b))
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }
