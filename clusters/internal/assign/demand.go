package assign

import (
	"cmp"

	"github.com/seatrial/seatrial/clusters/hardware"
)

// Demand is what one group of a cluster asks of the inventory.
type Demand struct {
	// Role is ControlPlane, Worker or ExternalEtcd. Group tells worker groups apart, and is otherwise empty.
	Role, Group   string
	MachineConfig string
	Count         int
	Selector      Selector
	hardware.Software

	// InPlace upgrades machines where they stand. Otherwise they are replaced, with at most
	// MaxSurge more and MaxUnavailable fewer than Count in the cluster at any time.
	InPlace                  bool
	MaxSurge, MaxUnavailable int

	// Causes are the fields that make the group roll. Only the demands in [Plan.Rolling] have them.
	Causes []Cause

	// Path is where the config states the demand, such as cluster.spec.controlPlaneConfiguration.
	Path string
}

// String returns "the control plane", "external etcd" or "worker group NAME".
func (d Demand) String() string {
	switch d.Role {
	case hardware.ControlPlane:
		return "the control plane"
	case hardware.ExternalEtcd:
		return "external etcd"
	}
	return "worker group " + cmp.Or(d.Group, "without a name")
}

// take gives a machine the demand's role and software.
func (d Demand) take(m *hardware.Machine) hardware.Assignment {
	a := hardware.Assignment{Role: d.Role, Group: d.Group, MachineConfig: d.MachineConfig, Software: d.Software}
	row := *m
	row.BMCUsername, row.BMCPassword, row.Extra = "", "", nil
	row.DeepCopyInto(&a.Machine)
	return a
}
