package assign

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/internal/suggest"
)

// Paths as in a finding.
const (
	workersPath     = "cluster.spec.workerNodeGroupConfigurations"
	etcdPath        = "cluster.spec.externalEtcdConfiguration"
	eksaVersionPath = "cluster.spec.eksaVersion"
	bundlesRefPath  = "cluster.spec.bundlesRef"
)

// Dangling returns a ref-machine finding for each role whose machineGroupRef does not resolve. It is a warning
// for a ref that only lacks its kind, if another role refers to that machine config properly, since EKS Anywhere then has it.
func Dangling(c *clusters.Config) (found finding.List) {
	roles, proper := rolesOf(c), map[string]bool{}
	for _, r := range roles {
		if resolve(c, r.ref) != nil && r.ref.Kind != "" {
			proper[r.ref.Name] = true
		}
	}
	for _, r := range roles {
		if resolve(c, r.ref) == nil || r.ref.Kind == "" {
			f := dangling(c, r)
			if resolve(c, r.ref) != nil && proper[r.ref.Name] {
				f.Severity = finding.Warning
			}
			found = append(found, f)
		}
	}
	return c.Locate(found)
}

func demandsOf(roles []role) []Demand {
	var demands []Demand
	for _, r := range roles {
		demands = append(demands, r.Demand)
	}
	return demands
}

// resolvedRoles returns what the Cluster asks of the hardware, with defaults applied: external etcd if
// there is any, the control plane, then each worker group. A role whose machineGroupRef does not
// resolve is left out, with a ref-machine finding.
func resolvedRoles(c *clusters.Config) (roles []role, found finding.List) {
	for _, r := range rolesOf(c) {
		if r.config = resolve(c, r.ref); r.config == nil {
			continue
		}
		r.MachineConfig, r.Software = r.config.Name, r.stateIn(r.excerpt(c)).Software
		r.Selector = NewSelector(r.config.Spec.HardwareSelector, r.config.Spec.HardwareAffinity)
		roles = append(roles, r)
	}
	return roles, Dangling(c).Errors()
}

// role is a demand with the parts of the config that state it.
type role struct {
	Demand
	ref    *anywhere.Ref
	config *anywhere.TinkerbellMachineConfig
	// stated is the count that the Cluster states or implies. An autoscaled group may have another size.
	stated int
	// group is as the Cluster states it, without defaults. It is nil unless the role is a worker group.
	group *anywhere.WorkerNodeGroupConfiguration
}

func (r role) autoscaling() *anywhere.AutoScalingConfiguration {
	if r.group == nil {
		return nil
	}
	return r.group.AutoScalingConfiguration
}

func rolesOf(c *clusters.Config) []role {
	if c.Cluster == nil {
		return nil
	}
	var roles []role
	spec := &c.Cluster.Spec
	if etcd := spec.ExternalEtcdConfiguration; etcd != nil {
		roles = append(roles, role{
			Demand: Demand{Role: hardware.ExternalEtcd, Count: etcd.Count, MaxSurge: 1, Path: etcdPath},
			ref:    etcd.MachineGroupRef, stated: etcd.Count,
		})
	}

	plane := &spec.ControlPlaneConfiguration
	strategy := plane.Strategy()
	d := Demand{
		Role: hardware.ControlPlane, Count: plane.Count, MaxSurge: 1,
		InPlace: strategy.Type == anywhere.InPlace, Path: "cluster.spec.controlPlaneConfiguration",
	}
	if pace := strategy.RollingUpdate; pace != nil {
		d.MaxSurge = pace.MaxSurge
	}
	roles = append(roles, role{Demand: d, ref: plane.MachineGroupRef, stated: plane.Count})

	seen := map[string]bool{"": true}
	for i, group := range c.Cluster.WorkerGroups() {
		label := spec.WorkerNodeGroupConfigurations[i].Name
		if seen[label] {
			label = strconv.Itoa(i)
		}
		seen[label] = true
		d := Demand{
			Role: hardware.Worker, Group: group.Name, Count: *group.Count, MaxSurge: 1,
			InPlace: group.UpgradeRolloutStrategy.Type == anywhere.InPlace,
			Path:    workersPath + "[" + label + "]",
		}
		if size, moved := c.AutoscaledSizes[group.Name]; moved && group.AutoScalingConfiguration != nil {
			d.Count = min(max(size, group.AutoScalingConfiguration.MinCount), group.AutoScalingConfiguration.MaxCount)
		}
		if pace := group.UpgradeRolloutStrategy.RollingUpdate; pace != nil {
			d.MaxSurge, d.MaxUnavailable = pace.MaxSurge, pace.MaxUnavailable
		}
		roles = append(roles, role{Demand: d, ref: group.MachineGroupRef, stated: *group.Count, group: &spec.WorkerNodeGroupConfigurations[i]})
	}
	return roles
}

func resolve(c *clusters.Config, ref *anywhere.Ref) *anywhere.TinkerbellMachineConfig {
	if ref == nil || ref.Kind != "" && ref.Kind != anywhere.TinkerbellMachineConfigKind {
		return nil
	}
	return c.MachineConfig(ref.Name)
}

func dangling(c *clusters.Config, r role) finding.Finding {
	const rule, kind = "ref-machine", anywhere.TinkerbellMachineConfigKind
	path := r.Path + ".machineGroupRef"
	switch {
	case r.ref == nil || r.ref.Name == "":
		return finding.Errorf(rule, path, "%s names no machine config; give it a machineGroupRef with a name and the kind %s", r.Demand, kind)
	case r.ref.Kind != kind:
		return finding.Errorf(rule, path+".kind", "the machineGroupRef of %s has the kind %q; make it %s", r.Demand, r.ref.Kind, kind)
	}
	var names []string
	for _, config := range c.MachineConfigs {
		names = append(names, config.Name)
	}
	remedy := "; add it"
	if len(names) > 0 {
		remedy = cmp.Or(suggest.Hint(r.ref.Name, names), fmt.Sprintf("; add it, or use one of %q", names))
	}
	return finding.Errorf(rule, path+".name", "%s refers to the %s %q, which does not exist%s", r.Demand, kind, r.ref.Name, remedy)
}
