package controllers

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/clusters/internal/desired"
	"github.com/seatrial/seatrial/framework"
)

const ruleManager = "workload-manager"

// fleet is the other clusters of a trial.
type fleet struct {
	running, deleted []*clusters.Config
	// later says that another cluster was running when this one came, and laterOnMachines that such a cluster took machines.
	later, laterOnMachines bool
}

func fleetOf(peers []framework.Peer[clusters.Config]) (f fleet) {
	for _, peer := range peers {
		c := peer.Config
		if c.Cluster == nil {
			continue
		}
		if peer.Deleted && len(peer.Hostnames) == 0 { // a deletion that is held up frees no machines
			f.deleted = append(f.deleted, c)
		} else {
			c.Assignments = inUse(c, peer.Hostnames)
			f.running = append(f.running, c)
		}
		f.later = f.later || peer.Earlier
		f.laterOnMachines = f.laterOnMachines || peer.Earlier && len(c.Assignments) > 0
	}
	return f
}

// inUse returns a cluster's machines, with those that have joined it in an update that then failed.
// It is never nil, which would mean that they are not known.
func inUse(c *clusters.Config, nodes []string) []hardware.Assignment {
	machines, joined := append([]hardware.Assignment{}, c.Assignments...), sets.New(nodes...)
	for i := range machines {
		joined.Delete(machines[i].Hostname)
	}
	for _, row := range c.Hardware {
		if joined.Has(row.Hostname) {
			machines, joined = append(machines, hardware.Assignment{Machine: row}), joined.Delete(row.Hostname)
		}
	}
	for _, hostname := range sets.List(joined) {
		machines = append(machines, hardware.Assignment{Machine: hardware.Machine{Hostname: hostname}})
	}
	return machines
}

// orphaned returns a finding if the management cluster of a workload cluster has been deleted, and no other has its name.
func (f fleet) orphaned(c *clusters.Config) finding.List {
	manages := func(other *clusters.Config) bool { return other.Cluster.Name == c.Cluster.ManagedBy() }
	if !slices.ContainsFunc(f.deleted, manages) || c.Cluster.SelfManaged() || slices.ContainsFunc(f.running, manages) {
		return nil
	}
	return c.Locate(finding.List{finding.Errorf(ruleManager, "cluster.spec.managementCluster.name",
		"the management cluster %s has been deleted; delete it after its workload clusters", c.Cluster.ManagedBy())})
}

// beside returns the running clusters, and the machines that deleted ones have left in the pool.
// The pool ends with the last cluster, as the management cluster keeps it.
func (f fleet) beside(prev, next *clusters.Config) []*clusters.Config {
	if prev == nil && len(f.running) == 0 {
		return nil
	}
	listed := identities(next.Hardware)
	for _, c := range f.running {
		listed = listed.Union(identities(c.Hardware))
	}
	var left clusters.Config
	for _, c := range f.deleted {
		for _, m := range c.Hardware {
			if !listed.HasAny(m.Hostname, m.MACAddress) {
				left.Hardware = append(left.Hardware, m)
				listed.Insert(m.Hostname, m.MACAddress)
			}
		}
	}
	return append(slices.Clone(f.running), &left)
}

// poolOf describes every machine that a cluster has or could come to have.
func poolOf(next *clusters.Config, others []*clusters.Config) map[string]framework.Machine {
	configs := append([]*clusters.Config{next}, others...)
	listed, owned := sets.New[string](), sets.New[string]()
	for _, c := range configs {
		for i := range c.Hardware {
			if listed.Insert(c.Hardware[i].Hostname); c.Hardware[i].Owner() != "" {
				owned.Insert(c.Hardware[i].Hostname)
			}
		}
	}
	pool := make(map[string]framework.Machine, len(listed))
	for _, m := range machinesOf(configs...) {
		pool[m.Hostname] = framework.Machine{
			ConfigMap: desired.MachineConfigMap(next.Cluster.Name, m.Hostname), InPool: listed.Has(m.Hostname) && !owned.Has(m.Hostname),
		}
	}
	return pool
}
