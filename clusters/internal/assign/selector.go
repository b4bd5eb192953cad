package assign

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/hardware"
)

// Selector chooses machines by their labels, and ranks those that it may choose.
// The zero Selector matches every machine.
type Selector struct {
	hardware.Selector
	preferred []preference
	keys      []string     // every label that it looks at
	terms     []labels.Set // the matchLabels of each required term
}

type preference struct {
	term   hardware.Selector
	weight int
}

// NewSelector is [hardware.NewSelector], with the preferred terms of affinity for ranking.
func NewSelector(pairs anywhere.HardwareSelector, affinity *anywhere.HardwareAffinity) Selector {
	s := Selector{Selector: hardware.NewSelector(pairs, affinity), keys: slices.Collect(maps.Keys(pairs))}
	if affinity == nil {
		if len(pairs) > 0 {
			s.terms = []labels.Set{labels.Set(maps.Clone(pairs))}
		}
		return s
	}
	for _, term := range affinity.Required {
		if pairs := term.LabelSelector.MatchLabels; len(pairs) > 0 {
			s.terms = append(s.terms, maps.Clone(pairs))
		}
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

// counted returns the selector as EKS Anywhere sees it when it counts machines: the matchLabels of each
// required term that has any, each as a selector of its own. It does not look at expressions.
func (s Selector) counted() []Selector {
	terms := make([]Selector, len(s.terms))
	for i, pairs := range s.terms {
		terms[i] = NewSelector(anywhere.HardwareSelector(pairs), nil)
	}
	return terms
}

func (s Selector) count(machines []*hardware.Machine) (n int) {
	for _, m := range machines {
		if s.Matches(m.Labels) {
			n++
		}
	}
	return n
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
