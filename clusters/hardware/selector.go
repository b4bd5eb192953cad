package hardware

import (
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
)

// Selector tells which machines a machine config may take. The zero Selector matches every machine.
type Selector struct {
	pairs    map[string]string
	required []labels.Selector
}

// NewSelector returns the selector of a machine config. A machine must have all of pairs and, if
// affinity has required terms, match one of them. A term that is malformed matches nothing.
func NewSelector(pairs anywhere.HardwareSelector, affinity *anywhere.HardwareAffinity) Selector {
	s := Selector{pairs: maps.Clone(pairs)}
	if affinity == nil {
		return s
	}
	for _, term := range affinity.Required {
		compiled, err := metav1.LabelSelectorAsSelector(term.LabelSelector.DeepCopy())
		if err != nil {
			compiled = labels.Nothing()
		}
		s.required = append(s.required, compiled)
	}
	return s
}

// Matches reports whether a machine with these labels may be chosen.
func (s Selector) Matches(machine map[string]string) bool {
	for key, want := range s.pairs {
		if got, ok := machine[key]; !ok || got != want {
			return false
		}
	}
	return len(s.required) == 0 || slices.ContainsFunc(s.required, func(term labels.Selector) bool {
		return term.Matches(labels.Set(machine))
	})
}

// String returns what the selector requires, such as "type=cp" or "rack=a or rack=b,ssd". It is the
// same for selectors that differ only in order, in preferences, or in being written as an affinity.
func (s Selector) String() string {
	const anything = "any labels"
	pairs := labels.Set(s.pairs).String()
	var terms []string
	for _, term := range s.required {
		text := strings.Trim(pairs+","+term.String(), ",")
		if _, valid := term.Requirements(); !valid {
			text = "a malformed term"
		} else if text == "" {
			return anything
		}
		terms = append(terms, text)
	}
	slices.Sort(terms)
	switch {
	case len(terms) > 0:
		return strings.Join(slices.Compact(terms), " or ")
	case pairs != "":
		return pairs
	}
	return anything
}
