package anywhere

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// OIDCConfig lets people sign in to the API server through an OpenID Connect provider.
// +kubebuilder:object:root=true
type OIDCConfig struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec OIDCConfigSpec `json:"spec,omitzero"`
	// Status is EKS Anywhere's own, kept as it is.
	Status *runtime.RawExtension `json:"status,omitempty"`
}

// OIDCConfigList is a list of OIDCConfigs.
// +kubebuilder:object:root=true
type OIDCConfigList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []OIDCConfig `json:"items"`
}

// OIDCConfigSpec names the provider, and says how the claims of its tokens become a user and groups.
// +kubebuilder:pruning:PreserveUnknownFields
type OIDCConfigSpec struct {
	ClientID       string `json:"clientId,omitempty"`
	IssuerURL      string `json:"issuerUrl,omitempty"`
	GroupsClaim    string `json:"groupsClaim,omitempty"`
	GroupsPrefix   string `json:"groupsPrefix,omitempty"`
	UsernameClaim  string `json:"usernameClaim,omitempty"`
	UsernamePrefix string `json:"usernamePrefix,omitempty"`
	// RequiredClaims may have one entry at most.
	RequiredClaims []OIDCConfigRequiredClaim `json:"requiredClaims,omitempty"`
}

// OIDCConfigRequiredClaim is a claim that every token must have, with its value.
type OIDCConfigRequiredClaim struct {
	Claim string `json:"claim,omitempty"`
	Value string `json:"value,omitempty"`
}
