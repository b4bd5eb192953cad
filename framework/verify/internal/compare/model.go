package compare

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/seatrial/seatrial/framework/internal/object/diff"
	"github.com/seatrial/seatrial/framework/verify/internal/generated"
)

// Model knows what an operator generates. The zero value knows of nothing.
type Model struct {
	patterns map[place]generated.Patterns
	// steady are the lines that all clean runs agree on. They are not generated, even if they fit the pattern of one beside them.
	steady sets.Set[line]
	// bytes are the places that hold no text, though a few random bytes may happen to read as one.
	bytes sets.Set[place]
	// keyed has the objects with a generated key, and varying those with a generated value.
	keyed, varying sets.Set[place]
	// drawn holds the generated values of each clean run, step by step.
	drawn [][]draws
}

// place is a field of an object. Without a path it is the object, and without a name too it is the names of a kind.
type place struct{ kind, name, path string }

type line struct {
	place
	text string
}

func (item Item) whole() place { return place{kind: item.Kind, name: item.Name} }

func (item Item) at(path string) place { return place{item.Kind, item.Name, AnyIndex(path)} }

var index = regexp.MustCompile(`\[\d+\]`)

// AnyIndex lets what is known of one entry of a list hold for the others, which may come to stand in its place.
func AnyIndex(path string) string { return index.ReplaceAllLiteralString(path, "[]") }

// Name returns a name of a [State] without what the operator has generated in it.
func (m *Model) Name(kind, name string) string {
	name, _ = m.maskAt(place{kind: kind}, name)
	return name
}

// Generates reports whether there is something generated in a field of an item.
func (m *Model) Generates(item Item, path string) bool {
	item.Name = m.Name(item.Kind, item.Name)
	return len(m.patterns[item.at(path)]) > 0
}

// SameEffect reports whether two writes have given the same fields the same values, apart from an order and from what is generated.
func (m *Model) SameEffect(a, b []Difference) bool {
	return slices.EqualFunc(a, b, func(a, b Difference) bool {
		return a.Field == b.Field && (a.Nature == Order && b.Nature == Order || diff.Same(a.got, b.got) || m.sameButGenerated(a, b))
	})
}

func (m *Model) sameButGenerated(a, b Difference) bool {
	masked := func(d Difference) (string, bool) {
		text, isText := textOf(d.got)
		text, _ = m.maskAt(Item{Kind: d.Kind, Name: m.Name(d.Kind, d.Name)}.at(d.Field), Timeless(Text(text)))
		return text, isText
	}
	first, firstIsText := masked(a)
	second, secondIsText := masked(b)
	return firstIsText && secondIsText && first == second
}

// OfAnyLength returns a model for the objects of another release, which may have drawn longer or shorter passwords.
func (m *Model) OfAnyLength() *Model {
	wider := *m
	wider.patterns = maps.Clone(m.patterns)
	for at, patterns := range m.patterns {
		wider.patterns[at] = patterns.OfAnyLength()
	}
	return &wider
}

// maskAt returns a text with a mark in place of each generated value, and those values.
func (m *Model) maskAt(at place, text string) (masked string, values []string) {
	if len(m.patterns[at]) == 0 {
		return text, nil
	}
	lines := strings.Split(m.asLearnt(at, text), "\n")
	for i, l := range lines {
		if !m.steady.Has(line{at, l}) {
			var found []string
			lines[i], found = m.patterns[at].Mask(l)
			values = append(values, found...)
		}
	}
	return strings.Join(lines, "\n"), values
}

func (m *Model) asLearnt(at place, text string) string {
	if m.bytes.Has(at) && text != "" && !digested.MatchString(text) && !generated.Chosen(text) {
		return digest(text)
	}
	return text
}

// Renamed returns an item with a mark in place of what is generated in its name and its keys.
func (m *Model) Renamed(item Item) Item {
	if item.Name = m.Name(item.Kind, item.Name); m.keyed.Has(item.whole()) {
		item.Fields, _ = rewriteKeys("", item.Fields, func(path, key string) string {
			key, _ = m.maskAt(item.keysAt(path), key)
			return key
		}).(map[string]any)
	}
	return item
}

func (m *Model) renamed(s State) []Item {
	items := slices.Clone(s.Items)
	for i, item := range items {
		items[i] = m.Renamed(item)
	}
	return items
}

// mask returns the items with a mark in place of each generated value, and those values.
func (m *Model) mask(s State) ([]Item, draws) {
	items, drawn := m.renamed(s), draws{}
	for i, item := range items {
		if !m.varying.Has(item.whole()) {
			continue
		}
		alone := !item.Bystander && !slices.ContainsFunc(items, func(other Item) bool { return other.UID != item.UID && namesakes(item, other) })
		items[i].Fields = rewriteTexts(item.Fields, func(path, text string) string {
			masked, values := m.maskAt(item.at(path), text)
			for n, value := range values {
				if alone && item.Origin != Kubernetes {
					drawn[slot{place{item.Kind, item.Name, path}, n}] = value
				}
			}
			return masked
		})
	}
	return items, drawn
}

func rewriteTexts(fields map[string]any, change func(path, text string) string) map[string]any {
	fields, _ = diff.Rewrite("", fields, func(path string, value any) any {
		return rewriteLeaf(value, func(text string) string { return change(path, text) })
	}).(map[string]any)
	return fields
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

var generation = regexp.MustCompile(`(?i)generation|revision`)

// quotes reports whether two values differ in nothing but one number that is named as a generation.
func (d Difference) quotes(wantNumber, gotNumber int64) bool {
	want, _ := textOf(d.want)
	got, _ := textOf(d.got)
	from, _ := textOf(wantNumber)
	to, _ := textOf(gotNumber)
	return from != to && generation.MatchString(d.Field+want) && want != "" && strings.ReplaceAll(want, from, to) == strings.ReplaceAll(got, from, to) && want != got
}
