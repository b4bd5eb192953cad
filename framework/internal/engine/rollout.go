package engine

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/seatrial/seatrial/framework/internal/backend"
)

// NodeStep is one change to a subject's nodes: some join or change in place, and then some leave.
type NodeStep struct {
	Join  []backend.Node
	Leave []string
}

// rollOut takes the nodes through the stages and steps of a plan.
func (s *subject) rollOut(ctx context.Context, plan Plan) error {
	if len(plan.Stages)+len(plan.Steps) == 0 {
		return nil
	}
	failed := func(i int, err error) error {
		return fmt.Errorf("step %d of %d of the node rollout: %w", i+1, len(plan.Stages)+len(plan.Steps), err)
	}
	// An update that failed may have left other nodes than the last plan's, but the planner started from that.
	last, _ := s.latest()
	start := last.Nodes
	for i, stage := range plan.Stages {
		if err := s.setNodes(ctx, stage); err != nil {
			return failed(i, err)
		}
		start = stage
	}
	l := s.newLayout(start)
	for i, step := range plan.Steps {
		l.change(step)
		if err := l.realise(ctx); err != nil {
			return failed(len(plan.Stages)+i, err)
		}
	}
	return nil
}

// setNodes makes these the subject's nodes.
func (s *subject) setNodes(ctx context.Context, nodes []backend.Node) error {
	return s.newLayout(nodes).realise(ctx)
}

// layout keeps the trial's nodes in line with those of a subject. It compares them all once,
// and after that only the ones that a step names.
type layout struct {
	subject *subject
	at      map[string]int          // the index of each hostname in the subject's nodes
	have    map[string]backend.Node // the trial's nodes
	// before and after are the nodes that others want. Where several want one hostname, the later counts.
	before, after map[string]backend.Node
	pending       []string // the hostnames whose nodes may not be as wanted
}

func (s *subject) newLayout(nodes []backend.Node) *layout {
	t := s.trial
	l := &layout{
		subject: s, at: map[string]int{},
		have: map[string]backend.Node{}, before: map[string]backend.Node{}, after: map[string]backend.Node{},
	}
	for _, node := range t.place.Nodes() {
		l.have[node.Hostname] = node
	}
	l.pending = slices.Sorted(maps.Keys(l.have))

	defer t.subjects.lock()()
	s.nodes = nil
	wanted := l.before
	want := func(nodes []backend.Node) {
		for _, node := range nodes {
			wanted[node.Hostname], l.pending = node, append(l.pending, node.Hostname)
		}
	}
	want(t.Options.Nodes)
	for _, other := range t.subjects.list {
		if other == s {
			wanted = l.after
		}
		want(other.nodes)
	}
	l.join(nodes)
	return l
}

func (l *layout) change(step NodeStep) {
	s := l.subject
	defer s.trial.subjects.lock()()
	l.join(step.Join)
	for _, hostname := range step.Leave {
		if i, present := l.at[hostname]; present {
			last := len(s.nodes) - 1
			s.nodes[i], l.at[s.nodes[last].Hostname] = s.nodes[last], i
			s.nodes = s.nodes[:last]
			delete(l.at, hostname)
			l.pending = append(l.pending, hostname)
		}
	}
}

// join needs the lock of the subjects.
func (l *layout) join(nodes []backend.Node) {
	s := l.subject
	for _, node := range nodes {
		if i, present := l.at[node.Hostname]; present {
			s.nodes[i] = node
		} else {
			l.at[node.Hostname], s.nodes = len(s.nodes), append(s.nodes, node)
		}
		l.pending = append(l.pending, node.Hostname)
	}
}

func (l *layout) wanted(hostname string) (backend.Node, bool) {
	if node, ok := l.after[hostname]; ok {
		return node, true
	}
	if i, ok := l.at[hostname]; ok {
		return l.subject.currentNodes()[i], true
	}
	node, ok := l.before[hostname]
	return node, ok
}

// realise adds the trial's new nodes, then drains and removes the old, one by one.
// Default nodes give way as soon as anything names its own.
func (l *layout) realise(ctx context.Context) error {
	t := l.subject.trial
	if len(l.before)+len(l.at)+len(l.after) == 0 || !t.Env.Has(backend.NodeLayout) {
		return nil
	}
	var put []backend.Node
	var gone []string
	for _, hostname := range l.pending {
		node, wanted := l.wanted(hostname)
		switch old, present := l.have[hostname]; {
		case wanted && (!present || !equality.Semantic.DeepEqual(node, old)):
			put, l.have[hostname] = append(put, node), node
		case !wanted && present:
			gone = append(gone, hostname)
			delete(l.have, hostname)
		}
	}
	if l.pending = nil; len(put)+len(gone) == 0 {
		return nil
	}
	if err := t.Env.Need(backend.NodeChanges); err != nil {
		return err
	}
	for _, node := range put {
		if err := t.calls.do(ctx, func(ctx context.Context) error { return t.place.PutNode(ctx, node) }); err != nil {
			return fmt.Errorf("add node %s: %w", node.Hostname, err)
		}
	}
	slices.Sort(gone)
	for _, hostname := range gone {
		if err := t.Nodes.retire(ctx, hostname); err != nil {
			return err
		}
	}
	return nil
}
