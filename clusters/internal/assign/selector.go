package assign

import (
	"maps"
	"slices"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/hardware"
)

// Selector chooses machines by their labels, and ranks those that it may choose.
// The zero Selector matches every machine.
type Selector struct {
	hardware.Selector
	preferred []preference
	keys      []string // every label that it looks at
}

type preference struct {
	term   hardware.Selector
	weight int
}

// NewSelector is [hardware.NewSelector], with the preferred terms of affinity for ranking.
func NewSelector(pairs anywhere.HardwareSelector, affinity *anywhere.HardwareAffinity) Selector {
	s := Selector{Selector: hardware.NewSelector(pairs, affinity), keys: slices.Collect(maps.Keys(pairs))}
	if affinity == nil {
		return s
	}
	for _, term := range affinity.Required {
		s.keys = append(s.keys, keysOf(term)...)
	}
	for _, weighted := range affinity.Preferred {
		term := weighted.HardwareAffinityTerm
		alone := &anywhere.HardwareAffinity{Required: []anywhere.HardwareAffinityTerm{term}}
		s.preferred = append(s.preferred, preference{hardware.NewSelector(nil, alone), int(weighted.Weight)})
		s.keys = append(s.keys, keysOf(term)...)
	}
	return s
}

func keysOf(term anywhere.HardwareAffinityTerm) []string {
	keys := slices.Collect(maps.Keys(term.LabelSelector.MatchLabels))
	for _, expression := range term.LabelSelector.MatchExpressions {
		keys = append(keys, expression.Key)
	}
	return keys
}

// rank adds up the weights of the preferred terms that match.
func (s Selector) rank(machine map[string]string) int {
	total := 0
	for _, p := range s.preferred {
		if p.term.Matches(machine) {
			total += p.weight
		}
	}
	return total
}
