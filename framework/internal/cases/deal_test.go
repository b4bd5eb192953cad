package cases

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/seatrial/seatrial/internal/results"
	"github.com/seatrial/seatrial/internal/settings"
)

func shardOf(index, count int, previous string) settings.Settings {
	return settings.Settings{Shard: settings.Shard{Index: index, Count: count}, Previous: previous}
}

func TestShardsAreDisjointCompleteAndBalanced(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := NewWithT(t)
		d, _ := drawn(t)
		points, err := d.points(nil)
		g.Expect(err).NotTo(HaveOccurred())
		count := rapid.IntRange(1, 12).Draw(t, "shards")
		var dealt []Point
		for i := range count {
			mine, err := d.shard(points, shardOf(i+1, count, ""))
			g.Expect(len(mine)-len(points)/count, err).To(BeElementOf(0, 1))
			dealt = append(dealt, mine...)
		}
		g.Expect(slices.Sorted(slices.Values(names(dealt)))).To(Equal(slices.Sorted(slices.Values(names(points)))))
	})
}

func TestShardsMixTheValues(t *testing.T) {
	points, err := new(Registry).Select(sized(5, 5, 2), shardOf(1, 2, ""))
	NewWithT(t).Expect(names(points), err).To(ContainElements(HaveSuffix("a2=v0"), HaveSuffix("a2=v1")))
}

// Whatever the times, the shards that get cases are the same, and none is ahead of another by more than one case.
func TestDealingByTime(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := NewWithT(t)
		took := rapid.SliceOfN(rapid.Int64Range(1, 100_000), 1, 40).Draw(t, "times")
		shards := rapid.IntRange(2, 12).Draw(t, "shards")
		var all []string
		known := map[string]int64{}
		for i, milliseconds := range took {
			all = append(all, fmt.Sprint(i))
			known[all[i]] = milliseconds
		}
		self := results.MatrixName{Matrix: "m"}
		loads := make([]int64, min(shards, len(all)))
		for i, shard := range dealByTime(all, shards, self, results.Times{self: known}) {
			loads[shard] += took[i]
		}
		g.Expect(loads).NotTo(ContainElement(BeZero()))
		g.Expect(slices.Max(loads) - slices.Min(loads)).To(BeNumerically("<=", slices.Max(took)))

		uneven := results.Times{self: known, {Matrix: "earlier"}: {"huge": 1 << 40}}
		g.Expect(slices.Compact(slices.Sorted(slices.Values(dealByTime(all, shards, self, uneven))))).To(HaveLen(len(loads)))
	})
}

func TestTheSlowestCasesOfTwoMatricesGoToDifferentShards(t *testing.T) {
	a, b := results.MatrixName{Package: "a"}, results.MatrixName{Package: "b"}
	cases := map[string]int64{"slow": 9000, "quick": 10}
	times, all := results.Times{a: cases, b: cases}, []string{"slow", "quick"}
	g := NewWithT(t)
	g.Expect(dealByTime(all, 2, a, times)).To(Equal([]int{0, 1}))
	g.Expect(dealByTime(all, 2, b, times)).To(Equal([]int{1, 0}))
}

func TestNoShardGetsOnlyCasesThatSkip(t *testing.T) {
	self := results.MatrixName{Matrix: "m"}
	dealt := dealByTime([]string{"a", "b", "skips", "skips too"}, 2, self, results.Times{self: {"a": 5, "b": 1, "skips": 0, "skips too": 0}})
	g := NewWithT(t)
	g.Expect(dealt[:2]).To(ConsistOf(0, 1))
	g.Expect(dealt[2:]).To(ConsistOf(0, 1))
}

func TestPreviousResultsBalanceTheShards(t *testing.T) {
	g, d := NewWithT(t), sized(8)
	pkg, _ := testBinary()
	night := func(slow string) string {
		suite := results.Suite{Package: pkg, Matrix: d.Name}
		for i := range 7 { // the last case is new
			c := results.Case{Name: fmt.Sprint("a0=v", i), Job: "default", Status: results.Pass, Seconds: 1}
			if c.Name == slow {
				c.Seconds = 7
			}
			suite.Cases = append(suite.Cases, c)
		}
		data, err := json.Marshal(results.Report{Status: results.Pass, Jobs: []results.Job{{Name: "default", Seconds: 13}}, Suites: []results.Suite{suite}})
		path := filepath.Join(t.TempDir(), results.ReportFile)
		g.Expect(os.WriteFile(path, data, 0o600), err).To(Succeed())
		return path
	}
	previous := night("a0=v3")
	first, err := new(Registry).Select(d, shardOf(1, 2, previous))
	g.Expect(names(first), err).To(ConsistOf("a0=v3"))
	second, err := new(Registry).Select(d, shardOf(2, 2, previous))
	g.Expect(second, err).To(HaveLen(7))
	g.Expect(second[0].whole).To(Equal(first[0].whole))

	for _, other := range []string{"", night("a0=v4")} {
		astray, err := new(Registry).Select(d, shardOf(2, 2, other))
		g.Expect(astray[0].whole.Digest, err).NotTo(Equal(first[0].whole.Digest), "the report must see that this shard dealt differently")
	}
	g.Expect(new(Registry).Select(d, shardOf(1, 2, previous+".gone"))).Error().To(MatchError(ContainSubstring("SEATRIAL_PREVIOUS: open")))
}

func TestInAJobTheSelectionMayBeForAnotherPackage(t *testing.T) {
	g := NewWithT(t)
	g.Expect(new(Registry).Select(machines(), parse(t, "JOB=j AXIS_DISK=ssd"))).To(HaveLen(4))
	for _, variables := range []string{"AXIS_OS=suse", "SHARD=5/5", "AXIS_OS=redhat AXIS_K8S_VERSION=1.33"} {
		g.Expect(new(Registry).Select(machines(), parse(t, "JOB=j "+variables))).Error().To(MatchError(ErrElsewhere), variables)
	}
}
