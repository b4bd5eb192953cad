package controllers

import (
	"errors"
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/clusters/check"
	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/clusters/internal/assign"
	"github.com/seatrial/seatrial/clusters/internal/desired"
	"github.com/seatrial/seatrial/clusters/render/etcd"
	"github.com/seatrial/seatrial/framework"
)

// plan returns a plan even beside broken rules, so that a trial that waives them can go on.
// It leaves an etcd cluster, workload or component set that does not render to its reconciler.
func plan(r framework.PlanRequest[clusters.Config]) (framework.Plan, error) {
	prev, next := r.Prev, r.Next
	if prev != nil && prev.Cluster == nil { // an update may bring the first Cluster
		prev = nil
	}
	var others fleet
	if next.Cluster != nil {
		others = fleetOf(r.Peers)
		giveWay(prev, next, others.running)
	}
	beside := others.beside(prev, next)
	result := check.Review(prev, next, check.Waiving(r.Waived...), check.Beside(beside...))
	findings, machines := result.Findings, result.Plan
	next.Assignments = machines.Assignments
	if orphaned := others.orphaned(next); orphaned != nil { // it says more than the rule can, which sees only running clusters
		findings = append(slices.DeleteFunc(findings, func(f finding.Finding) bool { return f.Rule == ruleManager }), orphaned...)
	}

	var p framework.Plan
	for _, warning := range findings.Warnings() {
		p.Warnings = append(p.Warnings, warning)
	}
	looks := looksOfBoth(prev, next)
	confined := others.laterOnMachines && r.MakesNodes && len(next.Assignments) > 0
	if confined {
		looks.reserveFor(next.Cluster.Name)
	}
	var tooLarge error
	sifter := sieve{simulated: !r.RunsContainers}
	objects := sifter.sift(desired.Declared(next, waiting(machines)...))
	desired.NameAll(objects)
	objects = desired.Place(desired.ShareCRDs(objects), r.Namespace)
	p.Shipped, p.LeftOut = true, append(sifter.leftOut, ofOtherControllers(next)...)
	for _, object := range objects {
		switch object := object.(type) {
		case *anywhere.Cluster:
			if tooLarge = desired.CheckHostsFit(object, len(next.Assignments)); others.later {
				desired.Prefix(object, objects)
			}
			p.Machines = poolOf(next, beside)
		case *v1alpha1.EtcdCluster:
			p.Warnings = append(p.Warnings, etcdWarnings(object)...)
		}
		if confined {
			desired.Confine(object, next.Cluster.Name)
		}
		p.Objects = append(p.Objects, object)
	}
	desired.Seal(objects, next.Assignments, waiting(machines))
	p.Nodes, p.Steps = looks.nodes(machines.Assignments), looks.steps(machines)
	return p, errors.Join(findings.Err(), tooLarge)
}

// waiting returns the hostnames of the machines that should roll and cannot, which a waiver of up-surge lets happen.
func waiting(machines check.Plan) (hostnames []string) {
	for _, change := range machines.Changes {
		if change.Fate == assign.Waits {
			hostnames = append(hostnames, change.Hostname)
		}
	}
	return hostnames
}

func ruleIDs() (ids []string) {
	for _, rule := range check.Rules() {
		ids = append(ids, rule.ID)
	}
	return ids
}

func etcdWarnings(cluster *v1alpha1.EtcdCluster) (warnings []error) {
	if result, err := etcd.Render(cluster, etcd.Live{}); err == nil {
		for _, text := range result.Warnings {
			warnings = append(warnings, fmt.Errorf("EtcdCluster %s: %s", cluster.Name, text))
		}
	}
	return warnings
}
