package assign

import (
	"fmt"
	"strings"

	"github.com/seatrial/seatrial/internal/plural"
)

// Purpose says why a group needs free machines.
type Purpose int

// A group needs machines to be created, to be added or enlarged by an update, and to roll.
const (
	Create Purpose = iota
	ScaleUp
	Surge
)

// Need is a number of free machines that a demand calls for.
type Need struct {
	Demand  Demand
	Purpose Purpose
	Count   int
}

// Shortage is a need that the free machines cannot meet, however they are shared out.
type Shortage struct {
	Need
	// Supply is how many free machines match the selector, and Missing how many more it would take.
	Supply, Missing int
	// Rivals are the other needs that draw on the same machines.
	Rivals []Need
	// Hostnames are all the free machines that this need or a rival could take.
	Hostnames []string
}

// RuleID returns hw-count, up-scale-count or up-surge, by the purpose.
func (s Shortage) RuleID() string {
	return [...]string{Create: "hw-count", ScaleUp: "up-scale-count", Surge: "up-surge"}[s.Purpose]
}

// Error names the role, the selector, the need and the supply, and any rivals.
func (s Shortage) Error() string {
	supply, otherwise := fmt.Sprint(s.Supply), "lower the count"
	if s.Purpose != Create {
		supply += " free"
	}
	if s.Purpose == Surge {
		otherwise = "upgrade with a lower maxSurge or InPlace"
	}
	text := fmt.Sprintf("%s needs %s, and the inventory has %s", s.Demand, s.amount(), supply)
	if len(s.Rivals) > 0 {
		total := s.Count
		var rivals []string
		for _, rival := range s.Rivals {
			total += rival.Count
			rivals = append(rivals, fmt.Sprintf("%s (%s)", rival.Demand, rival.amount()))
		}
		text += fmt.Sprintf(", but it competes with %s for %s: together they need %d and have %d",
			abridge(rivals), abridge(s.Hostnames), total, len(s.Hostnames))
	}
	return fmt.Sprintf("%s; add %s, or %s", text, plural.Of(s.Missing, "matching machine"), otherwise)
}

func (n Need) amount() string {
	switch n.Purpose {
	case ScaleUp:
		return fmt.Sprintf("%s with %s", plural.Of(n.Count, "more machine"), n.Demand.Selector)
	case Surge:
		return fmt.Sprintf("%s with %s to roll", plural.Of(n.Count, "spare machine"), n.Demand.Selector)
	}
	return fmt.Sprintf("%s with %s", plural.Of(n.Count, "machine"), n.Demand.Selector)
}

func abridge(names []string) string {
	const shown = 6
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown-1], ", "), len(names)-shown+1)
}
