package check

import (
	"slices"

	"github.com/seatrial/seatrial/internal/suggest"
)

// autoscaledSizes passes over a size that an upgrade leaves as it was: new bounds then move the group into them.
func autoscaledSizes(p *pass) {
	names := make([]string, len(p.workers))
	for i, w := range p.workers {
		names[i] = w.group.Name
	}
	for name, size := range p.AutoscaledSizes {
		if p.old != nil {
			if was, moved := p.old.AutoscaledSizes[name]; moved && was == size {
				continue
			}
		}
		path, i := "autoscaledSizes["+name+"]", slices.Index(names, name)
		if i < 0 {
			n := p.report(path, "there is no worker group %q for the autoscaler to move", name)
			if near := suggest.Near(name, names); len(near) > 0 {
				n.fix = "Did you mean " + near[0] + "?"
			}
		} else if w := p.workers[i]; w.group.AutoScalingConfiguration == nil {
			p.report(path, "%s is not autoscaled", w).fix = "Give it an `autoscalingConfiguration`, or change its `count` instead."
		} else if bounds := w.group.AutoScalingConfiguration; size < bounds.MinCount || size > bounds.MaxCount {
			p.report(path, "the autoscaler cannot move %s to a size of %d, as its bounds are %d and %d", w, size, bounds.MinCount, bounds.MaxCount)
		}
	}
}
