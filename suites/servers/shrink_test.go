package servers_test

import (
	"context"
	"errors"
	"slices"
	"strings"
)

// shrink drops lines and updates from an edit for as long as the same check fails.
func (j *judge) shrink(ctx context.Context, e edit, found *disagreement) (edit, *disagreement) {
	keepIfItFails := func(smaller edit) bool {
		_, err := j.judge(ctx, smaller)
		var d *disagreement
		if !errors.As(err, &d) || d.check != found.check {
			return false
		}
		e, found = smaller, d
		return true
	}
	dropParts(e.updates, func(updates []update) bool {
		return keepIfItFails(edit{e.base, e.policy, e.overlay, updates})
	})
	dropParts(slices.Collect(strings.Lines(e.overlay)), func(lines []string) bool {
		return keepIfItFails(edit{e.base, e.policy, strings.Join(lines, ""), e.updates})
	})
	dropParts(slices.Collect(strings.Lines(e.base)), func(lines []string) bool {
		return keepIfItFails(edit{strings.Join(lines, ""), e.policy, e.overlay, e.updates})
	})
	return e, found
}

// dropParts offers the items without a run of them, from long runs to single items, and goes on from each offer that is taken.
func dropParts[T any](items []T, take func([]T) bool) {
	for size := len(items); size > 0; size /= 2 {
		for start := 0; start < len(items); {
			rest := slices.Concat(items[:start], items[min(start+size, len(items)):])
			if take(rest) {
				items = rest
			} else {
				start += size
			}
		}
	}
}
