package tree

import (
	"slices"
	"strings"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

type hclDocument struct {
	*document
	version *hclSyntax
}

func (d hclDocument) Merge(overlay param.Document, onlyMissing bool) (string, error) {
	o := overlay.(hclDocument)
	ours, theirs := d.version, o.version
	if ours.asHCL1 != nil && theirs.asHCL1 != nil && (ours.onlyHCL1 || theirs.onlyHCL1 || objectsMeet(d.root, o.root)) {
		d.root, o.root = ours.useHCL1(), theirs.useHCL1()
	}
	text, err := d.document.Merge(o.document, onlyMissing)
	if err == nil && ours.onlyHCL1 != theirs.onlyHCL1 {
		if _, err := (HCL{}).Parse(text); err != nil {
			base, over := 1, 2
			if theirs.onlyHCL1 {
				base, over = over, base
			}
			return "", param.Errorf(0, "", "only HCL %d reads it and only HCL %d reads the base, so neither reads the two together", over, base)
		}
	}
	return text, err
}

// objectsMeet reports whether one file has an object where the other has an object or a block. HCL 1
// merges the two, and Consul's files are full of them.
func objectsMeet(base, overlay *param.Node) bool {
	for f := range overlay.Fields() {
		ours, theirs := base.Get(f.Key), f.Value
		if ours != nil && ours.Kind == param.Map && theirs.Kind == param.Map && (ours.Whole || theirs.Whole || objectsMeet(ours, theirs)) {
			return true
		}
	}
	return false
}

func (d hclDocument) Update(updates []param.Update, declared func([]string) string) (string, error) {
	return d.update(updates, d.locate, d.assign(declared))
}

// Reach says why no parameter of this file could ever go by name. It returns nil if one could.
func (d hclDocument) Reach(name string) error {
	_, err := d.locate(name)
	return err
}

// locate resolves a name. Of the levels that the file lacks, it makes labels of those that must be.
func (d hclDocument) locate(name string) (route, error) {
	r, err := d.document.locate(name)
	if err != nil {
		return nil, err
	}
	known, n := d.existing(r)
	if known == len(r) || n.Kind != param.Map || d.inObject(r[:known]) {
		return r, nil
	}
	for i := known; i < len(r); i++ {
		if r[i].isIndex() && (i < len(r)-1 || i == known && !d.version.onlyHCL1) {
			return nil, param.Errorf(0, name, "a name cannot lead into a list; leave out %s, or quote it if it is a key or a label", r[i].text)
		}
	}
	if first := r[known]; hclOf(n) != nil && !d.version.onlyHCL1 && !isHCL2Name(first.text) {
		if d.version.asHCL1 == nil {
			return nil, param.Errorf(0, name, "HCL 2 cannot spell %q as the name of an attribute or a block", first.text)
		} else if !first.quoted {
			return nil, param.Errorf(0, name, "HCL 2 cannot spell %q as a name; quote it in the name if the file is HCL 1", first.text)
		}
	}
	if block := d.blockWith(n, r[known:]); block != "" {
		meant := slices.Concat(r[:known], route{{text: block}}, r[known+1:])
		return nil, param.Errorf(0, name, "the labels of the block are missing; did you mean %s? Quote %s if it is a label", meant, r[known+1].text)
	}
	return append(r[:known:known], d.labelled(n, r[known:])...), nil
}

// sampledBlocks bounds the blocks of one type that blockWith looks into.
const sampledBlocks = 16

// blockWith returns the key of a block in n whose type is the first level, and which holds what stands
// in the place of its label. It returns "" if there is none.
func (d hclDocument) blockWith(n *param.Node, levels route) string {
	if len(levels) < 2 || levels[1].quoted {
		return ""
	}
	byPrefix := d.compoundsOf(n).byPrefix
	if blocks := byPrefix[levels[0].text]; len(byPrefix[levels[:2].String()]) == 0 {
		for _, key := range blocks[:min(len(blocks), sampledBlocks)] {
			if block := n.Get(key); block != nil && block.Each()[0].Get(levels[1].text) != nil {
				return key
			}
		}
	}
	return ""
}

func (d hclDocument) inObject(r route) bool {
	n := d.root
	return slices.ContainsFunc(r, func(s segment) bool {
		n = n.Get(s.text)
		return hclOf(n) != nil && !isHCLBlock(n)
	})
}

// labelled joins new levels below n into blocks with labels. A block gets as many labels as the
// others of its type have, and takes as labels the segments that are quoted or are no identifiers.
func (d hclDocument) labelled(n *param.Node, levels route) route {
	labels, last := 0, len(levels)-1
	if others := d.compoundsOf(n).byPrefix[levels[0].text]; len(others) > 0 && strings.Count(others[0], param.Join) < last {
		labels = strings.Count(others[0], param.Join)
	}
	r := route{levels[0]}
	for i := 1; i <= last; i++ {
		if s := levels[i]; i < last && (i <= labels || s.quoted || !isHCL2Name(s.text)) {
			r[len(r)-1].text += param.Join + s.text
		} else {
			r = append(r, s)
		}
	}
	return r
}
