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

	// Causes are the fields that make the group roll. Each demand in [Plan.Rolling] has at least one.
	Causes []Cause

	// Path is where the config states the demand, such as cluster.spec.controlPlaneConfiguration.
	Path string

	resized []Cause // the fields that make the group grow or shrink
	refused bool    // EKS Anywhere does not start the roll, for want of spares
}

// roleName is what follows a role from one config to the next.
type roleName struct{ role, group string }

func (d Demand) name() roleName { return roleName{d.Role, d.Group} }

func nameOf(a *hardware.Assignment) roleName { return roleName{a.Role, a.Group} }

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
	row := m.WithoutSecrets()
	row.DeepCopyInto(&a.Machine)
	return a
}
