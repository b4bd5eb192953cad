package framework_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/match"
)

// site is a config that is no Kubernetes object.
type site struct {
	Hosts       []string `json:"hosts"`
	Replicas    int32    `json:"replicas"`
	BMCPassword string   `json:"bmcPassword" fill:"secret"`
	Plans       int      `json:"plans"`
}

func (s *site) DeepCopy() *site {
	clone := *s
	clone.Hosts = slices.Clone(s.Hosts)
	return &clone
}

func withHosts(hosts ...string) fill.Filler[site] { return fill.Set(func(s *site) { s.Hosts = hosts }) }
func withMembers(n int32) fill.Filler[site]       { return fill.Set(func(s *site) { s.Replicas = n }) }

type rule struct{ id, path string }

func (r rule) Error() string     { return r.id + " is broken" }
func (r rule) RuleID() string    { return r.id }
func (r rule) FieldPath() string { return r.path }

func planSite(prev, next *site) (plan framework.Plan, err error) {
	if prev != nil {
		next.Plans = prev.Plans
	}
	next.Plans++
	if len(next.Hosts) == 0 {
		return plan, rule{"no-hosts", "hosts"}
	}
	if next.Replicas%2 == 0 {
		err = rule{"even", "replicas"}
	}
	if next.Replicas > 5 {
		err = fmt.Errorf("check: %w", errors.Join(err, rule{"large", "replicas"}))
	}
	if next.Replicas == 1 {
		plan.Warnings = []error{rule{"lonely", "replicas"}}
	}
	for _, host := range next.Hosts {
		plan.Nodes = append(plan.Nodes, framework.Node{Hostname: host, Role: "worker", Labels: map[string]string{"rack": host[:1]}})
	}
	plan.Objects = []framework.Object{statefulSet("db", next.Replicas)}
	return plan, err
}

func TestPlannedNodesCarryThePods(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	s := framework.Run(t, env, &site{}, withHosts("a1", "a2"), withMembers(3))
	s.StatefulSet("db").Pods().Should(match.BeReady(), match.RunOn("a1", "a2"), match.RunOnNodesWith("rack=a,node-role.kubernetes.io/worker"))
	s.Node("a1").Should(match.BeReady(), match.HaveLabel("rack", "a"))

	s.Update(withHosts("b1"))
	s.StatefulSet("db").Pods().Should(match.BeReady(), match.RunOn("b1"))
	s.Node("a1").ShouldBeAbsent()
	g.Expect(s.Nodes()).To(ConsistOf(HaveField("Hostname", "b1")))
	g.Expect(s.Config().Plans).To(Equal(2), "what the planner notes comes back to it")
}

func TestDefaultNodesGiveWayToPlannedOnes(t *testing.T) {
	t.Parallel()
	trial := env.Trial(t)
	NewWithT(t).Expect(len(trial.Nodes())).To(BeNumerically(">", 1))
	framework.Apply(trial, &site{}, withHosts("a1"), withMembers(3)).StatefulSet("db").Pods().Should(match.RunOn("a1"))
}

func TestABudgetBlocksTheDrain(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	budget := &policyv1.PodDisruptionBudget{ObjectMeta: metav1.ObjectMeta{Name: "all"}, Spec: policyv1.PodDisruptionBudgetSpec{
		MinAvailable: new(intstr.FromInt32(3)), Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": "db"}},
	}}
	s := framework.Apply(env.Trial(t, framework.WithObjects(budget)), &site{}, withHosts("a1"), withMembers(3))
	s.StatefulSet("db").ShouldStayDuring(func() {
		g.Expect(s.TryUpdate(t.Context(), withHosts("b1"))).To(MatchError(And(
			ContainSubstring(`Node "a1" cannot be drained`), ContainSubstring("The disruption budget all needs 3 healthy pods"))))
	}, match.HaveReadyReplicas(3))
}

func TestRules(t *testing.T) {
	t.Parallel()
	apply := func(members int32) func(*framework.Trial) {
		return func(trial *framework.Trial) { framework.Apply(trial, &site{}, withHosts("a1"), withMembers(members)) }
	}
	t.Run("a refusal names the filler and leaves the config as it was", func(t *testing.T) {
		t.Parallel()
		g := NewWithT(t)
		s := framework.Run(t, env, &site{}, withHosts("a1"), withMembers(3))
		err := s.TryUpdate(t.Context(), withMembers(2))
		g.Expect(err).To(match.BreakRule("even"))
		g.Expect(err).To(MatchError(MatchRegexp(`even is broken\n +set by withMembers \(plan_test.go:\d+\)`)))
		g.Expect(s.Config().Replicas).To(BeEquivalentTo(3))
		s.StatefulSet("db").ShouldStay(match.HaveReplicas(3))
	})
	t.Run("a waiver covers its own rule only", func(t *testing.T) {
		t.Parallel()
		apply(2)(env.Trial(t, framework.WaiveRules("even")))
		NewWithT(t).Expect(failureOf(t, apply(6), framework.WaiveRules("even"))).To(And(ContainSubstring("large"), Not(ContainSubstring("even"))))
	})
	t.Run("a misspelt waiver is pointed out", func(t *testing.T) {
		t.Parallel()
		NewWithT(t).Expect(failureOf(t, apply(7), framework.WaiveRules("larg", "even"))).To(HaveSuffix("the trial waives larg; did you mean large?"))
	})
	t.Run("a waiver cannot make a plan", func(t *testing.T) {
		t.Parallel()
		NewWithT(t).Expect(failureOf(t, func(trial *framework.Trial) { framework.Apply(trial, &site{}) }, framework.WaiveRules("no-hosts"))).
			To(ContainSubstring("cannot be run, although these rules are waived:\n  no-hosts"))
	})
	t.Run("an expected rule must be broken", func(t *testing.T) {
		t.Parallel()
		apply(1)(env.Trial(t, framework.ExpectRules("lonely")))
		NewWithT(t).Expect(failureOf(t, apply(3), framework.ExpectRules("lonely"))).To(HavePrefix("rule lonely was expected"))
	})
	t.Run("warnings are logged", func(t *testing.T) {
		t.Parallel()
		r := record(func(tb framework.TB) { apply(1)(env.Trial(tb)) })
		NewWithT(t).Expect(r.logs).To(ConsistOf(HavePrefix("warning: lonely is broken")))
		NewWithT(t).Expect(r.failures).To(BeEmpty())
	})
}

type unplanned struct{ corev1.PodSpec }

func (u *unplanned) DeepCopy() *unplanned { return &unplanned{} }

func TestAConfigNeedsAPlanner(t *testing.T) {
	t.Parallel()
	_, err := framework.TryApply(t.Context(), env.Trial(t), &unplanned{})
	NewWithT(t).Expect(err).To(MatchError(ContainSubstring("framework.WithPlanner")))
}
