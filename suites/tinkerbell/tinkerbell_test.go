package tinkerbell

import (
	"fmt"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/controllers"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/envtest"
	"github.com/seatrial/seatrial/framework/existing"
	"github.com/seatrial/seatrial/framework/kind"
	"github.com/seatrial/seatrial/framework/match"
	"github.com/seatrial/seatrial/framework/matrix"
	"github.com/seatrial/seatrial/framework/suite"
)

var env = suite.New(envtest.Backend(), kind.Backend(), existing.Backend(), controllers.Builtin())

func TestTinkerbell(t *testing.T) {
	// The short run takes only enough cases for every two values to meet. The matrix is described
	// here and not at the top level, where the flags have not been read yet.
	cases := Matrix
	if testing.Short() {
		cases = Matrix.Exclude(matrix.Where{"settings": "sign-in,tuned"}).Pairwise() // the bare-metal suite has a flow for each
	}
	suite.DescribeMatrix("A bare-metal cluster", cases, runCase)
	RegisterFailHandler(Fail)
	RunSpecs(t, "Tinkerbell")
}

// pool is the machines of one type= label that a topology must take.
type pool struct {
	count              int
	role, group, taint string
}

var (
	oneControlPlane    = pool{1, "control-plane", "", "node-role.kubernetes.io/control-plane"}
	threeControlPlanes = pool{3, "control-plane", "", "node-role.kubernetes.io/control-plane"}
	threeWorkers       = pool{3, "worker", "md-0", ""}
)

var pools = map[string]map[string]pool{
	"single-node":   {"control-plane": {1, "control-plane", "", ""}},
	"small":         {"control-plane": oneControlPlane, "worker": threeWorkers},
	"worker-groups": {"control-plane": threeControlPlanes, "worker": threeWorkers, "gpu": {2, "worker", "gpu", "gpu"}},
	"external-etcd": {"control-plane": threeControlPlanes, "worker": threeWorkers, "etcd": {3, "etcd", "", "node-role.kubernetes.io/etcd"}},
}

type (
	testCase = matrix.Case[clusters.Config]
	subject  = *framework.Subject[clusters.Config]
)

func runCase(c testCase) {
	options := []framework.Option{framework.Needs(framework.Pods, framework.NodeLayout)}
	if c.Value("topology") == "external-etcd" {
		options = append(options, framework.WaiveRules("etcd-external"))
	}
	cluster := framework.Apply(env.Trial(GinkgoTB(), options...), clusters.New("prod"),
		fillers.WithTinkerbellOSImageURL(imageURL(c.Value("os"), c.Value("version"))),
		fillers.WithEtcdCluster("store",
			fill.FromEnvOr("E2E_ETCD_IMAGE", "quay.io/coreos/etcd:v3.5.12", fillers.WithEtcdImage),
			fill.FromEnvOr("E2E_ETCD_PROBE_PATH", "/readyz", fillers.WithEtcdProbePath),
		),
		fillers.WithComponentSet("platform", fill.FromEnvOr("E2E_BUSYBOX_IMAGE", "busybox:1.37", withController)),
		c.Filler(),
	)
	expectMachines(cluster, c)
	expectWorkloads(cluster, c)
}

func expectMachines(cluster subject, c testCase) {
	By("taking the machines of its topology, and no spare")
	addresses := map[string]string{}
	for _, machine := range cluster.Config().Hardware {
		addresses[machine.Hostname] = machine.IPAddress
	}
	want, taken := pools[c.Value("topology")], map[string]int{}
	hosts := cluster.ConfigMap("prod-machines").Should(HaveField("Data", HaveLen(len(cluster.Nodes())))).Data
	for hostname, entry := range hosts {
		node := cluster.Node(hostname).Should()
		label := node.Labels["type"]
		taken[label]++
		Expect(want).To(HaveKey(label))
		pool := want[label]

		Expect(node.Labels).To(HaveKey("node-role.kubernetes.io/" + pool.role))
		if pool.taint == "" {
			Expect(node.Spec.Taints).To(BeEmpty(), hostname)
		} else {
			Expect(node.Spec.Taints).To(ConsistOf(HaveField("Key", pool.taint)), hostname)
		}

		version := c.Value("version")
		if c.Extra() == "older-workers" && pool.role == "worker" {
			version = "1.33"
		}
		var got host
		Expect(yaml.Unmarshal([]byte(entry), &got)).To(Succeed())
		Expect(got).To(BeComparableTo(host{
			Role: pool.role, Group: pool.group, Address: addresses[hostname],
			OS: c.Value("os"), KubernetesVersion: version, Image: imageURL(c.Value("os"), version), BootMode: c.Value("boot"),
		}), hostname)
		cluster.Machine(hostname).Should(wantOfMachine(c, pool.role, version)...)
	}
	for label, pool := range want {
		Expect(taken).To(HaveKeyWithValue(label, pool.count))
	}
}

// host is an entry of the ConfigMap of machines.
type host struct{ Role, Group, Address, OS, KubernetesVersion, Image, BootMode string }

func expectWorkloads(cluster subject, c testCase) {
	members, replicas, home := 3, 1, "worker"
	if c.Value("topology") == "single-node" {
		members, home = 1, "control-plane"
	}
	if c.Value("ha") == "on" {
		replicas = 3
	}

	By("founding etcd on the machines that take workloads")
	store := expectEtcd(cluster, "store", members, home)
	budget := framework.Get[*policyv1.PodDisruptionBudget](cluster.Trial, "store")
	if c.Value("ha") == "on" {
		store.Should(match.RunOnDistinctNodes())
		budget.Should(HaveField("Status.DisruptionsAllowed", BeEquivalentTo(1)))
	} else {
		budget.ShouldBeAbsent()
	}

	if c.Value("topology") == "external-etcd" {
		By("putting the cluster's own etcd on the etcd machines")
		expectEtcd(cluster, "prod-etcd", 3, "etcd").Should(match.RunOnDistinctNodes())
	} else {
		cluster.StatefulSet("prod-etcd").ShouldBeAbsent()
	}

	By(fmt.Sprintf("running %d of the platform's controller", replicas))
	controller := cluster.Deployment("controller")
	controller.Should(match.BeReady())
	controller.Pods().Should(HaveLen(replicas), match.RunOnNodesWith("type="+home))
}

func expectEtcd(cluster subject, name string, members int, machineType string) framework.Selection[framework.Pod] {
	GinkgoHelper()
	cluster.StatefulSet(name).Should(match.BeReady())
	cluster.ConfigMap(name + "-cluster-state").Should(match.HaveData("ETCD_INITIAL_CLUSTER_STATE", "existing"))
	pods := cluster.StatefulSet(name).Pods()
	pods.Should(HaveLen(members), match.RunOnNodesWith("type="+machineType))
	return pods
}

func withController(image string) fillers.ComponentSetFiller {
	labels := map[string]string{"app": "controller"}
	return fillers.WithManifests(&appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Name: "controller"},
		Spec: appsv1.DeploymentSpec{
			Selector: &metav1.LabelSelector{MatchLabels: labels},
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: labels},
				Spec: corev1.PodSpec{
					TerminationGracePeriodSeconds: new(int64(1)),
					Containers:                    []corev1.Container{{Name: "controller", Image: image, Command: []string{"sleep", "86400"}}},
				},
			},
		},
	})
}
