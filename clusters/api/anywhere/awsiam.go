package anywhere

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// AWSIamConfig lets people sign in to the API server with their AWS identity.
// +kubebuilder:object:root=true
type AWSIamConfig struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec AWSIamConfigSpec `json:"spec,omitzero"`
	// Status is EKS Anywhere's own, kept as it is.
	Status *runtime.RawExtension `json:"status,omitempty"`
}

// AWSIamConfigList is a list of AWSIamConfigs.
// +kubebuilder:object:root=true
type AWSIamConfigList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []AWSIamConfig `json:"items"`
}

// AWSIamConfigSpec configures the AWS IAM Authenticator.
// +kubebuilder:pruning:PreserveUnknownFields
type AWSIamConfigSpec struct {
	AWSRegion string `json:"awsRegion,omitempty"`
	// BackendMode lists where the mappings are looked up: EKSConfigMap, CRD or both.
	BackendMode []string   `json:"backendMode,omitempty"`
	MapRoles    []MapRoles `json:"mapRoles,omitempty"`
	MapUsers    []MapUsers `json:"mapUsers,omitempty"`
	// Partition left empty means aws.
	Partition string `json:"partition,omitempty"`
}

// MapRoles gives an IAM role a user name and groups in the cluster.
type MapRoles struct {
	RoleARN  string   `json:"roleARN,omitempty"`
	Username string   `json:"username,omitempty"`
	Groups   []string `json:"groups,omitempty"`
}

// MapUsers gives an IAM user a user name and groups in the cluster.
type MapUsers struct {
	UserARN  string   `json:"userARN,omitempty"`
	Username string   `json:"username,omitempty"`
	Groups   []string `json:"groups,omitempty"`
}
