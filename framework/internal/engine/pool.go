package engine

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/seatrial/seatrial/framework/internal/backend"
)

// Machine is one that a plan takes or could take.
type Machine struct {
	ConfigMap string
	InPool    bool
}

// Peer is another subject of a trial, with a config of type C.
type Peer[C any] struct {
	Config           C
	Hostnames        []string
	Earlier, Deleted bool
}

// Peers returns the subjects beside self whose configs have its type, in the order in which they were applied.
// self is nil for a subject that is about to be applied. Those of a pool that has ended are left out.
func Peers[C any](t *Trial, self *Subject[C]) (peers []Peer[C]) {
	for _, other := range t.subjects.all() {
		last, _ := other.latest()
		unlock := t.subjects.lock()
		if config, ok := last.Config.(C); ok && !other.bygone && (self == nil || other != self.subject) {
			peer := Peer[C]{Config: config, Earlier: !other.deleted, Deleted: other.deleted}
			if self != nil {
				peer.Earlier = slices.Contains(self.after, other)
			}
			for _, node := range other.nodes {
				peer.Hostnames = append(peer.Hostnames, node.Hostname)
			}
			peers = append(peers, peer)
		}
		unlock()
	}
	return peers
}

// Machines returns the machines of all the subject's plans so far.
func (s *subject) Machines() map[string]Machine {
	all := map[string]Machine{}
	for _, r := range s.revisions() {
		maps.Copy(all, r.Machines)
	}
	return all
}

// FreeMachines returns the hostnames in the pool of the trial's last plan that are no subject's nodes.
// After an update that has failed half way, a subject has the nodes of its last plan as well as those that have joined.
func FreeMachines(t *Trial) []string {
	unlock := t.subjects.lock()
	free := maps.Clone(t.subjects.pool)
	unlock()
	maps.DeleteFunc(free, func(_ string, m Machine) bool { return !m.InPool })
	for _, s := range t.subjects.all() {
		nodes := s.currentNodes()
		if last, _ := s.latest(); len(nodes) > 0 {
			for _, node := range slices.Concat(last.Nodes, nodes) {
				delete(free, node.Hostname)
			}
		}
	}
	return slices.Sorted(maps.Keys(free))
}

// Nodes returns the trial's nodes. If the subject's plan names any, those that only other subjects have are left out.
func (s *subject) Nodes() []backend.Node {
	all := s.trial.Nodes.All()
	if last, _ := s.latest(); len(last.Nodes) == 0 {
		return all
	}
	defer s.trial.subjects.lock()()
	theirs := map[string]bool{}
	for _, other := range s.trial.subjects.list {
		for _, node := range other.nodes {
			theirs[node.Hostname] = true
		}
	}
	for _, node := range slices.Concat(s.nodes, s.trial.Options.Nodes) {
		delete(theirs, node.Hostname)
	}
	return slices.DeleteFunc(all, func(node backend.Node) bool { return theirs[node.Hostname] })
}

// release gives up the subject's nodes. Nothing is drained, since no disruption budget holds up the end of a cluster.
// Where nodes cannot change, they stay in the trial.
func (s *subject) release(ctx context.Context) error {
	t := s.trial
	had := s.currentNodes()
	l := s.newLayout(nil)
	if !t.Env.Has(backend.NodeLayout) || !t.Env.Has(backend.NodeChanges) {
		return nil
	}
	for _, node := range had {
		_, present := l.have[node.Hostname]
		if _, wanted := l.wanted(node.Hostname); present && !wanted {
			if err := t.calls.do(ctx, func(ctx context.Context) error { return t.place.RemoveNode(ctx, node.Hostname) }); err != nil {
				return fmt.Errorf("release node %s: %w", node.Hostname, err)
			}
		}
	}
	return nil
}
