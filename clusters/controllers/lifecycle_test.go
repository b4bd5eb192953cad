package controllers_test

import (
	"context"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/match"
	"github.com/seatrial/seatrial/framework/verify"
)

func TestAClusterThatFollowsADeletedOneIsTheFirstAgain(t *testing.T) {
	first, _ := hub(t)
	first.Delete()
	again := framework.Apply(first.Trial, clusters.New("hub"))
	framework.Get[*anywhere.Cluster](again.Trial, "hub").Should(match.BeReady())
	again.Update(fillers.WithWorkerHardware(2), fillers.WithWorkerNodeCount(2))
	etcd := framework.Apply(first.Trial, &clusters.Config{}, fillers.WithEtcdCluster("own", fillers.WithEtcdReplicas(1)))
	etcd.StatefulSet("own").Should(match.BeReady())
}

func TestAWorkloadClusterCannotChangeOnceItsManagementClusterIsGone(t *testing.T) {
	mgmt, g := hub(t, fillers.WithControlPlaneHardware(3), fillers.WithWorkerHardware(3))
	apps := framework.Apply(mgmt.Trial, clusters.New("apps"), underHub)
	mgmt.Delete()
	g.Expect(apps.TryUpdate(t.Context(), fillers.WithWorkerNodeCount(2))).To(match.BreakRule("workload-manager"))
	_, err := framework.TryApply(t.Context(), mgmt.Trial, clusters.New("data"), underHub)
	g.Expect(err).To(match.BreakRule("workload-manager"))

	framework.Apply(mgmt.Trial, clusters.New("hub"))
	apps.Update(fillers.WithWorkerNodeCount(2))
}

func TestAnUpdateThatFailsHalfWayKeepsTheMachinesThatHaveJoined(t *testing.T) {
	mgmt, g := hub(t, fillers.WithControlPlaneHardware(2), fillers.WithWorkerHardware(2))
	g.Expect(mgmt.TryUpdate(t.Context(), fillers.WithWorkerNodeCount(2), documents(refusedService))).To(MatchError(ContainSubstring("spec.ports")))
	g.Expect(mgmt.Nodes()).To(beHosts("control-plane-1", "worker-1", "worker-2"))

	_, err := framework.TryApply(t.Context(), mgmt.Trial, clusters.New("apps"), underHub)
	g.Expect(err).To(And(match.BreakRule("hw-count"), MatchError(ContainSubstring("in use by hub: worker-1, worker-2"))))
}

const refusedService = `
apiVersion: v1
kind: Service
metadata: {name: portless}
spec: {selector: {app: lone}}`

func TestAClusterThatTheAPIServerRefusesKeepsNoMachines(t *testing.T) {
	mgmt, g := hub(t, fillers.WithControlPlaneHardware(2), fillers.WithWorkerHardware(2))
	_, err := framework.TryApply(t.Context(), mgmt.Trial, clusters.New("apps"), underHub, documents(refusedService))
	g.Expect(err).To(MatchError(ContainSubstring("spec.ports")))
	g.Expect(mgmt.FreeMachines()).To(ConsistOf("control-plane-2", "worker-2"))
	g.Expect(mgmt.Trial.Nodes()).To(beHosts("control-plane-1", "worker-1"))
}

func TestALaterClusterPassesTheChecks(t *testing.T) {
	if testing.Short() {
		t.Skip("each check plays both clusters again in side trials")
	}
	mgmt, _ := hub(t, fillers.WithControlPlaneHardware(2), fillers.WithWorkerHardware(3))
	apps := framework.Apply(mgmt.Trial, clusters.New("apps"), underHub)
	apps.Update(fillers.WithWorkerNodeCount(2))
	apps.Verify(verify.Idempotent(), verify.SelfHealing(), verify.PathIndependent(), verify.LeavesNothing())
}

func TestThePoolEndsWithItsLastCluster(t *testing.T) {
	first, g := hub(t, fillers.WithWorkerHardware(3))
	first.Delete()
	again := framework.Apply(first.Trial, clusters.New("again"))
	g.Expect(again.TryUpdate(t.Context(), fillers.WithWorkerNodeCount(2))).To(match.BreakRule("up-scale-count"))
}

func TestAClusterThatCannotBeDeletedKeepsItsMachines(t *testing.T) {
	mgmt, g := hub(t, fillers.WithControlPlaneHardware(2), fillers.WithWorkerHardware(2))
	apps := framework.Apply(mgmt.Trial, clusters.New("apps"), underHub, documents(`
apiVersion: v1
kind: ServiceAccount
metadata: {name: held, finalizers: [example.com/held]}`))
	held := framework.Get[*corev1.ServiceAccount](mgmt.Trial, "held").ShouldExist()
	brief, cancel := context.WithTimeout(t.Context(), time.Second) // nothing removes the finalizer, so any limit will do
	defer cancel()
	g.Expect(apps.TryDelete(brief)).NotTo(Succeed())
	g.Expect(mgmt.FreeMachines()).To(BeEmpty())
	g.Expect(mgmt.TryUpdate(t.Context(), fillers.WithWorkerNodeCount(2))).To(match.BreakRule("up-scale-count"))
	edit(t, mgmt, held, `[{"op": "remove", "path": "/metadata/finalizers"}]`)
}
