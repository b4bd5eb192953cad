// Package generated tells the parts of a text that are drawn anew in each run, such as a password, from those that
// a race has made differ. Only the generated part is excused: the rest of its line, and of its file, is still compared.
//
// [Learn] takes the texts that several runs have at one place, and aligns them line by line and then word by word.
// Where they differ in something that looks generated, the [Pattern] of that line gets a hole.
package generated

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Mark stands for a generated value.
const Mark = "<generated>"

// Pattern is one line with holes.
type Pattern struct {
	line  *regexp.Regexp
	holes []hole
	fixed int // the length of the text around the holes
}

type hole struct {
	shortest, longest int // of the samples
	spaces            bool
	// ticks is true for a time or a resource version. Whether two of those are equal is a matter of chance.
	ticks     bool
	anyLength bool
}

func (h hole) admits(value string) bool {
	switch {
	case neverSet.MatchString(value):
		return false
	case h.shortest == h.longest && len(value) == h.longest, h.ticks && isTime(value), h.anyLength && oneWord.MatchString(value) && !wordy(value):
		return true
	}
	return (h.ticks || !wordy(value) || hashLike.MatchString(value)) && len(value) >= h.shortest-leeway(h.shortest) && len(value) <= h.longest+leeway(h.longest)
}

// leeway is how much the lengths of two generated values may differ, as when a number has lost its leading zeros.
func leeway(length int) int { return max(3, length/4) }

// newPattern puts the holes between the texts.
func newPattern(texts []string, holes []hole) Pattern {
	p, source := Pattern{holes: holes}, "^"
	for i, text := range texts {
		source, p.fixed = source+regexp.QuoteMeta(text), p.fixed+len(text)
		switch {
		case i == len(holes):
		case holes[i].spaces:
			source += `(.+?)`
		default:
			source += `(\S+?)`
		}
	}
	p.line = regexp.MustCompile(source + "$")
	return p
}

// Patterns are those of one place.
type Patterns []Pattern

// With adds patterns. The most general come first, since two random values may also share a part by chance.
func (ps Patterns) With(more Patterns) Patterns {
	all := slices.Clone(ps)
	for _, p := range more {
		if !slices.ContainsFunc(all, func(known Pattern) bool {
			return known.line.String() == p.line.String() && slices.Equal(known.holes, p.holes)
		}) {
			all = append(all, p)
		}
	}
	slices.SortStableFunc(all, func(a, b Pattern) int { return cmp.Compare(a.fixed, b.fixed) })
	return all
}

// OfAnyLength returns patterns that also take a random word of another length than those that were learnt.
func (ps Patterns) OfAnyLength() Patterns {
	wider := slices.Clone(ps)
	for i, p := range wider {
		wider[i].holes = slices.Clone(p.holes)
		for j, h := range p.holes {
			wider[i].holes[j].anyLength = !h.ticks
		}
	}
	return wider
}

// Mask replaces what is generated in a text with [Mark], and returns those values, less times and resource versions.
func (ps Patterns) Mask(text string) (masked string, values []string) {
	if len(ps) == 0 {
		return text, nil
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		for _, p := range ps {
			if shown, found, ok := p.mask(line); ok {
				lines[i], values = shown, append(values, found...)
				break
			}
		}
	}
	return strings.Join(lines, "\n"), values
}

func (p Pattern) mask(line string) (masked string, values []string, ok bool) {
	at := p.line.FindStringSubmatchIndex(line)
	if at == nil {
		return "", nil, false
	}
	end := 0
	for i, h := range p.holes {
		from, to := at[2*i+2], at[2*i+3]
		if !h.admits(line[from:to]) {
			return "", nil, false
		}
		if masked, end = masked+line[end:from]+Mark, to; !h.ticks {
			values = append(values, line[from:to])
		}
	}
	return masked + line[end:], values, true
}
