package tree

import (
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// yamlLocator finds where each node of a parsed document starts and ends, since the parser tells only
// the line and the character at which one starts. It moves through the text once. The nodes say what
// comes next, so it never has to judge whether the text is valid.
type yamlLocator struct {
	*yamlFile
	at       int
	anchored map[*yaml.Node]*yamlNode
}

func locateYAML(text string, root *yaml.Node) *yamlNode {
	l := yamlLocator{
		yamlFile: &yamlFile{text: terminated(text), size: len(text), anchors: map[string]bool{}},
		anchored: map[*yaml.Node]*yamlNode{},
	}
	for l.sees("%") {
		l.at = l.next()
		l.definesTags = l.definesTags || strings.HasPrefix(l.text[l.at:], "%TAG")
		l.at = l.lineBreak(l.at)
	}
	if start := l.next(); l.seesWord("---") && l.columnOf(start) == 0 {
		l.take("---")
	}
	return l.node(root, -1, false)
}

const (
	// yamlRareBreaks end a line for the parser, as in YAML 1.1, but not for the editor.
	yamlRareBreaks = "\u0085\u2028\u2029"
	yamlBreaks     = "\n\r" + yamlRareBreaks
	yamlSpace      = " \t" + yamlBreaks
)

// skipSpace returns the first offset at or after i that holds no blank or line break.
func (l *yamlLocator) skipSpace(i int) int {
	for i < len(l.text) {
		r, size := utf8.DecodeRuneInString(l.text[i:])
		if !isYAMLSpace(r) {
			break
		}
		i += size
	}
	return i
}

func isYAMLSpace(r rune) bool {
	return r == ' ' || (r < ' ' || r >= utf8.RuneSelf) && strings.ContainsRune(yamlSpace, r)
}

// lineBreak returns the offset of the first line break at or after i.
func (l *yamlLocator) lineBreak(i int) int {
	return i + max(0, strings.IndexAny(l.text[i:], yamlBreaks))
}

// tokenAt returns the offset of the first token at or after i.
func (l *yamlLocator) tokenAt(i int) int {
	for i = l.skipSpace(i); strings.HasPrefix(l.text[i:], "#"); {
		i = l.skipSpace(l.lineBreak(i))
	}
	return i
}

func (l *yamlLocator) next() int { return l.tokenAt(l.at) }

func (l *yamlLocator) sees(token string) bool { return strings.HasPrefix(l.text[l.next():], token) }

// seesWord reports whether token comes next, with a blank or a line break after it.
func (l *yamlLocator) seesWord(token string) bool {
	end := l.next() + len(token)
	return l.sees(token) && l.skipSpace(end) > end
}

// take moves past token if it comes next.
func (l *yamlLocator) take(token string) bool {
	start := l.next()
	found := strings.HasPrefix(l.text[start:], token)
	if found {
		l.at = start + len(token)
	}
	return found
}

func (l *yamlLocator) columnOf(i int) int {
	return i - len(strings.TrimRightFunc(l.text[:i], func(r rune) bool { return !strings.ContainsRune(yamlBreaks, r) }))
}

func (l *yamlLocator) node(parsed *yaml.Node, indent int, inFlow bool) *yamlNode {
	n := &yamlNode{Node: parsed, file: l.yamlFile, lead: l.at, indent: indent, inFlow: inFlow}
	l.properties(n)
	if n.body = l.at; !n.isEmpty() {
		n.body = l.next()
	}
	n.start = n.body
	for _, property := range []span{n.anchor, n.tag} {
		if property.end > 0 {
			n.start = min(n.start, property.start)
		}
	}
	switch l.at = n.body; {
	case n.Kind == yaml.AliasNode:
		n.alias = l.anchored[n.Alias]
		l.take("*" + n.Value)
	case n.Kind == yaml.MappingNode:
		l.mapping(n)
	case n.Kind == yaml.SequenceNode:
		l.sequence(n)
	case n.isPlain():
		l.plain(n.Value)
	case n.Style&yamlQuoted != 0:
		l.quoted()
	default:
		l.blockScalar(n)
	}
	n.end = l.at
	return n
}

// properties takes only what the parser found on n, as the rest belongs to its first key or the next one.
func (l *yamlLocator) properties(n *yamlNode) {
	if n.Anchor != "" {
		l.anchored[n.Node], l.anchors[n.Anchor] = n, true
	}
	for range 2 {
		switch start := l.next(); {
		case n.Anchor != "" && n.anchor.end == 0 && l.take("&"+n.Anchor):
			n.anchor = span{start, l.at}
		case n.tag.end == 0 && strings.HasPrefix(l.text[start:], "!") && (n.Style&yaml.TaggedStyle != 0 || l.ownsBareTag(n)):
			l.at = start + strings.IndexAny(l.text[start:], yamlSpace)
			n.tag = span{start, l.at}
		default:
			return
		}
	}
}

// ownsBareTag reports whether the next token is the tag "!", which the parser does not record, and is n's.
func (l *yamlLocator) ownsBareTag(n *yamlNode) bool {
	start := l.next()
	switch {
	case !l.seesWord("!"):
		return false
	case n.Anchor != "" && n.anchor.end == 0:
		return true
	case n.isEmpty():
		return n.inFlow || start == n.lead || l.columnOf(start) > n.indent
	case n.Kind == yaml.MappingNode:
		after := l.tokenAt(start + 1)
		return strings.HasPrefix(l.text[after:], "{") || !n.inFlow && strings.Contains(l.text[start:after], "\n")
	}
	return true
}

func (l *yamlLocator) mapping(n *yamlNode) {
	indent, inFlow := n.indent, !n.isBlockCollection()
	if !inFlow {
		indent = l.columnOf(n.body)
	}
	braces := inFlow && l.take("{") // a single pair in a flow list has none
	n.children = make([]*yamlNode, 0, len(n.Content))
	for i := 0; i < len(n.Content); i += 2 {
		before, entry := l.at, l.next()
		if i == 0 {
			before = n.propertiesEnd()
		}
		l.at = entry
		explicit := (inFlow || l.seesWord("?")) && l.take("?")
		key := l.node(n.Content[i], indent, inFlow)
		key.lead, key.entry = before, entry
		var value *yamlNode
		if (inFlow || !explicit || l.seesWord(":") && l.columnOf(l.next()) == indent) && l.take(":") || n.Content[i+1].Kind != yaml.ScalarNode {
			value = l.node(n.Content[i+1], indent, inFlow)
		} else {
			value = &yamlNode{
				Node: n.Content[i+1], file: l.yamlFile, span: span{l.at, l.at}, body: l.at, lead: l.at,
				indent: indent, inFlow: inFlow, noColon: true,
			}
		}
		if n.children = append(n.children, key, value); braces {
			l.take(",")
		}
	}
	if braces {
		l.take("}")
	}
}

func (l *yamlLocator) sequence(n *yamlNode) {
	indent, inFlow, separator := n.indent, !n.isBlockCollection(), ","
	if inFlow {
		l.take("[")
	} else {
		indent, separator = l.columnOf(n.body), "-"
	}
	n.children = make([]*yamlNode, len(n.Content))
	for i, item := range n.Content {
		entry := l.next()
		l.take(separator)
		n.children[i] = l.node(item, indent, inFlow)
		n.children[i].entry = entry
	}
	if inFlow {
		l.take(",")
		l.take("]")
	}
}

// plain moves past a plain scalar, whose text differs from its value only in white space.
func (l *yamlLocator) plain(value string) {
	for word := range strings.FieldsFuncSeq(value, isYAMLSpace) {
		l.take(word)
	}
}

func (l *yamlLocator) quoted() {
	for i := l.at + 1; i < len(l.text); i++ {
		switch mark := l.text[l.at]; {
		case mark == '"' && l.text[i] == '\\', mark == '\'' && strings.HasPrefix(l.text[i:], "''"):
			i++
		case l.text[i] == mark:
			l.at = i + 1
			return
		}
	}
}

// blockScalar moves to the end of the last line that counts for the value.
func (l *yamlLocator) blockScalar(n *yamlNode) {
	l.at = len(l.text) - len(strings.TrimLeft(l.text[l.at:], "|>+-123456789"))
	b := &yamlBlockScalar{header: span{n.body, l.at}}
	header := b.header.of(l.text)
	b.keep, b.strip = strings.Contains(header, "+"), strings.Contains(header, "-")
	if digit := strings.Trim(header, "|>+-"); digit != "" {
		b.indent = max(n.indent, 0) + int(digit[0]-'0')
	}
	least := max(n.indent, 0) + 1
	for end := l.lineBreak(l.at); end < len(l.text); {
		_, size := utf8.DecodeRuneInString(l.text[end:])
		start := end + size
		end = l.lineBreak(start)
		spaces := end - start - len(strings.TrimLeft(l.text[start:end], " "))
		blank := start+spaces == end
		if b.indent == 0 && blank {
			least = max(least, spaces)
		} else if b.indent == 0 && spaces >= least {
			b.indent = spaces
		}
		if b.indent > 0 && spaces >= b.indent && end-start > b.indent {
			l.at, b.cutOff = end, end == l.size && !b.strip
		} else if !blank {
			break
		} else if b.keep && end < l.size {
			l.at = end
		}
	}
	if b.unsettled = b.indent == 0; b.unsettled {
		b.indent = max(n.indent, 0) + 1
	}
	n.block = b
}
