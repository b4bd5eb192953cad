package controllers

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/hardware"
)

// claimAgain exchanges each machine that next has just claimed from its HardwarePool, and that a running
// cluster has claimed before, for one that none has. If the pool has none left, the machine stays, and is not free.
func claimAgain(prev, next *clusters.Config, running []*clusters.Config) {
	theirs, had := identities(machinesOf(running...)), identities(prev.Hardware)
	unclaimed := func(m hardware.Machine) bool { return !theirs.Has(m.Hostname) && m.Owner() == "" }
	for i, m := range next.Hardware {
		if had.Has(m.Hostname) || !theirs.Has(m.Hostname) {
			continue
		}
		wanted := selectedLabels(next, m)
		at := slices.IndexFunc(next.HardwarePool, func(other hardware.Machine) bool {
			return unclaimed(other) && labels.SelectorFromSet(wanted).Matches(labels.Set(other.Labels))
		})
		if at < 0 {
			at = slices.IndexFunc(next.HardwarePool, unclaimed)
		}
		if at >= 0 {
			next.Hardware[i], next.HardwarePool[at] = next.HardwarePool[at], m
			next.Hardware[i].Labels = labels.Merge(next.Hardware[i].Labels, wanted)
		}
	}
}

// selectedLabels returns the labels that a machine was claimed for: its type, and those without which a machine config would not take it.
func selectedLabels(c *clusters.Config, m hardware.Machine) labels.Set {
	selected := labels.Set(maps.Clone(m.Labels))
	maps.DeleteFunc(selected, func(key, _ string) bool {
		without := maps.Clone(m.Labels)
		delete(without, key)
		return key != hardware.TypeLabel && !slices.ContainsFunc(c.MachineConfigs, func(config *anywhere.TinkerbellMachineConfig) bool {
			selector := hardware.NewSelector(config.Spec.HardwareSelector, config.Spec.HardwareAffinity)
			return selector.Matches(m.Labels) && !selector.Matches(without)
		})
	})
	return selected
}
