package generated

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/seatrial/seatrial/framework/internal/object/normalize"
)

const (
	// clockForm is a time as a field holds it, as a name does, or as it has been replaced for lying within the run.
	clockForm = `(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)?` +
		`|20\d\d-?[01]\d-?[0-3]\d[-Tt_.]?[0-2]\d(?:[-.]?[0-5]\d){1,2}|\b` + normalize.Time + `\b`
	uuidForm = `[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}`
)

var (
	clock       = regexp.MustCompile(`^(?:` + clockForm + `)$`)
	anyClock    = regexp.MustCompile(clockForm)
	neverSet    = regexp.MustCompile(`^(?:0001|1970)-01-01[T ]00:00:00`)
	typed       = regexp.MustCompile(`^[\w .:/-]{5,}$|^[a-z]{3,}$`)
	oneWord     = regexp.MustCompile(`^[[:alnum:]+/]{8,}=*$`)
	duration    = regexp.MustCompile(`^(\d+[hm])*\d+\.\d+[nµm]?s$|^\d+\.\d{4,}$`)
	hashLike    = regexp.MustCompile(`^[0-9a-f]+$|^[^aeiouAEIOU]+$`)
	number      = regexp.MustCompile(`^-?\d+$`)
	shortNumber = regexp.MustCompile(`\d{1,4}`)
	piece       = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+|\d+`)
	awkward     = regexp.MustCompile(`(?i)[bcdfghjklmnpqrstvwxz]{5}|[a-z]{16}|[!#$%^&*+?~<>|]\w*[!#$%^&*+?~<>|]`)
)

func isTime(text string) bool {
	return clock.MatchString(text) && !neverSet.MatchString(text) || duration.MatchString(text)
}

// Chosen reports whether a text is plain words, which random bytes hardly ever spell.
func Chosen(text string) bool { return typed.MatchString(text) && wordy(text) }

// HasTime reports whether there is a time in a text.
func HasTime(text string) bool { return anyClock.MatchString(text) }

func isNumber(text string) bool { return number.MatchString(text) }

// wordy reports whether a text is made of words and small numbers, as one that a person has chosen is.
func wordy(text string) bool {
	pieces := piece.FindAllString(text, -1)
	for _, p := range pieces {
		if awkward.MatchString(p) || longNumber(p) {
			return false
		}
	}
	joints := len(pieces) - len(word.FindAllString(text, -1))
	return len(text) < 5 || joints <= len(text)/4 && !awkward.MatchString(piece.ReplaceAllString(text, "x"))
}

// longNumber is true of a hash or a time in digits, and not of a size in bytes.
func longNumber(text string) bool {
	n, err := strconv.ParseUint(text, 10, 64)
	return isNumber(text) && len(text) >= 8 && (err != nil || n%1000 != 0 && n%1024 != 0)
}

// looksRandom judges two values of one place.
func looksRandom(a, b string) bool {
	if a == "" || b == "" || Reordered(a, b) || strings.HasPrefix(a, b) || strings.HasPrefix(b, a) {
		return false
	}
	alike := max(len(a), len(b))-min(len(a), len(b)) <= leeway(len(a))
	switch {
	case isNumber(a) && isNumber(b):
		return alike && (longNumber(a) || longNumber(b))
	case len(a) < 12 && shortNumber.ReplaceAllString(a, "0") == shortNumber.ReplaceAllString(b, "0"): // as in v1beta1 and v1beta2
		return false
	case len(a) == len(b) || alike && hashLike.MatchString(a) && hashLike.MatchString(b):
		return !wordy(a) || !wordy(b)
	}
	return alike && !wordy(a) && !wordy(b)
}
