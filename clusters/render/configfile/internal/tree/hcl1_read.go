package tree

import (
	"strings"
	"unicode/utf8"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

// hcl1Reader reads HCL 1, in which line breaks mean nothing and every value is a literal.
type hcl1Reader struct {
	text string // ends in a line break
	// at is the offset of the next token and line its line. done is where the last token ended.
	at, line, done int
	// onNewLine says that the next token is the first of its line.
	onNewLine bool
	// common stays true while the text is sure to mean the same in HCL 2. The HCL 2 parser costs
	// several times as much, and need not run on such a file.
	common bool
}

func readHCL1(text string) (root *param.Node, common bool, err error) {
	r := &hcl1Reader{text: text, line: 1, common: true}
	r.advance(0)
	r.onNewLine = true
	root = &param.Node{Block: true, Source: &hclSource{text: text, inside: span{0, len(text)}, block: true}}
	if err := r.items(root, 0); err != nil {
		return nil, false, err
	}
	if r.at < len(text) {
		return nil, false, r.unexpected("a name")
	}
	return root, r.common, nil
}

// advance ends a token at end, and moves on to the next one.
func (r *hcl1Reader) advance(end int) {
	next := skipHCLGap(r.text, end)
	gap := r.text[end:next]
	r.line += strings.Count(r.text[r.at:next], "\n")
	r.at, r.done, r.onNewLine = next, end, strings.Contains(gap, "\n")
	r.commonIf(!strings.Contains(gap, "/*"))
}

func (r *hcl1Reader) commonIf(ok bool) { r.common = r.common && ok }

func (r *hcl1Reader) sees(c byte) bool { return r.at < len(r.text) && r.text[r.at] == c }

// take passes over the next token if it is c.
func (r *hcl1Reader) take(c byte) bool {
	if !r.sees(c) {
		return false
	}
	r.advance(r.at + 1)
	return true
}

func (r *hcl1Reader) unexpected(want string) error {
	switch rest := r.text[r.at:]; {
	case rest == "":
		return param.Errorf(r.line-1, "", "the file ends where %s should follow", want)
	case strings.HasPrefix(rest, "/*"):
		return param.Errorf(r.line, "", "a comment is not closed")
	default:
		found, _ := utf8.DecodeRuneInString(rest)
		return param.Errorf(r.line, "", "%q stands where %s should", found, want)
	}
}

// items reads the attributes and blocks of n, up to a closing brace or the end of the file.
func (r *hcl1Reader) items(n *param.Node, depth int) error {
	inBlock, done := isHCLBlock(n), hclOf(n).inside.start
	for separated := !inBlock; r.at < len(r.text) && !r.sees('}'); {
		r.commonIf(separated || r.onNewLine)
		start, line := r.at, r.line
		key, value, err := r.item(inBlock, depth)
		if err != nil {
			return err
		}
		source := hclOf(value)
		source.item, value.Line = span{start, r.done}, line
		source.above, done = commentsIn(r.text[min(done, start):start]), source.through()
		if separated = r.sees(','); separated {
			r.commonIf(!inBlock && !r.onNewLine)
			done = max(done, r.at+1)
			r.take(',')
		}
		if first := n.Get(key); first != nil {
			r.commonIf(source.block && isHCLBlock(first.Each()[0]))
		}
		n.Declare(key, strings.ReplaceAll(key, param.Join, "."), value)
	}
	return nil
}

// item reads an attribute, or a block with its labels.
func (r *hcl1Reader) item(inBlock bool, depth int) (key string, value *param.Node, err error) {
	r.commonIf(!inBlock || !r.sees('"'))
	if key, err = r.key("a name"); err != nil {
		return "", nil, err
	}
	r.commonIf(!r.onNewLine && key != "for")
	if r.take('=') {
		r.commonIf(!r.onNewLine)
		value, err = r.value(depth)
		return key, value, err
	}
	r.commonIf(inBlock)
	for labels := 0; !r.sees('{'); labels++ {
		want := "a label or {"
		if labels == 0 {
			want = "=, a label or {"
		} else if labels > maxDepth {
			return "", nil, tooDeep(r.line)
		}
		label, err := r.key(want)
		if err != nil {
			return "", nil, err
		}
		r.commonIf(!r.onNewLine)
		key += param.Join + label
	}
	value = &param.Node{Block: true, Line: r.line, Source: &hclSource{text: r.text, block: true}}
	return key, value, r.braces(value, depth)
}

func (r *hcl1Reader) key(want string) (string, error) {
	if r.sees('"') {
		line := r.line
		key, err := r.quoted()
		if err == nil && strings.Contains(key, param.Join) {
			err = param.Errorf(line, "", "a name holds a NUL character")
		}
		return key, err
	}
	word := hcl1Word(r.text[r.at:])
	if word == "" || word == "true" || word == "false" {
		return "", r.unexpected(want)
	}
	r.commonIf(isASCIIName(word))
	r.advance(r.at + len(word))
	return word, nil
}

// braces reads the inside of a block or an object.
func (r *hcl1Reader) braces(n *param.Node, depth int) error {
	if depth >= maxDepth {
		return tooDeep(r.line)
	}
	source := hclOf(n)
	source.inside.start = r.at + 1
	r.take('{')
	if err := r.items(n, depth+1); err != nil {
		return err
	}
	source.inside.end = r.at
	r.commonIf(!source.block || r.onNewLine || len(n.History()) == 0)
	if !r.take('}') {
		return param.Errorf(r.line-1, "", "the brace on line %d is not closed", n.Line)
	}
	return nil
}

func (r *hcl1Reader) value(depth int) (*param.Node, error) {
	source := &hclSource{text: r.text, value: span{start: r.at}}
	n := &param.Node{Line: r.line, Source: source}
	var err error
	switch {
	case r.sees('{'):
		n.Whole, err = true, r.braces(n, depth)
	case r.sees('['):
		n.Kind, err = param.List, r.list(n, depth)
	default:
		err = r.literal(n)
	}
	source.value.end = r.done
	return n, err
}

func (r *hcl1Reader) list(n *param.Node, depth int) error {
	if depth >= maxDepth {
		return tooDeep(r.line)
	}
	r.take('[')
	for separated := true; !r.take(']'); {
		if r.take(',') {
			r.commonIf(!separated)
			separated = true
			continue
		}
		// HCL 1 asks for no comma after a list in a list.
		if !separated && n.Items[len(n.Items)-1].Kind != param.List {
			return r.unexpected("a comma or ]")
		}
		r.commonIf(separated)
		item, err := r.value(depth + 1)
		if err != nil {
			return err
		}
		n.Items, separated = append(n.Items, item), false
	}
	return nil
}
