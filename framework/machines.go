package framework

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/engine"
	"github.com/seatrial/seatrial/framework/internal/report"
	"github.com/seatrial/seatrial/internal/suggest"
)

// Machine names the ConfigMap that says what one of the subject's machines gets. It exists while the
// subject has that machine. A hostname that the subject's pool has never had is an error, so that a slip cannot pass for absence.
func (s *Subject[T]) Machine(hostname string) Handle[*corev1.ConfigMap] {
	return Handle[*corev1.ConfigMap]{trial: s.Trial, resolve: func() (string, error) {
		known := s.subject.Machines()
		if m, ok := known[hostname]; ok {
			return m.ConfigMap, nil
		}
		if len(known) == 0 {
			return "", fmt.Errorf("there is no machine %q, since the config has no hardware", hostname)
		}
		hostnames := slices.Sorted(maps.Keys(known))
		return "", fmt.Errorf("there is no machine %q, only %s%s", hostname, strings.Join(report.First(20, hostnames), ", "), suggest.Hint(hostname, hostnames))
	}}
}

// FreeMachines returns the sorted hostnames of the machines in the pool that no subject of the trial has.
func (s *Subject[T]) FreeMachines() []string { return engine.FreeMachines(s.engine) }

// Nodes is [Trial.Nodes] without the nodes that only other subjects have. A subject whose config
// names no nodes runs on all of the trial's.
func (s Subject[T]) Nodes() []Node {
	s.helper()()
	s.must(s.calls.block(context.Background(), s.engine.Up))
	return convert(s.subject.Nodes(), func(n backend.Node) Node { return Node(n) })
}
