package manifest

import (
	"encoding/json"
	"iter"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// longList is the size from which a List is cut into its items. The tree of a whole List would take
// many times the memory of its text.
const longList = 256 << 10

// piece is text that is parsed by itself: a document, or an item of a long List.
type piece struct {
	text   string
	offset int        // the number of lines that precede it
	list   *yaml.Node // for an item: its List, with no items
}

// pieces yields the pieces of a file in order.
func (r Reader) pieces(content string) iter.Seq[piece] {
	return func(yield func(piece) bool) {
		for offset, part := range parts(content) {
			for _, document := range cutStream(piece{text: part, offset: offset}) {
				all := []piece{document}
				if r.Bulk != nil && len(document.text) > longList {
					all = r.cutList(document)
				}
				for _, p := range all {
					if !yield(p) {
						return
					}
				}
			}
		}
	}
}

// cutStream returns the JSON objects that follow one another in a piece, as jq prints them, or else the piece.
// All from the first that is no JSON on counts as one, and so do those beyond the most that a file may have.
func cutStream(whole piece) []piece {
	var objects []piece
	rest, decoder := whole, json.NewDecoder(strings.NewReader(whole.text))
	for len(objects) <= maxDocuments && startsObject(rest.text) && decoder.Decode(new(json.RawMessage)) == nil {
		after := whole.text[decoder.InputOffset():]
		if !startsObject(after) {
			break
		}
		object := piece{text: rest.text[:len(rest.text)-len(after)], offset: rest.offset}
		objects, rest = append(objects, object), piece{text: after, offset: object.offset + strings.Count(object.text, "\n")}
	}
	return append(objects, rest)
}

func startsObject(text string) bool { return strings.HasPrefix(strings.TrimSpace(text), "{") }

// cutList returns the items of a document that is a List as kubectl prints one, or else the document.
func (r Reader) cutList(whole piece) []piece {
	spans := yamlItems(whole.text)
	if startsObject(whole.text) {
		spans = jsonItems(whole.text)
	}
	// Items that may share anchors have to be parsed together, as long as the limits allow it.
	if len(spans) == 0 || r.tooMuchToParse(whole.text, 1) == nil && strings.Contains(whole.text, ": &") {
		return []piece{whole}
	}
	first, last := spans[0].start, spans[len(spans)-1].end
	frame := whole.text[:first] + strings.Repeat("\n", strings.Count(whole.text[first:last], "\n")) +
		strings.TrimPrefix(whole.text[last:], ",") // which is there if JSON has a broken item
	if r.tooMuchToParse(frame, 1) != nil {
		return []piece{whole}
	}
	roots, err := decodeAll(frame)
	if err != nil {
		return []piece{{text: frame, offset: whole.offset}} // which has the same fault on the same line
	}
	if len(roots) != 1 || !strings.HasSuffix(Field(roots[0].Content[0], "kind").Value, "List") {
		return []piece{whole}
	}
	budget := r.budget(0)
	budget.offset = whole.offset
	list, err := budget.expand(roots[0].Content[0], 0)
	if err != nil || len(Field(list, "items").Content) > 0 {
		return []piece{whole}
	}
	items, line, counted := make([]piece, len(spans)), whole.offset, 0
	for i, s := range spans {
		line, counted = line+strings.Count(whole.text[counted:s.start], "\n"), s.start
		items[i] = piece{text: whole.text[s.start:s.end], offset: line, list: list}
	}
	return items
}

// document returns the document that a parsed piece stands for. That of an item is a List of one.
func (p piece) document(parsed *yaml.Node) *yaml.Node {
	if p.list == nil {
		return parsed
	}
	if parsed.Kind != yaml.SequenceNode || p.text[0] == '[' { // an item in JSON has no dash that makes it a list
		parsed = &yaml.Node{Kind: yaml.SequenceNode, Line: parsed.Line, Content: []*yaml.Node{parsed}}
	}
	list := *p.list
	list.Content = slices.Clone(list.Content)
	for i := 0; i < len(list.Content); i += 2 {
		if list.Content[i].Value == "items" {
			list.Content[i+1] = parsed
		}
	}
	return &list
}

type span struct{ start, end int }

// yamlItems finds the entries of the block list under the key items.
// Those beyond the most that a file may have count as one, which is enough for the limit to be reported.
func yamlItems(text string) (spans []span) {
	at, inside, dash := 0, false, ""
	for line := range strings.Lines(text) {
		start, content := at, strings.TrimLeft(line, " ")
		at += len(line)
		if inside && dash == "" && strings.HasPrefix(content, "- ") {
			dash = line[:len(line)-len(content)] + "- "
		}
		switch {
		case !inside:
			inside = strings.TrimRight(line, " \n") == "items:"
		case dash != "" && (strings.HasPrefix(line, dash) || line == dash[:len(dash)-1]+"\n"):
			if len(spans) > maxDocuments {
				spans[len(spans)-1].end = at
			} else {
				spans = append(spans, span{start, at})
			}
		case strings.TrimSpace(content) == "" || content[0] == '#' || dash != "" && (line[0] == ' ' || line[0] == '\t'):
			if len(spans) > 0 {
				spans[len(spans)-1].end = at
			}
		default:
			return spans
		}
	}
	return spans
}

// jsonItems finds the entries of the array under the key items, up to the first that is no JSON.
func jsonItems(text string) (spans []span) {
	decoder := json.NewDecoder(strings.NewReader(text))
	var value json.RawMessage
	for key, err := decoder.Token(); key != "items"; key, err = decoder.Token() {
		if err != nil || key != json.Delim('{') && decoder.Decode(&value) != nil {
			return nil
		}
	}
	if open, err := decoder.Token(); err != nil || open != json.Delim('[') {
		return nil
	}
	for decoder.More() && decoder.Decode(&value) == nil {
		if end := int(decoder.InputOffset()); len(spans) > maxDocuments {
			spans[len(spans)-1].end = end
		} else {
			spans = append(spans, span{end - len(value), end})
		}
	}
	return spans
}

// allBulk reports whether a document has nothing but objects that do not count towards the budget.
func (r Reader) allBulk(document *yaml.Node) bool {
	if r.Bulk == nil {
		return false
	}
	items := Field(document, "items").Content
	return r.Bulk(document) || len(items) > 0 && strings.HasSuffix(Field(document, "kind").Value, "List") &&
		!slices.ContainsFunc(items, func(item *yaml.Node) bool { return !r.Bulk(item) })
}
