// Package tree merges the formats whose parameters nest. Each format reads its text into
// [param.Node]s and writes them back; the merge between the two is the same for all.
package tree

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

// maxDepth bounds nesting, and with it recursion and indentation.
const maxDepth = 200

func tooDeep(line int) error {
	return param.Errorf(line, "", "values nest more than %d levels deep", maxDepth)
}

// syntax is what one tree format has of its own. Its text has LF line endings.
type syntax interface {
	read(text string) (*param.Node, error)
	// write returns what the edits made to root do to text, which it was read from.
	write(text string, root *param.Node) (revision, error)
	// scalar reads a value as the format would after a key, or returns nil.
	scalar(text string) *param.Node
}

type document struct {
	syntax
	param.Envelope
	original, text string
	root           *param.Node
	// compounds has an entry for each map that a name was looked up in.
	compounds map[*param.Node]*compounds
}

func parse(s syntax, original string) (*document, error) {
	envelope, text, err := param.Open(original)
	if err != nil {
		return nil, err
	}
	text = strings.ReplaceAll(text, "\r\n", "\n")
	root, err := s.read(text)
	if err != nil {
		return nil, err
	}
	return &document{s, envelope, original, text, root, map[*param.Node]*compounds{}}, nil
}

func (d *document) Root() *param.Node { return d.root }

func (d *document) Subject(func(string) bool) *param.Node { return d.root }

func (d *document) result() (string, error) {
	if !d.root.Edited {
		return d.original, nil
	}
	r, err := d.write(d.text, d.root)
	if err != nil {
		return "", err
	}
	return d.BOM + r.apply(d.original[len(d.BOM):], cmp.Or(d.EOL, "\n")), nil
}

func (d *document) Merge(overlay param.Document, onlyMissing bool) (string, error) {
	o := overlay.(*document)
	d.EOL = cmp.Or(d.EOL, o.EOL)
	_, nullIsValue := d.syntax.(interface{ keepsNull() })
	merger{onlyMissing, nullIsValue}.merge(d.root, o.root)
	return d.result()
}

type merger struct{ onlyMissing, nullIsValue bool }

func (m merger) merge(base, overlay *param.Node) {
	if base.Element {
		m.chooseContent(base, overlay)
	}
	for f := range overlay.Fields() {
		switch present := base.Get(f.Key); {
		case present != nil && present.Kind == param.Map && f.Value.Kind == param.Map && !present.Whole && !f.Value.Whole:
			m.merge(present, f.Value)
			base.Edited = base.Edited || present.Edited
		case present != nil && m.onlyMissing:
		case f.Value.Kind == param.Null && !m.nullIsValue:
			if present != nil {
				base.Set(f.Key, nil)
			}
		case !param.Equal(present, f.Value):
			m.dropNulls(f.Value)
			base.Set(f.Key, f.Value)
		}
	}
}

// dropNulls removes the deletions from a map that has nothing to delete from.
func (m merger) dropNulls(n *param.Node) {
	for f := range n.Fields() {
		if f.Value.Kind == param.Null && !m.nullIsValue {
			n.Set(f.Key, nil)
			continue
		}
		m.dropNulls(f.Value)
		n.Edited = n.Edited || f.Value.Edited
	}
}

// chooseContent settles an XML element that holds text on one side and elements on the other.
func (m merger) chooseContent(base, overlay *param.Node) {
	hasText := func(n *param.Node) bool { return n.Get(param.TextKey) != nil }
	drop := func(n *param.Node, keys ...string) {
		for _, key := range keys {
			n.Set(key, nil)
		}
	}
	ours, theirs := children(base), children(overlay)
	switch {
	case m.onlyMissing && len(ours) == 0 && hasText(base):
		drop(overlay, theirs...)
	case m.onlyMissing:
		drop(overlay, param.TextKey)
	case hasText(overlay) && len(theirs) == 0:
		drop(base, ours...)
	case hasText(base) && len(ours) == 0 && !hasText(overlay) && (len(theirs) > 0 || overlay.Len() == 0):
		drop(base, param.TextKey)
	}
}

// children returns the names of the elements in an XML element.
func children(n *param.Node) []string {
	var keys []string
	for f := range n.Fields() {
		if !isAttributeOrText(f.Key) {
			keys = append(keys, f.Key)
		}
	}
	return keys
}

// lineIndex turns offsets into line numbers.
type lineIndex []int

func indexLines(text string) lineIndex {
	index := lineIndex{0}
	for line := range strings.Lines(text) {
		if strings.HasSuffix(line, "\n") {
			index = append(index, index[len(index)-1]+len(line))
		}
	}
	return index
}

func (x lineIndex) line(offset int) int { return sort.SearchInts(x, offset+1) }

func join(path []string, key string) string {
	return strings.Join(append(slices.Clip(path), key), ".")
}
