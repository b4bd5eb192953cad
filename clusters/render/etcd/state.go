package etcd

import (
	"fmt"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
)

const (
	membersKey = "ETCD_INITIAL_CLUSTER"
	tokenKey   = "ETCD_INITIAL_CLUSTER_TOKEN"
	stateKey   = "ETCD_INITIAL_CLUSTER_STATE"

	stateNew      = "new"
	stateExisting = "existing"
)

// Live is what exists of a cluster. A field is nil when the object does not exist, and an object
// of another owner is ignored. The zero value renders a new cluster.
type Live struct {
	ConfigMap   *corev1.ConfigMap
	StatefulSet *appsv1.StatefulSet
	// Sources lets the renderer see the variables that the override takes from ConfigMaps and Secrets.
	// If it is nil, only those that the override itself names are kept clear of the flags.
	Sources Sources
}

// ConfigMapName returns the name of the ConfigMap that holds the state of the cluster with that name.
func ConfigMapName(name string) string { return name + "-cluster-state" }

// foundedWith says whether the cluster has been founded, and with how many members. The fact is
// kept in both the status and the ConfigMap, so the loss of either does not reset it.
func (d description) foundedWith(live Live) (members int32, founded bool) {
	if d.Status.Members > 0 {
		return d.Status.Members, true
	}
	if state := live.ConfigMap; state != nil && d.owns(state) && state.Data[stateKey] == stateExisting {
		return int32(strings.Count(state.Data[membersKey], ",") + 1), true
	}
	members, ready := d.replicas, int32(0)
	if set := live.StatefulSet; set != nil && d.owns(set) {
		members, ready = ptr.Deref(set.Spec.Replicas, members), set.Status.ReadyReplicas
	}
	if c := meta.FindStatusCondition(d.Status.Conditions, v1alpha1.ConditionReady); c != nil {
		if c.Reason == v1alpha1.ReasonStatefulSetReady || c.Reason == v1alpha1.ReasonStatefulSetNotReady {
			return members, true
		}
	}
	return d.replicas, ready == d.replicas
}

func (d description) owns(object metav1.Object) bool {
	return d.UID == "" || metav1.IsControlledBy(object, d)
}

func (d description) configMap(founded bool) *corev1.ConfigMap {
	members := make([]string, d.replicas)
	for i := range members {
		pod := fmt.Sprintf("%s-%d", d.Name, i)
		members[i] = fmt.Sprintf("%s=https://%s.%s.%s.svc:%d", pod, pod, d.Spec.HeadlessServiceName, d.Namespace, peerPort)
	}
	state := stateNew
	if founded {
		state = stateExisting
	}
	return &corev1.ConfigMap{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"},
		ObjectMeta: d.meta(ConfigMapName(d.Name)),
		Data: map[string]string{
			membersKey: strings.Join(members, ","),
			tokenKey:   d.Name + "-" + d.Namespace,
			stateKey:   state,
		},
	}
}
