package lines

import (
	"cmp"
	"slices"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

// merger merges one overlay into a document.
type merger struct {
	*document
	overlay     *document
	onlyMissing bool
	// items holds, for each list that the overlay appends to, the base's lines by their items.
	items map[id]map[string]*line
	// floor is the number of the last include that the overlay has had so far. What follows it there follows it here.
	floor int
}

func (d *document) Merge(overlay param.Document, onlyMissing bool) (string, error) {
	o := overlay.(interface{ plain() *document }).plain()
	d.EOL = cmp.Or(d.EOL, o.EOL)
	m := &merger{document: d, overlay: o, onlyMissing: onlyMissing, items: map[id]map[string]*line{}}
	for _, group := range m.steps() {
		if m.appends(group[0]) {
			m.extend(group[0])
		} else {
			m.patch(group)
		}
	}
	for l := range o.all {
		if l.role == include && len(d.params[l.id()]) == 0 {
			d.append(d.adopt(l))
		}
	}
	if err := d.names.settle(nil); err != nil {
		return "", err
	}
	return d.text(), nil
}

func (m *merger) appends(l *line) bool {
	return l.repeats == loads || l.repeats == addsUp && m.onlyMissing
}

// steps returns the overlay's lines that count: each alone if it is appended, or else with the others of
// its parameter. Those that it sets in rival sections come last, in the order in which they win.
func (m *merger) steps() [][]*line {
	var alone, rivalled [][]*line
	for l := range m.overlay.all {
		switch group := m.overlay.params[l.id()]; {
		case l.role != parameter:
		case m.appends(l):
			alone = append(alone, []*line{l})
		case l != m.overlay.placeOf(l), m.onlyMissing && m.has(l):
		case len(m.overlay.names.rivals(l)) > 0:
			rivalled = append(rivalled, group)
		default:
			alone = append(alone, group)
		}
	}
	slices.SortFunc(rivalled, func(a, b []*line) int { return cmp.Compare(lastNumber(a), lastNumber(b)) })
	return append(alone, rivalled...)
}

func lastNumber(group []*line) int { return group[len(group)-1].number }

// has reports whether the base sets l's parameter for all of l's readers.
func (m *merger) has(l *line) bool {
	return len(m.params[l.id()]) > 0 || slices.ContainsFunc(m.names.rivals(l), func(r rival) bool { return !r.narrower })
}

func (m *merger) patch(group []*line) {
	l := group[0]
	var kept []id // under add, the base's lines for some readers, which must still win for them
	m.set(group, m.overlay.sections[l.section][0].text, false, m.floor, func(r rival) bool {
		if m.onlyMissing && !r.added {
			kept = append(kept, r.id())
			return true
		}
		again := m.overlay.params[r.id()]
		return len(again) > 0 && (l.repeats != lastWins || lastNumber(again) > lastNumber(group))
	})
	for _, at := range slices.Compact(kept) {
		if lines := slices.Clone(m.params[at]); l.repeats == lastWins && lastNumber(lines) < lastNumber(m.params[l.id()]) {
			m.remove(lines)
			m.reopen(lines, "["+at.section+"]")
		}
	}
}

// extend adds a line to the list that it belongs to, unless the base has it.
func (m *merger) extend(l *line) {
	items := m.items[l.id()]
	if items == nil {
		items = map[string]*line{}
		for _, r := range m.names.rivals(l) {
			if !r.narrower && !r.added {
				items[r.item] = r.line
			}
		}
		for _, present := range m.params[l.id()] {
			items[present.item] = present
		}
		m.items[l.id()] = items
	}
	present := items[l.item]
	if present == nil {
		m.add([]*line{l}, m.overlay.sections[l.section][0].text)
		present = m.params[l.id()][len(m.params[l.id()])-1]
	}
	if l.readsFile {
		m.floor = max(m.floor, present.number)
	}
}
