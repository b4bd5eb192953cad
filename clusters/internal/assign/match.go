package assign

import (
	"maps"
	"slices"

	"github.com/seatrial/seatrial/clusters/hardware"
)

// matching shares out free machines among needs. It is a minimum-cost flow from needs to classes:
// as many machines as can be are given out, earlier needs first, and of all the ways to do that
// one with the highest total rank is chosen.
type matching struct {
	needs   []Need
	classes []*class
	options [][]int       // for each need, the classes that it may draw on
	given   []map[int]int // for each class, how many machines each need holds
	left    []int         // for each class, how many machines nobody holds
	missing []int         // for each need, how many machines it lacks
}

func match(needs []Need, free []*hardware.Machine) *matching {
	selectors := make([]Selector, len(needs))
	for n, need := range needs {
		selectors[n] = need.Demand.Selector
	}
	m := &matching{needs: needs, classes: classify(free, selectors), options: make([][]int, len(needs))}
	for c, class := range m.classes {
		m.given, m.left = append(m.given, map[int]int{}), append(m.left, len(class.machines))
		for n := range class.ranks {
			m.options[n] = append(m.options[n], c)
		}
	}
	for n, need := range needs {
		m.missing = append(m.missing, need.Count)
		for m.missing[n] > 0 {
			if !m.augment(n) {
				break
			}
		}
	}
	return m
}

// hop is the best way found to a need or a class: from where, and with what gain in rank.
type hop struct{ from, gain int }

// explore follows every chain of exchanges that starts at a need: it takes from a class, a need that
// holds machines of that class takes from another instead, and so on.
func (m *matching) explore(start int) (needs, classes map[int]hop) {
	needs, classes = map[int]hop{start: {from: -1}}, map[int]hop{}
	for queue := []int{start}; len(queue) > 0; queue = queue[1:] {
		n := queue[0]
		for _, c := range m.options[n] {
			ranks := m.classes[c].ranks
			gain := needs[n].gain + ranks[n]
			if known, seen := classes[c]; seen && known.gain >= gain {
				continue
			}
			classes[c] = hop{n, gain}
			for _, holder := range slices.Sorted(maps.Keys(m.given[c])) {
				if known, seen := needs[holder]; !seen || known.gain < gain-ranks[holder] {
					needs[holder] = hop{c, gain - ranks[holder]}
					queue = append(queue, holder)
				}
			}
		}
	}
	return needs, classes
}

// augment gives a need more machines along the best chain of exchanges, if there is one.
func (m *matching) augment(start int) bool {
	needs, classes := m.explore(start)
	// Among equal gains: disturb nobody, then leave the machines that others could use, then go by row.
	merit := func(c int) []int {
		direct := 0
		if classes[c].from == start {
			direct = 1
		}
		return []int{classes[c].gain, direct, -len(m.classes[c].ranks), -c}
	}
	end := -1
	for c := range classes {
		if m.left[c] > 0 && (end < 0 || slices.Compare(merit(c), merit(end)) > 0) {
			end = c
		}
	}
	if end < 0 {
		return false
	}
	amount := min(m.missing[start], m.left[end])
	for n := classes[end].from; n != start; n = classes[needs[n].from].from {
		amount = min(amount, m.given[needs[n].from][n])
	}
	m.missing[start] -= amount
	m.left[end] -= amount
	for c := end; ; {
		n := classes[c].from
		m.given[c][n] += amount
		if n == start {
			return true
		}
		c = needs[n].from
		if m.given[c][n] -= amount; m.given[c][n] == 0 {
			delete(m.given[c], n)
		}
	}
}

// machines returns the machines that each need was given, the best ranked first.
func (m *matching) machines() [][]*hardware.Machine {
	dealt := make([]int, len(m.classes))
	result := make([][]*hardware.Machine, len(m.needs))
	for n := range m.needs {
		options := slices.Clone(m.options[n])
		slices.SortStableFunc(options, func(a, b int) int { return m.classes[b].ranks[n] - m.classes[a].ranks[n] })
		for _, c := range options {
			result[n] = append(result[n], m.classes[c].machines[dealt[c]:][:m.given[c][n]]...)
			dealt[c] += m.given[c][n]
		}
	}
	return result
}

// shortage explains a need that was not met, by the needs and classes that its chains reach:
// together those ask for more than these hold.
func (m *matching) shortage(n int) (s Shortage, short bool) {
	if m.missing[n] == 0 {
		return s, false
	}
	s = Shortage{Need: m.needs[n], Missing: m.missing[n]}
	for _, c := range m.options[n] {
		s.Supply += len(m.classes[c].machines)
	}
	needs, classes := m.explore(n)
	delete(needs, n)
	for _, rival := range slices.Sorted(maps.Keys(needs)) {
		s.Rivals = append(s.Rivals, m.needs[rival])
	}
	for _, c := range slices.Sorted(maps.Keys(classes)) {
		for _, machine := range m.classes[c].machines {
			s.Hostnames = append(s.Hostnames, machine.Hostname)
		}
	}
	return s, true
}
