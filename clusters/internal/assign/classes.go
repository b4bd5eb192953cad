package assign

import (
	"encoding/binary"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/seatrial/seatrial/clusters/hardware"
)

// class is a set of machines that no selector tells apart. Matching works on classes, so its cost
// does not grow with the number of machines.
type class struct {
	machines []*hardware.Machine // in the order of the inventory
	// ranks holds, for each selector that matches, the rank that it gives.
	ranks map[int]int
}

// fewKeys is how many keys are looked up one by one. That is much faster than going through a machine's labels.
const fewKeys = 16

// classify sorts machines into classes, in the order of their first members.
func classify(machines []*hardware.Machine, selectors []Selector) []*class {
	watched := sets.New[string]()
	for _, s := range selectors {
		watched.Insert(s.keys...)
	}
	sorted := sets.List(watched)
	var (
		classes   []*class
		byLabels  = map[string]*class{} // spares asking every selector about every machine
		byVerdict = map[string]*class{}
		id        []byte
	)
	for _, m := range machines {
		keys := sorted
		if len(keys) > fewKeys {
			keys = slices.DeleteFunc(slices.Sorted(maps.Keys(m.Labels)), func(key string) bool { return !watched.Has(key) })
		}
		id = id[:0]
		for _, key := range keys {
			if value, has := m.Labels[key]; has {
				id = appendField(appendField(id, key), value)
			}
		}
		c := byLabels[string(id)]
		if c == nil {
			ranks, verdict := judge(m, selectors)
			if c = byVerdict[verdict]; c == nil {
				c = &class{ranks: ranks}
				byVerdict[verdict], classes = c, append(classes, c)
			}
			byLabels[string(id)] = c
		}
		c.machines = append(c.machines, m)
	}
	return classes
}

func appendField(id []byte, field string) []byte {
	return append(binary.AppendUvarint(id, uint64(len(field))), field...)
}

// judge returns the ranks that the matching selectors give a machine, and the same as a map key.
func judge(m *hardware.Machine, selectors []Selector) (map[int]int, string) {
	ranks := map[int]int{}
	var verdict []byte
	for i, s := range selectors {
		if s.Matches(m.Labels) {
			ranks[i] = s.rank(m.Labels)
			verdict = binary.AppendVarint(binary.AppendVarint(verdict, int64(i)), int64(ranks[i]))
		}
	}
	return ranks, string(verdict)
}
