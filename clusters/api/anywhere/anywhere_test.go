package anywhere_test

import (
	"encoding/json"
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
)

func ExampleCluster_WorkerGroups() {
	cluster := anywhere.Cluster{Spec: anywhere.ClusterSpec{
		KubernetesVersion: "1.34",
		WorkerNodeGroupConfigurations: []anywhere.WorkerNodeGroupConfiguration{
			{},
			{Name: "batch", AutoScalingConfiguration: &anywhere.AutoScalingConfiguration{MinCount: 2, MaxCount: 9}},
			{Name: "idle", Count: new(0), KubernetesVersion: new(anywhere.KubernetesVersion("1.33"))},
		},
	}}
	for _, group := range cluster.WorkerGroups() {
		fmt.Println(group.Name, *group.Count, *group.KubernetesVersion, group.UpgradeRolloutStrategy.Type)
	}
	// Output:
	// md-0 1 1.34 RollingUpdate
	// batch 2 1.34 RollingUpdate
	// idle 0 1.33 RollingUpdate
}

func TestEachKindHasACRD(t *testing.T) {
	scheme := runtime.NewScheme()
	if err := anywhere.AddToScheme(scheme); err != nil {
		t.Fatal(err)
	}
	crds := anywhere.CRDs()
	if len(crds) != 7 {
		t.Fatalf("%d CRDs", len(crds))
	}
	for _, crd := range crds {
		names, version := crd.Spec.Names, crd.Spec.Versions[0]
		if !scheme.Recognizes(anywhere.GroupVersion.WithKind(names.Kind)) || !scheme.Recognizes(anywhere.GroupVersion.WithKind(names.ListKind)) ||
			crd.Spec.Group+"/"+version.Name != anywhere.GroupVersion.String() || (version.Subresources != nil) != (names.Kind == anywhere.ClusterKind) {
			t.Errorf("the CRD %s does not fit the scheme", crd.Name)
		}
	}
}

func TestNoTaintsDifferFromUnsetTaints(t *testing.T) {
	for want, taints := range map[string][]corev1.Taint{`{}`: nil, `{"taints":[]}`: {}} {
		if got, err := json.Marshal((&anywhere.ControlPlaneConfiguration{Taints: taints}).DeepCopy()); err != nil || string(got) != want {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
}

func TestPluginPrefersCNIConfig(t *testing.T) {
	for want, network := range map[string]anywhere.ClusterNetwork{
		`{}`:              {CNI: "flannel"},
		`{"cilium":{}}`:   {CNI: "cilium-enterprise"},
		`{"kindnetd":{}}`: {CNI: "cilium", CNIConfig: &anywhere.CNIConfig{Kindnetd: &anywhere.KindnetdConfig{}}},
	} {
		if got, _ := json.Marshal(network.Plugin()); string(got) != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
