package match_test

import (
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/framework/match"
)

func withStatus(status string) *unstructured.Unstructured {
	return parse[unstructured.Unstructured](`{apiVersion: x/v1, kind: Shop, metadata: {name: a, generation: 2}, status: ` + status + `}`)
}

func TestWhatAStatusCannotTellFailsBothWays(t *testing.T) {
	degraded := match.HaveCondition("Degraded", "True")
	current := withStatus(`{conditions: [{type: Degraded, status: "True", observedGeneration: 2}]}`)
	behind := changed("observedGeneration: 2", "observedGeneration: 1")
	for name, c := range map[string]struct {
		actual  any
		matcher types.GomegaMatcher
		want    string
	}{
		"a stale true":         {withStatus(`{conditions: [{type: Degraded, status: "True", observedGeneration: 1}]}`), degraded, "status.conditions[Degraded].observedGeneration: wanted 2, got 1"},
		"a stale false":        {withStatus(`{conditions: [{type: Degraded, status: "False", observedGeneration: 1}]}`), degraded, "no telling"},
		"a stale status":       {withStatus(`{observedGeneration: 1, conditions: [{type: Degraded, status: "True"}]}`), degraded, "status.observedGeneration: wanted 2, got 1"},
		"a stale absence":      {withStatus(`{observedGeneration: 1}`), degraded, "no telling"},
		"true in the test":     {current, match.HaveCondition("Degraded", "true"), `a status is written "True"`},
		"true in the object":   {withStatus(`{conditions: [{type: Degraded, status: "true"}]}`), degraded, `got "true"`},
		"no status at all":     {withStatus(`{}`), match.HaveCondition("Degraded", "Yes"), `a status is written "True"`},
		"the type's case":      {current, match.HaveCondition("degraded", "True"), `the type is written "Degraded"`},
		"swapped letters":      {current, match.HaveCondition("Dergaded", "True"), `the type is written "Degraded"`},
		"no type":              {current, match.HaveCondition("", "True"), "cannot have a condition"},
		"a kind without any":   {configMap, degraded, "cannot have a condition"},
		"stale readiness":      {behind, match.BeReady(), "status.observedGeneration: wanted 2, got 1"},
		"stale ready replicas": {behind, match.HaveReadyReplicas(3), "status.observedGeneration: wanted 2, got 1"},
		"a claim's readiness":  {&corev1.PersistentVolumeClaim{}, match.BeReady(), "never ready or unready"},
		"no replicas":          {configMap, match.HaveReplicas(3), "no spec.replicas"},
		"no hostnames":         {pods, match.RunOn(), "no hostnames"},
	} {
		t.Run(name, func(t *testing.T) {
			for _, matcher := range []types.GomegaMatcher{c.matcher, Not(c.matcher)} {
				NewWithT(t).Expect(matcher.Match(c.actual)).Error().To(MatchError(ContainSubstring(c.want)))
			}
		})
	}

	g := NewWithT(t)
	g.Expect(current).To(degraded)
	g.Expect(withStatus(`{observedGeneration: 2}`)).NotTo(degraded)
	g.Expect(withStatus(`{conditions: [{type: Degraded, status: "False"}]}`)).NotTo(degraded)
	g.Expect(withStatus(`{conditions: [{type: Phase, status: Pending}]}`)).To(match.HaveCondition("Phase", "Pending"))
}
