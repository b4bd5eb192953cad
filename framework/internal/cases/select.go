package cases

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/seatrial/seatrial/internal/jobs"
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

func (r *Registry) all() []*Def {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.SortedFunc(maps.Values(r.defs), func(a, b *Def) int { return strings.Compare(a.Name, b.Name) })
}

func (r *Registry) others(d *Def) []*Def {
	return slices.DeleteFunc(r.all(), func(other *Def) bool { return other.Name == d.Name || len(other.Faults) > 0 })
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
	if err := checkNarrowing(append([]*Def{d}, others...), s); err != nil {
		return nil, err
	}
	points, err := d.points(s.Axes)
	if err != nil {
		return nil, err
	}
	if mine, err := d.shard(points, s); len(mine) > 0 || err != nil {
		return mine, err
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
	if s.Job != "" { // the report fails a job that has no case in any package
		return nil, fmt.Errorf("%w of the job %s: %w", ErrElsewhere, s.Job, err)
	}
	for _, other := range others {
		if !excuse(other) {
			continue
		}
		if points, _ := other.points(s.Axes); len(points) >= max(s.Shard.Index, 1) {
			return nil, fmt.Errorf("%w, %s: %w", ErrElsewhere, other.Name, err)
		}
	}
	return nil, err
}

// checkNarrowing names every axis and value that none of the matrices knows, and every new value that no case can have.
// In a job of "seatrial nightly" the matrices of other packages count too, and the command has checked the names against them all.
func checkNarrowing(defs []*Def, s settings.Settings) error {
	var axes []jobs.Axis
	for _, d := range defs {
		axes = append(axes, d.listedAxes()...)
		for _, axis := range d.Axes {
			for _, value := range s.Axes[settings.AxisKey(axis.Name)] {
				if err := axis.checkValue(value); axis.Open && err != nil {
					return fmt.Errorf("%s: %w", axis.Variable(), err)
				}
			}
		}
	}
	if s.Job != "" {
		return nil
	}
	return jobs.CheckNarrowing(axes, s.Axes)
}

// narrow returns the values that are wanted and that the axis takes: its own in their order, then new ones.
func (a Axis) narrow(narrowed map[string][]string) []string {
	wanted, ok := narrowed[settings.AxisKey(a.Name)]
	if !ok {
		return a.Values
	}
	values := slices.DeleteFunc(slices.Clone(a.Values), func(v string) bool { return !jobs.ContainsFold(wanted, v) })
	for _, value := range slices.Sorted(slices.Values(wanted)) {
		if a.Open && !jobs.ContainsFold(values, value) {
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
			wanted, ok := narrowed[settings.AxisKey(axis.Name)]
			chosen = chosen && (!ok || jobs.ContainsFold(wanted, extra.Values[i]))
		}
		if chosen {
			points = append(points, Point{def: d, values: extra.Values, extra: extra.Name})
		}
	}
	return points, nil
}

func narrowing(narrowed map[string][]string) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(narrowed)) {
		parts = append(parts, settings.AxisVariable(name)+"="+strings.Join(narrowed[name], ","))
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
