package tree

import (
	"sort"
	"strings"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

// splicedDocument is a YAML or JSON document. Its lines keep their own endings where LF and CRLF are mixed.
type splicedDocument struct {
	*document
	// edits returns what the format's write does to text, less any change to the final line break.
	edits func(text string, root *param.Node) []edit
}

func (d splicedDocument) Update(updates []param.Update, declared func([]string) string) (string, error) {
	return d.keepEndings(d.document.Update(updates, declared))
}

// keepEndings takes a result in which all lines end alike. If the original's do not, it makes the same
// edits to the original instead.
func (d splicedDocument) keepEndings(result string, err error) (string, error) {
	crlf := strings.Count(d.original, "\r\n")
	if err != nil || !d.root.Edited || crlf == 0 || crlf == strings.Count(d.original, "\n") {
		return result, err
	}
	original := strings.TrimPrefix(d.original, d.BOM)
	if !strings.HasSuffix(original, "\n") {
		original += d.EOL
	}
	var returns []int // the offsets in d.text of the line feeds that had a carriage return
	for i := range len(original) {
		if original[i] == '\r' {
			returns = append(returns, i-len(returns))
		}
	}
	moved := func(offset int) int { return offset + sort.SearchInts(returns, offset) }
	var s splicer
	for _, e := range d.edits(d.text, d.root) {
		s.replace(span{moved(e.start), moved(e.end)}, d.Endings(e.text))
	}
	text := s.apply(original)
	if !strings.HasSuffix(result, "\n") {
		text = strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\r")
	}
	return d.BOM + text, nil
}
