package tree

import (
	"errors"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

// TOML is the syntax of TOML files.
type TOML struct{ dotted }

// Parse implements [param.Format].
func (f TOML) Parse(text string) (param.Document, error) { return parse(f, text) }

// tomlStyle is the way in which a file defines a value.
type tomlStyle int

const (
	assigned   tomlStyle = iota // a = value
	dottedKey                   // a.b = value
	headed                      // [a]
	implied                     // [a.b]
	tableArray                  // [[a]]
)

type tomlSource struct {
	style tomlStyle
	text  string // the file
	key   string // as spelt
	// statement is the lines of an assignment or a header. assignment runs from a key to the end of its value.
	statement, assignment, value span
	// above and trailing are the statement's comments.
	above, trailing string
	// end is where a table's own statements end, and last where those of the tables below it do.
	end, last int
}

func tomlOf(n *param.Node) *tomlSource {
	source, _ := n.Source.(*tomlSource)
	return source
}

func (f TOML) scalar(text string) *param.Node {
	root, _ := f.read("v = " + text)
	return root.Get("v")
}

// tomlReader builds tables from go-toml's expressions. The library's own decoder keeps no positions or
// comments, and takes quadratic time to look for duplicates, so it is asked about scalars only.
type tomlReader struct {
	unstable.Parser
	text  string
	lines lineIndex
}

func (TOML) read(text string) (*param.Node, error) {
	r := &tomlReader{text: terminated(text), lines: indexLines(text)}
	r.Reset([]byte(r.text))
	root := &param.Node{Source: &tomlSource{style: headed, text: r.text, last: len(r.text)}}
	open, path, done := []*param.Node{root}, []string(nil), 0
	for r.NextExpression() {
		e := r.Expression()
		keys, at := r.keys(e)
		if e.Kind == unstable.KeyValue {
			at.end = int(e.Raw.Offset + e.Raw.Length)
		}
		statement := span{strings.LastIndexByte(r.text[:at.start], '\n') + 1, lineEnd(r.text, at.end)}
		var n *param.Node
		var err error
		if e.Kind == unstable.KeyValue {
			n, err = r.assign(open[len(open)-1], path, e, statement.end)
		} else if open, path, err = r.header(root, keys, e.Kind == unstable.ArrayTable); err == nil {
			n = open[len(open)-1]
		}
		if err != nil {
			return nil, err
		}
		source := tomlOf(n)
		source.statement, source.above = statement, commentsIn(r.text[done:statement.start])
		source.trailing = r.text[at.end:statement.end]
		if e.Kind != unstable.KeyValue {
			source.trailing = strings.TrimLeft(strings.TrimLeft(source.trailing, " \t"), "]")
		}
		done, tomlOf(open[len(open)-1]).end = statement.end, statement.end
		for _, table := range open[1:] {
			tomlOf(table).last = done
		}
	}
	if e, ok := errors.AsType[*unstable.ParserError](r.Error()); ok {
		offset := cap(r.Data()) - cap(e.Highlight)
		return nil, param.Errorf(r.lines.line(min(offset, len(r.text)-1)), "", "%s", e.Message)
	}
	if done == 0 {
		tomlOf(root).end = len(r.text)
	}
	return root, r.Error()
}

type tomlKey struct {
	name string
	span
}

func (r *tomlReader) keys(e *unstable.Node) (keys []tomlKey, all span) {
	for it := e.Key(); it.Next(); {
		raw := it.Node().Raw
		keys = append(keys, tomlKey{string(it.Node().Data), span{int(raw.Offset), int(raw.Offset + raw.Length)}})
	}
	return keys, span{keys[0].start, keys[len(keys)-1].end}
}

func (r *tomlReader) table(key tomlKey, style tomlStyle) *param.Node {
	return &param.Node{Line: r.lines.line(key.start), Source: &tomlSource{style: style, text: r.text, key: key.of(r.text)}}
}

// header opens a table, and returns the tables from the root down to it.
func (r *tomlReader) header(root *param.Node, keys []tomlKey, array bool) (open []*param.Node, path []string, err error) {
	line := r.lines.line(keys[0].start)
	if len(keys) > maxDepth {
		return nil, nil, tooDeep(line)
	}
	open = []*param.Node{root}
	for i, key := range keys {
		parent, final := open[i], i == len(keys)-1
		n := parent.Get(key.name)
		if n == nil {
			if n = r.table(key, implied); final && array {
				n.Kind, tomlOf(n).style = param.List, tableArray
			}
			parent.Declare(key.name, key.name, n)
		}
		switch style := tomlOf(n).style; {
		case final && array && style == tableArray:
			n.Items = append(n.Items, r.table(key, headed))
		case final && !array && style == implied:
			tomlOf(n).style, n.Line = headed, line
		case final, style == assigned:
			return nil, nil, duplicate(line, join(path, key.name), n)
		}
		if n.Kind == param.List {
			n = n.Items[len(n.Items)-1]
		}
		open, path = append(open, n), append(path, key.name)
	}
	return open, path, nil
}

// assign records a key and its value, whose statement ends at end.
func (r *tomlReader) assign(table *param.Node, path []string, e *unstable.Node, end int) (*param.Node, error) {
	keys, at := r.keys(e)
	if len(path)+len(keys) > maxDepth {
		return nil, tooDeep(r.lines.line(at.start))
	}
	for i, key := range keys {
		n := table.Get(key.name)
		if n != nil && (i == len(keys)-1 || tomlOf(n).style != dottedKey) {
			return nil, duplicate(r.lines.line(at.start), join(path, key.name), n)
		}
		if n == nil {
			n = r.table(key, dottedKey)
			table.Declare(key.name, key.name, n)
		}
		tomlOf(n).end = end
		table, path = n, append(path, key.name)
	}
	source := tomlOf(table)
	source.style = assigned
	source.value = span{skipBlanks(r.text, skipBlanks(r.text, at.end)+len("=")), int(e.Raw.Offset + e.Raw.Length)}
	source.assignment = span{at.start, source.value.end}
	return table, r.value(table, e.Value(), path)
}

var tomlKinds = map[unstable.Kind]param.Kind{
	unstable.InlineTable: param.Map, unstable.Array: param.List,
	unstable.String: param.String, unstable.Bool: param.Bool, unstable.Integer: param.Int, unstable.Float: param.Float,
	unstable.LocalDate: param.Date, unstable.LocalTime: param.Date, unstable.LocalDateTime: param.Date, unstable.DateTime: param.Date,
}

func (r *tomlReader) value(n *param.Node, v *unstable.Node, path []string) error {
	if len(path) > maxDepth {
		return tooDeep(n.Line)
	}
	switch n.Kind = tomlKinds[v.Kind]; n.Kind {
	case param.Map, param.List:
		for it := v.Children(); it.Next(); {
			var err error
			if n.Kind == param.Map {
				_, err = r.assign(n, path, it.Node(), 0)
			} else {
				n.Items = append(n.Items, &param.Node{Line: n.Line})
				err = r.value(n.Items[len(n.Items)-1], it.Node(), append(path, "[]"))
			}
			if err != nil {
				return err
			}
		}
	case param.Int, param.Float, param.Date:
		var decoded struct{ V any }
		if err := toml.Unmarshal(append([]byte("V="), v.Data...), &decoded); err != nil {
			return param.Errorf(n.Line, strings.Join(path, "."), "%s", strings.TrimPrefix(err.Error(), "toml: "))
		}
		fallthrough
	default:
		n.Text = string(v.Data)
	}
	return nil
}
