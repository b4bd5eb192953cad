package anywhere

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// FluxConfig keeps the cluster's config in a Git repository, from which Flux applies it.
// +kubebuilder:object:root=true
type FluxConfig struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec FluxConfigSpec `json:"spec,omitzero"`
	// Status is EKS Anywhere's own, kept as it is.
	Status *runtime.RawExtension `json:"status,omitempty"`
}

// FluxConfigList is a list of FluxConfigs.
// +kubebuilder:object:root=true
type FluxConfigList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []FluxConfig `json:"items"`
}

// FluxConfigSpec names the repository, through either GitHub or Git.
// +kubebuilder:pruning:PreserveUnknownFields
type FluxConfigSpec struct {
	// SystemNamespace left empty means flux-system.
	SystemNamespace string `json:"systemNamespace,omitempty"`
	// ClusterConfigPath left empty means clusters/ and the name of the management cluster.
	ClusterConfigPath string `json:"clusterConfigPath,omitempty"`
	// Branch left empty means main.
	Branch string                `json:"branch,omitempty"`
	GitHub *GitHubProviderConfig `json:"github,omitempty"`
	Git    *GitProviderConfig    `json:"git,omitempty"`
}

// GitHubProviderConfig is a repository on GitHub.
type GitHubProviderConfig struct {
	Owner      string `json:"owner,omitempty"`
	Repository string `json:"repository,omitempty"`
	// Personal says that the owner is a user, and not an organisation.
	Personal bool `json:"personal,omitempty"`
}

// GitProviderConfig is a repository on any server that takes SSH.
type GitProviderConfig struct {
	RepositoryURL   string `json:"repositoryUrl,omitempty"`
	SSHKeyAlgorithm string `json:"sshKeyAlgorithm,omitempty"`
}
