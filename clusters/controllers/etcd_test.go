package controllers_test

import (
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"

	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/match"
)

func store(fs ...fillers.EtcdFiller) fillers.Filler { return fillers.WithEtcdCluster("store", fs...) }

func storeOf(c *subject) framework.Handle[*v1alpha1.EtcdCluster] {
	return framework.Get[*v1alpha1.EtcdCluster](c.Trial, "store")
}

func TestObjectsThatLeaveTheRenderingAreDeleted(t *testing.T) {
	c, _ := run(t, store(fillers.WithEtcdMinAvailable("1")))
	storeOf(c).Should(report(v1alpha1.ReasonStatefulSetReady, "a quorum is 2"))
	budget := framework.Get[*policyv1.PodDisruptionBudget](c.Trial, "store")
	budget.Should()

	c.Update(store(fillers.RemoveEtcdBudget(), fillers.WithEtcdServiceNames("", "clients")))
	budget.ShouldBeAbsent()
	c.Service("store-client").ShouldBeAbsent()
	c.Service("clients").Should()
}

func TestFieldsThatLeaveTheRenderingLeaveTheObject(t *testing.T) {
	c, _ := run(t, store(fillers.WithEtcdPodLabel("tier", "db"), fillers.WithEtcdAntiAffinity()))
	set := c.StatefulSet("store").Should(HaveField("Spec.Template.Spec.Affinity", Not(BeNil())))
	edit(t, c, set, `[{"op": "add", "path": "/spec/template/metadata/labels/theirs", "value": "stays"}]`)

	c.Update(fillers.RemoveEtcdCluster("store"), store())
	c.StatefulSet("store").Should(
		HaveField("UID", set.UID),
		HaveField("Spec.Template.Spec.Affinity", BeNil()),
		HaveField("Spec.Template.Labels", And(Not(HaveKey("tier")), HaveKey("theirs"))),
	)
}

func TestTheFlagsFollowTheVariablesOfALiveSecret(t *testing.T) {
	c, _ := run(t, documents(`{apiVersion: v1, kind: Secret, metadata: {name: tuning}, stringData: {ETCD_SNAPSHOT_COUNT: "5"}}`,
		`{OURS, kind: EtcdCluster, metadata: {name: store}, spec: {replicas: 1, override: {spec: {template: {spec: {containers: [{name: etcd, envFrom: [{secretRef: {name: tuning}}]}]}}}}}}`))
	storeOf(c).Should(report(v1alpha1.ReasonStatefulSetReady))
	c.StatefulSet("store").Should(HaveField("Spec.Template.Spec.Containers", ConsistOf(HaveField("Args", Not(ContainElement(HavePrefix("--snapshot-count")))))))

	edit(t, c, framework.Get[*corev1.Secret](c.Trial, "tuning").Should(), `[{"op": "add", "path": "/data/ETCD_NAME", "value": "YQ=="}]`)
	storeOf(c).Should(report(v1alpha1.ReasonInvalid, "--name", `ETCD_NAME from Secret "tuning"`))
}

func TestATrialRefusesAnOverrideThatCannotWork(t *testing.T) {
	c, g := run(t, store(fillers.WithEtcdReplicas(1)))
	misspelt := &appsv1.StatefulSet{}
	misspelt.Spec.Template.Spec.Containers = []corev1.Container{{Name: "ectd"}}
	g.Expect(c.TryUpdate(t.Context(), store(fillers.WithEtcdOverride(misspelt)))).To(match.BreakRule("override-image"))
}

func TestAStrategyCanShedItsDefaults(t *testing.T) {
	c, _ := run(t, store(fillers.WithEtcdEmptyDir("")))
	c.StatefulSet("store").Should(HaveField("Spec.UpdateStrategy.RollingUpdate", Not(BeNil())))

	onDelete := &appsv1.StatefulSet{Spec: appsv1.StatefulSetSpec{UpdateStrategy: appsv1.StatefulSetUpdateStrategy{Type: "OnDelete"}, MinReadySeconds: 1}}
	c.Update(store(fillers.WithEtcdOverride(onDelete)))
	c.StatefulSet("store").Should(HaveField("Spec.UpdateStrategy", onDelete.Spec.UpdateStrategy))

	c.Update(store(fillers.WithEtcdOverride(nil)))
	c.StatefulSet("store").Should(HaveField("Spec.UpdateStrategy.Type", BeEquivalentTo("RollingUpdate")), HaveField("Spec.MinReadySeconds", BeZero()))
}

func TestEditsThatAMergeWouldKeepAreUndone(t *testing.T) {
	c, _ := run(t, store())
	storeOf(c).Should(report(v1alpha1.ReasonStatefulSetReady))
	service, state := c.Service("store-client").Should(), c.ConfigMap("store-cluster-state").Should()

	edit(t, c, service, `[{"op": "replace", "path": "/spec/ports/0/port", "value": 1234}]`)
	edit(t, c, state, `[{"op": "add", "path": "/data/ETCD_DEBUG", "value": "1"}, {"op": "remove", "path": "/metadata/ownerReferences"}]`)
	c.Service("store-client").Should(HaveField("Spec", service.Spec))
	c.ConfigMap("store-cluster-state").Should(HaveField("Data", state.Data), HaveField("OwnerReferences", state.OwnerReferences))
}

func TestARefusedChangeWritesNothingAtAll(t *testing.T) {
	c, _ := run(t, store())
	storeOf(c).Should(report(v1alpha1.ReasonStatefulSetReady))
	state, set := c.ConfigMap("store-cluster-state").Should(), c.StatefulSet("store").Should()

	// The ConfigMap and the new Service would be accepted, and come before the StatefulSet.
	c.Update(store(fillers.WithEtcdServiceNames("peers", "")))
	storeOf(c).ShouldStay(report(v1alpha1.ReasonRefused, "StatefulSet store", "is invalid"))
	c.ConfigMap("store-cluster-state").Should(unchanged(state))
	c.StatefulSet("store").Should(HaveField("UID", set.UID), HaveField("Generation", set.Generation))
	c.Service("peers").ShouldBeAbsent()

	c.Update(store(fillers.WithEtcdServiceNames("", "")))
	storeOf(c).Should(report(v1alpha1.ReasonStatefulSetReady))
}

func TestAnObjectOfSomeoneElseIsNotTaken(t *testing.T) {
	c, g := run(t, documents(`{apiVersion: v1, kind: Service, metadata: {name: store-client}, spec: {ports: [{port: 80}]}}`), store())
	storeOf(c).Should(report(v1alpha1.ReasonRefused, "Service store-client exists already"))
	theirs := c.Service("store-client").ShouldStay(HaveField("OwnerReferences", BeEmpty()))

	g.Expect(c.Client().Delete(t.Context(), theirs)).To(Succeed())
	storeOf(c).Should(report(v1alpha1.ReasonStatefulSetReady))
}

func TestTwoOwnersDoNotFightOverOneObject(t *testing.T) {
	c, _ := run(t, store())
	c.Service("store-client").Should()
	c.Update(fillers.WithEtcdCluster("store-client"))
	framework.Get[*v1alpha1.EtcdCluster](c.Trial, "store-client").ShouldStay(report(v1alpha1.ReasonRefused, "belongs to EtcdCluster store"))
	framework.List[*corev1.ConfigMap](c.Trial, "app.kubernetes.io/instance=store-client").ShouldBeEmpty()
}
