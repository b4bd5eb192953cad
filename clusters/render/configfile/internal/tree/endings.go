package tree

import (
	"slices"
	"sort"
	"strings"
)

// revision is the edits to a text that has LF line endings, and one after its last line.
type revision struct {
	edits []edit
	// needsBreak says that the result ends in a line break even if the file did not.
	needsBreak bool
}

// editsEnd reports whether some edits add lines after the last one of text, or take that line away.
func editsEnd(edits []edit, text string) bool {
	return slices.ContainsFunc(edits, func(e edit) bool { return e.end > len(text) && (e.text != "" || e.start < e.end) })
}

// apply makes the edits to the file as it was saved. Its lines keep their own endings, and new ones get eol.
func (r revision) apply(original, eol string) string {
	ends := strings.NewReplacer("\r\n", eol, "\n", eol)
	text := original + ends.Replace(terminated(original)[len(original):])
	var returns []int // the line feeds that have a carriage return, as the edits count offsets
	for i := range len(text) {
		if text[i] == '\r' {
			returns = append(returns, i-len(returns))
		}
	}
	moved := func(offset int) int { return offset + sort.SearchInts(returns, offset) }
	s := splicer{make([]edit, len(r.edits))}
	for i, e := range r.edits {
		s.edits[i] = edit{span{moved(e.start), moved(e.end)}, ends.Replace(e.text), e.late}
	}
	if len(text) == len(original) || r.needsBreak {
		return s.apply(text)
	}
	return strings.TrimSuffix(strings.TrimSuffix(s.apply(text), "\n"), "\r")
}

func terminated(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}
