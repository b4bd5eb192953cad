// Package textfile turns a saved file into UTF-8 text with Unix line ends.
package textfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxCSVBytes is the size of the largest inventory that is read.
const MaxCSVBytes = 32 << 20

// The reasons for which Decode refuses a file.
var (
	ErrTooLarge = errors.New("the file is too large")
	ErrBinary   = errors.New("the file is not text: it holds zero bytes, as a workbook or UTF-16 without a byte order mark does")
)

// File is decoded text, with the traits of the saved form that other programs trip over.
type File struct {
	Text string
	// BOM is true for a file that began with a byte order mark, as every UTF16 one does.
	BOM, UTF16 bool
	// CRLF and CR are true if some lines ended that way.
	CRLF, CR bool
}

// Read returns the bytes of the file of that name from r, and stops once there are more than limit.
func Read(name string, r io.Reader, limit int) (string, error) {
	size := int64(limit) + 1 // what a pipe may bring
	switch r := r.(type) {
	case fs.File:
		if info, err := r.Stat(); err == nil && info.Mode().IsRegular() {
			size = min(size, info.Size())
		}
	case interface{ Len() int }:
		size = min(size, int64(r.Len()))
	}
	var data strings.Builder
	data.Grow(int(size)) // a buffer that grows takes several times the size of its content
	_, err := io.Copy(&data, io.LimitReader(r, int64(limit)+1))
	if err != nil && !errors.As(err, new(*fs.PathError)) { // which has the name already
		err = fmt.Errorf("read %s: %w", name, err)
	}
	return data.String(), err
}

// Decode decodes data as its byte order mark says, and as UTF-8 if it has none.
func Decode(data string, limit int) (File, error) {
	if len(data) > limit {
		return File{}, fmt.Errorf("%w: the limit is %d MiB", ErrTooLarge, limit>>20)
	}
	var out strings.Builder
	// UTF-16 grows by half at most. transform.String and Replacer.Replace would hold a large file several times over.
	out.Grow(len(data) + len(data)/2)
	if _, err := io.Copy(&out, transform.NewReader(strings.NewReader(data), unicode.BOMOverride(transform.Nop))); err != nil {
		return File{}, err
	}
	decoded := out.String()
	if strings.Contains(decoded, "\x00") {
		return File{}, ErrBinary
	}
	file := File{Text: decoded, BOM: decoded != data, CRLF: strings.Contains(decoded, "\r\n")}
	file.UTF16 = file.BOM && data[0] >= 0xFE
	file.CR = strings.Count(decoded, "\r") > strings.Count(decoded, "\r\n")
	if file.CR || file.CRLF || strings.Contains(decoded, "\uFEFF") { // the replacer always copies
		out.Reset()
		out.Grow(len(decoded))
		_, _ = lineEnds.WriteString(&out, decoded) // a Builder never fails
		file.Text = out.String()
	}
	return file, nil
}

// Files that were joined with cat have a byte order mark at the start of a line.
var lineEnds = strings.NewReplacer("\r\n\uFEFF", "\n", "\n\uFEFF", "\n", "\r\r\n", "\n", "\r\n", "\n", "\r", "\n")
