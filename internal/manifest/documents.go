package manifest

import (
	"encoding/json"
	"errors"
	"io"
	"iter"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/seatrial/seatrial/internal/textfile"
)

// Documents yields the documents of a file that are mappings, with their aliases expanded. A document
// that does not parse is reported, and does not keep the others from being read.
func (r Reader) Documents(data string) iter.Seq[*yaml.Node] {
	return func(yield func(*yaml.Node) bool) {
		file, ok := r.decode(data)
		if !ok {
			return
		}
		budget := r.budget(len(file.Text))
		count := 0
		for p := range r.pieces(file.Text) {
			count++
			if err := r.tooMuchToParse(p.text, count); err != nil {
				r.report(p.offset+1, Limit, err.Error(), "split it")
				return
			}
			budget.offset = p.offset
			for _, root := range r.parse(file, p) {
				before := budget
				document, err := budget.expand(root.Content[0], 0)
				if problem, ok := errors.AsType[Problem](err); ok {
					r.report(budget.line, problem.Class, problem.What, problem.Remedy)
					if problem.Class == Limit {
						return
					}
					continue
				}
				document.HeadComment = strings.TrimSpace(root.HeadComment + "\n" + document.HeadComment)
				document.FootComment = strings.TrimSpace(document.FootComment + "\n" + root.FootComment)
				if document = p.document(document); r.allBulk(document) {
					budget.refund(before, len(p.text))
				}
				if r.isOneObject(document) && !yield(document) {
					return
				}
			}
		}
	}
}

func (r Reader) decode(data string) (file textfile.File, ok bool) {
	file, err := textfile.Decode(data, r.maxBytes())
	switch {
	case errors.Is(err, textfile.ErrTooLarge):
		r.report(0, Limit, err.Error(), "split it")
	case err != nil:
		r.report(0, Syntax, err.Error(), "save it as UTF-8")
	case file.UTF16:
		r.report(1, Form, "the file is in UTF-16", "save it as UTF-8")
	}
	return file, err == nil
}

// parse returns the documents in a piece of a file.
func (r Reader) parse(file textfile.File, p piece) []*yaml.Node {
	part, offset := p.text, p.offset
	roots, err := decodeAll(part)
	switch {
	case err != nil:
		r.reportSyntax(err, part, offset)
	case offset == 0 || p.list != nil || len(roots) == 0 || part[0] == '%' || startsObject(part):
	case file.CRLF || file.CR:
		r.report(offset+1, Form, "the --- between documents ends in a carriage return", "save the file with Unix line ends")
	case !strings.HasPrefix(part, "---\n"):
		r.report(offset+1, Form, "there is a space or a comment after ---", "put --- alone on its line")
	}
	return roots
}

func (r Reader) isOneObject(document *yaml.Node) bool {
	if document.Kind != yaml.MappingNode {
		r.report(document.Line, NoObject, "this document is "+Describe(document)+", not an object with apiVersion and kind", "remove it, or start its lines with #")
		return false
	}
	if line := secondKind(document); line > 0 {
		r.report(line, Syntax, "this document has a second kind", "put a line with --- between two documents")
		return false
	}
	return true
}

// Objects returns the items of a document that is a List, as kubectl get prints one, and otherwise
// the document itself. An item is returned as it is, even if it is no mapping.
func (r Reader) Objects(document *yaml.Node) []*yaml.Node {
	kind, items := Field(document, "kind").Value, Field(document, "items")
	switch {
	case items.Kind == yaml.SequenceNode && (kind == "List" || r.TypedLists && isTypedList(document)):
		r.report(document.Line, Form, "the objects are the items of a List", "make each a document, with --- between them")
		var objects []*yaml.Node
		for _, item := range items.Content {
			objects = append(objects, r.Objects(withKindOf(document, item))...)
		}
		return objects
	case kind == "List" && isEmptyTemplate(document):
		return nil
	case kind == "List":
		r.report(document.Line, Syntax, "the List has no items", `write "items:", and "- " before each object`)
		return nil
	}
	return []*yaml.Node{document}
}

// isTypedList tells a ServiceList from a custom resource such as an AllowList, which has a name.
func isTypedList(document *yaml.Node) bool {
	return strings.HasSuffix(Field(document, "kind").Value, "List") && Field(document, "metadata", "name").Value == ""
}

// isEmptyTemplate reports whether a List ends in "items:", as it does when a template had nothing to loop over.
func isEmptyTemplate(list *yaml.Node) bool {
	last := list.Content[len(list.Content)-2:]
	return last[0].Value == "items" && IsNull(last[1])
}

// withKindOf gives an item the apiVersion and kind of its typed list if it has neither, as in an API server's answer.
func withKindOf(list, item *yaml.Node) *yaml.Node {
	kind := strings.TrimSuffix(Field(list, "kind").Value, "List")
	if kind == "" || item.Kind != yaml.MappingNode || Field(item, "kind").Kind != 0 || Field(item, "apiVersion").Kind != 0 {
		return item
	}
	whole := *item
	whole.Content = nil
	for _, text := range []string{"apiVersion", Field(list, "apiVersion").Value, "kind", kind} {
		whole.Content = append(whole.Content, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text, Line: item.Line})
	}
	whole.Content = append(whole.Content, item.Content...)
	return &whole
}

// secondKind returns the line on which a document's kind is repeated along with its metadata, as it
// is when two documents have run together, or 0.
func secondKind(document *yaml.Node) int {
	lines := map[string][]int{}
	for key := range Entries(document) {
		lines[key.Value] = append(lines[key.Value], key.Line)
	}
	if len(lines["kind"]) < 2 || len(lines["metadata"]) < 2 {
		return 0
	}
	return lines["kind"][1]
}

// parts cuts content before each --- that ends a document, or before the directives above it, and yields the parts with the number of
// lines that precede them.
func parts(content string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		var start, startLine, end, endLine int
		begun, ended := false, false
		for line := range strings.Lines(content) {
			trimmed := strings.TrimSpace(line)
			rest, dashes := strings.CutPrefix(line, "---")
			separator := dashes && (rest == "" || strings.ContainsRune(" \t\n", rune(rest[0])))
			if begun && (separator || ended && line[0] == '%') {
				if !yield(startLine, content[start:end]) {
					return
				}
				start, startLine, begun = end, endLine, separator
			}
			ended = trimmed == "..." || ended && (trimmed == "" || trimmed[0] == '#')
			begun = begun || !separator && trimmed != "" && trimmed[0] != '#' && line[0] != '%'
			end, endLine = end+len(line), endLine+1
		}
		yield(startLine, content[start:])
	}
}

// decodeAll returns the documents that are not empty.
func decodeAll(part string) ([]*yaml.Node, error) {
	if strings.TrimSpace(strings.TrimPrefix(part, "---")) == "" {
		return nil, nil
	}
	if json.Valid([]byte(part)) {
		part = jsonEscape.ReplaceAllStringFunc(part, unescape)
	}
	var roots []*yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(part)); ; {
		root := new(yaml.Node)
		if err := decoder.Decode(root); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, err
		}
		if len(root.Content) > 0 && !IsNull(root.Content[0]) {
			roots = append(roots, root)
		}
	}
}

// JSON spells a character above U+FFFF as two escapes, and may escape a slash. The YAML parser accepts neither.
var jsonEscape = regexp.MustCompile(`(?i)\\ud[89ab]..\\ud[c-f]..|\\.`)

func unescape(escape string) string {
	var character string
	if (len(escape) > 2 || escape == `\/`) && json.Unmarshal([]byte(`"`+escape+`"`), &character) == nil {
		return character
	}
	return escape
}
