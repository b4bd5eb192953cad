package tree

import (
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"strings"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

// XML is the syntax of XML files. An element is a Map of its attributes (@name), its text and the
// elements in it.
type XML struct{ dotted }

// Parse implements [param.Format].
func (f XML) Parse(text string) (param.Document, error) {
	d, err := parse(f, text)
	if err != nil {
		return nil, err
	}
	d.root = keyed(d.root, strings.Join(children(d.root), ""))
	return xmlDocument{d, settingsOf(d.root, d.text)}, nil
}

// xmlDocument has a root in which the members of keyed lists go by their keys.
type xmlDocument struct {
	*document
	settings settings
}

func (d xmlDocument) rootName() string { return strings.Join(children(d.root), "") }

func (XML) scalar(string) *param.Node { return nil }

const xmlSpace = " \t\n"

type xmlSource struct {
	text string // the file
	// whole is an element, a run of text, or an attribute with the space before it.
	whole span
	// inside is an element's content, or an attribute's value with its quotes.
	inside span
	// attributes is where an element's attributes end.
	attributes  int
	name        string
	selfClosing bool
	above       string // the comments before an element

	// An element with a keyed list at or below it has these. listed is the element without the keys.
	listed *param.Node
	lists  map[string]*xmlList
	// overridden are the siblings with the key of this one, which the reader passes over.
	overridden []*param.Node
}

func xmlOf(n *param.Node) *xmlSource {
	source, _ := n.Source.(*xmlSource)
	return source
}

// xmlReader notes where each token is, so that edits leave every other byte, and so every escape, alone.
type xmlReader struct {
	text  string
	lines lineIndex
	open  []*param.Node
	// run is the text since the last tag or comment, and runStart where it began.
	run      strings.Builder
	runStart int
	comments []string
}

func (XML) read(text string) (*param.Node, error) {
	root := &param.Node{Source: &xmlSource{text: text}}
	r := &xmlReader{text: text, lines: indexLines(text), open: []*param.Node{root}}
	decoder := xml.NewDecoder(strings.NewReader(text))
	// The text is UTF-8 by now, whatever it declares.
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	for {
		start := int(decoder.InputOffset())
		token, err := decoder.RawToken()
		at := span{start, int(decoder.InputOffset())}
		if data, ok := token.(xml.CharData); ok {
			r.run.Write(data)
			continue
		}
		if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
			if strings.HasPrefix(syntax.Msg, "invalid character entity") { // which may be the rest of a password
				syntax.Msg = "invalid character entity; write an ampersand as &amp;"
			}
			return nil, param.Errorf(syntax.Line, "", "%s", syntax.Msg)
		} else if err != nil && !errors.Is(err, io.EOF) {
			return nil, param.Errorf(r.lines.line(start), "", "%v", err)
		}
		if err := r.endText(at); err != nil {
			return nil, err
		}
		if token == nil {
			break
		}
		if err := r.markup(token, at); err != nil {
			return nil, err
		}
	}
	if last := r.open[len(r.open)-1]; last != root {
		return nil, param.Errorf(last.Line, "", "<%s> is not closed", xmlOf(last).name)
	}
	return root, nil
}

// endText records the text that stands before the markup at next.
func (r *xmlReader) endText(next span) error {
	raw, text := r.text[r.runStart:next.start], strings.Trim(r.run.String(), xmlSpace)
	content := strings.Trim(raw, xmlSpace)
	start := next.start - len(strings.TrimLeft(raw, xmlSpace))
	r.run.Reset()
	r.runStart = next.end
	if content == "" {
		return nil
	}
	if len(r.open) == 1 {
		return param.Errorf(r.lines.line(start), "", "there is text outside the root element")
	}
	source := &xmlSource{text: r.text, whole: span{start, start + len(content)}}
	r.open[len(r.open)-1].Declare(param.TextKey, param.TextKey, &param.Node{Kind: param.Text, Text: text, Line: r.lines.line(start), Source: source})
	return nil
}

func (r *xmlReader) markup(token xml.Token, at span) error {
	parent, line, above := r.open[len(r.open)-1], r.lines.line(at.start), r.comments
	r.comments = nil
	switch t := token.(type) {
	case xml.Comment:
		r.comments = append(above, at.of(r.text))
	case xml.StartElement:
		if len(r.open) > maxDepth {
			return tooDeep(line)
		}
		if len(r.open) == 1 && parent.Len() > 0 {
			return param.Errorf(line, "", "<%s> is a second root element", qualified(t.Name))
		}
		n, err := r.element(t, at)
		if err != nil {
			return err
		}
		xmlOf(n).above = strings.Join(above, " ")
		parent.Declare(qualified(t.Name), qualified(t.Name), n)
		r.open = append(r.open, n)
	case xml.EndElement:
		source := xmlOf(parent)
		if source.name != qualified(t.Name) {
			return param.Errorf(line, "", "</%s> does not close the open element", qualified(t.Name))
		}
		source.inside.end, source.whole.end = at.start, at.end
		r.open = r.open[:len(r.open)-1]
	}
	return nil
}

var xmlAttribute = regexp.MustCompile(`\s*[^\s=]+\s*=\s*("[^"]*"|'[^']*')`)

func (r *xmlReader) element(t xml.StartElement, tag span) (*param.Node, error) {
	source := &xmlSource{text: r.text, whole: tag, inside: span{tag.end, tag.end}, name: qualified(t.Name)}
	source.selfClosing = strings.HasSuffix(tag.of(r.text), "/>")
	source.attributes = tag.start + len("<"+source.name)
	n := &param.Node{Element: true, Line: r.lines.line(tag.start), Source: source}
	for _, attribute := range t.Attr {
		from, key := source.attributes, "@"+qualified(attribute.Name)
		m := xmlAttribute.FindStringSubmatchIndex(r.text[from:tag.end])
		if m == nil {
			return nil, param.Errorf(n.Line, key, "the attribute is malformed")
		}
		if first := n.Get(key); first != nil {
			return nil, duplicate(r.lines.line(from+m[2]), source.name+"."+key, first)
		}
		at := &xmlSource{text: r.text, whole: span{from + m[0], from + m[1]}, inside: span{from + m[2], from + m[3]}}
		n.Declare(key, key, &param.Node{Kind: param.Text, Text: attribute.Value, Line: r.lines.line(from + m[2]), Source: at})
		source.attributes = at.whole.end
	}
	return n, nil
}

func qualified(name xml.Name) string {
	if name.Space == "" {
		return name.Local
	}
	return name.Space + ":" + name.Local
}
