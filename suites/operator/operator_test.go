package operator_test

import (
	"context"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/envtest"
	"github.com/seatrial/seatrial/framework/existing"
	"github.com/seatrial/seatrial/framework/kind"
	"github.com/seatrial/seatrial/framework/match"
	"github.com/seatrial/seatrial/framework/suite"
	"github.com/seatrial/seatrial/suites/operator"
	cachev1 "github.com/seatrial/seatrial/suites/operator/api/v1"
	cachev1beta1 "github.com/seatrial/seatrial/suites/operator/api/v1beta1"
	"github.com/seatrial/seatrial/suites/operator/controller"
	"github.com/seatrial/seatrial/suites/operator/webhook"
)

func TestOperator(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Sample operator")
}

var _ = describeMemcached("in process", operator.Install("config"))
var _ = describeMemcached("as a process", operator.Program("."))

// describeMemcached declares the same specs for either way to run the operator.
func describeMemcached(how string, install framework.EnvOption) bool {
	env := framework.NewEnv(envtest.Backend(), kind.Backend(), existing.Backend(), install)
	return Describe("A Memcached, with the operator "+how+",", Ordered, ContinueOnFailure, func() {
		// The suite has two Envs, so each starts in its own container and not with suite.New.
		BeforeAll(func(ctx context.Context) { suite.Start(ctx, env) })
		memcachedSpecs(env)
	})
}

func memcachedSpecs(env *framework.Env) {
	var m *framework.Subject[cachev1.Memcached]
	var live framework.Handle[*cachev1.Memcached]

	BeforeEach(func(context.Context) {
		m = framework.Run(GinkgoTB(), env, operator.Sample(), operator.WithSize(3))
		live = framework.Get[*cachev1.Memcached](m.Trial, "sample")
	})

	It("gets ready under the shipped role, with the default image", func() {
		m.StatefulSet("sample").Should(match.BeReady(), match.BeControlledBy("Memcached", "sample"),
			match.HaveContainer("memcached", match.HaveImage(webhook.DefaultImage)))
		live.Should(match.HaveCondition("Ready", "True", "Serving"))
	})

	It("keeps its finalizer and its default through an update", func() {
		live.Should(match.BeReady())
		m.Update(operator.WithOptions(map[string]string{"threads": "8"}))
		m.ConfigMap("sample").Should(match.HaveData("option.threads", "8"))
		live.Should(HaveField("Finalizers", ConsistOf(controller.Finalizer)), HaveField("Spec.Image", webhook.DefaultImage))
	})

	It("is refused an even size", func(ctx context.Context) {
		Expect(m.TryUpdate(ctx, operator.WithSize(2))).To(MatchError(ContainSubstring("spec.size must be odd")))
		m.StatefulSet("sample").ShouldStay(match.HaveReplicas(3))
	})

	It("can be read and written in the older version", func() {
		framework.Get[*cachev1beta1.Memcached](m.Trial, "sample").Should(match.HaveReplicas(3))
		framework.Apply(m.Trial, &cachev1beta1.Memcached{ObjectMeta: metav1.ObjectMeta{Name: "old"}, Spec: cachev1beta1.MemcachedSpec{Replicas: 5}})
		m.StatefulSet("old").Should(match.HaveReplicas(5))
	})

	It("turns unready while a server crashes", func() {
		live.Should(match.BeReady())
		m.FailPods("sample-1")
		live.Should(match.HaveCondition("Ready", "False"))
		m.ReleasePods()
		live.Should(match.BeReady())
	})

	It("scales although its update meets conflicts", func() {
		live.Should(match.BeReady())
		m.Inject(framework.Fault{Verb: "update", Kind: "StatefulSet", Effect: framework.Conflict, Times: 2})
		m.Update(operator.WithSize(5))
		m.StatefulSet("sample").Should(match.HaveReplicas(5), match.BeReady())
	})

	It("takes its cluster-scoped PriorityClass along", func() {
		class := framework.Get[*schedulingv1.PriorityClass](m.Trial, m.Namespace()+"-sample")
		class.Should()
		m.Delete()
		class.ShouldBeAbsent()
		m.StatefulSet("sample").ShouldBeAbsent()
	})

	It("is counted by a cluster-scoped fleet, which sees no other trial", func() {
		other := framework.Run(GinkgoTB(), env, operator.Sample(), operator.WithSize(7))
		other.StatefulSet("sample").Should()
		framework.Apply(m.Trial, &cachev1.MemcachedFleet{ObjectMeta: metav1.ObjectMeta{Name: m.Namespace()}})
		other.Settle()
		framework.Get[*cachev1.MemcachedFleet](m.Trial, m.Namespace()).ShouldStay(match.HaveFields(`status: {servers: 3}`))
	})
}
