package deadline

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"
)

// ErrSpecEnded is in the cause of a call that Ginkgo has ended, for a timeout or an interrupt.
var ErrSpecEnded = errors.New("the spec has ended")

// Node is a part of a Ginkgo spec that is running, such as a BeforeEach or an It.
type Node struct {
	// Deadline is that of go test, or zero if there is none.
	Deadline time.Time
	// Failures returns the text of the failures that Ginkgo has recorded for the spec.
	Failures func() string
	// Place returns the name of the file that declares the spec, and the line.
	Place func() (file string, line int)

	ctx context.Context
}

// running is the current node. Ginkgo runs one at a time in a process.
var running atomic.Pointer[Node]

// Run calls the body of a node. The calls that begin meanwhile end if ctx does before the body returns.
// So one that a BeforeEach has left running in a goroutine does not end with the BeforeEach.
func (n Node) Run(ctx context.Context, body func()) {
	own, cancel := context.WithCancelCause(context.Background())
	n.ctx = own
	end := func(cause error) { cancel(fmt.Errorf("%w: %w", ErrSpecEnded, cause)) }
	defer follow(ctx, end)()
	running.Store(&n)
	defer running.CompareAndSwap(&n, nil) // Ginkgo may have abandoned this node, and begun the next
	body()
}

// nodeOf returns nil for a plain test, which may be running beside a Ginkgo suite.
func nodeOf(test any) *Node {
	if Plain(test) || test == nil {
		return nil
	}
	return running.Load()
}

// Plain reports whether a test is one of go test, and no Ginkgo spec.
func Plain(test any) bool {
	_, plain := test.(timed)
	return plain
}

// PlaceOfSpec returns where the spec of a test is declared. The file is empty if that is not known.
func PlaceOfSpec(test any) (file string, line int) {
	if node := nodeOf(test); node != nil {
		return node.Place()
	}
	return "", 0
}

// InSpec reports whether a test is a running Ginkgo spec.
func InSpec(test any) bool { return nodeOf(test) != nil }

// Shown reports whether Ginkgo has recorded a failure of the test's spec with the text.
// It drops the failure of a node that it has abandoned.
func Shown(test any, text string) bool {
	node := nodeOf(test)
	return node != nil && strings.Contains(node.Failures(), text)
}
