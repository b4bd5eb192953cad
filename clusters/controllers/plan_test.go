package controllers_test

import (
	"runtime"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/controllers"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/match"
)

func TestWaivers(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	_, err := env.Open(t.Context(), framework.WaiveRules("cp-count", "hw-cuont"), framework.ExpectRules("up-surg"))
	g.Expect(err).To(MatchError(`the trial waives "hw-cuont", and there is no rule of that name; did you mean hw-count?` + "\n" +
		`the trial expects "up-surg", and there is no rule of that name; did you mean up-surge?`))

	trial := env.Trial(t, framework.WaiveRules("csv-labels"), framework.ExpectRules("k8s-version"))
	_, err = framework.TryApply(t.Context(), trial, clusters.New("prod"), fillers.WithHardwareLabel("worker-1", "rack", "!"), fillers.WithWorkerNodeCount(5))
	g.Expect(err).To(And(match.BreakRule("hw-count"), Not(match.BreakRule("csv-labels"))))
	_, err = framework.TryApply(t.Context(), trial, clusters.New("prod"), fillers.WithKubernetesVersion("v1.20"))
	g.Expect(err).To(And(match.BreakRule("k8s-version"), MatchError(ContainSubstring("cannot be waived"))))
}

func withWorkers(n int) fillers.Filler {
	return fill.Chain(fillers.WithWorkerNodeCount(n), fillers.WithControlPlaneHardware(2), fillers.WithWorkerHardware(n+1))
}

func TestTooManyMachinesAreRefusedBeforeAnyIsMade(t *testing.T) {
	if testing.Short() {
		t.Skip("filling in 3,000 machines takes long under the race detector")
	}
	t.Parallel()
	trial := env.Trial(t)
	_, err := framework.TryApply(t.Context(), trial, clusters.New("prod"), withWorkers(3_000))
	NewWithT(t).Expect(err).To(MatchError(ContainSubstring("takes 3001 machines, and a trial holds 2500")))
	NewWithT(t).Expect(trial.Nodes()).NotTo(ContainElement(HaveField("Hostname", "worker-3000")))
}

func TestPlanningAnUpgradeTakesMemoryInLineWithTheMachines(t *testing.T) {
	g := NewWithT(t)
	allocated := func(n int) uint64 {
		prev, err := fill.Apply(clusters.New("prod"), withWorkers(n))
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(controllers.Plan(framework.PlanRequest[clusters.Config]{Next: prev})).NotTo(BeZero())
		next, err := fill.Apply(prev, fillers.WithKubernetesVersion("1.35"), fillers.WithTinkerbellOSImageURL("https://images.example.com/1-35.gz"))
		g.Expect(err).NotTo(HaveOccurred())

		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		plan, err := controllers.Plan(framework.PlanRequest[clusters.Config]{Prev: prev, Next: next})
		runtime.ReadMemStats(&after)
		g.Expect(plan.Steps, err).To(HaveLen(2*(n+1) - 1))
		return after.TotalAlloc - before.TotalAlloc
	}
	g.Expect(allocated(1_000)).To(BeNumerically("<", 20*allocated(100)))
}
