package rendercases

import (
	"cmp"
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
)

type etcdInputs struct {
	Cluster etcdDescription `json:"cluster"`
	Steps   []etcdStep      `json:"steps"`
}

// etcdDescription is the spec of an EtcdCluster, with its name and a shorthand for the size of its storage.
type etcdDescription struct {
	v1alpha1.EtcdClusterSpec
	Name      string          `json:"name"`
	Namespace string          `json:"namespace"`
	Options   map[string]text `json:"options"`
	PodLabels map[string]text `json:"podLabels"`
	Storage   struct {
		v1alpha1.EtcdStorage
		Size *resource.Quantity `json:"size"`
	} `json:"storage"`
}

type etcdStep struct {
	ReadyReplicas   *int32 `json:"readyReplicas"`
	DeleteConfigMap bool   `json:"deleteConfigMap"`
	Replicas        *int32 `json:"replicas"`
}

type etcdExpected struct {
	States    []string `json:"states"`
	Error     string   `json:"error"`
	ConfigMap *struct {
		Name string            `json:"name"`
		Data map[string]string `json:"data"`
	} `json:"configMap"`
	ServiceName  *string          `json:"serviceName"`
	MinAvailable json.RawMessage  `json:"minAvailable"` // null is an expectation too
	LastArgs     []string         `json:"lastArgs"`
	Objects      []map[string]any `json:"objects"`
}

func (e etcdExpected) isEmpty() bool {
	return e.States == nil && e.Error == "" && e.ConfigMap == nil && e.ServiceName == nil &&
		e.MinAvailable == nil && len(e.LastArgs)+len(e.Objects) == 0
}

func (d etcdDescription) cluster() *v1alpha1.EtcdCluster {
	spec := d.EtcdClusterSpec
	spec.Options, spec.PodLabels, spec.Storage = texts(d.Options), texts(d.PodLabels), d.Storage.EtcdStorage
	switch size := d.Storage.Size; {
	case size == nil:
	case spec.Storage.EmptyDir != nil:
		spec.Storage.EmptyDir.SizeLimit = size
	default:
		spec.Storage.VolumeClaim = cmp.Or(spec.Storage.VolumeClaim, &corev1.PersistentVolumeClaimSpec{})
		spec.Storage.VolumeClaim.Resources.Requests = corev1.ResourceList{corev1.ResourceStorage: *size}
	}
	return &v1alpha1.EtcdCluster{
		ObjectMeta: metav1.ObjectMeta{Name: d.Name, Namespace: cmp.Or(d.Namespace, metav1.NamespaceDefault)},
		Spec:       spec,
	}
}
