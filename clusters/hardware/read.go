package hardware

import (
	"encoding/csv"
	"errors"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/clusters/internal/abridged"
	"github.com/seatrial/seatrial/internal/plural"
	"github.com/seatrial/seatrial/internal/testcache"
	"github.com/seatrial/seatrial/internal/textfile"
)

// The limits of a file, beside that on its size.
const (
	maxRows     = 100_000
	maxRowBytes = 64 << 10
	// maxEntries is for the labels, nameservers and extra cells of all rows. Each takes far more memory than text.
	maxEntries = 1_500_000

	// A file of more than manyRows is read to its end only if most of its first sampleRows are right.
	manyRows   = 10_000
	sampleRows = 1_000
)

// File is a hardware.csv that has been read.
type File struct {
	Name string
	// Machines are the rows, valid or not, except those whose cells could not be told apart.
	// It is nil if there was no usable header.
	Machines []Machine
	// Lines holds the line on which each of Machines starts.
	Lines []int
	// Columns are the known columns that the header names.
	Columns []string
	// Findings are about the form of the file. [File.Validate] adds those about its values.
	Findings finding.List
}

// Validate returns all the findings about the file and its rows, in the order of their lines.
func (f *File) Validate() finding.List {
	all := slices.Concat(f.Findings, Validate(f.Machines, func(row int, _ string) (string, int) { return f.Name, f.Lines[row] }))
	all.Sort()
	return all
}

// ReadFile returns the machines of a file. The error joins every finding of severity error.
func ReadFile(path string) ([]Machine, error) {
	if err := testcache.Reads(path); err != nil {
		return nil, err
	}
	in, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	file, err := Read(path, in)
	if err != nil {
		return nil, err
	}
	return file.Machines, file.Validate().Err()
}

// Read reads a hardware.csv, which findings will call name. It returns an error only if in does:
// whatever is wrong with the content is a finding.
func Read(name string, in io.Reader) (*File, error) {
	data, err := textfile.Read(name, in, textfile.MaxCSVBytes)
	if err != nil {
		return nil, err
	}
	r := reader{File: File{Name: name}, tolerated: map[string]bool{}}
	r.read(data)
	r.Findings = r.found.List()
	return &r.File, nil
}

type reader struct {
	File
	// columns and names say, for each cell of a row, its column (-1 for an extra one) and its header.
	columns   []int
	names     []string
	named     int // how many cells there are, up to the last that has a header
	entries   int // towards maxEntries
	found     abridged.Findings
	tolerated map[string]bool
}

// fail reports a row or a file that is not read, and so cannot be checked by the other rules.
func (r *reader) fail(rule string, line int, format string, args ...any) {
	f := finding.Errorf(rule, "", format, args...)
	f.Blocking = true
	r.found.Add(f.At(r.Name, line))
}

// refuse gives up on a file that is beyond a limit.
func (r *reader) refuse(line int, format string, args ...any) {
	r.fail("csv-limit", line, format, args...)
	r.Machines, r.Lines = nil, nil
}

func (r *reader) warn(rule string, line int, format string, args ...any) {
	r.found.Add(finding.Warnf(rule, "", format, args...).At(r.Name, line))
}

// tolerate warns, the first time it occurs, of a form that is read here but not by EKS Anywhere.
func (r *reader) tolerate(line int, form, remedy string) {
	if !r.tolerated[form] {
		r.tolerated[form] = true
		r.warn("csv-form", line, "%s, which EKS Anywhere would refuse or misread; %s", form, remedy)
	}
}

func (r *reader) read(data string) {
	file, err := textfile.Decode(data, textfile.MaxCSVBytes)
	switch {
	case errors.Is(err, textfile.ErrTooLarge):
		r.fail("csv-limit", 0, "%v; split it", err)
		return
	case err != nil:
		r.fail("csv-syntax", 0, "%v; save it as CSV in UTF-8", err)
		return
	case trim(file.Text) == "":
		r.fail("csv-syntax", 0, "the file is empty; it needs a header and a row for each machine")
		return
	case file.UTF16:
		r.tolerate(1, "the file is in UTF-16", "save it as UTF-8 without a byte order mark")
	case file.BOM:
		r.tolerate(1, "the file starts with a byte order mark", "save it as UTF-8 without one")
	}
	if file.CR {
		r.tolerate(1, "lines end in a lone carriage return", "save the file with Unix or Windows line ends")
	}
	h, found := findHeader(file.Text)
	if !found {
		r.fail("csv-columns", 1, "there is no header of columns separated by commas, semicolons or tabs; start the file with %s",
			strings.Join(columnNames[:requiredColumns], ","))
		return
	}
	if strings.Trim(file.Text[:h.offset], "\n") != "" {
		r.tolerate(1, "there is text above the header", "make the header the first line")
	}
	if r.readHeader(h) {
		r.readRows(file.Text[h.offset:], h)
	}
}

var quotedCell = regexp.MustCompile(`"[^"]*"`)

// readRows reads body, which starts with the header.
func (r *reader) readRows(body string, h header) {
	expected := min(strings.Count(body, "\n"), strings.Count(body, string(h.separator))/(requiredColumns-1), maxRows)
	r.Machines, r.Lines = make([]Machine, 0, expected), make([]int, 0, expected)
	in := &window{text: body}
	records := newCSVReader(in, h.separator)
	for rows := 0; ; rows++ {
		start := len(body) - len(strings.TrimLeft(body[records.InputOffset():], "\n"))
		in.end = start + maxRowBytes
		record, err := records.Read()
		if errors.Is(err, io.EOF) {
			return
		}
		if in.overrun {
			r.refuse(h.line+strings.Count(body[:start], "\n"),
				"the row is longer than the limit of %d KiB; shorten it, or look for a quotation mark that is not closed", maxRowBytes>>10)
			return
		}
		if rows > maxRows {
			r.refuse(0, "the file has more than %d rows; split it", maxRows)
			return
		}
		if broken, ok := errors.AsType[*csv.ParseError](err); ok {
			r.fail("csv-syntax", h.line-1+broken.StartLine,
				`a quotation mark is stray or not closed; put a cell that holds one in quotes, and double the mark, as in "a""b"`)
			continue
		}
		line, _ := records.FieldPos(0)
		line += h.line - 1
		// The CSV reader has dropped the spaces before cells, so look for those in the text.
		raw := body[start:records.InputOffset()]
		padded := strings.Contains(raw, " ") && strings.Contains(string(h.separator)+quotedCell.ReplaceAllString(raw, `""`), string(h.separator)+" ")
		for i, cell := range record {
			record[i] = trim(cell)
			padded = padded || record[i] != cell
		}
		if padded {
			r.tolerate(line, "there are spaces around cells", "remove them (here they are dropped, also from a password)")
		}
		if rows > 0 {
			r.readRecord(record, line, h)
		}
		if rows == sampleRows && expected > manyRows && wrongRows(r.Machines) > sampleRows/2 {
			r.fail("csv-limit", line, "most of the first %d rows are wrong, so the rest of this long file is not read; mend them first", sampleRows)
			return
		}
		if r.entries > maxEntries {
			r.refuse(line, "the rows up to here have more than %d labels, nameservers and extra cells; split the file", maxEntries)
			return
		}
	}
}

// window reads text up to a movable end. The CSV reader has no limit on a record, and takes
// about fifty bytes for each separator in it.
type window struct {
	text    string
	at, end int
	overrun bool // the reader asked for more than the window has
}

func (w *window) Read(p []byte) (int, error) {
	if w.at == len(w.text) {
		return 0, io.EOF
	}
	if w.overrun = w.at >= w.end; w.overrun {
		return 0, io.ErrUnexpectedEOF
	}
	n := copy(p, w.text[w.at:min(w.end, len(w.text))])
	w.at += n
	return n, nil
}

func (r *reader) readRecord(record []string, line int, h header) {
	filled := len(record)
	for filled > 0 && record[filled-1] == "" {
		filled--
	}
	switch {
	case filled == 0:
		r.tolerate(line, "a row has only empty cells", "delete such rows")
	case isComment(record) && (r.columns[0] >= 0 && r.columns[0] != colBMCPassword || len(record) < r.named):
		r.tolerate(line, "a line is commented out with #", "delete such lines (here they are skipped)")
	case filled == 1 && record[0] == "```":
		r.tolerate(line, "the rows are in a Markdown fence", "remove it")
	case slices.EqualFunc(record, h.names, func(cell, name string) bool { return strings.EqualFold(cell, trim(name)) }):
		r.tolerate(line, "the header is repeated", "keep only the first")
	case filled > len(r.names):
		r.fail("csv-syntax", line, "the row has %s and the header %d; put a cell that holds %q in quotes, or remove the extra cell",
			plural.Of(len(record), "cell"), len(r.names), h.separator)
	case len(record) < r.named:
		r.fail("csv-syntax", line, "the row has %s and the header %d; give every column a cell, even an empty one, separated by %q",
			plural.Of(len(record), "cell"), len(r.names), h.separator)
	default:
		if len(record) != len(r.names) {
			r.tolerate(line, "a row and the header differ in their trailing separators", "give them the same number of cells")
		}
		r.readMachine(record[:min(len(record), len(r.names))], line)
	}
}
