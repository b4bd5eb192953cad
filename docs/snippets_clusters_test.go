package docs_test

import (
	"context"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/clusters/controllers"
	"github.com/seatrial/seatrial/clusters/render/configfile/filematch"
	"github.com/seatrial/seatrial/clusters/render/machinematch"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/envtest"
	"github.com/seatrial/seatrial/framework/match"
)

// TestClusterSnippets runs the snippets of the pages on the built-in model that need a control plane.
func TestClusterSnippets(t *testing.T) {
	env := framework.NewEnv(envtest.Backend(), controllers.Builtin())
	t.Cleanup(func() {
		if err := env.Stop(context.WithoutCancel(t.Context())); err != nil {
			t.Error(err)
		}
	})

	t.Run("upgrade", func(t *testing.T) {
		c := framework.Run(t, env, clusters.New("prod"),
			fillers.WithControlPlaneHardware(2), // one in use, and a spare
			fillers.WithWorkerNodeCount(3),
			fillers.WithWorkerHardware(4),
			fillers.WithEtcdCluster("store", fillers.WithEtcdEmptyDir(""), fillers.WithEtcdBudget()),
		)
		c.StatefulSet("store").Should(match.BeReady())

		c.StatefulSet("store").ShouldStayDuring(func() {
			c.Update(
				fillers.WithKubernetesVersion("1.35"),
				fillers.WithTinkerbellOSImageURL("https://images.example.com/ubuntu-kube-1-35.gz"),
			)
		}, match.HaveReadyReplicas(BeNumerically(">=", 2)))

		c.StatefulSet("store").Pods().Should(HaveEach(HaveField("Node.Version", "v1.35.0")))
	})

	t.Run("machine", func(t *testing.T) {
		c := framework.Run(t, env, clusters.New("prod"),
			fillers.WithRegistryMirror("mirror.example.com", "443", "", false, false),
			fillers.WithWorkerNodeGroup("md-0", fillers.WithLabel("tier", "apps")),
		)
		c.Machine("worker-1").Should(
			machinematch.HaveAction("stream image to disk", machinematch.HaveEnv("DEST_DISK", "/dev/sda")),
			machinematch.HaveFile("/etc/containerd/certs.d/mirror.example.com:443/hosts.toml"),
			machinematch.HaveKubeletArg("node-labels", "tier=apps"),
		)
	})

	t.Run("fleet", func(t *testing.T) {
		g := NewWithT(t)
		trial := env.Trial(t)
		hub := framework.Apply(trial, clusters.New("hub"), fillers.WithControlPlaneHardware(2), fillers.WithWorkerHardware(3))
		apps := framework.Apply(trial, clusters.New("apps"), fillers.WithManagementCluster("hub"), fillers.WithWorkerNodeCount(2))

		g.Expect(apps.Nodes()).To(HaveLen(3))
		g.Expect(hub.FreeMachines()).To(BeEmpty())

		apps.Delete()
		g.Expect(hub.FreeMachines()).To(ConsistOf("control-plane-2", "worker-2", "worker-3"))
	})

	t.Run("autoscaling", func(t *testing.T) {
		c := framework.Run(t, env, clusters.New("prod"), fillers.WithWorkerNodeAutoScalingConfig(1, 3), fillers.WithWorkerHardware(3))

		c.Update(fillers.WithAutoscaledSize("md-0", 3))
		c.Machine("worker-3").ShouldExist()
	})

	t.Run("workload", func(t *testing.T) {
		c := framework.Run(t, env, clusters.New("prod"),
			fillers.WithConfigTemplate("mysql", "my.cnf", "[mysqld]\nmax_connections=100\n"),
			fillers.WithConfigConstraint("mysql",
				fillers.WithFormat("ini"),
				fillers.WithSection("mysqld"),
				fillers.WithDynamicParameters("max_connections"),
			),
			fillers.WithWorkload("db",
				fillers.WithContainer(corev1.Container{Name: "mysql", Image: "mysql:8.4"}),
				fillers.WithConfig("config", "mysql"),
				fillers.WithConstraintRef("config", "mysql"),
				fillers.WithConfigMount("config", "/etc/mysql/conf.d"),
			),
		)
		before := c.Pod("db-0").Should(match.BeReady())

		c.Update(fillers.WithWorkload("db", fillers.WithParameter("config", "my.cnf", "max_connections", "500")))

		c.ConfigMap("prod-db-config").Should(match.HaveFile("my.cnf", filematch.INI("mysqld.max_connections", "500")))
		c.Pod("db-0").Should(HaveField("UID", before.UID))
	})

	t.Run("component set", func(t *testing.T) {
		t.Chdir("../suites/workloads")
		c := framework.Run(t, env, clusters.New("prod"),
			fillers.WithComponentSet("serving",
				fillers.WithManifestFiles("testdata/serving"),
				fillers.WithHighAvailability(3),
				fillers.WithComponentOverride(v1alpha1.WorkloadOverride{Name: "activator", Replicas: new(int32(5))}),
			),
		)
		c.Deployment("controller").Should(match.HaveReadyReplicas(3))
	})

	t.Run("ported", func(t *testing.T) {
		c := framework.Run(t, env, clusters.New("prod"),
			fillers.WithKubernetesVersion("1.34"),
			fillers.WithControlPlaneCount(3),
			fillers.WithControlPlaneHardware(3),
			fillers.WithWorkerHardware(1),
			fillers.FromTinkerbellEnvIfSet(fillers.Ubuntu2204),
		)
		c.ConfigMap("prod-machines").Should(HaveField("Data", HaveLen(4)))
	})
}
