package baremetal_test

import (
	"context"
	"encoding/json"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/match"
)

var _ = Describe("A cluster", func() {
	Context("from files", func() {
		var c *subject
		BeforeEach(func() { c = prod(fillers.FromFiles("testdata/cluster.yaml", "testdata/hardware.csv")) })

		It("takes the machines that its selectors choose, and leaves the spares", Label("kind"), func() {
			framework.Get[*anywhere.Cluster](c.Trial, "edge").Should(match.BeReady())
			machines := c.ConfigMap("edge-machines").Should(match.BeControlledBy("Cluster", "edge"))

			Expect(c.Nodes()).To(HaveExactElements(HaveField("Hostname", "cp-1"), HaveField("Hostname", "worker-1"), HaveField("Hostname", "worker-2")))
			Expect(machines.Data).To(HaveLen(3))
			Expect(machines.Data["worker-2"]).To(MatchYAML(`{role: worker, group: md-0, machineConfig: edge-workers, address: 10.20.0.32,
 disk: /dev/nvme0n1, os: redhat, kubernetesVersion: "1.33", image: "https://images.example.com/rhel-1-33.gz", bootMode: netboot}`))
			c.Node("worker-2").Should(match.HaveLabel("rack", "b"), match.HaveLabel("tier", "apps"))
			c.Node("cp-1").Should(HaveField("Spec.Taints", ConsistOf(HaveField("Key", "node-role.kubernetes.io/control-plane"))))
		})

		It("applies plain objects, and the Cluster's identity provider", func() {
			c.Service("gateway").Should()
			framework.Get[*anywhere.OIDCConfig](c.Trial, "login").Should(HaveField("Spec.ClientID", "edge"))
		})

		It("sends neither BMC passwords nor the licence token to the API server", func() {
			Expect(json.Marshal(c.Config())).To(And(ContainSubstring("secret-password"), ContainSubstring("secret-token")))

			cluster := framework.Get[*anywhere.Cluster](c.Trial, "edge").Should(match.BeReady())
			everything := []any{c.Objects(), cluster, c.ConfigMap("edge-machines").Should(), framework.List[*corev1.Node](c.Trial, "").Should()}
			Expect(json.Marshal(everything)).NotTo(ContainSubstring("secret-"))
		})
	})

	It("runs workloads on a single node", Label("kind"), func() {
		c := prod(fillers.RemoveAllWorkerNodeGroups(), withStore(fillers.WithEtcdReplicas(1)))

		Expect(c.Nodes()).To(ConsistOf(HaveField("Taints", BeEmpty())))
		c.StatefulSet("store").Should(match.BeReady())
		c.StatefulSet("store").Pods().Should(runOnRole("control-plane"))
	})

	It("opens the control plane to workloads by a taint that only discourages them, and not by an empty list", func() {
		Expect(prod(fillers.WithControlPlaneTaints([]corev1.Taint{})).Nodes()).To(ContainElement(HaveField("Taints", HaveLen(1))))

		mild := corev1.Taint{Key: "node-role.kubernetes.io/control-plane", Effect: corev1.TaintEffectPreferNoSchedule}
		c := prod(fillers.WithControlPlaneTaints([]corev1.Taint{mild}), withStore(fillers.WithEtcdReplicas(2), fillers.WithEtcdAntiAffinity()))

		c.StatefulSet("store").Should(match.BeReady())
		c.StatefulSet("store").Pods().Should(ConsistOf(HaveField("Node.Role", "control-plane"), HaveField("Node.Role", "worker")))
	})

	It("keeps a custom worker group for the pods that ask for it", Label("kind"), func() {
		dedicated := corev1.Taint{Key: "dedicated", Value: "db", Effect: corev1.TaintEffectNoSchedule}
		var onDatabases appsv1.StatefulSet
		onDatabases.Spec.Template.Spec = corev1.PodSpec{
			NodeSelector: map[string]string{"tier": "db"},
			Tolerations:  []corev1.Toleration{{Key: "dedicated", Value: "db"}},
		}
		c := prod(
			fillers.WithCustomTinkerbellMachineConfig("nvme"),
			fillers.WithCustomLabelHardware(1, "nvme"),
			fillers.WithWorkerNodeGroup("databases",
				fillers.WithMachineGroupRef("nvme", anywhere.TinkerbellMachineConfigKind), fillers.WithLabel("tier", "db"), fillers.WithTaint(dedicated)),
			withStore(fillers.WithEtcdOverride(&onDatabases)),
			fillers.WithEtcdCluster("other"),
		)

		c.StatefulSet("store").Pods().Should(match.RunOnNodesWith("type=nvme"))
		c.StatefulSet("other").Pods().Should(match.RunOnNodesWith("type=worker"))
	})

	It("puts external etcd on the type=etcd machines, and nothing else there", func() {
		c := framework.Apply(trial(framework.WaiveRules("etcd-external"), framework.Needs(framework.PodControl)), clusters.New("prod"),
			withExternalEtcd(3, 0), withStore())

		c.StatefulSet("prod-etcd").Should(match.BeReady(), match.HaveReplicas(3))
		c.StatefulSet("prod-etcd").Pods().Should(match.RunOnNodesWith("type=etcd"), match.RunOnDistinctNodes())
		c.StatefulSet("store").Pods().Should(runOnRole("worker"))
	})

	It("takes its image from an environment variable", func(ctx context.Context) {
		const variable, url = "T_TINKERBELL_IMAGE_UBUNTU_2204_1_34", "https://mirror.example.com/jammy-1-34.gz"
		fromEnv := fill.FromEnv(variable, fillers.WithTinkerbellOSImageURL)

		GinkgoT().Setenv(variable, "")
		Expect(framework.TryApply(ctx, trial(), clusters.New("prod"), fromEnv)).Error().To(MatchError(ContainSubstring(variable)))

		GinkgoT().Setenv(variable, url)
		prod(fromEnv).ConfigMap("prod-machines").Should(HaveField("Data", And(HaveLen(2), HaveEach(ContainSubstring("image: "+url)))))
	})

	It("does not start a pod until its ConfigMap exists", func(ctx context.Context) {
		c := framework.Apply(trial(framework.Needs(framework.PodControl)), clusters.New("prod"), fillers.FromFiles("testdata/pod.yaml"))
		_, err := c.Pod("reader").TryShould(ctx, match.BeReady())
		Expect(err).To(MatchError(ContainSubstring(`configmap "settings" not found`)))

		Expect(c.Client().Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "settings"}})).To(Succeed())
		c.Pod("reader").Should(match.BeReady())
	})
})
