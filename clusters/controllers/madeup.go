package controllers

import (
	"cmp"
	"net/netip"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/internal/madeup"
)

// giveWay changes what was made up or claimed for next where it would clash with the running clusters.
func giveWay(prev, next *clusters.Config, running []*clusters.Config) {
	if len(running) == 0 {
		return
	}
	if prev == nil && next.Cluster.EndpointHost() != "" {
		next.Cluster.Spec.ControlPlaneConfiguration.Endpoint.Host = freeEndpoint(next, running)
	}
	stated := func(c *clusters.Config) bool { return c.Hardware != nil && !hasDefaultHardware(c) }
	switch {
	case next.HardwarePool != nil:
		claimAgain(cmp.Or(prev, &clusters.Config{}), next, running)
	case prev == nil && hasDefaultHardware(next) && slices.ContainsFunc(running, stated):
		next.Hardware = nil
	case next.MadeUp.Hardware || hasDefaultHardware(next):
		renumber(cmp.Or(prev, &clusters.Config{}), next, running)
	}
}

// hasDefaultHardware reports whether the inventory is the two machines of [clusters.New], which nobody has asked for.
func hasDefaultHardware(c *clusters.Config) bool {
	return !c.MadeUp.Hardware && len(c.Hardware) == 2 && madeup.All(c.Hardware) && !fromFile(c)
}

func fromFile(c *clusters.Config) bool {
	file, _ := c.Position("hardware")
	return file != ""
}

// freeEndpoint returns the endpoint for a new cluster. One that was stated stays, and so does one of a lab that has no other.
func freeEndpoint(next *clusters.Config, running []*clusters.Config) string {
	used := sets.New[string]()
	for _, c := range append([]*clusters.Config{next}, running...) {
		if c.Datacenter != nil {
			used.Insert(c.Datacenter.Spec.TinkerbellIP)
		}
		if c != next {
			used.Insert(c.Cluster.EndpointHost())
		}
	}
	host, lab := next.Cluster.EndpointHost(), next.MadeUp.LabEndpoints
	switch {
	case next.MadeUp.Endpoint && host == madeup.Endpoint:
		for used.Has(host) {
			host = netip.MustParseAddr(host).Next().String()
		}
	case used.Has(host) && slices.Contains(lab, host):
		if i := slices.IndexFunc(lab, func(address string) bool { return !used.Has(address) }); i >= 0 {
			host = lab[i]
		}
	}
	return host
}

// renumber makes each made-up machine that next adds one more for the pool, with a hostname and addresses that no other has.
func renumber(prev, next *clusters.Config, running []*clusters.Config) {
	theirs := machinesOf(running...)
	used, had := identities(theirs), identities(prev.Hardware)
	clashing := map[string][]*hardware.Machine{} // by the stem of their hostnames
	kept := slices.Concat(theirs, machinesOf(prev))
	var stems []string
	for i := range next.Hardware {
		if m := &next.Hardware[i]; !madeup.Is(*m) || had.HasAll(m.Hostname, m.MACAddress) || !used.HasAny(m.Hostname, m.MACAddress) {
			kept = append(kept, *m)
		} else if stem := madeup.Stem(m.Hostname); clashing[stem] == nil {
			clashing[stem], stems = []*hardware.Machine{m}, append(stems, stem)
		} else {
			clashing[stem] = append(clashing[stem], m)
		}
	}
	for _, stem := range stems {
		made := madeup.Machines(kept, stem, len(clashing[stem]))
		for i, m := range clashing[stem] {
			m.Hostname, m.IPAddress, m.MACAddress = made[i].Hostname, made[i].IPAddress, made[i].MACAddress
			if m.BMCIPAddress != "" {
				m.BMCIPAddress = made[i].BMCIPAddress
			}
		}
		kept = append(kept, made...)
	}
}

// machinesOf lists the inventories and the assigned machines, which may have left them.
func machinesOf(configs ...*clusters.Config) (machines []hardware.Machine) {
	for _, c := range configs {
		machines = append(machines, c.Hardware...)
		for i := range c.Assignments {
			machines = append(machines, c.Assignments[i].Machine)
		}
	}
	return machines
}

// identities returns the hostnames and the MAC addresses of machines.
func identities(machines []hardware.Machine) sets.Set[string] {
	all := make(sets.Set[string], 2*len(machines))
	for i := range machines {
		all.Insert(machines[i].Hostname, machines[i].MACAddress)
	}
	return all
}
