package fillers

import (
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/fillers/fill"
)

type workerGroup = anywhere.WorkerNodeGroupConfiguration

// WithWorkerNodeGroup applies fillers to the named worker group, adding it if there is none.
// Unless [WithMachineGroupRef] says otherwise, a group without a ref uses the machine config
// of its own name if there is one, and else that of the first group.
func WithWorkerNodeGroup(name string, fs ...GroupFiller) Filler {
	return onGroup(name, func(g workerGroup) bool { return g.Name == name }, fs...)
}

func onFirstGroup(f GroupFiller) Filler {
	return onGroup("md-0", func(workerGroup) bool { return true }, f)
}

// onGroup fills the first group that is wanted, or else a new one of that name. Only then does it
// choose a machine config, so as not to add one that the fillers make needless.
func onGroup(name string, wanted func(workerGroup) bool, fs ...GroupFiller) Filler {
	find := func(c *clusters.Config) *workerGroup {
		if i := slices.IndexFunc(c.Cluster.WorkerGroups(), wanted); i >= 0 {
			return &c.Cluster.Spec.WorkerNodeGroupConfigurations[i]
		}
		return nil
	}
	pick := func(c *clusters.Config) ([]*workerGroup, error) {
		switch {
		case c.Cluster == nil:
			return nil, errNoCluster
		case name == "":
			return nil, errors.New("a worker group needs a name")
		case find(c) == nil:
			c.Cluster.Spec.WorkerNodeGroupConfigurations = append(c.Cluster.Spec.WorkerNodeGroupConfigurations, workerGroup{Name: name})
		}
		return []*workerGroup{find(c)}, nil
	}
	return fill.Chain(fill.Each(pick, fs...), fill.Set(func(c *clusters.Config) {
		group := find(c)
		if group == nil || group.MachineGroupRef != nil {
			return
		}
		config := c.MachineConfig(group.Name)
		if config == nil {
			config = workers.ensureConfig(c)
		}
		group.MachineGroupRef = refTo(config)
	}))
}

// groupIndex also finds an unnamed first group, as md-0.
func groupIndex(c *clusters.Config, name string) (int, error) {
	var names []string
	for i, group := range c.Cluster.WorkerGroups() {
		if group.Name == name {
			return i, nil
		}
		names = append(names, group.Name)
	}
	return 0, notFound("worker group", name, names)
}

// WithWorkerNodeCount sets the count of the first worker group. [WithWorkerHardware] supplies the machines.
func WithWorkerNodeCount(n int) Filler { return onFirstGroup(WithCount(n)) }

// WithWorkerNodeAutoScalingConfig autoscales the first worker group: see [WithAutoScaling].
func WithWorkerNodeAutoScalingConfig(minCount, maxCount int) Filler {
	return onFirstGroup(WithAutoScaling(minCount, maxCount))
}

// WithAutoscaledSize gives an autoscaled group n machines, as the autoscaler would. The Cluster stays
// as it is, and the group keeps that size whatever its count. A size outside the group's bounds is a finding.
func WithAutoscaledSize(group string, n int) Filler {
	return onConfig(func(c *clusters.Config) error {
		_, err := groupIndex(c, group)
		if err == nil {
			setKey(&c.AutoscaledSizes, group, n)
		}
		return err
	})
}

// WithWorkerNodeKubeletConfig replaces the KubeletConfiguration of the first worker group: see [WithKubeletConfig].
func WithWorkerNodeKubeletConfig(config *unstructured.Unstructured) Filler {
	return onFirstGroup(WithKubeletConfig(config))
}

// WithWorkerKubernetesVersion gives an existing group a version of its own. With the empty string
// the group follows the cluster's again.
func WithWorkerKubernetesVersion(name string, version anywhere.KubernetesVersion) Filler {
	return onConfig(func(c *clusters.Config) error {
		i, err := groupIndex(c, name)
		if err == nil {
			c.Cluster.Spec.WorkerNodeGroupConfigurations[i].KubernetesVersion = orNil(version)
		}
		return err
	})
}

// RemoveWorkerNodeGroup drops a group. Its machine config and hardware stay.
func RemoveWorkerNodeGroup(name string) Filler {
	return onConfig(func(c *clusters.Config) error {
		_, err := groupIndex(c, name)
		if err == nil {
			removeGroups(c, func(g workerGroup) bool { return g.Name == name })
		}
		return err
	})
}

// RemoveAllWorkerNodeGroups leaves a cluster whose workloads run on the control plane.
func RemoveAllWorkerNodeGroups() Filler {
	return onConfig(func(c *clusters.Config) error {
		removeGroups(c, func(workerGroup) bool { return true })
		return nil
	})
}

// removeGroups drops groups, and the sizes that the autoscaler gave them. It shows unwanted each group with its defaults.
func removeGroups(c *clusters.Config, unwanted func(workerGroup) bool) {
	var kept []workerGroup
	for i, group := range c.Cluster.WorkerGroups() {
		if unwanted(group) {
			delete(c.AutoscaledSizes, group.Name)
		} else {
			kept = append(kept, c.Cluster.Spec.WorkerNodeGroupConfigurations[i])
		}
	}
	c.Cluster.Spec.WorkerNodeGroupConfigurations = kept
}

// WithCount sets how many machines a group takes.
func WithCount(n int) GroupFiller {
	return fill.Set(func(g *workerGroup) { g.Count = &n })
}

// WithAutoScaling bounds the size of a group. A count that is set stays; one that is not means minCount.
func WithAutoScaling(minCount, maxCount int) GroupFiller {
	return fill.Set(func(g *workerGroup) {
		g.AutoScalingConfiguration = &anywhere.AutoScalingConfiguration{MinCount: minCount, MaxCount: maxCount}
	})
}

// WithKubeletConfig replaces a group's KubeletConfiguration, and gives it that kind if it has none. Nil removes it.
func WithKubeletConfig(config *unstructured.Unstructured) GroupFiller {
	return fill.Func(func(g *workerGroup) (err error) {
		g.KubeletConfiguration, err = kubeletConfig(config)
		return err
	})
}

// WithLabel adds a label to a group's nodes.
func WithLabel(key, value string) GroupFiller {
	return fill.Set(func(g *workerGroup) { setKey(&g.Labels, key, value) })
}

// WithTaint adds a taint to a group's nodes. It replaces one with the same key and effect.
func WithTaint(taint corev1.Taint) GroupFiller {
	return fill.Set(func(g *workerGroup) {
		g.Taints = append(slices.DeleteFunc(g.Taints, func(t corev1.Taint) bool { return t.MatchTaint(&taint) }), taint)
	})
}

// WithNoTaints removes a group's taints.
func WithNoTaints() GroupFiller {
	return fill.Set(func(g *workerGroup) { g.Taints = nil })
}

// WithMachineGroupRef points a group at a machine config. The kind is [anywhere.TinkerbellMachineConfigKind].
func WithMachineGroupRef(name, kind string) GroupFiller {
	return fill.Set(func(g *workerGroup) { g.MachineGroupRef = &anywhere.Ref{Name: name, Kind: kind} })
}

// WithRollingUpdate has a group upgraded with at most maxSurge machines more, and maxUnavailable fewer, than its count.
func WithRollingUpdate(maxSurge, maxUnavailable int) GroupFiller {
	return fill.Set(func(g *workerGroup) {
		g.UpgradeRolloutStrategy = &anywhere.WorkerNodesUpgradeRolloutStrategy{
			Type:          anywhere.RollingUpdate,
			RollingUpdate: &anywhere.WorkerNodesRollingUpdateParams{MaxSurge: maxSurge, MaxUnavailable: maxUnavailable},
		}
	})
}
