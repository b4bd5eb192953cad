package baremetal_test

import (
	. "github.com/onsi/ginkgo/v2"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/verify"
)

var _ = Describe("The built-in reconcilers", Label("verify"), func() {
	open := func() *framework.Trial {
		GinkgoHelper()
		return trial(framework.Needs(framework.PodControl))
	}
	// LeavesNothing comes last, as it deletes the subject.
	passAll := func(c *subject, paths ...verify.Option) {
		GinkgoHelper()
		c.Verify(verify.Idempotent(), verify.SelfHealing(), verify.PathIndependent(paths...), verify.CrashSafe(), verify.StaleSafe(), verify.LeavesNothing())
	}
	withParameter := func(name, value string) fillers.Filler {
		return fill.Set(func(c *clusters.Config) {
			c.Workloads[0].Spec.Configs[0].Updates = map[string]v1alpha1.FileUpdate{"db.env": {Set: map[string]string{name: value}}}
		})
	}

	It("pass every check for a Cluster", Label("nightly"), func() {
		c := framework.Apply(open(), clusters.New("prod"), fillers.RemoveAllWorkerNodeGroups()) // each machine is one more write to crash at
		c.Update(fillers.WithCiliumPolicyEnforcementMode("always"))
		passAll(c)
	})

	It("pass every check for an etcd cluster", Label("nightly"), func() {
		c := framework.Apply(open(), &clusters.Config{}, withStore(fillers.WithEtcdReplicas(1), fillers.WithEtcdEmptyDir(""), fillers.WithEtcdBudget()))
		c.Update(withStore(fillers.RemoveEtcdBudget(), fillers.WithEtcdOption("log-level", "debug")))
		passAll(c)
	})

	It("pass every check for a workload that restarts", Label("nightly"), func() {
		c := framework.Apply(open(), &clusters.Config{}, fillers.FromFiles("testdata/workload.yaml"))
		c.Update(withParameter("PORT", "6432"))
		passAll(c)
	})

	It("pass every check for a workload that reloads", Label("nightly"), func() {
		c := framework.Apply(open(), &clusters.Config{}, fillers.FromFiles("testdata/workload.yaml"))
		c.Update(withParameter("TIMEOUT", "60"))
		// These say which files the pods started on, and after a reload those are rightly the earlier ones.
		const revision, restart = "metadata.annotations[revision.seatrial.test/conf]", "spec.template.metadata.annotations[restart.seatrial.test/conf]"
		passAll(c, verify.Ignoring("ConfigMap/db-conf", revision), verify.Ignoring("StatefulSet/db", revision, restart))
	})

	It("pass every check for a component set", Label("nightly"), func() {
		c := framework.Apply(open(), &clusters.Config{}, fillers.FromFiles("testdata/components.yaml"))
		c.Update(fill.Set(func(c *clusters.Config) {
			set := &c.ComponentSets[0].Spec
			set.Manifests, set.HighAvailability.Replicas = set.Manifests[:1], new(int32(2))
		}))
		passAll(c)
	})
})
