package framework_test

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes"

	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework"
)

// route is a config that is its own plan.
type route struct {
	Hosts  []string             `json:"hosts"`
	Stages [][]string           `json:"stages"`
	Steps  []framework.NodeStep `json:"steps"`
}

func (r *route) DeepCopy() *route { return new(*r) }

func routeNodes(hosts ...string) (nodes []framework.Node) {
	for _, host := range hosts {
		nodes = append(nodes, framework.Node{Hostname: host, Labels: map[string]string{"route": host}})
	}
	return nodes
}

func planRoute(_, next *route) (framework.Plan, error) {
	plan := framework.Plan{Objects: []framework.Object{source()}, Nodes: routeNodes(next.Hosts...), Steps: next.Steps}
	for _, stage := range next.Stages {
		plan.Stages = append(plan.Stages, routeNodes(stage...))
	}
	return plan, nil
}

func TestStagesAndStepsTakeTheNodesAlongOneWay(t *testing.T) {
	g := NewWithT(t)
	steps := []framework.NodeStep{{Join: routeNodes("c")}, {Leave: []string{"a", "kept"}}, {Join: routeNodes("d"), Leave: []string{"b"}}, {Leave: []string{"c"}}}
	for _, way := range []route{
		{Stages: [][]string{{"a", "b", "c"}, {"b", "c"}, {"c", "d"}, {"d"}}},
		{Steps: steps},
		{Stages: [][]string{{"a", "b", "c"}}, Steps: steps[1:]},
	} {
		trial := env.Trial(t, framework.WithNodes(routeNodes("kept")...))
		s := framework.Apply(trial, &route{Hosts: []string{"a", "b", "kept"}})
		nodes := kubernetes.NewForConfigOrDie(trial.RESTConfig()).CoreV1().Nodes()
		list, err := nodes.List(t.Context(), metav1.ListOptions{LabelSelector: "route"})
		g.Expect(err).NotTo(HaveOccurred())
		changes, err := nodes.Watch(t.Context(), metav1.ListOptions{LabelSelector: "route", ResourceVersion: list.ResourceVersion})
		g.Expect(err).NotTo(HaveOccurred())

		way.Hosts = []string{"d", "e"}
		s.Update(fill.Set(func(r *route) { *r = way }))
		g.Expect(s.Nodes()).To(ConsistOf(routeNodes("d", "e", "kept")))
		var seen []string
		for event := range changes.ResultChan() {
			if sign, ok := map[watch.EventType]string{watch.Added: "+", watch.Deleted: "-"}[event.Type]; ok {
				seen = append(seen, sign+event.Object.(*corev1.Node).Labels["route"])
			}
			if slices.Contains(seen, "+e") {
				break
			}
		}
		changes.Stop()
		g.Expect(seen).To(Equal([]string{"+c", "-a", "+d", "-b", "-c", "+e"}))
	}
}
