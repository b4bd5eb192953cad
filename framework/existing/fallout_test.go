package existing

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/framework/internal/backend/remote/remotetest"
)

func TestAWorkloadCannotAdoptThePodsOfOthers(t *testing.T) {
	t.Parallel()
	g, ctx := NewWithT(t), t.Context()
	web := deployment(at("default", unique()), 1)
	pod := &corev1.Pod{ObjectMeta: web.ObjectMeta, Spec: podSpec()}
	pod.Labels, pod.Spec.SchedulerName = web.Spec.Selector.MatchLabels, "none"
	create(t, pod)
	trial, mgr := operate(t, newEnv(t))

	g.Expect(mgr.GetClient().Create(ctx, web.DeepCopy())).To(Succeed(), "a Deployment's ReplicaSets select only its own pods")
	set := &appsv1.ReplicaSet{ObjectMeta: web.ObjectMeta, Spec: appsv1.ReplicaSetSpec{Selector: web.Spec.Selector, Template: web.Spec.Template}}
	refusal := MatchError(ContainSubstring("its selector takes in Pod %q", pod.Name))
	g.Expect(mgr.GetClient().Create(ctx, set)).To(refusal)
	g.Expect(trial.Close(ctx)).To(refusal)
	g.Expect(live(t, pod).OwnerReferences).To(BeEmpty())
}

func TestACRDThatOthersUseCannotBeDeleted(t *testing.T) {
	t.Parallel()
	g, ctx := NewWithT(t), t.Context()
	trial, mgr := operate(t, newEnv(t))
	crd, widget := remotetest.WidgetCRD("v1"), remotetest.Widget("v1", "w")
	crd.Spec.Group = unique() + ".example.com"
	crd.Name = "widgets." + crd.Spec.Group
	widget.SetAPIVersion(crd.Spec.Group + "/v1")
	widget.SetNamespace("default")
	g.Expect(mgr.GetClient().Create(ctx, crd)).To(Succeed())
	g.Eventually(func() error { return admin.Create(ctx, widget) }, time.Minute).Should(Succeed())

	refusal := MatchError(ContainSubstring("others have made objects of " + crd.Name))
	g.Expect(mgr.GetClient().Delete(ctx, crd)).To(refusal)
	g.Expect(trial.Close(ctx)).To(refusal)
	g.Expect(exists(t, widget)).To(BeTrue())
}

func TestAClientOfTheTestsOwnCannotWriteToOthers(t *testing.T) {
	t.Parallel()
	g, ctx := NewWithT(t), t.Context()
	older, own := clusterRole(unique()), clusterRole(unique())
	create(t, older)
	trial, err := newEnv(t).Open(ctx)
	g.Expect(err).NotTo(HaveOccurred())
	c, err := client.New(trial.RESTConfig(), client.Options{})
	g.Expect(err).NotTo(HaveOccurred())

	g.Expect(c.Create(ctx, own)).To(Succeed())
	g.Expect(c.Delete(ctx, older)).NotTo(Succeed())
	g.Expect(trial.Close(ctx)).To(MatchError(ContainSubstring("the trial did not create it")))
	g.Expect(exists(t, older)).To(BeTrue())
	g.Expect(exists(t, own)).To(BeFalse())
}
