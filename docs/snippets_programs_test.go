package docs_test

import (
	"testing"

	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/envtest"
	"github.com/seatrial/seatrial/framework/match"
	"github.com/seatrial/seatrial/framework/process"
	"github.com/seatrial/seatrial/framework/verify"
)

var shipped = framework.NewEnv(envtest.Backend(),
	process.Operator(process.Build("../../cmd"), process.Install("../../dist/install.yaml")))

// suites/operator runs such tests on the sample operator.
func _(t *testing.T) {
	m := framework.Run(t, shipped, framework.MustLoad("../../config/samples/memcached.yaml"), fill.Field("spec.size", 3))
	m.StatefulSet("sample").Should(match.HaveReplicas(3), match.BeReady())
	m.Live().Should(match.HaveCondition("Ready", "True"))

	m.Update(fill.Field("spec.size", 5))
	m.Verify(verify.Idempotent(), verify.CrashSafe(), verify.LeavesNothing())
}

var _ = process.Operator(
	process.Args("--metrics-bind-address=:8080"),
)
