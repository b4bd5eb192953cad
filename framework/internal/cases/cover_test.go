package cases

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/seatrial/seatrial/internal/settings"
)

func TestMain(m *testing.M) {
	// These are defaults: the command line is parsed later.
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "300", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// sized has the axes a0, a1, … with the values v0, v1, ….
func sized(sizes ...int) *Def {
	var axes []Axis
	for i, size := range sizes {
		axis := Axis{Name: fmt.Sprint("a", i)}
		for j := range size {
			axis.Values = append(axis.Values, fmt.Sprint("v", j))
		}
		axes = append(axes, axis)
	}
	d := New("m", axes)
	return &d
}

// drawn returns a random matrix and, by brute force, the rows that its exclusions allow.
func drawn(t *rapid.T) (*Def, [][]string) {
	d := sized(rapid.SliceOfN(rapid.IntRange(1, 4), 1, 5).Draw(t, "sizes")...)
	allowed := [][]string{nil}
	for _, axis := range d.Axes {
		var longer [][]string
		for _, row := range allowed {
			for _, value := range axis.Values {
				longer = append(longer, append(slices.Clone(row), value))
			}
		}
		allowed = longer
	}
	for range rapid.IntRange(0, 6).Draw(t, "exclusions") {
		where := map[string]string{}
		for range rapid.IntRange(2, 3).Draw(t, "terms") {
			axis := rapid.SampledFrom(d.Axes).Draw(t, "axis")
			where[axis.Name] = rapid.SampledFrom(axis.Values).Draw(t, "value")
		}
		d.Exclude(where)
		allowed = slices.DeleteFunc(allowed, func(row []string) bool {
			for axis, value := range where {
				if row[d.index(axis)] != value {
					return false
				}
			}
			return true
		})
	}
	if rapid.Bool().Draw(t, "function") {
		last := len(d.Axes) - 1
		d.ExcludeFunc(func(p Point) bool { return p.At(0) < p.At(last) })
		allowed = slices.DeleteFunc(allowed, func(row []string) bool { return row[0] < row[last] })
	}
	return d, allowed
}

func rowsOf(t rapid.TB, d *Def, narrowed map[string][]string) [][]string {
	points, err := d.points(narrowed)
	if err != nil {
		t.Fatal(err)
	}
	rows := [][]string{}
	for _, p := range points {
		rows = append(rows, p.values)
	}
	return rows
}

// pairsIn includes each value paired with itself, which is what covers a single axis.
func pairsIn(rows [][]string) map[string]bool {
	pairs := map[string]bool{}
	for _, row := range rows {
		for a := range row {
			for b := range row {
				pairs[fmt.Sprint(a, row[a], b, row[b])] = true
			}
		}
	}
	return pairs
}

func TestTheProductIsAllThatIsAllowed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d, allowed := drawn(t)
		NewWithT(t).Expect(rowsOf(t, d, nil)).To(Equal(allowed))
	})
}

func TestPairwiseCoversEveryAllowedPairWithAllowedCases(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := NewWithT(t)
		d, allowed := drawn(t)
		d.Pairwise = true
		rows := rowsOf(t, d, nil)
		g.Expect(pairsIn(rows)).To(Equal(pairsIn(allowed)))
		for _, row := range rows {
			g.Expect(slices.ContainsFunc(allowed, func(a []string) bool { return slices.Equal(a, row) })).To(BeTrue(), "%v is excluded", row)
		}
		g.Expect(slices.CompactFunc(slices.Clone(rows), slices.Equal)).To(Equal(rows), "no case twice")
		g.Expect(rowsOf(t, d, nil)).To(Equal(rows), "the same cases each time")
	})
}

func TestPinningEveryAxisLeavesThatCase(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d, allowed := drawn(t)
		d.Pairwise = rapid.Bool().Draw(t, "pairwise")
		for _, row := range allowed {
			pins := map[string][]string{}
			for i, axis := range d.Axes {
				pins[settings.AxisKey(axis.Name)] = row[i : i+1]
			}
			NewWithT(t).Expect(rowsOf(t, d, pins)).To(Equal([][]string{row}))
		}
	})
}

func TestPairwiseIsSmall(t *testing.T) {
	for _, c := range []struct {
		sizes []int
		most  int
	}{
		{[]int{3, 3, 3, 3}, 10},
		{[]int{2, 2, 2, 2, 2, 2, 2, 2, 2, 2}, 8},
		{[]int{3, 4, 4, 2, 2}, 18},
		{[]int{5, 5, 5, 5, 5, 5, 5, 5, 5, 5}, 46},
	} {
		d := sized(c.sizes...)
		d.Pairwise = true
		if got := len(rowsOf(t, d, nil)); got > c.most {
			t.Errorf("axes of %v take %d cases, want at most %d", c.sizes, got, c.most)
		}
	}
}

func TestPairwiseDoesNotWalkTheProduct(t *testing.T) {
	d := sized(slices.Repeat([]int{4}, 20)...)
	d.Pairwise = true
	calls := 0
	d.ExcludeFunc(func(p Point) bool {
		if calls++; calls > 1_000_000 {
			t.Fatal("the search is lost among the 4^20 cases")
		}
		return p.At(19) != "" && p.At(0) == "v0" && p.At(1) == "v0" // only the last axis shows that the pair is impossible
	})
	g := NewWithT(t)
	g.Expect(pairsIn(rowsOf(t, d, nil))).To(HaveLen(20*4 + 20*19*16 - 2))

	d.Pairwise, d.Exclusions = false, nil
	g.Expect(d.points(nil)).Error().To(MatchError(ContainSubstring("make it pairwise")))
}

func names(points []Point) []string {
	var all []string
	for _, p := range points {
		all = append(all, p.Name())
	}
	return all
}
