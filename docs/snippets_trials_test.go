package docs_test

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/envtest"
	"github.com/seatrial/seatrial/framework/existing"
	"github.com/seatrial/seatrial/framework/kind"
	"github.com/seatrial/seatrial/framework/match"
	"github.com/seatrial/seatrial/suites/operator"
	cachev1 "github.com/seatrial/seatrial/suites/operator/api/v1"
)

// The snippets files hold the Go code that the manual quotes. Functions named _ are only compiled,
// because they need what a reader has and this package has not, such as a kind cluster.

var env = framework.NewEnv(
	envtest.Backend(),
	framework.WithScheme(cachev1.AddToScheme),
	framework.WithCRDPaths("../suites/operator/config/crd/bases"),
	framework.WithControllers(operator.Controllers("")),
	sitePlanner(),
)

var sample = &cachev1.Memcached{
	ObjectMeta: metav1.ObjectMeta{Name: "sample"},
	Spec:       cachev1.MemcachedSpec{Size: 1, Image: "memcached:1.6"},
}

var WithSize = operator.WithSize

func WithOption(name, value string) fill.Filler[cachev1.Memcached] {
	return operator.WithOptions(map[string]string{name: value})
}

func TestTheSnippetOfASubjectsLife(t *testing.T) {
	t.Parallel()
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "fixture"}}

	trial := env.Trial(t, framework.WithObjects(secret))
	m := framework.Apply(trial, sample, WithSize(3))
	m.Update(WithSize(5))
	m.Delete()

	trial.Secret("fixture").ShouldExist()
	framework.Get[*cachev1.Memcached](trial, "sample").ShouldBeAbsent()
}

func TestTheSnippetsOfWaitsAndMatchers(t *testing.T) {
	t.Parallel()
	m := framework.Apply(env.Trial(t, framework.Needs(framework.Pods)), sample, WithSize(3))

	m.StatefulSet("sample").Should(match.BeReady(), match.HaveReplicas(3))
	m.StatefulSet("sample").Pods().Should(HaveLen(3))
	framework.Get[*policyv1.PodDisruptionBudget](m.Trial, "sample").ShouldExist()
	framework.List[*corev1.Secret](m.Trial, "app=db").Should(BeEmpty())

	m.StatefulSet("sample").Should(match.HaveFields(`
		spec:
		  replicas: 3
		  template:
		    spec:
		      containers:
		      - {name: memcached, image: "memcached:1.6"}`))

	m.ExpectReconcileErrors("a valid config key")
	m.Update(WithOption("no spaces allowed", "1"))
	m.StatefulSet("sample").ShouldStay(match.BeReady())
}

// Site is a config that is not a Kubernetes object.
type Site struct{ Name string }

func (s *Site) DeepCopy() *Site { return new(*s) }

func (s *Site) objects() []framework.Object {
	return []framework.Object{&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: s.Name}}}
}

func (s *Site) nodes() []framework.Node { return []framework.Node{{Hostname: s.Name + "-gateway"}} }

func sitePlanner() framework.EnvOption {
	planner := framework.WithPlanner(func(_, next *Site) (framework.Plan, error) {
		return framework.Plan{Objects: next.objects(), Nodes: next.nodes()}, nil
	})
	return planner
}

func TestTheSnippetOfAPlanner(t *testing.T) {
	t.Parallel()
	site := framework.Run(t, env, &Site{Name: "oslo"})
	site.ConfigMap("oslo").ShouldExist()
	site.Node("oslo-gateway").ShouldExist()
}

func _(t *testing.T) {
	var env = framework.NewEnv(
		envtest.Backend(),
		kind.Backend(kind.WithImages("example.com/app:dev")),
		existing.Backend(),
	)
	trial := env.Trial(t, framework.Needs(framework.Containers))
	trial.Settle()
}
