package generated

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pmezard/go-difflib/difflib"
	"k8s.io/apimachinery/pkg/util/sets"
)

// Sample is the text that one run has at a place.
type Sample struct {
	Text string
	// IsVersion, if set, reports whether a number may be a resource version of that run.
	IsVersion func(number string) bool
}

// enough is how many samples must all differ for something that reads like a word to count as generated. A race has few outcomes.
const enough = 4

// Learn returns the patterns of the lines that have something generated in them.
func Learn(samples []Sample) (found Patterns) {
	for i, one := range samples {
		for _, other := range samples[i+1:] {
			for _, lines := range differingLines(one.Text, other.Text) {
				if !Reordered(lines[0], lines[1]) {
					found = found.With(align(lines[0], lines[1]).patterns(one, other, samples))
				}
			}
		}
	}
	return found
}

// differingLines pairs each line that only a has with the one of b that begins most like it.
func differingLines(a, b string) (pairs [][2]string) {
	left, right := strings.Split(a, "\n"), strings.Split(b, "\n")
	inLeft, inRight := sets.New(left...), sets.New(right...)
	right = slices.DeleteFunc(right, inLeft.Has)
	for _, line := range slices.DeleteFunc(left, inRight.Has) {
		best, longest := -1, -1
		for i, candidate := range right {
			if n := commonStart(tokens(line), tokens(candidate)); n > longest {
				best, longest = i, n
			}
		}
		if best >= 0 {
			pairs, right = append(pairs, [2]string{line, right[best]}), slices.Delete(right, best, best+1)
		}
	}
	return pairs
}

func commonStart(a, b []string) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

var token = regexp.MustCompile(`(?s)` + clockForm + `|` + uuidForm + `|[[:alnum:]]+|.`)

func tokens(line string) []string { return token.FindAllString(line, -1) }

var word = regexp.MustCompile(`[[:alnum:]]+`)

// Reordered reports whether two texts differ only in the order of their words.
func Reordered(a, b string) bool {
	first, second := tokens(a), tokens(b)
	slices.Sort(first)
	slices.Sort(second)
	return slices.Equal(first, second) && !slices.Equal(word.FindAllString(a, -1), word.FindAllString(b, -1))
}

// alignment is two lines as the texts that they share, and between those the gaps in which they differ.
type alignment struct {
	shared []string
	gaps   [][2]string
}

// anchor matches a text that two random values are unlikely to share.
var anchor = regexp.MustCompile(`[\s,;"]|[[:alnum:]]{3}`)

func align(a, b string) (al alignment) {
	left, right := tokens(a), tokens(b)
	start := commonStart(left, right)
	al.shared, left, right = []string{strings.Join(left[:start], "")}, left[start:], right[start:]
	end := 0
	for end < min(len(left), len(right)) && left[len(left)-1-end] == right[len(right)-1-end] {
		end++
	}
	last := strings.Join(left[len(left)-end:], "")
	left, right = left[:len(left)-end], right[:len(right)-end]
	i, j := 0, 0
	for _, block := range difflib.NewMatcherWithJunk(left, right, false, nil).GetMatchingBlocks() {
		if text := strings.Join(left[block.A:block.A+block.Size], ""); anchor.MatchString(text) {
			al.gaps = append(al.gaps, [2]string{strings.Join(left[i:block.A], ""), strings.Join(right[j:block.B], "")})
			al.shared, i, j = append(al.shared, text), block.A+block.Size, block.B+block.Size
		}
	}
	al.gaps = append(al.gaps, [2]string{strings.Join(left[i:], ""), strings.Join(right[j:], "")})
	al.shared = append(al.shared, last)
	return al
}

// patterns returns one pattern for each of the two lines. A gap that is not generated stays in them as it is.
func (al alignment) patterns(a, b Sample, all []Sample) Patterns {
	texts := [2][]string{{al.shared[0]}, {al.shared[0]}}
	var holes []hole
	for i, gap := range al.gaps {
		h := holeFor(gap)
		h.ticks = isTime(gap[0]) && isTime(gap[1]) || a.IsVersion != nil && a.IsVersion(gap[0]) && b.IsVersion(gap[1])
		isHole := h.ticks || looksRandom(gap[0], gap[1]) || al.neverRepeats(i, all)
		if isHole {
			holes = append(holes, h)
		}
		for side := range texts {
			if last := len(texts[side]) - 1; isHole {
				texts[side] = append(texts[side], al.shared[i+1])
			} else {
				texts[side][last] += gap[side] + al.shared[i+1]
			}
		}
	}
	switch len(holes) {
	case 0:
		return nil
	case len(al.gaps):
		return Patterns{newPattern(texts[0], holes)}
	}
	return Patterns{newPattern(texts[0], holes), newPattern(texts[1], holes)}
}

func holeFor(gap [2]string) hole {
	return hole{shortest: min(len(gap[0]), len(gap[1])), longest: max(len(gap[0]), len(gap[1])), spaces: strings.ContainsAny(gap[0]+gap[1], " \t")}
}

// neverRepeats reports whether each of enough samples has other letters of the same length in a gap.
func (al alignment) neverRepeats(gap int, samples []Sample) bool {
	if len(samples) < enough {
		return false
	}
	holes := make([]hole, len(al.gaps))
	for i, g := range al.gaps {
		holes[i] = holeFor(g)
	}
	line := regexp.MustCompile("(?m)" + newPattern(al.shared, holes).line.String())
	values, numbers := sets.New[string](), 0
	for _, s := range samples {
		if found := line.FindStringSubmatch(s.Text); found != nil && len(found[gap+1]) == len(al.gaps[gap][0]) {
			if values.Insert(found[gap+1]); isNumber(found[gap+1]) {
				numbers++
			}
		}
	}
	return len(values) == len(samples) && numbers < len(samples) && len(al.gaps[gap][0]) >= 4
}
