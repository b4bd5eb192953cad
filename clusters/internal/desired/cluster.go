package desired

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/hardware"
)

// hostsAnnotation tells the Cluster's reconciler which machines were assigned. The inventory
// itself, with its BMC logins, is never sent to the API server.
const hostsAnnotation = "seatrial.test/hosts"

// host is one entry of the ConfigMap of machines. The annotation holds all but the last two fields.
type host struct {
	Role              string `json:"role"`
	Group             string `json:"group,omitempty"`
	MachineConfig     string `json:"machineConfig"`
	Address           string `json:"address"`
	Disk              string `json:"disk"`
	KubernetesVersion string `json:"kubernetesVersion,omitempty"`
	Image             string `json:"image,omitempty"`
	OS                string `json:"os,omitempty"`
	BootMode          string `json:"bootMode,omitempty"`
}

// RecordHosts notes the assigned machines on a Cluster, where [OfCluster] finds them.
func RecordHosts(cluster *anywhere.Cluster, assignments []hardware.Assignment) {
	hosts := make(map[string]host, len(assignments))
	for _, a := range assignments {
		hosts[a.Hostname] = host{
			Role: a.Role, Group: a.Group, MachineConfig: a.MachineConfig,
			Address: a.IPAddress, Disk: a.Disk, KubernetesVersion: a.KubernetesVersion, Image: a.OSImageURL,
		}
	}
	data, _ := json.Marshal(hosts) // strings only
	metav1.SetMetaDataAnnotation(&cluster.ObjectMeta, hostsAnnotation, string(data))
}

// CheckHostsFit returns an error if the API server would refuse a Cluster for the n machines that [RecordHosts] noted on it.
func CheckHostsFit(cluster *anywhere.Cluster, n int) error {
	if n == 0 || validation.ValidateAnnotationsSize(cluster.Annotations) == nil {
		return nil
	}
	size := 0
	for key, value := range cluster.Annotations {
		size += len(key) + len(value)
	}
	return fmt.Errorf("the cluster takes %d machines, and the limit of a trial is about %d: their list travels in an annotation of the Cluster, "+
		"and Kubernetes allows %d KiB of annotations; lower the counts, or use seatrial check, which has no such limit",
		n, n*validation.TotalAnnotationSizeLimitB/size, validation.TotalAnnotationSizeLimitB>>10)
}

// OfCluster returns one object: the ConfigMap <cluster>-machines, with a YAML document for each assigned host.
func OfCluster(cluster *anywhere.Cluster, in Inputs) ([]*unstructured.Unstructured, error) {
	var hosts map[string]host
	if err := json.Unmarshal([]byte(cmp.Or(cluster.Annotations[hostsAnnotation], "{}")), &hosts); err != nil {
		return nil, fmt.Errorf("annotation %s of Cluster %s: %w", hostsAnnotation, cluster.Name, err)
	}
	datacenter := in.Datacenter(cluster.Spec.DatacenterRef.Name)
	if datacenter == nil {
		return nil, missing(anywhere.ClusterKind, cluster.Name, anywhere.TinkerbellDatacenterConfigKind, cluster.Spec.DatacenterRef.Name)
	}

	data := make(map[string]string, len(hosts))
	configs := map[string]*anywhere.TinkerbellMachineConfig{}
	for _, hostname := range slices.Sorted(maps.Keys(hosts)) {
		h := hosts[hostname]
		if configs[h.MachineConfig] == nil {
			if configs[h.MachineConfig] = in.MachineConfig(h.MachineConfig); configs[h.MachineConfig] == nil {
				return nil, missing(anywhere.ClusterKind, cluster.Name, anywhere.TinkerbellMachineConfigKind, h.MachineConfig)
			}
		}
		h.OS = string(cmp.Or(configs[h.MachineConfig].Spec.OSFamily, anywhere.Bottlerocket))
		h.BootMode = datacenter.BootMode()
		text, _ := yaml.Marshal(h) // strings only
		data[hostname] = string(text)
	}
	return []*unstructured.Unstructured{Of(configMap(cluster.Namespace, cluster.Name+"-machines", data))}, nil
}

func configMap(namespace, name string, data map[string]string) *corev1.ConfigMap {
	return &corev1.ConfigMap{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"},
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
		Data:       data,
	}
}

func missing(kind, name, wantedKind, wantedName string) error {
	return fmt.Errorf("%s %s refers to %s %q, which does not exist", kind, name, wantedKind, wantedName)
}
