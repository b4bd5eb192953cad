package report

import (
	"slices"
	"strings"

	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework/internal/object/diff"
	"github.com/seatrial/seatrial/framework/internal/object/redact"
)

// How surely a filler's write explains a mismatch.
const (
	unrelated  = iota
	inText     // its value is part of the text found
	sameValue  // it has the value found
	sameName   // it has the value found or wanted, in a field of a like name
	sameObject // the same, below a list entry with the object's name
)

// removed is the value of a write that has taken a field or an entry away.
const removed = "(removed)"

// Origins names the fillers behind a mismatch in the object of the given name. A reconciler stands
// between the two, so unless the object is the filled one itself this goes by values and field names.
// The writes must be [Redacted], as the mismatch is.
func Origins(writes fill.Writes, object string, filled bool, m diff.Mismatch) []string {
	if w, ok := writes.Last(m.Path); ok && filled {
		return []string{"set: " + w.String()}
	}
	best := unrelated
	var lines []string
	seen := map[string]bool{}
	var removals fill.Writes
	for _, w := range slices.Backward(writes) {
		if _, gone := removals.Last(w.Path); gone || seen[w.Path] {
			continue // removed or overwritten since
		}
		if w.Value == removed {
			removals = append(removals, w)
		}
		seen[w.Path] = true
		switch score := relation(w, object, m); {
		case score > best:
			best, lines = score, []string{"see " + w.String()}
		case score == best && score != unrelated:
			lines = append(lines, "see "+w.String())
		}
	}
	if len(lines) > 3 {
		return nil // a value this common points nowhere
	}
	return lines
}

func relation(w fill.Write, object string, m diff.Mismatch) int {
	value, got, want := strings.Trim(w.Value, `"`), strings.Trim(m.Got, `"`), strings.Trim(m.Want, `"`)
	field, wanted := leaf(w.Path), leaf(m.Path)
	alike := strings.Contains(field, wanted) || strings.Contains(wanted, field)
	if value == redact.Mark { // all secrets look alike, so only the names can tell
		if !strings.EqualFold(redact.NameAt(w.Path), redact.NameAt(m.Path)) {
			return unrelated
		}
		got = value
	}
	if w.Value == removed && field == wanted && strings.HasPrefix(m.Got, diff.Absent) {
		got = value
	}
	switch {
	case alike && (value == got || value == want) && strings.Contains(w.Path, "["+object+"]"):
		return sameObject
	case alike && (value == got || value == want):
		return sameName
	case value == got && value != "":
		return sameValue
	case len(value) >= 4 && strings.Contains(got, value) && field != "name",
		len(field) >= 4 && strings.Contains(strings.ToLower(m.Note), field) && strings.Contains(m.Note, value):
		return inText
	}
	return unrelated
}

// leaf is the last name of a path, in lower case.
func leaf(path string) string {
	if inner, ok := strings.CutSuffix(path, "]"); ok {
		return strings.ToLower(inner[strings.LastIndex(inner, "[")+1:])
	}
	return strings.ToLower(path[strings.LastIndex(path, ".")+1:])
}
