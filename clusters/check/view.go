package check

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/clusters/internal/assign"
)

// Paths as fill.Trace writes them.
const (
	specPath         = "cluster.spec"
	versionPath      = specPath + ".kubernetesVersion"
	eksaVersionPath  = specPath + ".eksaVersion"
	bundlesRefPath   = specPath + ".bundlesRef"
	controlPlanePath = specPath + ".controlPlaneConfiguration"
	endpointPath     = controlPlanePath + ".endpoint.host"
	workersPath      = specPath + ".workerNodeGroupConfigurations"
	etcdPath         = specPath + ".externalEtcdConfiguration"
	networkPath      = specPath + ".clusterNetwork"
	proxyPath        = specPath + ".proxyConfiguration"
	identityPath     = specPath + ".identityProviderRefs"
	datacenterPath   = "datacenter.spec"
	tinkerbellIPPath = datacenterPath + ".tinkerbellIP"
)

func index(list string, i int) string { return fmt.Sprintf("%s[%d]", list, i) }

// entries gives the path of each entry of a list: by its name, unless that is empty or repeated.
func entries[E any](path string, list []E, name func(E) string) []string {
	paths, seen := make([]string, len(list)), make(map[string]bool, len(list))
	for i, entry := range list {
		if key := name(entry); key == "" || seen[key] {
			paths[i] = index(path, i)
		} else {
			paths[i], seen[key] = path+"["+key+"]", true
		}
	}
	return paths
}

// some names the first few of what may be thousands.
func some(names []string) string {
	const shown = 5
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown-1], ", "), len(names)-shown+1)
}

// view is a config with its defaults applied, its refs resolved, and the path of each part.
type view struct {
	*clusters.Config
	spec *anywhere.ClusterSpec // nil without a Cluster, and so is the rest

	controlPlane *role
	workers      []*role
	roles        []*role    // the control plane, the workers and external etcd
	machines     []*machine // those that a role refers to
	byName       map[string]*machine
}

// role is the control plane, a worker group or external etcd.
type role struct {
	name, path string
	count      int
	ref        *anywhere.Ref
	machine    *machine // nil if ref does not resolve
	version    anywhere.KubernetesVersion
	ownVersion bool
	labels     map[string]string
	taints     []corev1.Taint
	strategy   anywhere.UpgradeRolloutStrategyType
	group      *anywhere.WorkerNodeGroupConfiguration // for workers only
}

func (r *role) String() string { return r.name }

func (r *role) strategyPath() string { return r.path + ".upgradeRolloutStrategy" }

func (r *role) versionPath() string {
	if r.ownVersion {
		return r.path + ".kubernetesVersion"
	}
	return versionPath
}

func (r *role) runs(os anywhere.OSFamily) bool {
	return r.machine != nil && r.machine.Spec.OSFamily == os
}

// machine is a machine config with the paths of the document and of its spec.
type machine struct {
	*anywhere.TinkerbellMachineConfig
	root, path string
}

func (m *machine) String() string { return fmt.Sprintf("machine config %q", m.Name) }

func newView(c *clusters.Config) *view {
	v := &view{Config: c, byName: map[string]*machine{}}
	if c.Cluster == nil {
		return v
	}
	v.spec = &c.Cluster.Spec
	cp := &v.spec.ControlPlaneConfiguration
	v.controlPlane = v.add(&role{
		name: assign.Demand{Role: hardware.ControlPlane}.String(), path: controlPlanePath,
		count: cp.Count, ref: cp.MachineGroupRef, version: v.spec.KubernetesVersion,
		labels: cp.Labels, taints: cp.Taints, strategy: cp.Strategy().Type,
	})
	stated := v.spec.WorkerNodeGroupConfigurations
	paths := entries(workersPath, stated, func(g anywhere.WorkerNodeGroupConfiguration) string { return g.Name })
	for i, group := range c.Cluster.WorkerGroups() {
		v.workers = append(v.workers, v.add(&role{
			name: assign.Demand{Role: hardware.Worker, Group: group.Name}.String(), path: paths[i],
			count: *group.Count, ref: group.MachineGroupRef, group: &group,
			version: *group.KubernetesVersion, ownVersion: stated[i].KubernetesVersion != nil,
			labels: group.Labels, taints: group.Taints, strategy: group.UpgradeRolloutStrategy.Type,
		}))
	}
	if etcd := v.spec.ExternalEtcdConfiguration; etcd != nil {
		v.add(&role{
			name: assign.Demand{Role: hardware.ExternalEtcd}.String(), path: etcdPath,
			count: etcd.Count, ref: etcd.MachineGroupRef, version: v.spec.KubernetesVersion,
		})
	}
	return v
}

func (v *view) add(r *role) *role {
	v.roles = append(v.roles, r)
	if r.ref == nil {
		return r
	}
	r.machine = v.machine(r.ref.Name)
	if config := v.MachineConfig(r.ref.Name); r.machine == nil && config != nil {
		root := "machineConfigs[" + config.Name + "]"
		r.machine = &machine{config, root, root + ".spec"}
		v.machines, v.byName[config.Name] = append(v.machines, r.machine), r.machine
	}
	return r
}

// machine returns the machine config of that name if a role refers to it.
func (v *view) machine(name string) *machine { return v.byName[name] }

// role returns the role of that name, by which roles are followed from one config to the next.
func (v *view) role(name string) *role {
	for _, r := range v.roles {
		if r.name == name {
			return r
		}
	}
	return nil
}

// datacenterSpec is empty without a datacenter.
func (v *view) datacenterSpec() anywhere.TinkerbellDatacenterConfigSpec {
	if v.Datacenter == nil {
		return anywhere.TinkerbellDatacenterConfigSpec{}
	}
	return v.Datacenter.Spec
}
