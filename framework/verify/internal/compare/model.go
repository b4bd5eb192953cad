package compare

import (
	"slices"
	"strings"

	"github.com/seatrial/seatrial/framework/internal/object/diff"
	"github.com/seatrial/seatrial/framework/verify/internal/generated"
)

// Model knows what an operator generates. The zero value knows of nothing.
type Model struct {
	names  map[string]generated.Patterns // by kind
	values map[place]generated.Patterns
	// varying has the objects with any of those, as places without a path.
	varying map[place]bool
	// drawn holds the generated values of each clean run, step by step.
	drawn [][]draws
}

// place is a field of an object.
type place struct{ kind, name, path string }

// Learn takes the states of clean runs, step by step. The first run is the longest.
func Learn(runs [][]State) *Model {
	m := &Model{names: map[string]generated.Patterns{}, values: map[place]generated.Patterns{}, varying: map[place]bool{}}
	for _, learn := range []func([]State){m.learnNames, m.learnValues} {
		for step := range runs[0] {
			var states []State
			for _, run := range runs {
				if step < len(run) {
					states = append(states, run[step])
				}
			}
			learn(states)
		}
	}
	for _, run := range runs {
		steps := make([]draws, len(run))
		for step, state := range run {
			_, steps[step] = m.mask(state)
		}
		m.drawn = append(m.drawn, steps)
	}
	return m
}

func (m *Model) learnNames(states []State) {
	samples := map[int][]generated.Sample{}
	first := states[0].Own()
	for _, other := range states[1:] {
		left := pair(first, other.Own(), namesakes)
		for _, p := range pair(left.missing, left.extra, func(a, b Item) bool { return a.Kind == b.Kind }).pairs {
			i := slices.IndexFunc(first, func(item Item) bool { return item.UID == p[0].UID })
			samples[i] = append(samples[i], generated.Sample{Text: p[1].Name})
		}
	}
	for i, item := range first {
		m.names[item.Kind] = m.names[item.Kind].With(generated.Learn(append([]generated.Sample{{Text: item.Name}}, samples[i]...)))
	}
}

func (m *Model) learnValues(states []State) {
	first := m.renamed(states[0])
	pairings := make([]pairing, len(states))
	for i, other := range states[1:] {
		pairings[i+1] = pair(first, m.renamed(other), namesakes)
	}
	for _, item := range first {
		samples := map[string][]generated.Sample{}
		for i, pairing := range pairings {
			j := slices.IndexFunc(pairing.pairs, func(p [2]Item) bool { return p[0].UID == item.UID })
			if j < 0 {
				continue
			}
			for _, p := range diff.Pairs(item.Fields, pairing.pairs[j][1].Fields) {
				want, wantIsText := textOf(p.Want.Real)
				if got, gotIsText := textOf(p.Got.Real); wantIsText && gotIsText {
					if samples[p.Path] == nil {
						samples[p.Path] = []generated.Sample{{Text: want, IsVersion: states[0].isVersion}}
					}
					samples[p.Path] = append(samples[p.Path], generated.Sample{Text: got, IsVersion: states[i].isVersion})
				}
			}
		}
		for path, texts := range samples {
			at := place{item.Kind, item.Name, anyIndex(path)}
			if m.values[at] = m.values[at].With(generated.Learn(texts)); len(m.values[at]) > 0 {
				m.varying[place{kind: item.Kind, name: item.Name}] = true
			}
		}
	}
}

// anyIndex lets what is known of one entry of a list hold for the others, which may come to stand in its place.
func anyIndex(path string) string { return index.ReplaceAllLiteralString(path, "[]") }

// Name returns a name of a [State] without what the operator has generated in it.
func (m *Model) Name(kind, name string) string {
	name, _ = m.names[kind].Mask(name)
	return name
}

// Generates reports whether there is something generated in a field of an item.
func (m *Model) Generates(item Item, path string) bool {
	return len(m.values[place{item.Kind, m.Name(item.Kind, item.Name), anyIndex(path)}]) > 0
}

func (m *Model) renamed(s State) []Item {
	items := slices.Clone(s.Items)
	for i, item := range items {
		items[i].Name = m.Name(item.Kind, item.Name)
	}
	return items
}

// mask returns the items with a mark in place of each generated value, and those values.
func (m *Model) mask(s State) ([]Item, draws) {
	items, drawn := m.renamed(s), draws{}
	for i, item := range items {
		if !m.varying[place{kind: item.Kind, name: item.Name}] {
			continue
		}
		alone := !item.Bystander && !slices.ContainsFunc(items, func(other Item) bool { return other.UID != item.UID && namesakes(item, other) })
		items[i].Fields, _ = diff.Rewrite("", item.Fields, func(path string, value any) any {
			return rewriteLeaf(value, func(text string) string {
				masked, values := m.values[place{item.Kind, item.Name, anyIndex(path)}].Mask(text)
				for n, value := range values {
					if alone && item.Origin != Kubernetes {
						drawn[slot{place{item.Kind, item.Name, path}, n}] = value
					}
				}
				return masked
			})
		}).(map[string]any)
	}
	return items, drawn
}

// Differences compares two states, apart from what is generated in them.
func (m *Model) Differences(want, got State) (found []Difference) {
	wantItems, _ := m.mask(want)
	gotItems, _ := m.mask(got)
	p := pair(wantItems, gotItems, namesakes)
	for _, item := range p.missing {
		found = append(found, differenceOf(item, Missing, diff.Mismatch{Want: "it to exist", Got: diff.Absent}))
	}
	for _, item := range p.extra {
		found = append(found, differenceOf(item, Extra, diff.Mismatch{Want: diff.Absent, Got: "one more"}))
	}
	for _, both := range p.pairs {
		found = append(found, fieldDifferences(both[0], both[0].Fields, both[1].Fields)...)
	}
	// A state that is compared with one of another generation may quote its own.
	return slices.DeleteFunc(found, func(d Difference) bool { return d.quotes(want.Generation, got.Generation) })
}

// quotes reports whether two values differ in nothing but one number that is named as a generation.
func (d Difference) quotes(wantNumber, gotNumber int64) bool {
	want, _ := textOf(d.want)
	got, _ := textOf(d.got)
	from, _ := textOf(wantNumber)
	to, _ := textOf(gotNumber)
	return from != to && generation.MatchString(d.Field+want) && want != "" && strings.ReplaceAll(want, from, to) == strings.ReplaceAll(got, from, to) && want != got
}
