package anywhere

import (
	"cmp"
	"path"
)

// SelfManaged reports whether the cluster is its own management cluster.
func (c *Cluster) SelfManaged() bool {
	manager := c.Spec.ManagementCluster.Name
	return manager == "" || manager == c.Name
}

// ManagedBy returns the name of the management cluster, which may be the cluster's own.
func (c *Cluster) ManagedBy() string { return cmp.Or(c.Spec.ManagementCluster.Name, c.Name) }

// EndpointHost returns the address of the API server, or "" if none is given.
func (c *Cluster) EndpointHost() string {
	if endpoint := c.Spec.ControlPlaneConfiguration.Endpoint; endpoint != nil {
		return endpoint.Host
	}
	return ""
}

// WorkerGroups returns copies of the worker groups with their defaults filled in: the first has
// a name, and none has a nil Count, KubernetesVersion or UpgradeRolloutStrategy.
func (c *Cluster) WorkerGroups() []WorkerNodeGroupConfiguration {
	groups := make([]WorkerNodeGroupConfiguration, len(c.Spec.WorkerNodeGroupConfigurations))
	for i := range groups {
		group := &groups[i]
		c.Spec.WorkerNodeGroupConfigurations[i].DeepCopyInto(group)
		if i == 0 {
			group.Name = cmp.Or(group.Name, "md-0")
		}
		if group.Count == nil {
			group.Count = new(1)
			if group.AutoScalingConfiguration != nil {
				group.Count = new(group.AutoScalingConfiguration.MinCount)
			}
		}
		group.KubernetesVersion = cmp.Or(group.KubernetesVersion, new(c.Spec.KubernetesVersion))
		group.UpgradeRolloutStrategy = cmp.Or(group.UpgradeRolloutStrategy, &WorkerNodesUpgradeRolloutStrategy{
			Type: RollingUpdate, RollingUpdate: &WorkerNodesRollingUpdateParams{MaxSurge: 1},
		})
	}
	return groups
}

// Strategy returns the upgrade strategy in effect.
func (c *ControlPlaneConfiguration) Strategy() ControlPlaneUpgradeRolloutStrategy {
	if c.UpgradeRolloutStrategy != nil {
		return *c.UpgradeRolloutStrategy.DeepCopy()
	}
	return ControlPlaneUpgradeRolloutStrategy{Type: RollingUpdate, RollingUpdate: &ControlPlaneRollingUpdateParams{MaxSurge: 1}}
}

// Plugin returns the CNI in effect: CNIConfig, or else what the older CNI field stands for.
func (n *ClusterNetwork) Plugin() CNIConfig {
	switch {
	case n.CNIConfig != nil:
		return *n.CNIConfig.DeepCopy()
	case n.CNI == "cilium" || n.CNI == "cilium-enterprise":
		return CNIConfig{Cilium: &CiliumConfig{}}
	case n.CNI == "kindnetd":
		return CNIConfig{Kindnetd: &KindnetdConfig{}}
	}
	return CNIConfig{}
}

// NodeMaskSize returns the prefix length of each node's share of the pods' range.
func (n *ClusterNetwork) NodeMaskSize() int {
	if n.Nodes != nil && n.Nodes.CIDRMaskSize != nil {
		return *n.Nodes.CIDRMaskSize
	}
	return 24
}

// EffectivePort returns the port of the mirror: 443, unless one is given.
func (m *RegistryMirrorConfiguration) EffectivePort() string { return cmp.Or(m.Port, "443") }

// EffectiveSpec returns a copy of the spec with its defaults filled in, for the cluster that refers to it.
func (f *FluxConfig) EffectiveSpec(cluster *Cluster) FluxConfigSpec {
	spec := *f.Spec.DeepCopy()
	spec.SystemNamespace, spec.Branch = cmp.Or(spec.SystemNamespace, "flux-system"), cmp.Or(spec.Branch, "main")
	spec.ClusterConfigPath = cmp.Or(spec.ClusterConfigPath, path.Join("clusters", cluster.ManagedBy()))
	return spec
}

// BootMode returns "iso" or "netboot".
func (d *TinkerbellDatacenterConfig) BootMode() string {
	if d.Spec.IsoBoot {
		return "iso"
	}
	return "netboot"
}
