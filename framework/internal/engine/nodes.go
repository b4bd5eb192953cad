package engine

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/report"
	"github.com/seatrial/seatrial/internal/suggest"
)

// Nodes knows the machines of a trial, and drains those that leave.
type Nodes struct {
	*scope
	calls   *calls
	settler *settler
	waits   *Waits
}

// union joins lists of nodes. Of two with one hostname, the later counts.
func union(lists ...[]backend.Node) []backend.Node {
	var all []backend.Node
	at := map[string]int{}
	for _, node := range slices.Concat(lists...) {
		if i, known := at[node.Hostname]; known {
			all[i] = node
		} else {
			at[node.Hostname], all = len(all), append(all, node)
		}
	}
	return all
}

// All returns the trial's machines, sorted by hostname.
func (n *Nodes) All() []backend.Node {
	return slices.SortedFunc(maps.Values(n.place.Nodes()), func(a, b backend.Node) int { return strings.Compare(a.Hostname, b.Hostname) })
}

// Machine returns the machine that a Node object stands for. It is zero if there is none.
func (n *Nodes) Machine(name string) backend.Node { return n.place.Nodes()[name] }

// Name returns the name of the Node object that stands for a machine.
func (n *Nodes) Name(hostname string) (string, error) {
	var hostnames []string
	for name, node := range n.place.Nodes() {
		if node.Hostname == hostname {
			return name, nil
		}
		hostnames = append(hostnames, node.Hostname)
	}
	slices.Sort(hostnames)
	return "", &NoNodeError{hostname: hostname, others: hostnames}
}

// MisspeltHost returns an error if no machine has a hostname, and it is a slip for that of one.
// Any other may be that of a spare, or of a machine that has left.
func (n *Nodes) MisspeltHost(hostname string) error {
	_, err := n.Name(hostname)
	if absent, ok := errors.AsType[*NoNodeError](err); ok {
		if i := slices.IndexFunc(absent.others, func(other string) bool { return suggest.Slip(hostname, other) }); i >= 0 {
			return fmt.Errorf("the trial has no machine %q; did you mean %q?", hostname, absent.others[i])
		}
	}
	return nil
}

// NoNodeError says that a trial has no machine with some hostname.
type NoNodeError struct {
	hostname string
	others   []string
}

func (e *NoNodeError) Error() string {
	return fmt.Sprintf("the trial has no node %q, only %s%s", e.hostname, strings.Join(report.First(20, e.others), ", "), suggest.Hint(e.hostname, e.others))
}
