// Package slips finds the parameters of a file that an absent name was probably meant to be.
package slips

import (
	"slices"
	"strings"
	"unicode"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
	"github.com/seatrial/seatrial/internal/suggest"
)

// Finder looks in one file. It indexes the file when it is first asked.
type Finder struct {
	param.Document
	Fold func(string) string
	// Nests says that each part of a name is a level, and Sections that the first is. Elsewhere only the
	// last part can be misspelt, since mysql.x and mysqli.x are both real.
	Nests, Sections bool

	// parts holds the parts of names by their letters, and by their letters less any one.
	parts map[string][]string
	// endings holds a name for each way in which one ends.
	endings map[string]string
}

// Parts that are shorter than shortest or longer than longest are taken as they are.
const shortest, longest = 4, 100

func (f *Finder) index() {
	f.parts, f.endings = map[string][]string{}, map[string]string{}
	seen := map[string]bool{}
	for _, path := range f.Root().Paths() {
		name := strings.Join(path, ".")
		for part := range strings.SplitSeq(name, ".") {
			if !seen[part] {
				seen[part] = true
				for _, key := range keys(part) {
					f.parts[key] = append(f.parts[key], part)
				}
			}
		}
		if f.Sections {
			path = strings.SplitN(name, ".", 2)
		} else if !f.Nests {
			continue
		}
		for i := max(1, len(path)-maxEnding); i < len(path); i++ {
			if ending := f.Fold(strings.Join(path[i:], ".")); f.endings[ending] == "" {
				f.endings[ending] = name
			}
		}
	}
}

// maxEnding is how many levels a name that lacks its start may have.
const maxEnding = 3

// keys returns the sorted letters of a part, and those less each one. Two parts that are a slip apart share a key.
func keys(part string) []string {
	if len(part) < shortest || len(part) > longest || strings.Contains(part, " ") {
		return nil
	}
	letters := []rune(strings.ToLower(underscored(part)))
	digits := strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return r
		}
		return -1
	}, part) // names with other numbers are those of other things
	slices.Sort(letters)
	all := []string{digits + " " + string(letters)}
	for i, r := range letters {
		if !unicode.IsDigit(r) && (i == 0 || r != letters[i-1]) {
			all = append(all, digits+" "+string(letters[:i])+string(letters[i+1:]))
		}
	}
	return all
}

func underscored(name string) string { return strings.ReplaceAll(name, "-", "_") }

// Misspelt returns the names of the file that differ from an absent one by a slip in one part.
func (f *Finder) Misspelt(name string) []string {
	if f.parts == nil {
		f.index()
	}
	var meant []string
	parts := strings.Split(name, ".")
	for i, typed := range parts {
		if i < len(parts)-1 && !f.Nests {
			continue
		}
		for _, key := range keys(typed) {
			for _, part := range f.parts[key] {
				if part == typed || underscored(part) != underscored(typed) && !suggest.Slip(underscored(typed), underscored(part)) {
					continue
				}
				if other := strings.Join(slices.Concat(parts[:i], []string{part}, parts[i+1:]), "."); f.Find(other) != nil {
					meant = append(meant, other)
				}
			}
		}
	}
	slices.Sort(meant)
	return slices.Compact(meant)
}

// Deeper returns a name of the file that ends in an absent one, if there is any.
func (f *Finder) Deeper(name string) []string {
	if f.parts == nil {
		f.index()
	}
	if meant := f.endings[f.Fold(name)]; meant != "" {
		return []string{meant}
	}
	return nil
}
