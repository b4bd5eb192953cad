package controllers

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/check"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/clusters/internal/desired"
	"github.com/seatrial/seatrial/framework"
)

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

// reserveFor keeps the pods of other clusters off the nodes.
func (l looks) reserveFor(cluster string) {
	for g, own := range l {
		l[g] = look{
			labels: labels.Merge(own.labels, labels.Set{desired.ClusterKey: cluster}),
			taints: append(slices.Clone(own.taints), corev1.Taint{Key: desired.ClusterKey, Value: cluster, Effect: corev1.TaintEffectNoSchedule}),
		}
	}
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
	if len(plane.Taints) == 0 && len(workers) > 0 { // EKS Anywhere takes an empty list for none stated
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
