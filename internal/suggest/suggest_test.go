package suggest

import "testing"

func TestASlipIsNotTheNameOfAnotherThing(t *testing.T) {
	for _, c := range []struct {
		typed, meant string
		slip         bool
	}{
		{"wroker-1", "worker-1", true},
		{"workr-1", "worker-1", true},
		{"workers-1", "worker-1", true},
		{"worker1", "worker-1", true},
		{"Worker-1", "worker-1", true},
		{"worker-1", "worker-1", false},
		{"worker-10", "worker-1", false},
		{"worker-21", "worker-12", false},
		{"rack-b", "rack-a", false},
		{"spare", "worker-1", false},
	} {
		if got := Slip(c.typed, c.meant); got != c.slip {
			t.Errorf("Slip(%q, %q) = %t, want %t", c.typed, c.meant, got, c.slip)
		}
	}
}
