package assign

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/internal/suggest"
)

// Demands returns what the Cluster asks of the hardware, with defaults applied: external etcd if
// there is any, the control plane, then each worker group. A group whose machineGroupRef does not
// resolve is left out, with a ref-machine finding.
func Demands(c *clusters.Config) ([]Demand, finding.List) {
	var demands []Demand
	var found finding.List
	for _, r := range rolesOf(c) {
		config := resolve(c, r.ref)
		if config == nil {
			found = append(found, dangling(c, r))
			continue
		}
		d := r.Demand
		d.MachineConfig, d.OSImageURL = config.Name, config.Spec.OSImageURL
		d.Selector = NewSelector(config.Spec.HardwareSelector, config.Spec.HardwareAffinity)
		if c.Datacenter != nil {
			d.OSImageURL = cmp.Or(d.OSImageURL, c.Datacenter.Spec.OSImageURL)
		}
		if spec := c.Cluster.Spec; spec.EksaVersion != nil {
			d.Release = *spec.EksaVersion
		} else if spec.BundlesRef != nil {
			d.Release = spec.BundlesRef.Name
		}
		demands = append(demands, d)
	}
	return demands, c.Locate(found)
}

// role is a demand as far as the Cluster states it.
type role struct {
	Demand
	ref *anywhere.Ref
}

func rolesOf(c *clusters.Config) []role {
	if c.Cluster == nil {
		return nil
	}
	var roles []role
	spec := &c.Cluster.Spec
	software := hardware.Software{KubernetesVersion: string(spec.KubernetesVersion)}
	if etcd := spec.ExternalEtcdConfiguration; etcd != nil {
		roles = append(roles, role{Demand{
			Role: hardware.ExternalEtcd, Count: etcd.Count, Software: software, MaxSurge: 1, Path: "cluster.spec.externalEtcdConfiguration",
		}, etcd.MachineGroupRef})
	}

	plane := &spec.ControlPlaneConfiguration
	strategy := plane.Strategy()
	d := Demand{
		Role: hardware.ControlPlane, Count: plane.Count, Software: software, MaxSurge: 1,
		InPlace: strategy.Type == anywhere.InPlace, Path: "cluster.spec.controlPlaneConfiguration",
	}
	if pace := strategy.RollingUpdate; pace != nil {
		d.MaxSurge = pace.MaxSurge
	}
	roles = append(roles, role{d, plane.MachineGroupRef})

	seen := map[string]bool{"": true}
	for i, group := range c.Cluster.WorkerGroups() {
		label := spec.WorkerNodeGroupConfigurations[i].Name
		if seen[label] {
			label = strconv.Itoa(i)
		}
		seen[label] = true
		d := Demand{
			Role: hardware.Worker, Group: group.Name, Count: *group.Count, MaxSurge: 1,
			Software: hardware.Software{KubernetesVersion: string(*group.KubernetesVersion)},
			InPlace:  group.UpgradeRolloutStrategy.Type == anywhere.InPlace,
			Path:     "cluster.spec.workerNodeGroupConfigurations[" + label + "]",
		}
		if size, moved := c.AutoscaledSizes[group.Name]; moved && group.AutoScalingConfiguration != nil {
			d.Count = min(max(size, group.AutoScalingConfiguration.MinCount), group.AutoScalingConfiguration.MaxCount)
		}
		if pace := group.UpgradeRolloutStrategy.RollingUpdate; pace != nil {
			d.MaxSurge, d.MaxUnavailable = pace.MaxSurge, pace.MaxUnavailable
		}
		roles = append(roles, role{d, group.MachineGroupRef})
	}
	return roles
}

func resolve(c *clusters.Config, ref *anywhere.Ref) *anywhere.TinkerbellMachineConfig {
	if ref == nil || ref.Kind != anywhere.TinkerbellMachineConfigKind {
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

// Config decides which machine takes which role, as [Serve] does, and changes nothing.
// The findings are dangling refs and shortages. Without any hardware the plan is empty.
//
// With previous nil the cluster is being created, and otherwise updated from previous. If that has
// no Assignments, it is taken to have been created from its own hardware, or else from that of c.
func Config(previous, c *clusters.Config) (Plan, finding.List) {
	demands, found := Demands(c)
	if c.Cluster == nil || c.Hardware == nil && (previous == nil || previous.Assignments == nil) {
		return Plan{}, found
	}
	var before []hardware.Assignment
	if previous != nil {
		var doubts finding.List
		before, doubts = Running(previous, c.Hardware)
		found = append(found, doubts...)
	}
	plan := Serve(c.Hardware, demands, before)
	for _, s := range plan.Shortages {
		path := s.Demand.Path + ".count"
		if s.Purpose == Surge {
			path = s.Demand.Path + ".upgradeRolloutStrategy"
		}
		found = append(found, finding.Errorf(s.RuleID(), path, "%v", s))
	}
	return plan, c.Locate(found)
}

// Running returns the machines of a cluster that exists. Those that the inventory lacks are there
// all the same, so they get assignments without a hostname.
func Running(c *clusters.Config, inventory []hardware.Machine) ([]hardware.Assignment, finding.List) {
	if c.Assignments != nil {
		return c.Assignments, nil
	}
	if c.Hardware != nil {
		inventory = c.Hardware
	}
	demands, _ := Demands(c) // its refs are not what is being judged
	plan := Serve(inventory, demands, nil)
	var doubts finding.List
	for _, s := range plan.Shortages {
		const mostUnlisted = 100_000
		d := s.Demand
		unlisted := hardware.Assignment{Role: d.Role, Group: d.Group, MachineConfig: d.MachineConfig, Software: d.Software}
		plan.Assignments = append(plan.Assignments, slices.Repeat([]hardware.Assignment{unlisted}, min(s.Missing, mostUnlisted))...)
		doubts = append(doubts, finding.Warnf(s.RuleID(), d.Path+".count",
			"the inventory lists only %d of the %d machines with %s that %s already runs on, so none of those it lists counts as a spare; list the machines in use too",
			s.Count-s.Missing, s.Count, d.Selector, d))
	}
	return plan.Assignments, c.Locate(doubts)
}
