package diff

import (
	"fmt"
	"strings"

	"github.com/seatrial/seatrial/internal/secret"
)

// Mismatch is one difference between an object and what a matcher wants.
type Mismatch struct {
	// Path uses JSON names, with keys and named list entries in brackets: spec.template.spec.containers[db].image.
	Path string
	// Want and Got are ready to print: strings quoted, an absent value as Absent.
	Want, Got string
	// Note, when set, is shown in place of Want and Got: it is the message of a matcher that is not ours.
	Note string
}

// Absent stands for a value that is not there.
const Absent = "nothing"

func (m Mismatch) String() string {
	if m.Note != "" {
		return m.Path + ": " + strings.ReplaceAll(m.Note, "\n", "\n  ")
	}
	return fmt.Sprintf("%s: wanted %s, got %s", m.Path, m.Want, m.Got)
}

// Redacted returns m without its values, for the data of a Secret.
func (m Mismatch) Redacted() Mismatch {
	m.Note = ""
	if m.Want != Absent {
		m.Want = secret.Mark
	}
	if !strings.HasPrefix(m.Got, Absent) {
		m.Got = secret.Other
	}
	return m
}
