package main

import (
	"errors"
	"maps"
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
		a.Labels = maps.Clone(a.Labels)
		delete(a.Labels, hardware.OwnerLabel)
		delete(a.Labels, hardware.OwnerNamespaceLabel)
		old.Hardware = append(old.Hardware, a.Machine)
	}
	return old
}

// upgraded returns a member's new config with the inventory that its plan drew on. That has the free
// machines which only the old inventory lists, and none that the old inventory shows to have another owner.
func upgraded(m check.Member) *clusters.Config {
	fromOld, taken := sets.New[string](), sets.New(m.Plan.Taken...)
	for _, spares := range m.Plan.Spares {
		fromOld.Insert(spares.Hostnames...)
	}
	for _, a := range m.Plan.Assignments {
		fromOld.Insert(a.Hostname)
	}
	next := withoutHardware(m.Next)
	for _, row := range m.Next.Hardware {
		if fromOld.Delete(row.Hostname); !taken.Has(row.Hostname) {
			next.Hardware = append(next.Hardware, row)
		}
	}
	for _, row := range m.Old.Hardware {
		if fromOld.Has(row.Hostname) {
			next.Hardware = append(next.Hardware, row)
		}
	}
	return next
}

// sameMachines keeps a trial from passing on other machines than those that were printed.
func sameMachines(inTrial, planned []hardware.Assignment) error {
	roles := func(machines []hardware.Assignment) (list [][3]string) {
		for _, a := range machines {
			list = append(list, [3]string{a.Hostname, a.Role, a.Group})
		}
		return slices.SortedFunc(slices.Values(list), func(a, b [3]string) int { return slices.Compare(a[:], b[:]) })
	}
	if !slices.Equal(roles(inTrial), roles(planned)) {
		return errors.New("the trial has ended on other machines than those listed; give an inventory that has every machine in use")
	}
	return nil
}
