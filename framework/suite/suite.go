// Package suite runs seatrial under Ginkgo. [New] returns an Env that starts and stops with the suite,
// and [DescribeMatrix] makes a spec of each case of a matrix.
//
//	var env = suite.New(envtest.Backend(), kind.Backend(), controllers.Builtin())
//
//	var _ = It("bootstraps etcd", func() {
//		c := framework.Run(GinkgoTB(), env, clusters.New("prod"), fillers.WithEtcdCluster("store"))
//		c.StatefulSet("store").Should(match.BeReady())
//	})
//
// In a suite that imports this package, waits and the other blocking calls of a trial end with the context of
// the node that makes them: on a SpecTimeout, a NodeTimeout, the suite's timeout or an interrupt. They then give their report.
//
// Under ginkgo -p each process has a control plane of its own, unless SEATRIAL_WARM has them share one.
package suite

import (
	"context"

	"github.com/onsi/ginkgo/v2"

	"github.com/seatrial/seatrial/framework"
)

// New returns an Env that starts before the suite's first spec and stops after its last. Call it at the top
// level. It takes the one BeforeSuite that Ginkgo allows; a suite that has its own uses [Start] there instead.
func New(opts ...framework.EnvOption) *framework.Env {
	env := framework.NewEnv(opts...)
	ginkgo.BeforeSuite(func(ctx context.Context) { Start(ctx, env) }, ginkgo.Offset(1))
	return env
}

// Start starts an Env from within a BeforeSuite or a BeforeAll, and stops it after the specs that the node serves.
func Start(ctx context.Context, env *framework.Env) {
	ginkgo.GinkgoHelper()
	ginkgo.DeferCleanup(env.Stop)
	if err := env.Start(ctx); err != nil {
		ginkgo.Fail(err.Error())
	}
}
