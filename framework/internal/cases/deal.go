package cases

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/seatrial/seatrial/internal/results"
	"github.com/seatrial/seatrial/internal/settings"
)

// shard returns the cases that fall to the settings' shard. However they are dealt,
// a shard has some exactly if there are as many cases as its number.
func (d *Def) shard(points []Point, s settings.Settings) ([]Point, error) {
	if s.Shard.Count <= 1 {
		return points, nil
	}
	names := make([]string, len(points))
	for i, p := range points {
		names[i] = p.Name()
	}
	times, err := previousTimes(s)
	if err != nil {
		return nil, fmt.Errorf("SEATRIAL_PREVIOUS: %w", err)
	}
	pkg, _ := testBinary()
	self := results.MatrixName{Package: pkg, Matrix: d.Name}
	whole := &results.Whole{Count: len(points), Narrowing: narrowing(s.Axes)}
	identity := slices.Clone(names)
	var shardOf []int
	if len(times[self]) == 0 {
		shardOf = dealInTurn(names, s.Shard.Count)
	} else {
		shardOf = dealByTime(names, s.Shard.Count, self, times)
		// Shards with different times would deal differently, and could lose cases between them.
		for i := range identity {
			identity[i] += fmt.Sprint(" ", shardOf[i])
		}
		whole.Narrowing = cmp.Or(whole.Narrowing, "not narrowed") + ", balanced by SEATRIAL_PREVIOUS"
	}
	slices.Sort(identity)
	sum := sha256.Sum256([]byte(strings.Join(identity, "\n")))
	whole.Digest = fmt.Sprintf("%x", sum[:6])

	var mine []Point
	for i, p := range points {
		if shardOf[i] == s.Shard.Index-1 {
			p.whole = whole
			mine = append(mine, p)
		}
	}
	return mine, nil
}

// dealInTurn deals the cases out in the order of their names' hashes. Dealing them in their
// own order would give one shard all the cases of some value, and so all the slow ones.
func dealInTurn(names []string, shards int) (shardOf []int) {
	shardOf = make([]int, len(names))
	for turn, i := range byHash(names) {
		shardOf[i] = turn % shards
	}
	return shardOf
}

func byHash(names []string) []int {
	hashes := make([][sha256.Size]byte, len(names))
	order := make([]int, len(names))
	for i, name := range names {
		hashes[i], order[i] = sha256.Sum256([]byte(name)), i
	}
	slices.SortFunc(order, func(a, b int) int { return bytes.Compare(hashes[a][:], hashes[b][:]) })
	return order
}

// dealByTime deals the matrices of the previous run in a fixed order, up to this one.
// So a shard that has the slowest case of one matrix gets less of the next, though they are in different processes.
func dealByTime(names []string, shards int, self results.MatrixName, times results.Times) (shardOf []int) {
	loads := make([]int64, shards)
	for _, other := range slices.SortedFunc(maps.Keys(times), results.MatrixName.Compare) {
		if other == self {
			break
		}
		balance(loads, slices.Collect(maps.Keys(times[other])), times[other])
	}
	return balance(loads, names, times[self])
}

// balance gives each case, the slowest first, to the shard with the least load, and adds to that load.
// A new case counts as the median. Every shard that is to have a case gets one before any gets a second.
// Cases that were skipped come last, so that no shard has only those, and are dealt in turn in case they now run.
func balance(loads []int64, names []string, milliseconds map[string]int64) (shardOf []int) {
	median := int64(1)
	if known := slices.DeleteFunc(slices.Sorted(maps.Values(milliseconds)), func(took int64) bool { return took == 0 }); len(known) > 0 {
		median = known[len(known)/2]
	}
	cost := make([]int64, len(names))
	for i, name := range names {
		took, ok := milliseconds[name]
		if !ok {
			took = median
		}
		cost[i] = took
	}
	order := byHash(names)
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(cost[b], cost[a]) })

	loads = loads[:min(len(loads), len(names))]
	served := make([]bool, len(loads))
	shardOf = make([]int, len(names))
	for turn, i := range order {
		least := -1
		for shard, load := range loads {
			if (turn >= len(loads) || !served[shard]) && (least < 0 || load < loads[least]) {
				least = shard
			}
		}
		if cost[i] == 0 && turn >= len(loads) {
			least = turn % len(loads)
		}
		shardOf[i], served[least] = least, true
		loads[least] += cost[i]
	}
	return shardOf
}

// previous holds the report that this process has last read.
var previous struct {
	sync.Mutex
	path   string
	report *results.Report
}

func previousTimes(s settings.Settings) (results.Times, error) {
	if s.Previous == "" {
		return nil, nil
	}
	previous.Lock()
	defer previous.Unlock()
	if previous.path != s.Previous {
		report, err := results.ReadPrevious(s.Previous)
		if err != nil {
			return nil, err
		}
		previous.path, previous.report = s.Previous, report
	}
	return previous.report.Times(results.PlaceOf(s)), nil
}
