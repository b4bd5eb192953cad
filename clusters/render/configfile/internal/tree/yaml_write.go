package tree

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

// write reads its result again, as in YAML an edit can change what the lines around it mean.
func (f YAML) write(text string, root *param.Node) (revision, error) {
	w := editYAML(text, root)
	if w.spent > maxYAMLWritten {
		return revision{}, param.Errorf(root.Line, "", "the edits would add more than %d MiB to the file", maxYAMLWritten>>20)
	}
	r := revision{w.edits, w.needsFinalBreak()}
	reread, err := f.read(r.apply(text, "\n"))
	if err == nil && param.Equal(root, reread) {
		return r, nil
	}
	if at := strings.IndexAny(text, yamlRareBreaks); at >= 0 {
		return revision{}, param.Errorf(indexLines(text).line(at), "", "U+0085, U+2028 or U+2029 ends a line, which the edits cannot keep; end it with LF or CRLF")
	}
	if err != nil {
		return revision{}, param.Errorf(root.Line, "", "the edited file would not parse (%v)", err)
	}
	change := param.Diff(reread, root)[0]
	return revision{}, param.Errorf(change.Line, change.Name, "the edited file would give it another value than the one intended")
}

// yamlEditor collects the edits to a file, or to the part of a file that is being copied. It visits the
// nodes in the order of the text, since an alias means the last anchor of its name.
type yamlEditor struct {
	splicer
	*yamlOutput
	file *yamlFile
	// limit is where the text ends.
	limit int
	// copying says that the text goes to another place, where its anchors and tags may mean other things.
	copying bool
	// open is the block scalar that the edited text ends in so far, if any.
	open *yamlOpenScalar
}

var documentEnd = regexp.MustCompile(`(?m)^\.\.\.`)

func editYAML(text string, root *param.Node) *yamlEditor {
	source, file := yamlOf(root), &yamlFile{text: terminated(text), size: len(text)}
	if source != nil {
		file = source.node.file
	}
	out := &yamlOutput{base: file, step: yamlStep(root), anchors: map[string]*yamlNode{}}
	w := &yamlEditor{yamlOutput: out, file: file, limit: len(file.text)}
	if source != nil {
		w.node(root)
	} else { // nothing but comments and document markers
		at := len(file.text)
		if marker := documentEnd.FindStringIndex(text); marker != nil {
			at = marker[0]
		}
		w.insertLines(at, out.blockCollection(root, 0))
	}
	w.closeScalar(w.limit)
	return w
}

// node edits a value that stays in its place.
func (w *yamlEditor) node(n *param.Node) {
	node := yamlOf(n).node
	if node.Kind == yaml.AliasNode {
		if !w.resolves(node, n) {
			w.replaceValue(node, n, yamlOf(n).key == nil)
		}
		return
	}
	w.properties(node, n.Edited)
	w.content(node, n)
}

func (w *yamlEditor) properties(node *yamlNode, edited bool) {
	text := w.file.text
	switch {
	case node.Anchor == "":
	case !w.copying || w.isFree(node.Anchor):
		w.define(node, edited)
	case node.isEmpty() && node.tag.end == 0:
		w.replace(node.anchor, "null")
	case endsLine(text, node.anchor.end):
		start, _ := margin(text, node.anchor.start)
		w.replace(span{start, node.anchor.end}, "")
	default:
		w.replace(span{node.anchor.start, skipBlanks(text, node.anchor.end)}, "")
	}
	if w.copying && node.tag.end > 0 {
		w.replace(node.tag, w.tag(node))
	}
}

// content edits what follows the properties of node, which n was read from. A key has no n.
func (w *yamlEditor) content(node *yamlNode, n *param.Node) {
	switch {
	case node.block != nil:
		w.openScalar(node)
	case node.Kind == yaml.SequenceNode:
		for i, item := range n.Items {
			w.keepEntry(node.children[i])
			w.node(item)
		}
	case node.isBlockCollection():
		w.blockMap(node, n)
	case node.Kind == yaml.MappingNode:
		w.flowMap(node, n)
	}
}

// yamlEntry is an entry as it stands in the text, with what becomes of it.
type yamlEntry struct {
	key, value *yamlNode
	field      *param.Field
}

// yamlEntries returns the entries of node, which the map n was read from, and the fields that need a new one.
func yamlEntries(node *yamlNode, n *param.Node) (entries []yamlEntry, added []*param.Field) {
	merge, fields := yamlOf(n).merge, n.History()
	// The << entry stays unless it would bring back a deleted key.
	keepMerge := merge != nil
	for i := 0; keepMerge && i < len(fields); i++ {
		_, supplied := merge.supplied[fields[i].Key]
		keepMerge = !supplied || fields[i].Value != nil
	}
	entries = make([]yamlEntry, len(node.children)/2)
	for i := range entries {
		e := yamlEntry{key: node.children[2*i], value: node.children[2*i+1]}
		switch {
		case !e.key.isMergeKey():
			e.field, fields = fields[0], fields[1:]
		case keepMerge:
			e.field = &param.Field{Old: merge.value, Value: merge.value}
		default:
			e.field = &param.Field{Old: merge.value}
		}
		entries[i] = e
	}
	for _, f := range fields {
		if f.Value != nil && (!keepMerge || f.Value != f.Old || f.Value.Edited) {
			added = append(added, f)
		}
	}
	return entries, added
}

// entry edits an entry that stays.
func (w *yamlEditor) entry(e yamlEntry) {
	w.keepEntry(e.key)
	if e.key.Kind != yaml.AliasNode {
		w.properties(e.key, false)
		w.content(e.key, nil)
	} else if w.anchors[e.key.Value] != e.key.alias {
		w.replace(e.key.span, w.key(e.field.Key, e.key, e.key.inFlow))
	}
	if !e.value.noColon {
		w.closeScalar(e.value.lead)
		w.open = nil
	}
	if e.field.Value == e.field.Old {
		w.node(e.field.Value)
	} else {
		w.replaceValue(e.value, e.field.Value, false)
	}
}

func (w *yamlEditor) flowMap(node *yamlNode, n *param.Node) {
	entries, added := yamlEntries(node, n)
	b := braces{text: w.file.text, whole: span{node.body, node.end}, gap: " "}
	for _, e := range entries {
		m := braceMember{span: span{e.key.entry, e.value.end}, deleted: e.field.Value == nil}
		if e.value.isEmpty() && (!e.value.noColon || e.key.isEmpty()) && e.field.Value == e.field.Old {
			m.padding = " "
		}
		if b.members = append(b.members, m); !m.deleted {
			w.entry(e)
		}
	}
	if n.Edited {
		var texts []string
		for _, f := range added {
			texts = append(texts, w.flowEntry(f, node.indent))
		}
		b.edit(&w.splicer, texts)
	}
}

func (w *yamlEditor) blockMap(node *yamlNode, n *param.Node) {
	entries, added := yamlEntries(node, n)
	switch {
	case len(added) > 0, slices.ContainsFunc(entries, func(e yamlEntry) bool { return e.field.Value != nil }):
	case node.indent < 0: // the root
		start, _ := margin(w.file.text, node.body)
		w.insert(start, w.pad(node.column())+"{}\n")
	default:
		w.insert(node.propertiesEnd(), " {}")
	}
	for _, e := range entries {
		if e.field.Value == nil {
			w.removeEntry(e)
		} else {
			w.entry(e)
		}
	}
	if len(added) > 0 {
		w.insertLines(w.mapEnd(node), w.blockEntries(added, node.column()))
	}
}

// removeEntry deletes the lines of an entry of a block map. The comment lines above and below it stay.
func (w *yamlEditor) removeEntry(e yamlEntry) {
	start, startsLine := margin(w.file.text, e.key.entry)
	end := lineEnd(w.file.text, e.value.end)
	if w.closeScalar(start); w.open != nil {
		w.open.next = end
	}
	if !startsLine {
		end--
	}
	w.replace(span{start, end}, "")
	w.dropTabs(lineEnd(w.file.text, e.value.end))
}

// mapEnd returns where a block map's new entries go: after its last one, and after the comments that belong to
// it. Those are indented further than the entries, or as far and with no empty line before them.
func (w *yamlEditor) mapEnd(node *yamlNode) int {
	end := lineEnd(w.file.text, node.end)
	at, least := end, node.column()
	for line := range strings.Lines(w.file.text[at:max(at, w.limit)]) {
		at += len(line)
		switch indent := len(indentation(line)); {
		case line[indent] == '\n':
			least = node.column() + 1
		case line[indent] == '#' && indent >= least:
			end = at
		default:
			return end
		}
	}
	return end
}
