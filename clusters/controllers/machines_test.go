package controllers_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/match"
)

func TestAMachineThatCannotRollKeepsWhatItHad(t *testing.T) {
	t.Parallel()
	c := framework.Apply(env.Trial(t, framework.ExpectRules("up-surge"), framework.WaiveRules("cp-count")), clusters.New("prod"), fillers.WithControlPlaneHardware(2))
	c.Machine("worker-1").ShouldExist()
	c.Update(fillers.WithTinkerbellOSImageURL("https://images.example.com/patched-1-34.gz"))
	c.Machine("control-plane-2").Should(match.HaveData("workflow.yaml", ContainSubstring("patched")))
	c.Machine("worker-1").Should(match.HaveData("workflow.yaml", ContainSubstring("ubuntu-kube-1-34.gz")))
}

func TestAChangeThatInstallsNothingReachesOnlyMachinesThatJoinLater(t *testing.T) {
	c, _ := hub(t, fillers.WithInPlaceUpgradeStrategy(), fillers.WithWorkerHardware(2))
	c.Update(fillers.WithRegistryMirror("mirror.example.com", "443", "", false, false))
	c.Update(fillers.WithWorkerNodeCount(2))
	mirrored := match.HaveData("bootstrap.yaml", ContainSubstring("mirror.example.com"))
	c.Machine("worker-2").Should(mirrored)
	c.Machine("worker-1").ShouldNot(mirrored)
}

func TestAMachinesConfigMapComesBack(t *testing.T) {
	c, g := hub(t)
	before := c.Machine("worker-1").Should()
	g.Expect(c.Client().Delete(t.Context(), before)).To(Succeed())
	c.Machine("worker-1").Should(HaveField("Data", before.Data), HaveField("UID", Not(Equal(before.UID))))

	_, err := c.Machine("wroker-1").TryShould(t.Context())
	g.Expect(err).To(MatchError(ContainSubstring(`there is no machine "wroker-1", only control-plane-1, worker-1; did you mean worker-1?`)))
}

// An update writes the datacenter before the Cluster, and the reconciler may run between the two.
func TestADocumentThatIsAheadOfItsClusterReachesNoMachine(t *testing.T) {
	t.Parallel()
	const patched = "https://images.example.com/patched-1-34.gz"
	open := func() *framework.Subject[clusters.Config] {
		trial := env.Trial(t, framework.WaiveRules("up-surge", "cp-count"))
		return framework.Apply(trial, clusters.New("prod"), fillers.WithControlPlaneHardware(2))
	}
	updated, c := open(), open()
	updated.Update(fillers.WithTinkerbellOSImageURL(patched))
	next := framework.Get[*anywhere.TinkerbellDatacenterConfig](updated.Trial, "prod").Should()

	datacenter := framework.Get[*anywhere.TinkerbellDatacenterConfig](c.Trial, "prod").Should()
	datacenter.Annotations, datacenter.Spec = next.Annotations, next.Spec
	NewWithT(t).Expect(c.Client().Update(t.Context(), datacenter)).To(Succeed())
	c.Machine("worker-1").ShouldNot(match.HaveData("workflow.yaml", ContainSubstring(patched)))
}
