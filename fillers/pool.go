package fillers

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/internal/madeup"
)

// WithHardwarePool has the hardware fillers claim machines from a file instead of making them up.
// The file is a CSV or holds Hardware objects, as "kubectl get hardware -o yaml" prints them.
// Free machines already in the inventory are exchanged for the pool's, so it can come before or after them.
//
// Claims go by the order of the file, machines that have the right labels first. A claimed machine
// is given the labels that its role selects, and keeps its others. A machine that has an owner
// (see [hardware.Machine.Owner]) is never claimed. Too small a pool is an error.
func WithHardwarePool(path string) Filler {
	return fill.Func(func(c *clusters.Config) error { return usePool(c, path) })
}

func usePool(c *clusters.Config, path string) error {
	var lab clusters.Config
	if err := (clusters.Loader{}).Load(&lab, clusters.Source{Name: path, CSV: true}); err != nil {
		return err
	}
	if err := lab.Findings().Err(); err != nil {
		return err
	}
	pool := lab.Hardware
	unclaimed := make(map[string]bool, len(pool))
	for _, m := range pool {
		unclaimed[m.MACAddress] = true
	}
	var foreign []int
	for i, m := range c.Hardware {
		if !unclaimed[m.MACAddress] && isFree(m) {
			foreign = append(foreign, i)
		}
		delete(unclaimed, m.MACAddress)
	}
	c.HardwarePool = append([]hardware.Machine{}, slices.DeleteFunc(pool, func(m hardware.Machine) bool { return !unclaimed[m.MACAddress] })...)
	if free := countFree(c.HardwarePool); free < len(foreign) {
		return fmt.Errorf("the config takes %d machines, and the pool %s has %d", len(c.Hardware), path, len(c.Hardware)-len(foreign)+free)
	}
	for _, i := range foreign {
		c.Hardware[i] = labeled(c.Hardware[i].Labels).claim(c, 1)[0]
	}
	return nil
}

// isFree is false for a machine that Tinkerbell has given to a cluster.
func isFree(m hardware.Machine) bool { return m.Owner() == "" }

func countFree(machines []hardware.Machine) (n int) {
	for _, m := range machines {
		if isFree(m) {
			n++
		}
	}
	return n
}

// machineKind is the machines that match a selector, and labels that make a machine one of them.
type machineKind struct {
	selector hardware.Selector
	labels   map[string]string
	name     string // starts the hostnames of those that are made up
}

func labeled(labels map[string]string) machineKind {
	return machineKind{hardware.NewSelector(labels, nil), labels, labels[hardware.TypeLabel]}
}

// selectedBy works out labels that satisfy a machine config: those of the first term that can be.
func selectedBy(config *machineConfig, name string) (machineKind, error) {
	spec := config.Spec
	selector := hardware.NewSelector(spec.HardwareSelector, spec.HardwareAffinity)
	if spec.HardwareAffinity == nil && len(spec.HardwareSelector) > 0 {
		return machineKind{selector, spec.HardwareSelector, name}, nil
	}
	if spec.HardwareAffinity != nil {
		for _, term := range spec.HardwareAffinity.Required {
			labels := labelsFor(term.LabelSelector)
			maps.Copy(labels, spec.HardwareSelector)
			if selector.Matches(labels) {
				return machineKind{selector, labels, name}, nil
			}
		}
	}
	return machineKind{}, fmt.Errorf("machine config %q selects nothing that machines could be labelled for; put WithHardwareSelectorLabels or WithHardwareSelector first", config.Name)
}

func labelsFor(term metav1.LabelSelector) map[string]string {
	labels := map[string]string{}
	for _, e := range term.MatchExpressions {
		switch {
		case e.Operator == metav1.LabelSelectorOpIn && len(e.Values) > 0:
			labels[e.Key] = e.Values[0]
		case e.Operator == metav1.LabelSelectorOpExists:
			labels[e.Key] = cmp.Or(labels[e.Key], "true")
		}
	}
	maps.Copy(labels, term.MatchLabels)
	return labels
}

func (k machineKind) matches(m hardware.Machine) bool { return k.selector.Matches(m.Labels) }

// supply leaves the inventory with n machines of the kind.
func (k machineKind) supply(c *clusters.Config, n int) error {
	const most = 1_000_000
	if n < 0 || n > most {
		return fmt.Errorf("cannot supply %d machines: give 0 to %d", n, most)
	}
	if c.Hardware == nil {
		c.Hardware = []hardware.Machine{} // given, even if it stays empty
	}
	c.MadeUp.Hardware = c.HardwarePool == nil
	missing := n
	for _, m := range c.Hardware {
		if k.matches(m) {
			missing--
		}
	}
	switch {
	case missing <= 0:
		k.release(c, -missing)
	case c.HardwarePool == nil:
		for _, m := range madeup.Machines(known(c), k.name, missing) {
			m.Labels = maps.Clone(k.labels)
			c.Hardware = append(c.Hardware, m)
		}
	case missing > countFree(c.HardwarePool):
		return fmt.Errorf("the config needs %d more with %s, and the pool has %d unclaimed", missing, k.selector, countFree(c.HardwarePool))
	default:
		c.Hardware = append(c.Hardware, k.claim(c, missing)...)
	}
	return nil
}

// known lists the inventory and the assigned machines, which may have left it.
func known(c *clusters.Config) []hardware.Machine {
	machines := slices.Concat(c.Hardware, c.HardwarePool)
	for _, a := range c.Assignments {
		machines = append(machines, a.Machine)
	}
	return machines
}

// claim takes n free machines out of the pool, which must have them, and labels them.
func (k machineKind) claim(c *clusters.Config, n int) []hardware.Machine {
	claimed := take(&c.HardwarePool, n, func(m hardware.Machine) bool { return isFree(m) && k.matches(m) })
	for _, m := range take(&c.HardwarePool, n-len(claimed), isFree) {
		for key, value := range k.labels {
			setKey(&m.Labels, key, value)
		}
		if !k.matches(m) {
			m.Labels = maps.Clone(k.labels) // one of its own labels is ruled out
		}
		claimed = append(claimed, m)
	}
	return claimed
}

// release takes the last n machines of the kind out of the inventory, spares first.
func (k machineKind) release(c *clusters.Config, n int) {
	assigned := make(map[string]bool, len(c.Assignments))
	for _, a := range c.Assignments {
		assigned[a.Hostname] = true
	}
	slices.Reverse(c.Hardware)
	released := take(&c.Hardware, n, func(m hardware.Machine) bool { return k.matches(m) && isFree(m) && !assigned[m.Hostname] })
	released = append(released, take(&c.Hardware, n-len(released), k.matches)...)
	slices.Reverse(c.Hardware)
	if c.HardwarePool != nil {
		c.HardwarePool = append(c.HardwarePool, released...)
	}
}

// take removes the first n wanted machines from a list, or as many as there are.
func take(from *[]hardware.Machine, n int, wanted func(hardware.Machine) bool) (taken []hardware.Machine) {
	*from = slices.DeleteFunc(*from, func(m hardware.Machine) bool {
		if len(taken) == n || !wanted(m) {
			return false
		}
		taken = append(taken, m)
		return true
	})
	return taken
}
