package etcd_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/clusters/render/etcd"
	"github.com/seatrial/seatrial/clusters/render/merge"
)

// demo returns the cluster test/demo with a spec written as YAML.
func demo(t *testing.T, spec string) *v1alpha1.EtcdCluster {
	t.Helper()
	cluster := &v1alpha1.EtcdCluster{ObjectMeta: metav1.ObjectMeta{Name: "demo", Namespace: "test", UID: "uid-1"}}
	if err := yaml.UnmarshalStrict([]byte(spec), &cluster.Spec); err != nil {
		t.Fatal(err)
	}
	return cluster
}

func render(t *testing.T, cluster *v1alpha1.EtcdCluster, live etcd.Live) *etcd.Result {
	t.Helper()
	result, err := etcd.Render(cluster, live)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func container(r *etcd.Result) corev1.Container {
	return r.StatefulSet.Spec.Template.Spec.Containers[0]
}

func TestDefaults(t *testing.T) {
	data, err := os.ReadFile("testdata/default.yaml")
	if err != nil {
		t.Fatal(err)
	}
	var want *etcd.Result
	if err := yaml.UnmarshalStrict(data, &want); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, render(t, demo(t, "{}"), etcd.Live{})); diff != "" {
		t.Error(diff)
	}
}

func TestMembersAreInNumericOrderBehindTheHeadlessService(t *testing.T) {
	g := NewWithT(t)
	r := render(t, demo(t, "{replicas: 11, headlessServiceName: peers, clientServiceName: db}"), etcd.Live{})
	g.Expect(r.ConfigMap.Data["ETCD_INITIAL_CLUSTER"]).To(HaveSuffix("demo-9=https://demo-9.peers.test.svc:2380,demo-10=https://demo-10.peers.test.svc:2380"))
	g.Expect([]string{r.HeadlessService.Name, r.StatefulSet.Spec.ServiceName, r.ClientService.Name}).To(Equal([]string{"peers", "peers", "db"}))
}

func TestOptions(t *testing.T) {
	for spec, want := range map[string][]string{
		`{options: {a: z, a-b: "", quota-backend-bytes: "7"}}`:                                                                 {"--a-b", "--a=z", "--quota-backend-bytes=7"},
		`{options: {snapshot-count: "5"}, storage: {emptyDir: {sizeLimit: 101}}}`:                                              {"--quota-backend-bytes=12", "--snapshot-count=5"},
		`{storage: {emptyDir: {}}}`:                                                                                            {},
		`{storage: {volumeClaim: {resources: {requests: {storage: 4Ei}}}}}`:                                                    {"--quota-backend-bytes=8589934592"},
		`{override: {spec: {volumeClaimTemplates: [{metadata: {name: data}, spec: {resources: {requests: {storage: 1k}}}}]}}}`: {"--quota-backend-bytes=125"},
	} {
		args := container(render(t, demo(t, spec), etcd.Live{})).Args
		if diff := cmp.Diff(want, args[slices.Index(args, "--snapshot-count=10000")+1:]); diff != "" {
			t.Errorf("%s: %s", spec, diff)
		}
	}
}

func TestTLS(t *testing.T) {
	g := NewWithT(t)
	r := render(t, demo(t, "tls: {peerSecret: p, peerCASecret: pca, serverSecret: s, clientCASecret: cca}"), etcd.Live{})
	g.Expect(container(r).Args[3]).To(Equal("--listen-client-urls=https://0.0.0.0:2379"))
	g.Expect(container(r).Args[6:16]).To(Equal([]string{
		"--advertise-client-urls=https://$(POD_NAME).demo.$(POD_NAMESPACE).svc:2379",
		"--peer-trusted-ca-file=/etc/etcd/pki/peer/ca/ca.crt",
		"--peer-cert-file=/etc/etcd/pki/peer/cert/tls.crt",
		"--peer-key-file=/etc/etcd/pki/peer/cert/tls.key",
		"--peer-client-cert-auth",
		"--cert-file=/etc/etcd/pki/server/cert/tls.crt",
		"--key-file=/etc/etcd/pki/server/cert/tls.key",
		"--trusted-ca-file=/etc/etcd/pki/client/ca/ca.crt",
		"--client-cert-auth",
		"--auto-compaction-retention=5m",
	}))
	secrets := map[string]string{}
	for _, volume := range r.StatefulSet.Spec.Template.Spec.Volumes {
		for _, mount := range container(r).VolumeMounts {
			if mount.Name == volume.Name && mount.ReadOnly {
				secrets[strings.TrimPrefix(mount.MountPath, "/etc/etcd/pki/")] = volume.Secret.SecretName
			}
		}
	}
	g.Expect(secrets).To(Equal(map[string]string{"peer/ca": "pca", "peer/cert": "p", "server/cert": "s", "client/ca": "cca"}))
}

func TestBudget(t *testing.T) {
	for spec, want := range map[string]string{
		"{replicas: 1, budget: {}}":       "min 1, max <nil>, []",
		"{replicas: 2, budget: {}}":       "min 2, max <nil>, []",
		"{replicas: 4, budget: {}}":       "min 3, max <nil>, []",
		"{replicas: 5, budget: {}}":       "min 3, max <nil>, []",
		"{budget: {minAvailable: 34%}}":   "min 34%, max <nil>, []",
		"{budget: {maxUnavailable: 0}}":   "min <nil>, max 0, []",
		"{budget: {minAvailable: 0}}":     "min 0, max <nil>, [the budget keeps only 0 of 3 members, and a quorum is 2]",
		"{budget: {maxUnavailable: 34%}}": "min <nil>, max 34%, [the budget keeps only 1 of 3 members, and a quorum is 2]",
	} {
		r := render(t, demo(t, spec), etcd.Live{})
		if got := fmt.Sprintf("min %v, max %v, %v", r.Budget.Spec.MinAvailable, r.Budget.Spec.MaxUnavailable, r.Warnings); got != want {
			t.Errorf("%s: got %s, want %s", spec, got, want)
		}
	}
}

func TestInvalid(t *testing.T) {
	for spec, want := range map[string]string{
		"replicas: 0":                                  "replicas: 0 is outside",
		"replicas: 2147483647":                         "replicas: 2147483647 is outside",
		"{replicas: -1, clientServiceName: 1st}":       `1 to 1000; clientServiceName: "1st" is no DNS-1035 label`,
		"clientServiceName: demo":                      "also the name of the headless Service",
		"budget: {minAvailable: 1, maxUnavailable: 1}": "both set",
		"budget: {minAvailable: 4}":                    "4 is outside 0 to 3",
		"budget: {maxUnavailable: -1}":                 "-1 is outside 0 to 3",
		"budget: {maxUnavailable: -10%}":               "-10% is outside 0 to 3",
		"budget: {minAvailable: most}":                 `"most" is neither`,
		"podLabels: {app.kubernetes.io/name: db}":      `app.kubernetes.io/name selects the members, and must stay "etcd"`,
		"options: {--debug: ''}":                       `"--debug" is no flag name`,
		"options: {debug-: ''}":                        `"debug-" is no flag name`,
		"options: {name=x: ''}":                        `"name=x" is no flag name`,
		"options: {initial-cluster-state: new}":        "initial-cluster-state is set by the rendering",
		"storage: {emptyDir: {}, volumeClaim: {}}":     "both set",
		"tls: {peerSecret: p}":                         "go together",
		"tls: {clientCASecret: c}":                     "needs serverSecret",
		"override: {metadata: {name: other}}":          "must stay test/demo",
		"override: {spec: {replicas: 5}}":              "replicas must stay 3",
		"override: {spec: {serviceName: other}}":       "serviceName must stay demo",
		"override: {spec: {ordinals: {start: 1}}}":     "ordinals must start at 0",
		"override: {spec: {selector: {matchLabels: &l {app.kubernetes.io/name: x}}, template: {metadata: {labels: *l}}}}": "must keep the labels",
	} {
		result, err := etcd.Render(demo(t, spec), etcd.Live{})
		if result != nil || !errors.Is(err, etcd.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want ErrInvalid with %q and no result", spec, err, want)
		}
	}
}

func TestNameLength(t *testing.T) {
	g := NewWithT(t)
	cluster := demo(t, "{}")
	cluster.Name = strings.Repeat("a", 52)
	g.Expect(etcd.Render(cluster, etcd.Live{})).NotTo(BeNil())
	cluster.Name += "a"
	g.Expect(etcd.Render(cluster, etcd.Live{})).Error().To(MatchError(ContainSubstring("53 characters")))
}

func TestAMergeErrorKeepsItsClass(t *testing.T) {
	_, err := etcd.Render(demo(t, "override: {spec: {template: {spec: {containers: [{name: a}, {name: a}]}}}}"), etcd.Live{})
	NewWithT(t).Expect(err).To(And(MatchError(etcd.ErrInvalid), MatchError(merge.ErrDuplicate)))
}

func TestEachRecordAloneKeepsTheStateAndTheSize(t *testing.T) {
	first := render(t, demo(t, "{}"), etcd.Live{})
	allReady := first.StatefulSet.DeepCopy()
	allReady.Status.ReadyReplicas = 3
	founded := render(t, demo(t, "{}"), etcd.Live{StatefulSet: allReady})
	NewWithT(t).Expect(founded.StatefulSet).To(Equal(first.StatefulSet), "the flip must not roll the pods")

	condition := v1alpha1.Status{Conditions: []metav1.Condition{{Type: "Ready", Reason: "StatefulSetNotReady"}}}
	for name, record := range map[string]struct {
		status v1alpha1.EtcdClusterStatus
		live   etcd.Live
	}{
		"ConfigMap": {live: etcd.Live{ConfigMap: founded.ConfigMap}},
		"members":   {status: v1alpha1.EtcdClusterStatus{Members: 3}},
		"condition": {status: v1alpha1.EtcdClusterStatus{Status: condition}, live: etcd.Live{StatefulSet: first.StatefulSet}},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			cluster := demo(t, "{}")
			cluster.Status = record.status
			g.Expect(render(t, cluster, record.live).ConfigMap.Data).To(HaveKeyWithValue("ETCD_INITIAL_CLUSTER_STATE", "existing"))
			cluster.Spec.Replicas = new(int32(5))
			g.Expect(etcd.Render(cluster, record.live)).Error().To(MatchError(ContainSubstring("founded with 3 members and cannot change to 5")))
		})
	}

	t.Run("but not those of an earlier owner", func(t *testing.T) {
		cluster := demo(t, "{}")
		cluster.UID = "uid-2"
		NewWithT(t).Expect(render(t, cluster, etcd.Live{ConfigMap: founded.ConfigMap, StatefulSet: allReady}).Founded).To(BeFalse())
	})
}

func TestInputIsUnchangedAndUnshared(t *testing.T) {
	const spec = `{replicas: 3, options: {a: b}, podLabels: {c: d}, budget: {minAvailable: 2}, storage: {emptyDir: {sizeLimit: 1Gi}},
		override: {spec: {template: {spec: {nodeSelector: {e: f}}}}}}`
	cluster := demo(t, spec)
	r := render(t, cluster, etcd.Live{})
	pod := &r.StatefulSet.Spec.Template
	*r.StatefulSet.Spec.Replicas, r.Budget.Spec.MinAvailable.IntVal = 9, 9
	pod.Labels["c"], pod.Spec.NodeSelector["e"] = "x", "x"
	pod.Spec.Volumes[0].EmptyDir.SizeLimit.Set(9)
	if diff := cmp.Diff(demo(t, spec), cluster); diff != "" {
		t.Error(diff)
	}
}
