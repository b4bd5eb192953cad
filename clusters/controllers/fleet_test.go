package controllers_test

import (
	"path/filepath"
	"sync"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/clusters/render"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/match"
	"github.com/seatrial/seatrial/internal/madeup"
)

var underHub = fillers.WithManagementCluster("hub")

func hub(t *testing.T, fs ...fillers.Filler) (*subject, Gomega) {
	t.Helper()
	t.Parallel()
	return framework.Apply(env.Trial(t, framework.Needs(framework.Pods)), clusters.New("hub"), fs...), NewWithT(t)
}

func beHosts(hostnames ...string) types.GomegaMatcher {
	var each []types.GomegaMatcher
	for _, hostname := range hostnames {
		each = append(each, HaveField("Hostname", hostname))
	}
	return ConsistOf(each)
}

func TestClustersClaimFromOnePoolAndGiveBackToIt(t *testing.T) {
	mgmt, g := hub(t, fillers.WithControlPlaneHardware(2), fillers.WithWorkerHardware(3))
	apps := framework.Apply(mgmt.Trial, clusters.New("apps"), underHub, fillers.WithWorkerNodeCount(2))
	g.Expect(mgmt.Nodes()).To(beHosts("control-plane-1", "worker-1"))
	g.Expect(apps.Nodes()).To(beHosts("control-plane-2", "worker-2", "worker-3"))
	g.Expect(apps.Config().Cluster.EndpointHost()).To(Equal("10.128.0.12"))
	g.Expect(mgmt.FreeMachines()).To(BeEmpty())
	mgmt.Machine("worker-2").ShouldBeAbsent()
	apps.Machine("worker-2").ShouldExist()

	_, err := framework.TryApply(t.Context(), mgmt.Trial, clusters.New("data"), underHub)
	g.Expect(err).To(And(match.BreakRule("hw-count"), MatchError(ContainSubstring("in use by apps, hub"))))
	g.Expect(mgmt.TryUpdate(t.Context(), fillers.WithWorkerNodeCount(2))).To(match.BreakRule("up-scale-count"))

	apps.Update(fillers.WithWorkerNodeCount(1))
	apps.Machine("worker-3").ShouldBeAbsent()
	g.Expect(mgmt.FreeMachines()).To(ConsistOf("worker-3"))

	apps.Delete()
	apps.Machine("worker-2").ShouldBeAbsent()
	g.Expect(mgmt.Trial.Nodes()).To(beHosts("control-plane-1", "worker-1"))
	g.Expect(mgmt.FreeMachines()).To(ConsistOf("control-plane-2", "worker-2", "worker-3"))
	g.Expect(framework.Apply(mgmt.Trial, clusters.New("data"), underHub).Nodes()).To(beHosts("control-plane-2", "worker-2"))
}

func TestMadeUpMachinesAddToThePoolAndChosenValuesClash(t *testing.T) {
	mgmt, g := hub(t)
	apps := framework.Apply(mgmt.Trial, clusters.New("apps"), underHub)
	g.Expect(apps.Nodes()).To(beHosts("control-plane-2", "worker-2"))
	apps.Update(fillers.WithWorkerHardware(2), fillers.WithWorkerNodeCount(2))
	g.Expect(apps.Nodes()).To(beHosts("control-plane-2", "worker-2", "worker-3"))

	_, err := framework.TryApply(t.Context(), mgmt.Trial, clusters.New("data"), underHub, fillers.WithWorkerHardware(1),
		fillers.WithControlPlaneEndpointIP(mgmt.Config().Cluster.EndpointHost()), fillers.WithTinkerbellServer("10.128.0.99"))
	g.Expect(err).To(And(match.BreakRule("fleet-endpoint"), match.BreakRule("workload-ip"), Not(match.BreakRule("hw-count"))))

	apps.Delete()
	mgmt.Update(fillers.WithWorkerNodeCount(3)) // the machines that apps brought stay in the pool
	g.Expect(mgmt.Nodes()).To(beHosts("control-plane-1", "worker-1", "worker-2", "worker-3"))
}

func TestClustersClaimDifferentRowsOfOnePoolFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lab.csv")
	NewWithT(t).Expect(hardware.WriteFile(path, madeup.Machines(nil, "lab", 5))).To(Succeed())
	lab := fillers.WithHardwarePool(path)
	mgmt, g := hub(t, lab)
	apps := framework.Apply(mgmt.Trial, clusters.New("apps"), underHub, lab)
	g.Expect(apps.Nodes()).To(HaveExactElements(
		And(HaveField("Hostname", "lab-3"), HaveField("Role", "control-plane")), And(HaveField("Hostname", "lab-4"), HaveField("Role", "worker"))))
	_, err := framework.TryApply(t.Context(), mgmt.Trial, clusters.New("data"), underHub, lab)
	g.Expect(err).To(match.BreakRule("hw-count"))
}

func TestClustersOfOneLabGetDifferentEndpoints(t *testing.T) {
	t.Setenv("T_CLUSTER_IP_POOL", "10.128.0.23,10.128.0.22,10.128.0.21")
	lab := fillers.FromTinkerbellEnvIfSet(fillers.Ubuntu2204)
	mgmt, g := framework.Apply(env.Trial(t, framework.Needs(framework.Pods)), clusters.New("hub"), lab), NewWithT(t)
	apps := framework.Apply(mgmt.Trial, clusters.New("apps"), underHub, lab)
	apps.Update(fillers.WithWorkerHardware(2), fillers.WithWorkerNodeCount(2), lab)
	g.Expect(mgmt.Config().Cluster.EndpointHost()).To(Equal("10.128.0.22"))
	g.Expect(apps.Config().Cluster.EndpointHost()).To(Equal("10.128.0.23"))
	_, err := framework.TryApply(t.Context(), mgmt.Trial, clusters.New("data"), underHub, lab)
	g.Expect(err).To(match.BreakRule("fleet-endpoint"))
}

func TestClustersThatAreAppliedAtOnceTakeDifferentMachines(t *testing.T) {
	mgmt, g := hub(t, fillers.WithControlPlaneHardware(3), fillers.WithWorkerHardware(3))
	var applying sync.WaitGroup
	for _, name := range []string{"apps", "data"} {
		applying.Go(func() {
			if _, err := framework.TryApply(t.Context(), mgmt.Trial, clusters.New(name), underHub); err != nil {
				t.Error(err)
			}
		})
	}
	applying.Wait()
	g.Expect(mgmt.Trial.Nodes()).To(HaveLen(6))
}

func TestPodsStayOnTheNodesOfTheirCluster(t *testing.T) {
	mgmt, _ := hub(t, fillers.WithControlPlaneHardware(2), fillers.WithWorkerHardware(3), fillers.WithHardwareLabel("worker-1", "owner", "hub"))
	apps := framework.Apply(mgmt.Trial, clusters.New("apps"), underHub, fillers.WithWorkerNodeCount(2), store(), documents(`
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 3
  selector: {matchLabels: {app: web}}
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: web}]}}`))
	mgmt.Update(fillers.WithEtcdCluster("own", fillers.WithEtcdReplicas(3)))

	apps.StatefulSet("store").Pods().Should(HaveLen(3), match.RunOnNodesWith("seatrial.test/cluster=apps"))
	apps.Deployment("web").Pods().Should(HaveLen(3), match.RunOnNodesWith("seatrial.test/cluster=apps"))
	mgmt.StatefulSet("own").Pods().Should(HaveLen(3), match.RunOnNodesWith("owner=hub"))
}

func TestClustersMayHaveDocumentsOfOneName(t *testing.T) {
	login := func(client string) fillers.Filler {
		return fill.Chain(fillers.WithOIDCIdentityProviderRef("login"), documents(`
apiVersion: anywhere.eks.amazonaws.com/v1alpha1
kind: OIDCConfig
metadata: {name: login}
spec: {clientId: `+client+`, issuerUrl: "https://login.example.com"}`))
	}
	first, g := hub(t, login("for-hub"))
	second := framework.Apply(first.Trial, clusters.New("edge"), login("for-edge"), fillers.WithLicenseToken("a-token"))
	first.Machine("control-plane-1").Should(match.HaveData("bootstrap.yaml", ContainSubstring("for-hub")))
	second.Machine("control-plane-2").Should(match.HaveData("bootstrap.yaml", ContainSubstring("for-edge")))
	framework.Get[*anywhere.OIDCConfig](second.Trial, "edge-login").ShouldExist()

	rendered, err := render.Objects(second.Config(), second.Namespace())
	g.Expect(rendered, err).To(HaveLen(4))
	for _, object := range rendered {
		g.Expect(second.ConfigMap(object.GetName()).Should().Data).To(WithTransform(untyped, Equal(object.Object["data"])))
	}
}

func untyped(data map[string]string) map[string]any {
	fields := map[string]any{}
	for key, value := range data {
		fields[key] = value
	}
	return fields
}
