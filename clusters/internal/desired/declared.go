package desired

import (
	"cmp"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/internal/etcdpod"
)

// Object is a Kubernetes object, typed or not.
type Object interface {
	metav1.Object
	runtime.Object
}

// RoleKey returns the key of the label, and of any taint, that marks the nodes of a role.
func RoleKey(role string) string { return "node-role.kubernetes.io/" + role }

// Declared returns copies of the objects that a config sends to an API server, each after those it
// refers to. The Cluster has its assigned hosts and no licence token. waiting are the hostnames of
// the machines that could not roll, and so keep what they were given before.
func Declared(config *clusters.Config, waiting ...string) []Object {
	documents := *config
	documents.Hardware, documents.HardwarePool = nil, nil
	c := documents.DeepCopy()
	if cluster := c.Cluster; cluster != nil {
		assigned{c.Assignments, waiting, c.AutoscaledSizes, cluster.Spec.LicenseToken != ""}.record(cluster)
		cluster.Spec.LicenseToken, cluster.Status = "", anywhere.ClusterStatus{}
		addExternalEtcd(c)
		for _, w := range c.Workloads {
			w.Spec.ClusterName = cmp.Or(w.Spec.ClusterName, cluster.Name)
		}
	}
	theirs, ours := anywhere.GroupVersion.WithKind, v1alpha1.GroupVersion.WithKind
	objects := slices.Concat(
		plain(c.Others),
		// Constraints come before templates, so that a change to both is judged by the new constraint.
		typed(ours(v1alpha1.ConfigConstraintKind), c.Constraints...),
		typed(corev1.SchemeGroupVersion.WithKind("ConfigMap"), c.ConfigMaps...),
		typed(theirs(anywhere.TinkerbellDatacenterConfigKind), c.Datacenter),
		typed(theirs(anywhere.TinkerbellTemplateConfigKind), c.Templates...),
		typed(theirs(anywhere.TinkerbellMachineConfigKind), c.MachineConfigs...),
		typed(theirs(anywhere.OIDCConfigKind), c.OIDCConfigs...),
		typed(theirs(anywhere.AWSIamConfigKind), c.AWSIamConfigs...),
		typed(theirs(anywhere.FluxConfigKind), c.FluxConfigs...),
		typed(theirs(anywhere.ClusterKind), c.Cluster),
		typed(ours(v1alpha1.EtcdClusterKind), c.EtcdClusters...),
		typed(ours(v1alpha1.WorkloadKind), c.Workloads...),
		typed(ours(v1alpha1.ComponentSetKind), c.ComponentSets...),
	)
	for _, object := range objects {
		Clean(object)
	}
	return objects
}

// typed states the kind of each object, and drops the finalizers of controllers that do not run here.
func typed[T any, P interface {
	*T
	Object
}](gvk schema.GroupVersionKind, list ...P) (objects []Object) {
	for _, object := range list {
		if object != nil {
			object.GetObjectKind().SetGroupVersionKind(gvk)
			object.SetFinalizers(nil)
			objects = append(objects, object)
		}
	}
	return objects
}

// addExternalEtcd adds the etcd cluster <cluster>-etcd, or completes the config's own of that name,
// with one member on each etcd machine.
func addExternalEtcd(c *clusters.Config) {
	external := c.Cluster.Spec.ExternalEtcdConfiguration
	if external == nil {
		return
	}
	name := c.Cluster.Name + "-etcd"
	i := slices.IndexFunc(c.EtcdClusters, func(e *v1alpha1.EtcdCluster) bool { return e.Name == name })
	if i < 0 {
		i = len(c.EtcdClusters)
		c.EtcdClusters = append(c.EtcdClusters, &v1alpha1.EtcdCluster{ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: c.Cluster.Namespace}})
	}
	spec := &c.EtcdClusters[i].Spec
	CompleteExternalEtcd(spec, external.Count)
	if len(c.Assignments) == 0 {
		return
	}

	spec.Override = cmp.Or(spec.Override, &v1alpha1.PartialStatefulSet{})
	pod, role := &spec.Override.Spec.Template.Spec, RoleKey(hardware.ExternalEtcd)
	pod.NodeSelector = labels.Merge(pod.NodeSelector, labels.Set{role: ""})
	pod.Tolerations = append(pod.Tolerations, corev1.Toleration{Key: role, Operator: corev1.TolerationOpExists})
	pod.Affinity = cmp.Or(pod.Affinity, &corev1.Affinity{})
	pod.Affinity.PodAntiAffinity = cmp.Or(pod.Affinity.PodAntiAffinity, etcdpod.OneMemberPerNode(name))
}

// CompleteExternalEtcd gives the spec of a Cluster's external etcd its size and its defaults.
func CompleteExternalEtcd(spec *v1alpha1.EtcdClusterSpec, members int) {
	spec.Replicas = new(int32(min(members, math.MaxInt32)))
	if spec.Storage.VolumeClaim == nil && spec.Storage.EmptyDir == nil {
		spec.Storage.EmptyDir = &corev1.EmptyDirVolumeSource{} // a claim would tie a member to a machine that an upgrade replaces
	}
	if spec.Budget == nil && members >= 3 { // a smaller cluster could spare no member, and never be upgraded
		spec.Budget = &v1alpha1.Budget{}
	}
}
