package fillers

import (
	"errors"
	"maps"
	"slices"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/fillers/fill"
)

// WithControlPlaneHardware leaves the inventory with exactly n machines that match the control
// plane's selector, spares included. Roles that share a selector share its n machines.
//
// Machines that match already stay, so an update can raise n. Those still missing are claimed from
// the pool if there is one (see [WithHardwarePool]), and otherwise made up.
func WithControlPlaneHardware(n int) Filler { return hardwareFor(controlPlane, n) }

// WithWorkerHardware is [WithControlPlaneHardware] for the selector of the first worker group.
func WithWorkerHardware(n int) Filler { return hardwareFor(workers, n) }

// WithExternalEtcdHardware is [WithControlPlaneHardware] for the selector of external etcd.
func WithExternalEtcdHardware(n int) Filler { return hardwareFor(externalEtcd, n) }

// WithCustomLabelHardware is [WithControlPlaneHardware] for the selector type=label.
func WithCustomLabelHardware(n int, label string) Filler {
	return WithLabeledHardware(n, map[string]string{hardware.TypeLabel: label})
}

// WithLabeledHardware is [WithControlPlaneHardware] for the machines that have all of the labels.
func WithLabeledHardware(n int, labels map[string]string) Filler {
	labels = maps.Clone(labels)
	return fill.Func(func(c *clusters.Config) error {
		if len(labels) == 0 {
			return errors.New("no labels given")
		}
		return labeled(labels).supply(c, n)
	})
}

func hardwareFor(r role, n int) Filler {
	return onConfig(func(c *clusters.Config) error {
		config, err := r.config(c)
		if err != nil && r.ref(&c.Cluster.Spec) != nil {
			return err
		}
		if err != nil {
			return labeled(map[string]string{hardware.TypeLabel: r.label}).supply(c, n)
		}
		wanted, err := selectedBy(config, r.label)
		if err != nil {
			return err
		}
		return wanted.supply(c, n)
	})
}

// WithHardware adds machines to the inventory. Each replaces any with the same hostname.
func WithHardware(machines ...hardware.Machine) Filler {
	return fill.Set(func(c *clusters.Config) {
		rows := make(map[string]int, len(c.Hardware))
		for i, m := range c.Hardware {
			rows[m.Hostname] = i
		}
		for _, m := range machines {
			if i, ok := rows[m.Hostname]; ok {
				c.Hardware[i] = m
			} else {
				c.Hardware = append(c.Hardware, m)
			}
		}
	})
}

// WithHardwareLabel adds a label to the machine of that hostname.
func WithHardwareLabel(hostname, key, value string) Filler {
	return fill.Func(func(c *clusters.Config) error {
		i, err := machineIndex(c, hostname)
		if err == nil {
			setKey(&c.Hardware[i].Labels, key, value)
		}
		return err
	})
}

// RemoveHardware drops a machine from the inventory. As in EKS Anywhere, that does not take a node out of a running cluster.
func RemoveHardware(hostname string) Filler {
	return fill.Func(func(c *clusters.Config) error {
		i, err := machineIndex(c, hostname)
		if err == nil {
			c.Hardware = slices.Delete(c.Hardware, i, i+1)
		}
		return err
	})
}

func machineIndex(c *clusters.Config, hostname string) (int, error) {
	var names []string
	for i, m := range c.Hardware {
		if m.Hostname == hostname {
			return i, nil
		}
		names = append(names, m.Hostname)
	}
	return 0, notFound("machine", hostname, names)
}

// WithoutBMC empties the BMC columns of the machines in the inventory so far.
func WithoutBMC() Filler {
	return onInventory(func(m *hardware.Machine) {
		m.BMCIPAddress, m.BMCUsername, m.BMCPassword, m.BMCRef, m.BMCConsumerURL = "", "", "", "", ""
	})
}

// WithoutBMCCredentials empties the BMC user and password of the machines in the inventory so far.
func WithoutBMCCredentials() Filler {
	return onInventory(func(m *hardware.Machine) { m.BMCUsername, m.BMCPassword = "", "" })
}

// WithBMCConsumerURL has the BMCs in the inventory so far reached by RPC, through the service at url. They then need no login.
// It stands for the EKS Anywhere CLI's variable TINKERBELL_BMC_CONSUMER_URL. An empty url turns RPC off.
func WithBMCConsumerURL(url string) Filler {
	return onInventory(func(m *hardware.Machine) {
		if m.HasBMC() {
			m.BMCConsumerURL = url
		}
	})
}

func onInventory(change func(*hardware.Machine)) Filler {
	return fill.Func(func(c *clusters.Config) error {
		if len(c.Hardware) == 0 {
			return errors.New("the config has no hardware")
		}
		for i := range c.Hardware {
			change(&c.Hardware[i])
		}
		return nil
	})
}
