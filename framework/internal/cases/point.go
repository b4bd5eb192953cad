package cases

import (
	"net/url"
	"strings"

	"github.com/seatrial/seatrial/internal/results"
	"github.com/seatrial/seatrial/internal/suggest"
)

// Point is one case: a value on each axis.
type Point struct {
	def    *Def
	values []string
	extra  string
	// whole is the selection of which this case's shard is a part. It is nil without shards.
	whole *results.Whole
	// reads is set in the points of a search, which are the only ones that may lack a value.
	reads *reads
}

// reads is what an exclusion has asked of a Point.
type reads struct {
	count int
	// firstGuess is the first axis that was read while it had no value, or -1.
	firstGuess int
}

// At returns the value on the axis with that index.
func (p Point) At(axis int) string {
	if p.reads != nil {
		p.reads.count++
	}
	if p.values[axis] == "" {
		if p.reads.firstGuess < 0 {
			p.reads.firstGuess = axis
		}
		return p.def.Axes[axis].Values[0]
	}
	return p.values[axis]
}

// Value returns the value on the named axis, and panics if there is no such axis.
func (p Point) Value(axis string) string {
	i := p.def.find(axis)
	if i < 0 {
		panic("matrix " + p.def.Name + ": " + suggest.Unknown("axis", axis, p.def.axisNames()))
	}
	return p.At(i)
}

// Extra is the name of an extra case, and empty for any other.
func (p Point) Extra() string { return p.extra }

// Name is "axis=value,axis=value", followed by the name of an extra case.
func (p Point) Name() string {
	parts := p.pairs("=")
	if p.extra != "" {
		parts = append(parts, p.extra)
	}
	return strings.Join(parts, ",")
}

// Labels are "axis:value" for each axis, and "extra:name" for an extra case.
func (p Point) Labels() []string {
	labels := p.pairs(":")
	if p.extra != "" {
		labels = append(labels, "extra:"+p.extra)
	}
	return labels
}

// pairs escapes the values, so that neither go test nor Ginkgo rewrites, splits or refuses them.
func (p Point) pairs(separator string) []string {
	pairs := make([]string, len(p.values))
	for i, axis := range p.def.Axes {
		pairs[i] = axis.Name + separator + url.QueryEscape(p.At(i))
	}
	return pairs
}

// Sealed carries a Point and its Progress inside a public type, where only the adapters of this module can get at them.
type Sealed struct {
	point    Point
	progress *Progress
}

// Seal wraps a Point. The progress is nil for a case that is only looked at, as by an exclusion.
func Seal(p Point, progress *Progress) Sealed { return Sealed{p, progress} }

func (s Sealed) unseal() Sealed { return s }

// Unseal returns the Point of a type that embeds Sealed.
func Unseal(s interface{ unseal() Sealed }) Point { return s.unseal().point }

// ProgressOf returns the Progress of a type that embeds Sealed.
func ProgressOf(s interface{ unseal() Sealed }) *Progress { return s.unseal().progress }
