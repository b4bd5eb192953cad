package param

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Document is a parsed file. Merge and Update use it up, and return the new text.
type Document interface {
	// Root returns every parameter.
	Root() *Node
	// Subject returns the parameters that a schema describes. Where a parameter can go by several names,
	// described says whether the schema has an entry for one, or for a name under it.
	Subject(described func(name string) bool) *Node
	// Find returns the value of a parameter, or nil. A scalar that won over others has all of them as its Items.
	Find(name string) *Node
	// Reach says why no parameter of the file could go by a name, or returns nil.
	Reach(name string) error
	// Merge sets the parameters of overlay, a document of the same format, or only the missing ones.
	Merge(overlay Document, onlyMissing bool) (string, error)
	// Update applies updates in order. declared gives the schema's type for a path, or "".
	Update(updates []Update, declared func(path []string) string) (string, error)
}

// Format is a file syntax.
type Format interface {
	Parse(text string) (Document, error)
	// Fold returns the form in which the format compares a name.
	Fold(name string) string
	// Names returns the folded names that stand for the parameter at path, or for a group that holds it.
	Names(path []string) []string
}

// Update sets a parameter, or deletes it if Value is nil.
type Update struct {
	Name  string
	Value *string
}

// Check refuses an update that no text file could hold.
func (u Update) Check() error {
	for _, text := range []*string{&u.Name, u.Value} {
		if text != nil && (!utf8.ValidString(*text) || strings.ContainsAny(*text, "\x00\ufeff")) {
			return Errorf(0, u.Name, "an update must be UTF-8 text, without NUL or a byte order mark")
		}
	}
	return nil
}

// Error is a fault at a place in a file. Line and Name are zero where unknown.
type Error struct {
	Line    int
	Name    string
	Message string
}

// Errorf returns an Error.
func Errorf(line int, name, format string, args ...any) error {
	return &Error{Line: line, Name: name, Message: fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string {
	var b strings.Builder
	if e.Line > 0 {
		fmt.Fprintf(&b, "line %d: ", e.Line)
	}
	if e.Name != "" {
		fmt.Fprintf(&b, "parameter %.200q: ", e.Name)
	}
	return b.String() + e.Message
}

// Envelope is how a file was saved, as opposed to what it says.
type Envelope struct {
	BOM string
	EOL string // the first line ending, or "" if there is none
}

// Open takes the byte order mark off text, and refuses what is not text with LF or CRLF line endings.
func Open(text string) (Envelope, string, error) {
	body := strings.TrimPrefix(text, "\ufeff")
	e := Envelope{BOM: text[:len(text)-len(body)]}
	line := 1
	for i, r := range body {
		switch {
		case r == '\n':
			line++
		case r == 0, r == '\ufffd' && !strings.HasPrefix(body[i:], "\ufffd"):
			return e, "", Errorf(line, "", "the text is not UTF-8; save the file as UTF-8")
		case r == '\ufeff' && (i == 0 || body[i-1] == '\n'):
			return e, "", Errorf(line, "", "a byte order mark may only open the file")
		case r == '\r' && !strings.HasPrefix(body[i:], "\r\n"):
			return e, "", Errorf(line, "", "a carriage return stands alone; end lines with LF or CRLF")
		}
	}
	if first, _, found := strings.Cut(body, "\n"); strings.HasSuffix(first, "\r") {
		e.EOL = "\r\n"
	} else if found {
		e.EOL = "\n"
	}
	return e, body, nil
}

// Endings gives text the envelope's line endings.
func (e Envelope) Endings(text string) string {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	if e.EOL == "\r\n" {
		return strings.ReplaceAll(text, "\n", e.EOL)
	}
	return text
}
