package shipped_test

import (
	"os"
	"testing"

	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/envtest"
	"github.com/seatrial/seatrial/framework/match"
	"github.com/seatrial/seatrial/framework/process"
	"github.com/seatrial/seatrial/framework/verify"
)

var env = framework.NewEnv(
	envtest.Backend(),
	process.Operator(process.Build("../cmd"), process.Install("../dist/install.yaml")),
)

func TestMain(m *testing.M) { os.Exit(env.Main(m)) }

var sample = framework.MustLoad("../config/samples/memcached.yaml")

func TestScales(t *testing.T) {
	t.Parallel()
	m := framework.Run(t, env, sample, fill.Field("spec.size", 3))
	m.StatefulSet("sample").Should(match.HaveReplicas(3), match.BeReady())

	m.Update(fill.Field("spec.size", 5))
	m.StatefulSet("sample").Should(match.HaveReplicas(5), match.BeReady())
	m.Verify(verify.Idempotent(), verify.LeavesNothing())
}

func TestIsReadyOnlyWithItsPods(t *testing.T) {
	t.Parallel()
	trial := env.Trial(t, framework.HoldPods())
	framework.Apply(trial, sample)
	memcached := framework.GetUnstructured(trial, sample.GroupVersionKind(), "sample")
	memcached.ShouldNot(match.BeReady())

	trial.ReleasePods()
	memcached.Should(match.BeReady())
}
