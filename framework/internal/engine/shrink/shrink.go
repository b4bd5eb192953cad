// Package shrink cuts a failing list down to a part that still fails.
// It does so by leaving items out and asking again whether the rest fails.
package shrink

import "slices"

// Minimize returns items less all that can go while fails stays true: no single one of those
// returned can be dropped. It takes for granted that the whole list fails, and keeps the order.
func Minimize[T any](items []T, fails func([]T) bool) []T {
	for size := max(len(items)/2, 1); len(items) > 0; {
		dropped := false
		for start := 0; start < len(items); {
			rest := slices.Concat(items[:start], items[min(start+size, len(items)):])
			if fails(rest) {
				items, dropped = rest, true
			} else {
				start += size
			}
		}
		if size == 1 && !dropped {
			break
		}
		size = max(size/2, 1)
	}
	return items
}
