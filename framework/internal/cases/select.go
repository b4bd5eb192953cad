package cases

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/seatrial/seatrial/internal/results"
	"github.com/seatrial/seatrial/internal/settings"
)

// Registry holds the matrices of a process, the latest definition of each name. The variables
// apply to them all, so only all of them together can tell a misspelling from a word for another matrix.
type Registry struct {
	mu   sync.Mutex
	defs map[string]*Def
}

// Matrices is the Registry of this process.
var Matrices Registry

// Add enters a definition, which must not change afterwards.
func (r *Registry) Add(d *Def) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.defs == nil {
		r.defs = map[string]*Def{}
	}
	r.defs[d.Name] = d
}

func (r *Registry) others(d *Def) []*Def {
	r.mu.Lock()
	defer r.mu.Unlock()
	var others []*Def
	for _, name := range slices.Sorted(maps.Keys(r.defs)) {
		if name != d.Name && len(r.defs[name].Faults) == 0 {
			others = append(others, r.defs[name])
		}
	}
	return others
}

// ErrElsewhere marks a selection that has cases, but only in other matrices. A test skips on it.
var ErrElsewhere = errors.New("the selection is for another matrix")

var shardTaken atomic.Bool

// HaveTakenShard reports whether SEATRIAL_SHARD has chosen among the cases of a matrix. No other shard runs those, so they must run whole.
func HaveTakenShard() bool { return shardTaken.Load() }

// Select returns the cases of d that the settings choose. It never returns none without an error.
func (r *Registry) Select(d *Def, s settings.Settings) ([]Point, error) {
	if s.Shard.Count > 1 {
		shardTaken.Store(true)
	}
	points, err := r.selectPoints(d, s)
	if err != nil {
		return nil, fmt.Errorf("matrix %s: %w", d.Name, err)
	}
	return points, nil
}

func (r *Registry) selectPoints(d *Def, s settings.Settings) ([]Point, error) {
	if len(d.Faults) > 0 {
		return nil, errors.Join(d.Faults...)
	}
	others := r.others(d)
	if err := checkNarrowing(append([]*Def{d}, others...), s.Axes); err != nil {
		return nil, err
	}
	points, err := d.points(s.Axes)
	if err != nil {
		return nil, err
	}
	if mine := shard(points, s.Shard); len(mine) > 0 {
		if s.Shard.Count > 1 {
			whole := wholeOf(points, s.Axes)
			for i := range mine {
				mine[i].whole = whole
			}
		}
		return mine, nil
	}

	// An empty selection is excused only by another matrix that does have cases in it.
	var excuse func(other *Def) bool
	switch foreign := d.foreignAxes(s.Axes); {
	case len(points) > 0:
		err = fmt.Errorf("shard %d/%d is empty, as there are only %d cases to share", s.Shard.Index, s.Shard.Count, len(points))
		excuse = func(*Def) bool { return true }
	case len(s.Axes) == 0:
		return nil, errors.New("its exclusions leave no case")
	default:
		err = fmt.Errorf("%s leaves no case; the choices are %s", narrowing(s.Axes), d.describe())
		excuse = func(other *Def) bool {
			return slices.ContainsFunc(foreign, func(axis string) bool { return other.index(axis) >= 0 })
		}
	}
	for _, other := range others {
		if !excuse(other) {
			continue
		}
		if points, _ := other.points(s.Axes); len(shard(points, s.Shard)) > 0 {
			return nil, fmt.Errorf("%w, %s: %w", ErrElsewhere, other.Name, err)
		}
	}
	return nil, err
}

// checkNarrowing names every axis and value that none of the matrices knows.
func checkNarrowing(defs []*Def, narrowed map[string][]string) error {
	known := map[string]Axis{}
	for _, d := range defs {
		for _, axis := range d.Axes {
			union := known[key(axis.Name)]
			union.Name, union.Open = axis.Name, union.Open || axis.Open
			for _, value := range axis.Values {
				if _, narrows := narrowed[key(axis.Name)]; narrows && union.index(value) < 0 {
					union.Values = append(union.Values, value)
				}
			}
			known[key(axis.Name)] = union
		}
	}
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(narrowed)) {
		axis, ok := known[name]
		if !ok {
			errs = append(errs, fmt.Errorf("%s%s: %s", variablePrefix, name, unknown("axis", name, slices.Sorted(maps.Keys(known)))))
			continue
		}
		for _, value := range narrowed[name] {
			if _, err := axis.resolve(value); err != nil {
				errs = append(errs, fmt.Errorf("%s: %w", axis.Variable(), err))
			}
		}
	}
	return errors.Join(errs...)
}

// narrow returns the values that are wanted and that the axis takes: its own in their order, then new ones.
func (a Axis) narrow(narrowed map[string][]string) []string {
	wanted, ok := narrowed[key(a.Name)]
	if !ok {
		return a.Values
	}
	values := slices.DeleteFunc(slices.Clone(a.Values), func(v string) bool { return !containsFold(wanted, v) })
	for _, value := range slices.Sorted(slices.Values(wanted)) {
		if a.Open && !containsFold(values, value) {
			values = append(values, value)
		}
	}
	return values
}

// foreignAxes names the axes that are narrowed to none of their own values.
func (d *Def) foreignAxes(narrowed map[string][]string) []string {
	var names []string
	for _, axis := range d.Axes {
		if len(axis.narrow(narrowed)) == 0 {
			names = append(names, axis.Name)
		}
	}
	return names
}

// points narrows first and covers then, so that pairwise coverage holds for the values that are
// left, and so that one value on each axis chooses that very case.
func (d *Def) points(narrowed map[string][]string) ([]Point, error) {
	var choices [][]string
	for _, axis := range d.Axes {
		choices = append(choices, axis.narrow(narrowed))
	}
	s, cover := newSearch(d, choices), product
	if d.Pairwise && len(d.Axes) > 1 {
		cover = pairwise
	}
	if err := cover(s); err != nil {
		return nil, err
	}
	var points []Point
	for _, row := range s.rows {
		values := make([]string, len(row))
		for axis, value := range row {
			values[axis] = choices[axis][value]
		}
		points = append(points, Point{def: d, values: values})
	}
	for _, extra := range d.Extras {
		chosen := true
		for i, axis := range d.Axes {
			wanted, ok := narrowed[key(axis.Name)]
			chosen = chosen && (!ok || containsFold(wanted, extra.Values[i]))
		}
		if chosen {
			points = append(points, Point{def: d, values: extra.Values, extra: extra.Name})
		}
	}
	return points, nil
}

// shard deals the cases out in the order of their names' hashes. Dealing them in their
// own order would give one shard all the cases of some value, and so all the slow ones.
func shard(points []Point, s settings.Shard) []Point {
	if s.Count <= 1 {
		return points
	}
	hashes := make([][sha256.Size]byte, len(points))
	order := make([]int, len(points))
	for i, p := range points {
		hashes[i], order[i] = sha256.Sum256([]byte(p.Name())), i
	}
	slices.SortFunc(order, func(a, b int) int { return bytes.Compare(hashes[a][:], hashes[b][:]) })
	dealt := make([]bool, len(points))
	for turn, i := range order {
		dealt[i] = turn%s.Count == s.Index-1
	}
	var mine []Point
	for i, p := range points {
		if dealt[i] {
			mine = append(mine, p)
		}
	}
	return mine
}

// wholeOf identifies the cases whatever their order, which does not change what a shard gets.
func wholeOf(points []Point, narrowed map[string][]string) *results.Whole {
	names := make([]string, len(points))
	for i, p := range points {
		names[i] = p.Name()
	}
	slices.Sort(names)
	sum := sha256.Sum256([]byte(strings.Join(names, "\n")))
	return &results.Whole{Count: len(points), Digest: fmt.Sprintf("%x", sum[:6]), Narrowing: narrowing(narrowed)}
}

func narrowing(narrowed map[string][]string) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(narrowed)) {
		parts = append(parts, variablePrefix+name+"="+strings.Join(narrowed[name], ","))
	}
	return strings.Join(parts, " ")
}

func (d *Def) describe() string {
	var parts []string
	for _, axis := range d.Axes {
		part := axis.Name + ": " + strings.Join(axis.Values, ", ")
		if axis.Open {
			part += " or any other"
		}
		parts = append(parts, part)
	}
	if len(d.Patterns)+len(d.Exclusions) > 0 {
		parts = append(parts, "some combinations are excluded")
	}
	return strings.Join(parts, "; ")
}
