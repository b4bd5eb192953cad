// Package yamldoc reads YAML documents into Go types in a way that remembers the source: the line
// of every field, and all that the types have no place for.
package yamldoc

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/clusters/internal/abridged"
	"github.com/seatrial/seatrial/clusters/internal/text"
)

// Reader reads one file, and collects what is wrong with it. Its findings never quote a value,
// as any value may be a secret in the wrong place.
type Reader struct {
	File string
	// Strict makes errors of unknown and repeated keys.
	Strict bool

	found     abridged.Findings
	tolerated map[string]bool
}

// Findings returns what is wrong with the file so far.
func (r *Reader) Findings() finding.List { return r.found.List() }

// Report adds a finding at a line of the file.
func (r *Reader) Report(line int, f finding.Finding) {
	f.Blocking = f.Blocking || f.Rule == "doc-syntax" || f.Rule == "doc-limit" // what was not read cannot be checked
	r.found.Add(f.At(r.File, line))
}

// Tolerate warns, the first time it occurs, of a form that is read here but not by EKS Anywhere.
func (r *Reader) Tolerate(line int, form, remedy string) {
	if r.tolerated[form] {
		return
	}
	if r.tolerated == nil {
		r.tolerated = map[string]bool{}
	}
	r.tolerated[form] = true
	r.Report(line, finding.Warnf("doc-form", "", "%s, which EKS Anywhere would refuse or misread; %s", form, remedy))
}

// Parse returns the documents of a file that are mappings, with their aliases expanded. A document
// that does not parse is reported, and does not keep the others from being read.
func (r *Reader) Parse(data string) []*yaml.Node {
	file, err := text.Decode(data, text.MaxYAMLBytes)
	switch {
	case errors.Is(err, text.ErrTooLarge):
		r.Report(0, finding.Errorf("doc-limit", "", "%v; split it", err))
		return nil
	case err != nil:
		r.Report(0, finding.Errorf("doc-syntax", "", "%v; save it as UTF-8", err))
		return nil
	case file.UTF16:
		r.Tolerate(1, "the file is in UTF-16", "save it as UTF-8")
	}
	var documents []*yaml.Node
	budget := expander{nodes: maxNodes, bytes: maxExpandedBytes}
	count := 0
	for offset, part := range parts(file.Text) {
		count++
		if err := tooMuchToParse(part, count); err != nil {
			r.Report(offset+1, finding.Errorf("doc-limit", "", "%v; split it", err))
			return documents
		}
		roots, err := decodeAll(part)
		if err != nil {
			r.reportSyntax(err, part, offset)
		}
		if offset > 0 && len(roots) > 0 && (file.CRLF || file.CR) {
			r.Tolerate(offset+1, "the --- between documents ends in a carriage return", "save the file with Unix line ends")
		} else if offset > 0 && len(roots) > 0 && !strings.HasPrefix(part, "---\n") {
			r.Tolerate(offset+1, "there is a space or a comment after ---", "put --- alone on its line")
		}
		for _, root := range roots {
			budget.offset = offset
			document, err := budget.expand(root.Content[0], 0)
			switch {
			case errors.Is(err, errMerge):
				r.Report(budget.line, finding.Errorf("doc-syntax", "", "%v", err))
			case err != nil:
				r.Report(budget.line, finding.Errorf("doc-limit", "", "%v", err))
				return documents
			case document.Kind != yaml.MappingNode:
				r.Report(document.Line, finding.Errorf("doc-syntax", "",
					"this document is %s, not an object with apiVersion and kind; remove it, or start its lines with #", describe(document)))
			case secondKind(document) > 0:
				r.Report(secondKind(document), finding.Errorf("doc-syntax", "", "this document has a second kind; put a line with --- between two documents"))
			default:
				document.HeadComment = strings.TrimSpace(root.HeadComment + "\n" + document.HeadComment)
				document.FootComment = strings.TrimSpace(document.FootComment + "\n" + root.FootComment)
				documents = append(documents, document)
			}
		}
	}
	return documents
}

// tooMuchToParse judges the nth part of a file by its punctuation. The parser has no limit of its own,
// and takes about 200 bytes for each key and value, of which one mark can start two.
func tooMuchToParse(part string, nth int) error {
	if nth > maxDocuments {
		return fmt.Errorf("the file has more than %d documents", maxDocuments)
	}
	marks := 0
	for _, mark := range []string{",", ":", "?", "[", "{", "- ", "-\t", "-\n", "#"} {
		marks += strings.Count(part, mark)
	}
	if marks > maxMarks {
		return fmt.Errorf("the document has more than %d commas, colons, dashes and other marks of YAML", maxMarks)
	}
	return nil
}

// secondKind returns the line on which a document's kind is repeated along with its metadata, as it
// is when two documents have run together, or 0.
func secondKind(document *yaml.Node) int {
	lines := map[string][]int{}
	for key := range entries(document) {
		lines[key.Value] = append(lines[key.Value], key.Line)
	}
	if len(lines["kind"]) < 2 || len(lines["metadata"]) < 2 {
		return 0
	}
	return lines["kind"][1]
}

// parts cuts content before each --- that ends a document, and yields the parts with the number of
// lines that precede them.
func parts(content string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		var start, startLine, end, endLine int
		begun := false
		for line := range strings.Lines(content) {
			trimmed := strings.TrimSpace(line)
			rest, dashes := strings.CutPrefix(line, "---")
			separator := dashes && (rest == "" || strings.ContainsRune(" \t\n", rune(rest[0])))
			if separator && begun {
				if !yield(startLine, content[start:end]) {
					return
				}
				start, startLine = end, endLine
			}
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
		part = jsonEscape.ReplaceAllStringFunc(part, joinSurrogates)
	}
	var roots []*yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(part)); ; {
		root := new(yaml.Node)
		if err := decoder.Decode(root); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, err
		}
		if len(root.Content) > 0 && !isNull(root.Content[0]) {
			roots = append(roots, root)
		}
	}
}

// JSON spells a character above U+FFFF as two escapes, which YAML does not accept.
var jsonEscape = regexp.MustCompile(`(?i)\\ud[89ab]..\\ud[c-f]..|\\.`)

func joinSurrogates(escape string) string {
	var character string
	if len(escape) > 2 && json.Unmarshal([]byte(`"`+escape+`"`), &character) == nil {
		return character
	}
	return escape
}
