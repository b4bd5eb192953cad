package conformance

import (
	"encoding/json"
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/match"
)

// ifSet applies a filler only where its variable is set, and so leaves the rendered default elsewhere.
func ifSet(name string, with func(string) fillers.EtcdFiller) fillers.EtcdFiller {
	return fill.FromEnvOr(name, "", func(value string) fillers.EtcdFiller {
		if value == "" {
			return fill.Chain[v1alpha1.EtcdCluster]()
		}
		return with(value)
	})
}

// pair is a key with its value. etcd's JSON has them in base64, as Go's does.
type pair struct {
	Key   []byte `json:"key"`
	Value []byte `json:"value,omitempty"`
}

// reply has the parts of etcd's answers that the spec reads.
type reply struct {
	Header struct {
		MemberID string `json:"member_id"`
	}
	Leader string
	KVs    []pair
}

// ask calls a member's JSON gateway through the API server's proxy.
func ask(trial *framework.Trial, member, method string, request any) (reply, error) {
	var answer reply
	body, err := json.Marshal(request)
	if err != nil {
		return answer, err
	}
	body, err = kubernetes.NewForConfigOrDie(trial.RESTConfig()).CoreV1().RESTClient().Post().
		Namespace(trial.Namespace()).Resource("pods").Name(member+":2379").SubResource("proxy").Suffix("v3", method).
		Body(body).DoRaw(trial.Context())
	if err != nil {
		return answer, fmt.Errorf("%s on %s: %w: %s", method, member, err, body)
	}
	err = json.Unmarshal(body, &answer)
	return answer, err
}

var _ = Describe("A rendered etcd cluster", func() {
	members := []string{"store-0", "store-1", "store-2"}

	shouldAgreeOnALeader := func(trial *framework.Trial) {
		GinkgoHelper()
		Eventually(func(g Gomega) {
			ids, leaders := map[string]bool{}, map[string]bool{}
			for _, member := range members {
				status, err := ask(trial, member, "maintenance/status", struct{}{})
				g.Expect(err).NotTo(HaveOccurred())
				ids[status.Header.MemberID], leaders[status.Leader] = true, true
			}
			g.Expect(ids).To(HaveLen(len(members)))
			g.Expect(leaders).To(HaveLen(1))
			g.Expect(leaders).To(HaveKey(BeKeyOf(ids)))
		}).Should(Succeed())
	}

	It("elects a leader, and keeps a key when all its pods are replaced", func() {
		// One worker, because not every provisioner ties a volume to its node.
		trial := env.Trial(GinkgoTB(), framework.Needs(framework.Containers),
			framework.WithNodes(controlPlane("cp-0"), controlPlane("cp-1"), framework.Node{Hostname: "worker", Role: "worker"}))
		framework.Apply(trial, &clusters.Config{}, fillers.WithEtcdCluster("store",
			fillers.WithEtcdReplicas(3),
			ifSet("E2E_ETCD_IMAGE", fillers.WithEtcdImage),
			ifSet("E2E_ETCD_PROBE_PATH", fillers.WithEtcdProbePath),
		))
		trial.StatefulSet("store").Should(match.BeReady())
		trial.ConfigMap("store-cluster-state").Should(match.HaveData("ETCD_INITIAL_CLUSTER_STATE", "existing"))
		shouldAgreeOnALeader(trial)

		greeting := pair{Key: []byte("greeting"), Value: []byte("ahoy")}
		// Members that are short of CPU hold an election now and then, and serve no request during it.
		Eventually(func() error { _, err := ask(trial, "store-0", "kv/put", greeting); return err }).Should(Succeed())

		By("deleting all pods at once, so that only the volumes can hold the key")
		old := trial.StatefulSet("store").Pods().Should(HaveLen(3))
		Expect(trial.Client().DeleteAllOf(trial.Context(), &corev1.Pod{}, client.InNamespace(trial.Namespace()))).To(Succeed())
		for _, pod := range old {
			trial.Pod(pod.Name).Should(HaveField("UID", Not(Equal(pod.UID))), match.BeReady())
		}
		shouldAgreeOnALeader(trial)
		for _, member := range members {
			Eventually(ask).WithArguments(trial, member, "kv/range", pair{Key: greeting.Key}).Should(HaveField("KVs", ConsistOf(greeting)))
		}
	})
})
