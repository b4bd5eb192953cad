package controllers

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/clusters/check"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/clusters/internal/desired"
	"github.com/seatrial/seatrial/clusters/render/etcd"
	"github.com/seatrial/seatrial/framework"
)

// plan returns a plan even beside broken rules, so that a trial that waives them can go on.
// It leaves an etcd cluster, workload or component set that does not render to its reconciler.
func plan(prev, next *clusters.Config, waived []string) (framework.Plan, error) {
	if prev != nil && prev.Cluster == nil { // an update may bring the first Cluster
		prev = nil
	}
	result := check.Review(prev, next, check.Waiving(waived...))
	findings, machines := result.Findings, result.Plan
	next.Assignments = machines.Assignments

	var p framework.Plan
	for _, warning := range findings.Warnings() {
		p.Warnings = append(p.Warnings, warning)
	}
	var tooLarge error
	for _, object := range desired.Declared(next) {
		if cluster, ok := object.(*anywhere.Cluster); ok {
			tooLarge = desired.CheckHostsFit(cluster, len(next.Assignments))
		}
		if object.GetObjectKind().GroupVersionKind() != corev1.SchemeGroupVersion.WithKind("Namespace") {
			p.Objects = append(p.Objects, object)
		}
		if cluster, ok := object.(*v1alpha1.EtcdCluster); ok {
			p.Warnings = append(p.Warnings, etcdWarnings(cluster)...)
		}
	}
	looks := looksOfBoth(prev, next)
	p.Nodes, p.Steps = looks.nodes(machines.Assignments), looks.steps(machines)
	return p, errors.Join(findings.Err(), tooLarge)
}

func ruleIDs() (ids []string) {
	for _, rule := range check.Rules() {
		ids = append(ids, rule.ID)
	}
	return ids
}

func etcdWarnings(cluster *v1alpha1.EtcdCluster) (warnings []error) {
	if result, err := etcd.Render(cluster, etcd.Live{}); err == nil {
		for _, text := range result.Warnings {
			warnings = append(warnings, fmt.Errorf("EtcdCluster %s: %s", cluster.Name, text))
		}
	}
	return warnings
}

// looks are the labels and taints of each group's nodes.
type looks map[group]look

// looksOfBoth has a group that next has dropped stay as prev had it, until its machines leave.
func looksOfBoth(prev, next *clusters.Config) looks {
	all := looks{}
	for _, config := range []*clusters.Config{prev, next} {
		if config != nil && config.Cluster != nil {
			maps.Copy(all, looksOf(config.Cluster))
		}
	}
	return all
}

func (l looks) steps(machines check.Plan) (steps []framework.NodeStep) {
	for join, leave := range machines.Steps() {
		if len(steps) == 0 { // the machines that are there take on their new labels and taints
			join = append(machines.Start(), join...)
		}
		step := framework.NodeStep{Join: l.nodes(join)}
		for _, m := range leave {
			step.Leave = append(step.Leave, m.Hostname)
		}
		steps = append(steps, step)
	}
	return steps
}

// nodes describes machines as EKS Anywhere would register them, and adds their hardware labels.
func (l looks) nodes(machines []hardware.Assignment) []framework.Node {
	list := make([]framework.Node, len(machines))
	for i, m := range machines {
		look := l[group{m.Role, m.Group}]
		list[i] = framework.Node{
			Hostname: m.Hostname,
			Role:     m.Role,
			Labels:   labels.Merge(m.Labels, look.labels),
			Taints:   slices.Clone(look.taints),
			Address:  m.IPAddress,
			Version:  "v" + m.KubernetesVersion + ".0",
		}
	}
	return list
}

type group struct{ role, name string }

type look struct {
	labels map[string]string
	taints []corev1.Taint
}

func looksOf(cluster *anywhere.Cluster) looks {
	reserved := func(role string) []corev1.Taint {
		return []corev1.Taint{{Key: desired.RoleKey(role), Effect: corev1.TaintEffectNoSchedule}}
	}
	plane, workers := cluster.Spec.ControlPlaneConfiguration, cluster.WorkerGroups()
	if plane.Taints == nil && len(workers) > 0 {
		plane.Taints = reserved(hardware.ControlPlane)
	}
	all := looks{
		{role: hardware.ControlPlane}: {plane.Labels, plane.Taints},
		// A real etcd machine is no node at all. The taint keeps off everything but the members.
		{role: hardware.ExternalEtcd}: {taints: reserved(hardware.ExternalEtcd)},
	}
	for _, w := range workers {
		all[group{hardware.Worker, w.Name}] = look{w.Labels, w.Taints}
	}
	return all
}
