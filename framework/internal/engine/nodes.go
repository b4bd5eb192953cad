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

// Nodes returns the trial's machines, sorted by hostname.
func (t *Trial) Nodes() []backend.Node {
	return slices.SortedFunc(maps.Values(t.place.Nodes()), func(a, b backend.Node) int { return strings.Compare(a.Hostname, b.Hostname) })
}

// NodeName returns the name of the Node object that stands for a machine.
func (t *Trial) NodeName(hostname string) (string, error) {
	var hostnames []string
	for name, node := range t.place.Nodes() {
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
func (t *Trial) MisspeltHost(hostname string) error {
	_, err := t.NodeName(hostname)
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

func (s *Subject) currentNodes() []backend.Node {
	s.Trial.mu.Lock()
	defer s.Trial.mu.Unlock()
	return s.nodes
}
