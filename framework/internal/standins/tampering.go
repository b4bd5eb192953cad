package standins

import (
	"slices"
	"sync"
)

// tampering is for the time in which a check edits workloads behind the operator's back.
// A program that fails on an edited argument, or does not move to an edited port, is then no fault of the test.
type tampering struct {
	mu     sync.Mutex
	begun  bool
	usuals map[usual][]int
}

// usual stands for the ports on which a program is awaited when nothing is edited.
type usual struct {
	standIn   *StandIn
	container string
}

// Tamper lets programs fail without failing the trial, until the returned function is called.
func (n *Network) Tamper() (done func()) {
	n.tampering.set(true)
	return func() { n.tampering.set(false) }
}

func (t *tampering) set(begun bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.begun = begun
}

func (t *tampering) goesOn() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.begun
}

// ports returns those on one of which a program must listen: the ones that its container has, and the ones that it had before the edits.
func (t *tampering) ports(program usual, declared []int) []int {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.begun {
		return slices.Concat(declared, t.usuals[program])
	}
	t.usuals[program] = slices.Clone(declared)
	return declared
}
