package provision

import (
	"cmp"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/hardware"
)

var errNoCluster = errors.New("the config has no Cluster")

// role is what a Cluster says about the control plane, external etcd or one worker group. It points into the config.
type role struct {
	name string
	// title names the role in an error.
	title   string
	version anywhere.KubernetesVersion
	labels  map[string]string
	taints  []corev1.Taint
	kubelet *runtime.RawExtension
	config  *anywhere.TinkerbellMachineConfig
}

func roleOf(c *clusters.Config, name, group string) (role, error) {
	if c.Cluster == nil {
		return role{}, errNoCluster
	}
	spec := &c.Cluster.Spec
	r := role{name: name, version: spec.KubernetesVersion}
	var ref *anywhere.Ref
	switch name {
	case hardware.ControlPlane:
		cp := &spec.ControlPlaneConfiguration
		r.title, r.labels, r.taints, r.kubelet, ref = "the control plane", cp.Labels, cp.Taints, cp.KubeletConfiguration, cp.MachineGroupRef
	case hardware.Worker:
		g := workerGroup(spec, group)
		if g == nil {
			return role{}, fmt.Errorf("the Cluster has no worker group %q", group)
		}
		r.title, r.labels, r.taints, r.kubelet, ref = "worker group "+group, g.Labels, g.Taints, g.KubeletConfiguration, g.MachineGroupRef
		r.version = *cmp.Or(g.KubernetesVersion, &spec.KubernetesVersion)
	case hardware.ExternalEtcd:
		if spec.ExternalEtcdConfiguration == nil {
			return role{}, errors.New("the Cluster has no external etcd")
		}
		r.title, ref = "external etcd", spec.ExternalEtcdConfiguration.MachineGroupRef
	default:
		return role{}, fmt.Errorf("a Cluster has no role %q", name)
	}
	configName := cmp.Or(ref, &anywhere.Ref{}).Name
	if r.config = c.MachineConfig(configName); r.config == nil {
		return role{}, fmt.Errorf("the Cluster %s refers to %s %q, which does not exist", c.Cluster.Name, anywhere.TinkerbellMachineConfigKind, configName)
	}
	return r, nil
}

// workerGroup finds a group without the copy of every group that Cluster.WorkerGroups makes.
func workerGroup(spec *anywhere.ClusterSpec, name string) *anywhere.WorkerNodeGroupConfiguration {
	for i := range spec.WorkerNodeGroupConfigurations {
		if g := &spec.WorkerNodeGroupConfigurations[i]; g.Name == name || i == 0 && g.Name == "" && name == "md-0" {
			return g
		}
	}
	return nil
}
