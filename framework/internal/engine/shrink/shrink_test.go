package shrink_test

import (
	"slices"
	"testing"

	"github.com/seatrial/seatrial/framework/internal/engine/shrink"
)

// TestEverySubsetIsFound tries each subset of eight items as the cause.
func TestEverySubsetIsFound(t *testing.T) {
	all := []int{0, 1, 2, 3, 4, 5, 6, 7}
	for mask := range 1 << len(all) {
		cause := slices.DeleteFunc(slices.Clone(all), func(i int) bool { return mask&(1<<i) == 0 })
		got := shrink.Minimize(all, func(kept []int) bool {
			return !slices.ContainsFunc(cause, func(i int) bool { return !slices.Contains(kept, i) })
		})
		if !slices.Equal(got, cause) {
			t.Errorf("got %v, want %v", got, cause)
		}
	}
}
