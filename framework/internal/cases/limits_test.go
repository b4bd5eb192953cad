package cases

import (
	"fmt"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
)

func tenOfFifty() *Def {
	d := sized(slices.Repeat([]int{50}, 10)...)
	d.Pairwise = true
	return d
}

func TestPairwiseCoversTenAxesOfFiftyValues(t *testing.T) {
	d := tenOfFifty()
	for i := range 50 {
		d.Exclude(map[string]string{"a0": fmt.Sprint("v", i), "a9": fmt.Sprint("v", i)})
	}
	d.ExcludeFunc(func(p Point) bool { return p.Value("a3") == p.Value("a4") })
	rows := rowsOf(t, d, nil)
	g := NewWithT(t)
	g.Expect(pairsIn(rows)).To(HaveLen(10*50 + 2*(45*50*50-2*50)))
	g.Expect(slices.ContainsFunc(rows, func(row []string) bool { return row[0] == row[9] || row[3] == row[4] })).To(BeFalse())
}

func TestAProductCountsOnlyTheCasesThatAreLeft(t *testing.T) {
	d := sized(400, 400, 1)
	d.ExcludeFunc(func(p Point) bool { return p.At(2) == "v0" && p.At(0) != p.At(1) })
	NewWithT(t).Expect(rowsOf(t, d, nil)).To(HaveLen(400))
}

func TestLimits(t *testing.T) {
	for want, sizes := range map[string][]int{
		"even pairwise it has more than 100000 cases": {320, 320},
		"takes up to 5000000 on 500":                  {3000, 3000},
		"on 501 axes":                                 slices.Repeat([]int{1}, 501),
	} {
		d := sized(sizes...)
		d.Pairwise = true
		NewWithT(t).Expect(d.points(nil)).Error().To(MatchError(ContainSubstring(want)))
	}
}

func TestAHopelessSearchEnds(t *testing.T) {
	d := tenOfFifty()
	d.ExcludeFunc(func(p Point) bool { return p.At(8) != "" && p.At(9) != "" })
	for _, cover := range []func(*search) error{product, pairwise} {
		var choices [][]string
		for _, axis := range d.Axes {
			choices = append(choices, axis.Values)
		}
		s := newSearch(d, choices)
		s.steps = maxSteps - 1_000_000 // to keep the test short
		NewWithT(t).Expect(cover(s)).To(MatchError(ContainSubstring("more than 500 million steps")))
	}
}
