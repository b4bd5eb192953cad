package tree

import (
	"strings"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

// hclSource is where a value stands in its file.
type hclSource struct {
	text string // the file
	// item runs from a name to the end of its value or block, and value is the expression in it.
	item, value span
	// inside is what the braces of a block or an object hold, or the whole file.
	inside span
	above  string // comment lines
	block  bool   // written without an equals sign
}

func hclOf(n *param.Node) *hclSource {
	source, _ := n.Source.(*hclSource)
	return source
}

func isHCLBlock(n *param.Node) bool { return hclOf(n) != nil && hclOf(n).block }

// comma returns the offset of the comma after the item, which HCL 1 allows on a later line.
func (s *hclSource) comma() (at int, found bool) {
	at = skipHCLGap(s.text, s.item.end)
	return at, strings.HasPrefix(s.text[at:], ",")
}

// end returns the offset after the item and after the comma, spaces and block comments beside it.
func (s *hclSource) end() int {
	end := skipHCLInline(s.text, s.item.end)
	if strings.HasPrefix(s.text[end:], ",") {
		end = skipHCLInline(s.text, end+1)
	}
	return end
}

// through returns the end of the item's line, or the item's own end if something else follows on it.
func (s *hclSource) through() int {
	end := s.end()
	if endsHCLLine(s.text[end:]) {
		return lineEnd(s.text, end)
	}
	return end
}

// lines returns the item, with the whole of its lines if it shares them with no other.
func (s *hclSource) lines() span {
	if start, startsLine := margin(s.text, s.item.start); startsLine {
		return span{start, s.through()}
	}
	return span{s.item.start, s.end()}
}

// copied returns the item with its trailing comments and a line ending, and without its comma.
func (s *hclSource) copied() string {
	end := s.through()
	text := s.text[s.item.start:end]
	if at, found := s.comma(); found && at < end {
		text = s.text[s.item.start:at] + s.text[at+1:end]
	}
	return terminated(strings.TrimRight(text, " \t"))
}

// endsHCLLine reports whether rest starts with a line ending, or with a comment that runs to one.
func endsHCLLine(rest string) bool {
	return strings.HasPrefix(rest, "\n") || strings.HasPrefix(rest, "#") || strings.HasPrefix(rest, "//")
}

// skipHCLInline passes over spaces and block comments. It stops at a comment that is not closed.
func skipHCLInline(text string, i int) int {
	for i = skipBlanks(text, i); strings.HasPrefix(text[i:], "/*"); {
		length := strings.Index(text[i+len("/*"):], "*/")
		if length < 0 {
			break
		}
		i = skipBlanks(text, i+length+len("/**/"))
	}
	return i
}

// skipHCLGap passes over white space and comments.
func skipHCLGap(text string, i int) int {
	i = skipHCLInline(text, i)
	for endsHCLLine(text[i:]) {
		i = skipHCLInline(text, lineEnd(text, i))
	}
	return i
}
