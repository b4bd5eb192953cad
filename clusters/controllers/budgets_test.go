package controllers_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/clusters/check"
	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/clusters/internal/disruption"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/match"
)

// The controller works out each budget by itself, so many budgets can share a few pods.
func TestBudgetsAreJudgedAsTheDisruptionControllerDoes(t *testing.T) {
	const pod = `metadata: {name: NAME, labels: {app: NAME}}, spec: {containers: [{name: app, image: app}]}`
	owner := func(kind, name, replicas string) string {
		return strings.ReplaceAll(`{apiVersion: apps/v1, kind: `+kind+`, metadata: {name: NAME}, spec: {`+replicas+
			`selector: {matchLabels: {app: NAME}}, template: {`+pod+`}}}`, "NAME", name)
	}
	docs := []string{
		owner("Deployment", "one", ""), owner("Deployment", "three", "replicas: 3, "), owner("StatefulSet", "two", "replicas: 2, "),
		owner("DaemonSet", "daemon", ""), strings.ReplaceAll(`{apiVersion: v1, kind: Pod, `+pod+`}`, "NAME", "bare"),
	}
	apps := func(names string) string {
		return "{matchExpressions: [{key: app, operator: In, values: [" + names + "]}]}"
	}
	limits := []string{"", "minAvailable: 1", "minAvailable: 3", "minAvailable: 66%", "minAvailable: 67%", "maxUnavailable: 0", "maxUnavailable: 1%"}
	for selector, limits := range map[string][]string{
		apps("one"):                              limits,
		apps("three"):                            slices.Concat(limits, []string{"minAvailable: 0%", "minAvailable: 100%", "maxUnavailable: 9"}),
		apps("two, three"):                       {"minAvailable: 80%", "minAvailable: 81%"},
		apps("bare"):                             {"minAvailable: 0", "maxUnavailable: 1"},
		apps("bare, one"):                        {"minAvailable: 1", "minAvailable: 100%"},
		apps("daemon, three"):                    {"maxUnavailable: 1"},
		"{matchLabels: {" + podIndex + `: "0"}}`: {"maxUnavailable: 1", "maxUnavailable: 2"},
	} {
		for _, limit := range limits {
			docs = append(docs, fmt.Sprintf(`{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: b%d}, spec: {selector: %s, %s}}`, len(docs), selector, limit))
		}
	}
	c, g := run(t, constraint("ANY"), documents(docs...))
	config := c.Config()
	found := check.Create(config)
	var objects []disruption.Object
	for _, o := range config.Others {
		objects = append(objects, disruption.Object{Unstructured: o})
	}

	budgets := disruption.Survey(objects)
	g.Expect(budgets).To(HaveLen(26))
	for _, b := range budgets {
		live, want := framework.Get[*policyv1.PodDisruptionBudget](c.Trial, b.GetName()), b.Allowance()
		warned := slices.ContainsFunc(found, func(f finding.Finding) bool {
			return f.Rule == "budget-eviction" && strings.Contains(f.Message, `"`+b.GetName()+`"`)
		})
		if want.Obstacle == disruption.NoScale && want.Counted[0].GetKind() == "DaemonSet" {
			live.Should(match.HaveCondition(policyv1.DisruptionAllowedCondition, "False", policyv1.SyncFailedReason))
			g.Expect(warned).To(BeTrue())
			continue
		}
		status := live.Should(HaveField("Status.CurrentHealthy", BeEquivalentTo(want.Ready)), HaveField("Status.DesiredHealthy", BeEquivalentTo(want.Needed))).Status
		g.Expect(warned).To(Equal(status.DisruptionsAllowed == 0), "%v", b.Object.Object["spec"])
	}

	g.Expect(found).To(ContainElement(HaveField("Rule", "budget-overlap")))
	victim := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: c.Namespace(), Name: "two-1"}}
	evictions := c.Client().SubResource("eviction")
	g.Expect(evictions.Create(t.Context(), victim, &policyv1.Eviction{})).To(MatchError(ContainSubstring("more than one PodDisruptionBudget")))
}

const podIndex = "apps.kubernetes.io/pod-index"
