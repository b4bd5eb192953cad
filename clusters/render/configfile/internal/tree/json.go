package tree

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

// JSON is the syntax of JSON files.
type JSON struct{ dotted }

// Parse implements [param.Format].
func (f JSON) Parse(text string) (param.Document, error) { return parse(f, text) }

// jsonSource is where a value stands in its file.
type jsonSource struct {
	text       string // the file
	key, value span
}

// jsonOf returns nil for a value from an update.
func jsonOf(n *param.Node) *jsonSource {
	source, _ := n.Source.(*jsonSource)
	return source
}

func (JSON) oneNumberType() {}

func (JSON) scalar(text string) *param.Node {
	n, _ := readJSON(text)
	return n
}

func (JSON) read(text string) (*param.Node, error) {
	if strings.TrimSpace(text) == "" {
		return &param.Node{}, nil
	}
	root, err := readJSON(text)
	if err == nil && root.Kind != param.Map {
		return nil, param.Errorf(root.Line, "", "the root must be an object")
	}
	return root, err
}

type jsonReader struct {
	*json.Decoder
	text  string
	lines lineIndex
}

func readJSON(text string) (*param.Node, error) {
	r := jsonReader{json.NewDecoder(strings.NewReader(text)), text, indexLines(text)}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), new(json.RawMessage))); ok {
		return nil, param.Errorf(r.lines.line(max(0, int(syntax.Offset)-1)), "", "%v", syntax)
	}
	r.UseNumber()
	return r.value(nil)
}

// next returns the offset of the next token.
func (r jsonReader) next() int {
	return len(r.text) - len(strings.TrimLeft(r.text[r.InputOffset():], " \t\r\n,:"))
}

func (r jsonReader) value(path []string) (*param.Node, error) {
	start := r.next()
	n := &param.Node{Line: r.lines.line(start)}
	if len(path) > maxDepth {
		return nil, tooDeep(n.Line)
	}
	token, err := r.Token()
	switch t := token.(type) {
	case json.Delim:
		if t == '[' {
			n.Kind = param.List
		}
		err = r.members(n, path)
	case string:
		n.Kind, n.Text = param.String, t
	case json.Number:
		if n.Kind, n.Text = param.Int, t.String(); strings.ContainsAny(n.Text, ".eE") {
			n.Kind = param.Float
		}
	case bool:
		n.Kind, n.Text = param.Bool, r.text[start:r.InputOffset()]
	default:
		n.Kind = param.Null
	}
	if err != nil {
		return nil, err
	}
	n.Source = &jsonSource{text: r.text, value: span{start, int(r.InputOffset())}}
	return n, nil
}

func (r jsonReader) members(n *param.Node, path []string) error {
	for r.More() {
		key, keyAt := "[]", span{start: r.next()}
		if n.Kind == param.Map {
			token, err := r.Token()
			if err != nil {
				return err
			}
			key, _ = token.(string)
			keyAt.end = int(r.InputOffset())
		}
		value, err := r.value(append(path, key))
		switch first := n.Get(key); {
		case err != nil:
			return err
		case n.Kind == param.List:
			n.Items = append(n.Items, value)
		case first != nil:
			return duplicate(value.Line, join(path, key), first)
		default:
			jsonOf(value).key = keyAt
			n.Declare(key, key, value)
		}
	}
	_, err := r.Token()
	return err
}

func duplicate(line int, name string, first *param.Node) error {
	return param.Errorf(line, name, "it is already set on line %d", first.Line)
}

func indentation(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

// quote returns s as a JSON string.
func quote(s string) string {
	var b strings.Builder
	e := json.NewEncoder(&b)
	e.SetEscapeHTML(false)
	_ = e.Encode(s) // a string always encodes
	return strings.TrimSuffix(b.String(), "\n")
}
