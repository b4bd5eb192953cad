package assign

import (
	"fmt"
	"slices"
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
	// Taken is how many more machines match the selector, and have another owner.
	Taken int

	// insisted says why EKS Anywhere asks for the machines, where the cluster could do without them.
	insisted string
}

// RuleID returns hw-count, up-scale-count or up-surge, by the purpose.
func (s Shortage) RuleID() string {
	return [...]string{Create: "hw-count", ScaleUp: "up-scale-count", Surge: "up-surge"}[s.Purpose]
}

// Error names the role, the selector, the need and the supply, any rivals, and the fields that call for a spare.
func (s Shortage) Error() string {
	text, otherwise := s.facts(), "lower the count"
	if s.insisted != "" {
		text += "; " + s.insisted
	}
	if s.Purpose == Surge {
		otherwise = s.Demand.otherWayToRoll()
		if len(s.Demand.Causes) > 0 && s.insisted == "" {
			text += "; it rolls because of " + fields(s.Demand.Causes)
		}
	}
	return fmt.Sprintf("%s; add %s, or %s", text, plural.Of(s.Missing, "matching machine"), otherwise)
}

func (s Shortage) facts() string {
	text := fmt.Sprintf("%s needs %s, and the inventory has %d", s.Demand, s.amount(), s.Supply)
	if s.Purpose != Create || s.Taken > 0 {
		text += " free"
	}
	if s.Taken > 0 {
		text += fmt.Sprintf(" and %d with another owner", s.Taken)
	}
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
	return text
}

// otherWayToRoll is the remedy for a missing spare, other than adding one. InPlace brings a machine nothing but a new version.
func (d Demand) otherWayToRoll() string {
	switch {
	case d.InPlace:
		return "make the change together with a new Kubernetes version"
	case slices.ContainsFunc(d.Causes, Cause.isVersion):
		return "upgrade with a lower maxSurge or InPlace"
	}
	return "upgrade with a lower maxSurge"
}

// path is the field to point at: the change that calls for the machines, as the strategy is seldom stated.
func (s Shortage) path() string {
	switch d := s.Demand; {
	case s.Purpose == Surge && len(d.Causes) > 0:
		return d.Causes[0].Path
	case s.Purpose == Surge:
		return d.Path + ".upgradeRolloutStrategy"
	case len(d.resized) > 0 && d.resized[0].Path != d.Path:
		return d.resized[0].Path
	}
	return s.Demand.Path + ".count"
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
