// Package suggest finds the names that a misspelt one probably meant.
//
// [Near] and [Hint] are generous, as they only add a hint to an error that is certain. [Means],
// [Slip] and [Meant] decide whether there is an error at all, so each leaves alone the names that
// other things are likely to have.
package suggest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
)

// Near returns the choices that resemble name, the closest first. Letter case is ignored.
func Near(name string, choices []string) []string {
	name = strings.ToLower(name)
	distance := map[string]int{}
	var near []string
	for _, choice := range choices {
		lower := strings.ToLower(choice)
		d := levenshtein.ComputeDistance(name, lower)
		contained := min(len(name), len(lower)) >= 3 && (strings.Contains(lower, name) || strings.Contains(name, lower))
		if d <= max(1, len(name)/3) || contained || d == 2 && sameLetters(name, lower) {
			distance[choice] = d
			near = append(near, choice)
		}
	}
	slices.SortFunc(near, func(a, b string) int {
		return cmp.Or(cmp.Compare(distance[a], distance[b]), cmp.Compare(a, b))
	})
	return near
}

// sameLetters reports whether two words differ only in the case and the order of their letters.
func sameLetters(a, b string) bool {
	sorted := func(word string) []rune { return slices.Sorted(slices.Values([]rune(strings.ToLower(word)))) }
	return slices.Equal(sorted(a), sorted(b))
}

// Means reports whether typed is a word of a fixed vocabulary, such as a kind, or a misspelling of it.
// Real words are further apart, as RoleBinding is from Role. The shorter the word, the fewer letters
// may be wrong, since Rule is not meant as Role.
func Means(typed, word string) bool {
	allowed := 2
	if len(word) < 7 {
		allowed = len(word) / 5
	}
	distance := levenshtein.ComputeDistance(strings.ToLower(typed), strings.ToLower(word))
	return distance <= allowed || distance == 2 && sameLetters(typed, word)
}

// Meant returns the closest choice that resembles name and is about as long, or "". It is for a name that
// matches nothing, where passing over a misspelling costs more than a false alarm. A name of three
// letters or fewer, or one that differs only in a number, is taken as it is.
func Meant(name string, choices []string) string {
	for _, near := range Near(name, choices) {
		if longer := len(near) - len(name); len(name) > 3 && -1 <= longer && longer <= 1 && letters(near) != letters(name) {
			return near
		}
	}
	return ""
}

// Slip reports whether typed is meant with a letter left out, added, moved or in another case. Names that differ
// in a number or by another letter, such as db-1 and db-10 or rack-a and rack-b, are those of different things.
func Slip(typed, meant string) bool {
	if letters(typed) == letters(meant) {
		return false
	}
	distance := levenshtein.ComputeDistance(strings.ToLower(typed), strings.ToLower(meant))
	return distance == 1 && len(typed) != len(meant) || distance <= 2 && sameLetters(typed, meant)
}

// letters returns a name without its digits.
func letters(name string) string {
	return strings.Join(strings.FieldsFunc(name, unicode.IsDigit), "")
}

// Hint returns "; did you mean X?" for the closest choice, or "" when none resembles name.
func Hint(name string, choices []string) string {
	near := Near(name, choices)
	if len(near) == 0 {
		return ""
	}
	return "; did you mean " + near[0] + "?"
}

// Unknown says that name is none of the choices for what, lists them, and ends with the [Hint].
func Unknown(what, name string, choices []string) string {
	return fmt.Sprintf("unknown %s %q (the choices are %s)%s", what, name, strings.Join(choices, ", "), Hint(name, choices))
}
