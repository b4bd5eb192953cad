package compare

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/framework/verify/internal/generated"
)

// slot is one of the generated values in a field.
type slot struct {
	place
	n int
}

func (s slot) item() Item { return Item{Kind: s.kind, Name: s.name} }

// draws holds the generated values of a state.
type draws map[slot]string

func (d draws) slots() []slot {
	secretsFirst := func(s slot) int { return map[bool]int{false: 1}[s.kind == "Secret"] }
	return slices.SortedFunc(maps.Keys(d), func(a, b slot) int {
		return cmp.Or(secretsFirst(a)-secretsFirst(b), cmp.Compare(a.kind, b.kind), cmp.Compare(a.name, b.name), cmp.Compare(a.path, b.path), a.n-b.n)
	})
}

// Masked returns texts with a mark in place of each value that is generated in a state.
func (m *Model) Masked(s State, texts []string) []string {
	if strings.Join(texts, "") == "" {
		return nil
	}
	_, drawn := m.mask(s)
	masked := slices.Clone(texts)
	for _, at := range drawn.slots() {
		for i, text := range masked {
			masked[i] = strings.ReplaceAll(text, drawn[at], generated.Mark)
		}
	}
	return masked
}

// agree reports whether two slots hold the same value in all clean runs, or another one in all. known is false if neither is so.
func (m *Model) agree(stepA int, a slot, stepB int, b slot) (same, known bool) {
	equal, unequal := 0, 0
	for _, run := range m.drawn {
		switch {
		case max(stepA, stepB) >= len(run):
		case run[stepA][a] == "" || run[stepB][b] == "":
			return false, false
		case run[stepA][a] == run[stepB][b]:
			equal++
		default:
			unequal++
		}
	}
	return equal > 0, (equal > 0) != (unequal > 0)
}

// Copies lists the generated values of a state that differ from each other, although at that step of the clean runs one is a copy of the other.
func (m *Model) Copies(step int, got State) (found []Difference) {
	_, drawn := m.mask(got)
	slots := drawn.slots()
	for i, s := range slots {
		j := slices.IndexFunc(slots[:i], func(first slot) bool {
			same, known := m.agree(step, first, step, s)
			return same && known
		})
		if j >= 0 && drawn[slots[j]] != drawn[s] {
			found = append(found, About(s.item(), s.path, Value, fmt.Sprintf("its generated value is not that of %s %q %s", slots[j].kind, slots[j].name, slots[j].path)))
		}
	}
	return found
}

// Changes lists the generated values that change between two states of one run and not between those steps of the clean runs, or the other way round.
func (m *Model) Changes(from int, before State, to int, after State) (found []Difference) {
	_, was := m.mask(before)
	_, is := m.mask(after)
	for _, s := range is.slots() {
		switch same, known := m.agree(from, s, to, s); {
		case !known || was[s] == "" || same == (was[s] == is[s]):
		case same:
			found = append(found, About(s.item(), s.path, Value, "its generated value has changed, and should have stayed"))
		default:
			found = append(found, About(s.item(), s.path, Value, "its generated value has stayed, and should have changed"))
		}
	}
	return found
}

// Redrawn lists the fields whose generated values differ between two states of one run.
func (m *Model) Redrawn(before, after State) (found []Difference) {
	m = m.OfAnyLength()
	_, was := m.mask(before)
	_, is := m.mask(after)
	for _, s := range is.slots() {
		if was[s] != "" && was[s] != is[s] {
			found = append(found, About(s.item(), s.path, Value, "its generated value has changed"))
		}
	}
	return slices.CompactFunc(found, func(a, b Difference) bool { return a.Mismatch == b.Mismatch })
}
