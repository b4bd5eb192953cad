package anywhere

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Cluster describes a Kubernetes cluster: its version, its network and its groups of machines.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
type Cluster struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec   ClusterSpec   `json:"spec,omitzero"`
	Status ClusterStatus `json:"status,omitzero"`
}

// ClusterList is a list of Clusters.
// +kubebuilder:object:root=true
type ClusterList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []Cluster `json:"items"`
}

// KubernetesVersion is a major and a minor version, such as "1.34".
type KubernetesVersion string

// ClusterSpec is the cluster as it should be.
// +kubebuilder:pruning:PreserveUnknownFields
type ClusterSpec struct {
	KubernetesVersion KubernetesVersion `json:"kubernetesVersion,omitempty"`
	DatacenterRef     Ref               `json:"datacenterRef,omitzero"`
	ManagementCluster ManagementCluster `json:"managementCluster,omitzero"`

	ControlPlaneConfiguration     ControlPlaneConfiguration      `json:"controlPlaneConfiguration,omitzero"`
	WorkerNodeGroupConfigurations []WorkerNodeGroupConfiguration `json:"workerNodeGroupConfigurations,omitempty"`
	// ExternalEtcdConfiguration is nil when etcd runs on the control plane.
	ExternalEtcdConfiguration *ExternalEtcdConfiguration `json:"externalEtcdConfiguration,omitempty"`

	ClusterNetwork              ClusterNetwork               `json:"clusterNetwork,omitzero"`
	ProxyConfiguration          *ProxyConfiguration          `json:"proxyConfiguration,omitempty"`
	RegistryMirrorConfiguration *RegistryMirrorConfiguration `json:"registryMirrorConfiguration,omitempty"`

	IdentityProviderRefs []Ref                 `json:"identityProviderRefs,omitempty"`
	GitOpsRef            *Ref                  `json:"gitOpsRef,omitempty"`
	PodIAMConfig         *PodIAMConfig         `json:"podIamConfig,omitempty"`
	Packages             *PackageConfiguration `json:"packages,omitempty"`
	BundlesRef           *BundlesRef           `json:"bundlesRef,omitempty"`
	EksaVersion          *string               `json:"eksaVersion,omitempty"`
	MachineHealthCheck   *runtime.RawExtension `json:"machineHealthCheck,omitempty"`
	EtcdEncryption       []EtcdEncryption      `json:"etcdEncryption,omitzero"`
	LicenseToken         string                `json:"licenseToken,omitempty" fill:"secret"`
}

// ClusterStatus is what the reconciler last saw.
// +kubebuilder:pruning:PreserveUnknownFields
type ClusterStatus struct {
	ObservedGeneration int64              `json:"observedGeneration,omitempty"`
	Conditions         []metav1.Condition `json:"conditions,omitempty"`
}

// ManagementCluster names the cluster that manages this one: itself, if the name is empty.
type ManagementCluster struct {
	Name string `json:"name,omitempty"`
}

// ControlPlaneConfiguration describes the control plane's machines.
type ControlPlaneConfiguration struct {
	Count           int       `json:"count,omitempty"`
	Endpoint        *Endpoint `json:"endpoint,omitempty"`
	MachineGroupRef *Ref      `json:"machineGroupRef,omitempty"`
	// Taints left empty mean the usual control-plane taint, unless the cluster has no worker groups.
	Taints                     []corev1.Taint    `json:"taints,omitzero"`
	Labels                     map[string]string `json:"labels,omitempty"`
	CertSANs                   []string          `json:"certSans,omitempty"`
	SkipLoadBalancerDeployment bool              `json:"skipLoadBalancerDeployment,omitempty"`
	// UpgradeRolloutStrategy left nil means a rolling update with one spare machine.
	UpgradeRolloutStrategy *ControlPlaneUpgradeRolloutStrategy `json:"upgradeRolloutStrategy,omitempty"`

	MachineHealthCheck              *runtime.RawExtension `json:"machineHealthCheck,omitempty"`
	APIServerExtraArgs              map[string]string     `json:"apiServerExtraArgs,omitempty"`
	KubeletConfiguration            *runtime.RawExtension `json:"kubeletConfiguration,omitempty"`
	AuditPolicyContent              string                `json:"auditPolicyContent,omitempty"`
	SkipAdmissionForSystemResources *bool                 `json:"skipAdmissionForSystemResources,omitempty"`
}

// Endpoint is the virtual address of the API server.
type Endpoint struct {
	Host string `json:"host"`
}

// WorkerNodeGroupConfiguration describes a group of like workers.
type WorkerNodeGroupConfiguration struct {
	// Name left empty means md-0, in the first group only.
	Name string `json:"name,omitempty"`
	// Count left nil means the autoscaler's minimum, or else 1.
	Count                    *int                      `json:"count,omitempty"`
	AutoScalingConfiguration *AutoScalingConfiguration `json:"autoscalingConfiguration,omitempty"`
	MachineGroupRef          *Ref                      `json:"machineGroupRef,omitempty"`
	Taints                   []corev1.Taint            `json:"taints,omitzero"`
	Labels                   map[string]string         `json:"labels,omitempty"`
	// KubernetesVersion left nil means the cluster's.
	KubernetesVersion *KubernetesVersion `json:"kubernetesVersion,omitempty"`
	// UpgradeRolloutStrategy left nil means a rolling update with one spare machine.
	UpgradeRolloutStrategy *WorkerNodesUpgradeRolloutStrategy `json:"upgradeRolloutStrategy,omitempty"`

	MachineHealthCheck   *runtime.RawExtension `json:"machineHealthCheck,omitempty"`
	KubeletConfiguration *runtime.RawExtension `json:"kubeletConfiguration,omitempty"`
	FailureDomains       []string              `json:"failureDomains,omitempty"`
}

// AutoScalingConfiguration bounds the size of an autoscaled group.
type AutoScalingConfiguration struct {
	MinCount int `json:"minCount,omitempty"`
	MaxCount int `json:"maxCount,omitempty"`
}

// ExternalEtcdConfiguration puts etcd on machines of its own.
type ExternalEtcdConfiguration struct {
	Count           int  `json:"count,omitempty"`
	MachineGroupRef *Ref `json:"machineGroupRef,omitempty"`
}

// UpgradeRolloutStrategyType says how machines get a new version.
type UpgradeRolloutStrategyType string

// The ways to upgrade: by replacing each machine with a spare, or on the machine as it stands.
const (
	RollingUpdate UpgradeRolloutStrategyType = "RollingUpdate"
	InPlace       UpgradeRolloutStrategyType = "InPlace"
)

// ControlPlaneUpgradeRolloutStrategy says how the control plane is upgraded.
type ControlPlaneUpgradeRolloutStrategy struct {
	Type          UpgradeRolloutStrategyType       `json:"type,omitempty"`
	RollingUpdate *ControlPlaneRollingUpdateParams `json:"rollingUpdate,omitempty"`
}

// ControlPlaneRollingUpdateParams paces a rolling update of the control plane.
type ControlPlaneRollingUpdateParams struct {
	MaxSurge int `json:"maxSurge"`
}

// WorkerNodesUpgradeRolloutStrategy says how a worker group is upgraded.
type WorkerNodesUpgradeRolloutStrategy struct {
	Type          UpgradeRolloutStrategyType      `json:"type,omitempty"`
	RollingUpdate *WorkerNodesRollingUpdateParams `json:"rollingUpdate,omitempty"`
}

// WorkerNodesRollingUpdateParams paces a rolling update of a worker group.
type WorkerNodesRollingUpdateParams struct {
	MaxSurge       int `json:"maxSurge"`
	MaxUnavailable int `json:"maxUnavailable"`
}
