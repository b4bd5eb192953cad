package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// EtcdCluster is an etcd cluster that runs as a StatefulSet.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
type EtcdCluster struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   EtcdClusterSpec   `json:"spec,omitempty"`
	Status EtcdClusterStatus `json:"status,omitempty,omitzero"`
}

// EtcdClusterSpec describes an etcd cluster. Every field is optional.
type EtcdClusterSpec struct {
	// Replicas is the number of members, 3 by default. It cannot change once all have been ready.
	Replicas *int32 `json:"replicas,omitempty"`
	// Image defaults to quay.io/coreos/etcd:v3.5.12.
	Image string `json:"image,omitempty"`
	// HeadlessServiceName defaults to the cluster's name.
	HeadlessServiceName string `json:"headlessServiceName,omitempty"`
	// ClientServiceName defaults to the cluster's name followed by "-client".
	ClientServiceName string `json:"clientServiceName,omitempty"`
	// Storage defaults to a ReadWriteOnce claim of 4Gi for each member.
	Storage EtcdStorage `json:"storage,omitempty,omitzero"`
	// Options are etcd flags, without their leading dashes. An empty value gives a bare flag.
	Options map[string]string `json:"options,omitempty"`
	// PodLabels are added to the members' pods.
	PodLabels map[string]string `json:"podLabels,omitempty"`
	// TLS names the Secrets with the certificates.
	TLS EtcdTLS `json:"tls,omitempty,omitzero"`
	// Budget asks for a PodDisruptionBudget. An empty one protects the quorum.
	Budget *Budget `json:"budget,omitempty"`
	// Override is merged over the rendered StatefulSet.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	Override *PartialStatefulSet `json:"override,omitempty"`
}

// EtcdStorage says where the members keep their data. At most one field may be set.
type EtcdStorage struct {
	// VolumeClaim is the claim of each member. Access modes and size have defaults.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	VolumeClaim *corev1.PersistentVolumeClaimSpec `json:"volumeClaim,omitempty"`
	// EmptyDir keeps the data only as long as the pod lives.
	// +kubebuilder:pruning:PreserveUnknownFields
	EmptyDir *corev1.EmptyDirVolumeSource `json:"emptyDir,omitempty"`
}

// EtcdTLS names Secrets in the cluster's namespace. A CA Secret has the key ca.crt, the others tls.crt and tls.key.
type EtcdTLS struct {
	// PeerSecret and PeerCASecret go together, and replace the self-signed peer certificates.
	PeerSecret   string `json:"peerSecret,omitempty"`
	PeerCASecret string `json:"peerCASecret,omitempty"`
	// ServerSecret makes the client URLs https.
	ServerSecret string `json:"serverSecret,omitempty"`
	// ClientCASecret demands certificates of clients. It needs ServerSecret.
	ClientCASecret string `json:"clientCASecret,omitempty"`
}

// Budget is the limit of a PodDisruptionBudget, a number or a percentage. At most one field may be set.
type Budget struct {
	MinAvailable   *intstr.IntOrString `json:"minAvailable,omitempty"`
	MaxUnavailable *intstr.IntOrString `json:"maxUnavailable,omitempty"`
}

// EtcdClusterStatus is what the reconciler last saw of an etcd cluster.
type EtcdClusterStatus struct {
	Status `json:",inline"`
	// Members is the size at which the cluster was founded. It is 0 until all members have been ready at once.
	Members int32 `json:"members,omitempty"`
}

// EtcdClusterList is a list of EtcdCluster.
//
// +kubebuilder:object:root=true
type EtcdClusterList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []EtcdCluster `json:"items"`
}
