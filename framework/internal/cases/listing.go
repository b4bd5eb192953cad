package cases

import (
	"flag"
	"os"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/jobs"
)

// "seatrial nightly" learns the matrices of a test binary through a flag, because flags are parsed when all
// package-level variables have their values. The flag exists only in a process that is given it.
func init() {
	if slices.ContainsFunc(os.Args, func(arg string) bool { return strings.HasPrefix(arg, "-"+jobs.ListFlag+"=") }) {
		flag.Func(jobs.ListFlag, "list the matrices", func(dir string) error { return jobs.Answer(dir, Matrices.list) })
	}
}

func (r *Registry) list(narrowings []jobs.Narrowing) []jobs.Matrix {
	var matrices []jobs.Matrix
	for _, d := range r.all() {
		matrices = append(matrices, jobs.Matrix{Axes: d.listedAxes(), Cases: d.counts(narrowings)})
	}
	return matrices
}

// counts is nil for a matrix that fails when it is run, which then says why.
func (d *Def) counts(narrowings []jobs.Narrowing) []int {
	if len(d.Faults) > 0 {
		return nil
	}
	var counts []int
	for _, narrowed := range narrowings {
		n, err := d.count(narrowed)
		if err != nil {
			return nil
		}
		counts = append(counts, n)
	}
	return counts
}

func (d *Def) listedAxes() []jobs.Axis {
	var axes []jobs.Axis
	for _, axis := range d.Axes {
		axes = append(axes, jobs.Axis(axis))
	}
	return axes
}
