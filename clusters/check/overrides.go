package check

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/clusters/internal/desired"
	"github.com/seatrial/seatrial/clusters/internal/overrides"
)

var overrideRules = []rule{
	{
		id: "override-image", run: eachFault(overrides.NoImage),
		holds: "A container that an override adds has an image. One without is most often a misspelling of a container that is there.",
		fix:   "Correct its name, or give it an image.",
	},
	{
		id: "override-reference", run: eachFault(overrides.Dangling),
		holds: "After the merge, each mount and device has its volume, and each port that a probe, a hook or a Service of the config names is there. So is each key that the override takes from a ConfigMap or a Secret of the config.",
		fix:   "Correct the name, or add what it refers to.",
	},
	{
		id: "override-invalid", run: eachFault(overrides.Refused),
		holds: "What an override adds is [complete, and fits the rest](overrides.md#what-cannot-work). For example, a new port has a number, and no request is above its limit.",
		fix:   "Correct the name, or give the missing fields.",
	},
	{
		id: "override-no-effect", severity: finding.Warning, run: eachFault(overrides.NoEffect),
		holds: "The result has [all that an override asks for](overrides.md#what-has-no-effect). Repeating a value that is there already is no fault.",
		fix:   "Remove it, or change the base instead.",
	},
	{
		id: "override-unused", severity: finding.Warning, run: eachFault(overrides.Unused),
		holds: "A container mounts each volume and claim template that an override adds.",
		fix:   "Mount it, or remove it.",
	},
	{
		id: "override-near-miss", severity: finding.Warning, run: eachFault(overrides.NearMiss),
		holds: "No name that an override adds is [a slip away](overrides.md#near-misses) from one that is there.",
		fix:   "Correct the name.",
	},
}

func eachFault(kind overrides.Kind) func(*pass) {
	return func(p *pass) {
		for _, f := range *p.faults {
			if f.Kind == kind {
				p.report(f.Path, "%s", f.Text).fix = f.Fix
			}
		}
	}
}

// hasFaultyOverrides judges the overrides on its first call. It passes over a part that does not
// render, which is reported elsewhere, and over one of which the loader has lost a value.
func hasFaultyOverrides(p *pass) bool {
	if p.faults != nil {
		return len(*p.faults) > 0
	}
	var faults []overrides.Fault
	blanks := map[string][]string{}
	judge := func(shelf, kind string, owner metav1.Object, made []*corev1.ConfigMap, m overrides.Merge) {
		if _, listed := blanks[shelf]; !listed {
			blanks[shelf] = p.Blanks(shelf)
		}
		m.Subject, m.Path = fmt.Sprintf("%s %q", kind, owner.GetName()), shelf+"["+owner.GetName()+"].spec.override"
		m.Blanks = slices.DeleteFunc(slices.Clone(blanks[shelf]), func(blank string) bool { return !within(blank, m.Path) })
		m.Neighbours = p.neighboursIn(owner.GetNamespace())
		m.Neighbours.ConfigMaps = slices.Concat(made, m.Neighbours.ConfigMaps)
		faults = append(faults, m.Faults()...)
	}
	for _, e := range p.etcdClusters() {
		if e.Spec.Override != nil && e.with != nil {
			judge("etcdClusters", v1alpha1.EtcdClusterKind, e, []*corev1.ConfigMap{e.state}, overrides.Merge{Without: e.without, Override: &e.Spec.Override.StatefulSet, With: e.with})
		}
	}
	for _, w := range p.Workloads {
		if w == nil || w.Spec.Override == nil || p.unreadable("workloads["+w.Name+"]") {
			continue
		}
		placed := w.DeepCopy()
		placed.Namespace = cmp.Or(w.Namespace, metav1.NamespaceDefault)
		if p.Cluster != nil {
			placed.Spec.ClusterName = cmp.Or(w.Spec.ClusterName, p.Cluster.Name)
		}
		if without, with, err := desired.AroundOverride(placed); err == nil {
			made := desired.FileNames(placed, p.neighboursIn(w.Namespace))
			judge("workloads", v1alpha1.WorkloadKind, w, made, overrides.Merge{Without: without, Override: &w.Spec.Override.StatefulSet, With: with})
		}
	}
	for _, set := range p.ComponentSets {
		if set != nil && len(set.Spec.HighAvailability.Workloads)+len(set.Spec.HighAvailability.Budgets) > 0 && !p.unreadable("componentSets["+set.Name+"]") {
			faults = append(faults, overrides.OfComponentSet(set, "componentSets["+set.Name+"].spec.highAvailability", p.neighboursIn(set.Namespace))...)
		}
	}
	p.faults = &faults
	return len(faults) > 0
}

func (p *pass) neighboursIn(namespace string) desired.Neighbours {
	if _, found := p.namespaces[namespace]; !found {
		p.namespaces[namespace] = desired.NeighboursOf(p.Config, namespace)
	}
	return p.namespaces[namespace]
}
