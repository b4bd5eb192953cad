package main

import (
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/check"
	"github.com/seatrial/seatrial/clusters/hardware"
)

// A trial has to create a cluster before it can upgrade it. These functions give it the inventories
// with which it starts from the machines that the check started from, and ends where that did.

// running returns a member's old config with the machines that it runs on as its inventory.
// They lose their owners, since a new cluster takes only free machines.
func running(m check.Member) *clusters.Config {
	machines := m.Plan.Start()
	if m.Next == nil {
		machines = m.Plan.Assignments
	}
	old := withoutHardware(m.Old)
	for _, a := range machines {
		old.Hardware = append(old.Hardware, a.Released())
	}
	return old
}

// planned returns a member's new config with the inventory that its plan drew on. That has the machines which only
// the old inventory lists and the plan uses, none that another has taken, and no owners, as the trial keeps track of those.
func planned(m check.Member, members []check.Member) *clusters.Config {
	fromOld, taken := sets.New[string](), sets.New(m.Plan.Taken...)
	for _, spares := range m.Plan.Spares {
		fromOld.Insert(spares.Hostnames...)
	}
	for _, a := range m.Plan.Assignments {
		fromOld.Insert(a.Hostname)
	}
	next := withoutHardware(m.Next)
	if m.Next.Hardware != nil {
		next.Hardware = []hardware.Machine{}
	}
	for _, row := range m.Next.Hardware {
		if fromOld.Delete(row.Hostname); !taken.Has(row.Hostname) {
			next.Hardware = append(next.Hardware, row.Released())
		}
	}
	old := m.Old
	if i := slices.IndexFunc(members, func(other check.Member) bool { return other.Old != nil }); old == nil && i >= 0 {
		old = members[i].Old
	}
	if old != nil {
		for _, row := range old.NearestHardware() {
			if fromOld.Has(row.Hostname) {
				next.Hardware = append(next.Hardware, row.Released())
			}
		}
	}
	return next
}

// sameMachines keeps a trial from passing on other machines than those that were printed.
func sameMachines(inTrial, inPlan []hardware.Assignment) error {
	roles := func(machines []hardware.Assignment) (list [][3]string) {
		for _, a := range machines {
			list = append(list, [3]string{a.Hostname, a.Role, a.Group})
		}
		return slices.SortedFunc(slices.Values(list), func(a, b [3]string) int { return slices.Compare(a[:], b[:]) })
	}
	if !slices.Equal(roles(inTrial), roles(inPlan)) {
		return errors.New("the trial has ended on other machines than those listed; give an inventory that has every machine in use")
	}
	return nil
}
