package hardware

import (
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/suggest"
)

const (
	maxTitleLines  = 100
	maxHeaderBytes = 8 << 10
)

// header is the line of a file that names its columns.
type header struct {
	line, offset int // where it starts
	separator    rune
	names        []string
	known        int // how many of the columns it names
}

// findHeader returns the line near the top that names the most columns, under any separator.
// A title may mention a column or two, so the first line that names one is not good enough.
func findHeader(text string) (best header, found bool) {
	line, offset := 0, 0
	for content := range strings.Lines(text) {
		if line++; line > maxTitleLines+1 || len(content) > maxHeaderBytes {
			break
		}
		for _, separator := range ",;\t|" {
			names, _ := newCSVReader(strings.NewReader(content), separator).Read() // a line that does not parse is no header
			candidate := header{line: line, offset: offset, separator: separator, names: slices.Clone(names)}
			for _, name := range names {
				if columnOf(name) >= 0 {
					candidate.known++
				}
			}
			// A comment above the header may list the columns too.
			if candidate.known > best.known || candidate.known == best.known && best.known > 0 && isComment(best.names) {
				best = candidate
			}
		}
		if best.known >= requiredColumns && !isComment(best.names) {
			break
		}
		offset += len(content)
	}
	return best, best.known >= 2
}

func newCSVReader(in io.Reader, separator rune) *csv.Reader {
	reader := csv.NewReader(in)
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	reader.TrimLeadingSpace = separator != '\t' // for the sake of a space before a quote
	reader.ReuseRecord = true
	return reader
}

func isComment(record []string) bool { return strings.HasPrefix(trim(record[0]), "#") }

// readHeader maps each cell of a row to its column, and reports whether rows can be read.
func (r *reader) readHeader(h header) bool {
	if h.separator != ',' {
		r.tolerate(h.line, fmt.Sprintf("cells are separated by %q", h.separator), "save the file with commas")
	}
	var present [columnCount]bool
	var others []string
	uses := map[string]int{}
	for _, written := range h.names {
		name, column := trim(written), columnOf(written)
		switch {
		case column < 0:
			others = append(others, name)
			for base := name; name != "" && uses[name] > 0; {
				uses[base]++
				name = fmt.Sprintf("%s (%d)", base, uses[base])
			}
			uses[name] = 1
		case present[column]:
			r.warn("csv-columns", h.line, "there are two %s columns, and only the last counts; remove one", columnNames[column])
		case name != columnNames[column]:
			r.tolerate(h.line, "a header is not spelt exactly", fmt.Sprintf("write %q as %s, and the others likewise", name, columnNames[column]))
		}
		if column >= 0 {
			present[column] = true
		}
		r.columns, r.names = append(r.columns, column), append(r.names, name)
		if name != "" {
			r.named = len(r.names)
		}
	}
	complete := true
	for column, name := range columnNames {
		if present[column] {
			r.Columns = append(r.Columns, name)
			continue
		}
		near := suggest.Near(name, others)
		switch {
		case column < requiredColumns && len(near) > 0:
			r.fail("csv-columns", h.line, "the header has no %s column; rename %q if that is it", name, near[0])
		case column < requiredColumns:
			r.fail("csv-columns", h.line, "the header has no %s column; add it", name)
		case len(near) > 0:
			r.warn("csv-columns", h.line, "the column %q is ignored; rename it if it is %s", near[0], name)
		}
		complete = complete && column >= requiredColumns
	}
	return complete
}
