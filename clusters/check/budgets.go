package check

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/clusters/internal/desired"
	"github.com/seatrial/seatrial/clusters/internal/disruption"
	"github.com/seatrial/seatrial/clusters/render/etcd"
	"github.com/seatrial/seatrial/clusters/render/ha"
	"github.com/seatrial/seatrial/internal/plural"
)

var budgetRules = []rule{
	{
		id: "budget-spec", run: eachBudget(budgetSpec),
		holds: "A PodDisruptionBudget has a valid selector, and at most one of `minAvailable` and `maxUnavailable`. That is a number from 0 up, or a whole percentage up to 100%.",
		fix:   "Give one limit, such as `maxUnavailable: 1` or `minAvailable: 50%`, with no quotes around a number.",
	},
	{
		id: "budget-eviction", severity: finding.Warning, run: eachBudget(budgetEviction),
		holds: "A budget [allows an eviction](high-availability.md#disruption-budgets) while all its pods are ready, also at an autoscaler's minimum. Otherwise their nodes cannot be drained.",
		fix:   "Run more replicas, or use `maxUnavailable: 1`.",
	},
	{
		id: "budget-overlap", severity: finding.Warning, run: budgetOverlap,
		holds: "No pod is selected by two budgets, since the API server refuses to evict such a pod.",
		fix:   "Remove one of them, or narrow its selector.",
	},
	{
		id: "budget-selector", severity: finding.Warning, run: eachBudget(budgetSelector),
		holds: "A budget selects a pod. This is not checked where its pods may come from an operator or from other files.",
		fix:   "Give it the labels of the workload's pod template.",
	},
}

// hasBudgets surveys the budgets on its first call.
func hasBudgets(p *pass) bool {
	if p.budgets == nil {
		p.budgets = new([]*disruption.Budget)
		// What could not be read may be the very workload that a budget selects.
		if mentionsBudget(p.Config) && len(p.unread) == 0 {
			*p.budgets = disruption.Survey(podsAndBudgets(p.Config))
		}
	}
	return len(*p.budgets) > 0
}

func mentionsBudget(c *clusters.Config) bool {
	return slices.ContainsFunc(c.Others, disruption.IsBudget) ||
		slices.ContainsFunc(c.EtcdClusters, func(e *v1alpha1.EtcdCluster) bool { return e != nil && e.Spec.Budget != nil }) ||
		slices.ContainsFunc(c.ComponentSets, func(set *v1alpha1.ComponentSet) bool {
			return set != nil && slices.ContainsFunc(set.Spec.Manifests, func(m unstructured.Unstructured) bool { return disruption.IsBudget(&m) })
		})
}

// podsAndBudgets renders a config as far as budgets are concerned. If a part does not render, which
// is reported elsewhere, pods would be missing from the count, and so it returns nothing.
func podsAndBudgets(c *clusters.Config) (objects []disruption.Object) {
	add := func(o *unstructured.Unstructured, namespace, path string) {
		o.SetNamespace(namespace)
		objects = append(objects, disruption.Object{Unstructured: o, Path: path})
	}
	for i, o := range c.Others {
		if o != nil {
			objects = append(objects, disruption.Object{Unstructured: o, Path: index("others", i) + ".spec"})
		}
	}
	for _, declared := range desired.Declared(c) {
		switch o := declared.(type) {
		case *v1alpha1.Workload:
			set, err := desired.StatefulSetOf(o)
			if err != nil {
				return nil
			}
			add(desired.Of(set), o.Namespace, "workloads["+o.Name+"]")
		case *v1alpha1.EtcdCluster:
			o.Status = v1alpha1.EtcdClusterStatus{}
			result, err := etcd.Render(o, etcd.Live{})
			if err != nil {
				return nil
			}
			for _, made := range desired.OfEtcd(result) {
				add(made, o.Namespace, "etcdClusters["+o.Name+"].spec.budget")
			}
		case *v1alpha1.ComponentSet:
			manifests, err := ha.Transform(o.Spec.Manifests, o.Spec.HighAvailability)
			if err != nil {
				return nil
			}
			for i := range manifests {
				add(&manifests[i], o.Namespace, manifestPath(o, i))
			}
		}
	}
	return objects
}

// manifestPath leads to the spec of a set's manifest, or to the override that sets a budget's limit.
func manifestPath(set *v1alpha1.ComponentSet, i int) string {
	root, manifest := "componentSets["+set.Name+"].spec", &set.Spec.Manifests[i]
	overrides := func(o v1alpha1.BudgetOverride) bool { return o.Name == manifest.GetName() }
	if disruption.IsBudget(manifest) && slices.ContainsFunc(set.Spec.HighAvailability.Budgets, overrides) {
		return root + ".highAvailability.budgets[" + manifest.GetName() + "]"
	}
	return index(root+".manifests", i) + ".spec"
}

func eachBudget(judge func(*pass, *disruption.Budget)) func(*pass) {
	return func(p *pass) {
		for _, b := range *p.budgets {
			judge(p, b)
		}
	}
}

func budgetSpec(p *pass, b *disruption.Budget) {
	if b.Invalid != nil {
		p.report(b.Path, "the API server refuses PodDisruptionBudget %q: %v", b.GetName(), b.Invalid)
	}
}

func budgetEviction(p *pass, b *disruption.Budget) {
	if b.Invalid != nil || b.Idle {
		return
	}
	a := b.Allowance()
	field, limit := b.Limit()
	blocks := func(why string, args ...any) *note {
		return p.report(b.Path+"."+field, "PodDisruptionBudget %q allows no eviction: %s", b.GetName(), fmt.Sprintf(why, args...))
	}
	switch a.Obstacle {
	case disruption.None:
	case disruption.NoLimit:
		blocks("it has neither minAvailable nor maxUnavailable, so a drain cannot move its pods").fix = "Set `maxUnavailable: 1`."
	case disruption.Absolute:
		blocks("%s %s spares no pod at any size, so a drain cannot move %s", field, limit, podsOf(a.Counted)).fix = "Use `maxUnavailable: 1`."
	case disruption.NoScale:
		blocks("%s %s needs a number of replicas, which %s cannot give", field, limit, owners(a.Counted)).fix =
			"Narrow the selector, or give `minAvailable` as a number."
	case disruption.Partial:
		blocks("%s %s is reckoned from all replicas of %s and keeps %d, but the budget selects %d", field, limit, owners(a.Counted), a.Needed, a.Ready).fix =
			"Select all pods of the workload."
	case disruption.TooFew:
		n := blocks("%s %s of %s keeps %d, so a drain cannot move %s", field, limit, plural.Of(a.Ready, "replica"), a.Needed, podsOf(a.Counted))
		if i := slices.IndexFunc(a.Counted, func(s disruption.Share) bool { return s.Autoscaler != "" }); i >= 0 {
			n.text += " at the minimum of " + a.Counted[i].Autoscaler
			n.fix = "Raise that minimum, or use `maxUnavailable: 1`."
		} else if slices.ContainsFunc(a.Counted, func(s disruption.Share) bool { return s.Path == b.Path }) { // both are an EtcdCluster's
			if n.fix = "Use `budget: {}`, which keeps a quorum."; a.Ready < 3 {
				n.fix = "Run at least three members, so that a quorum can spare one."
			}
		}
	}
}

func budgetOverlap(p *pass) {
	for i, b := range *p.budgets {
		for _, earlier := range (*p.budgets)[:i] {
			if shared := b.Shared(earlier); len(shared) > 0 {
				p.report(b.Path+".selector", "PodDisruptionBudgets %q and %q both select pods of %s, and the API server allows no eviction of a pod that has more than one budget",
					earlier.GetName(), b.GetName(), workloadNames(shared))
				break // one finding for each budget, as a few broad selectors would make very many pairs
			}
		}
	}
}

func budgetSelector(p *pass, b *disruption.Budget) {
	if !b.Idle {
		return
	}
	nothing := func(why string, args ...any) *note {
		return p.report(b.Path+".selector", "PodDisruptionBudget %q selects no pod, and so protects nothing: %s", b.GetName(), fmt.Sprintf(why, args...))
	}
	switch {
	case b.Spec.Selector == nil:
		nothing("it has no selector")
	case len(b.Elsewhere) > 0:
		nothing("it is in namespace %q, and %s is in %q", b.GetNamespace(), b.Elsewhere[0], b.Elsewhere[0].GetNamespace()).fix = "Put both into one namespace."
	default:
		nothing("no pod template matches %s", metav1.FormatLabelSelector(b.Spec.Selector))
	}
}

func podsOf(shares []disruption.Share) string {
	if len(shares) == 0 {
		return "its pods"
	}
	return "the pods of " + owners(shares)
}

func owners(shares []disruption.Share) string {
	workloads := make([]*disruption.Workload, len(shares))
	for i, s := range shares {
		workloads[i] = s.Workload
	}
	return workloadNames(workloads)
}

func workloadNames(workloads []*disruption.Workload) string {
	names := make([]string, len(workloads))
	for i, w := range workloads {
		names[i] = w.String()
	}
	return some(names)
}
