package anywhere

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// TinkerbellMachineConfig chooses machines and says what is installed on them.
// +kubebuilder:object:root=true
type TinkerbellMachineConfig struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec TinkerbellMachineConfigSpec `json:"spec,omitzero"`
	// Status is EKS Anywhere's own, kept as it is.
	Status *runtime.RawExtension `json:"status,omitempty"`
}

// TinkerbellMachineConfigList is a list of TinkerbellMachineConfigs.
// +kubebuilder:object:root=true
type TinkerbellMachineConfigList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []TinkerbellMachineConfig `json:"items"`
}

// TinkerbellMachineConfigSpec chooses machines by a selector or by an affinity, never both.
// +kubebuilder:pruning:PreserveUnknownFields
type TinkerbellMachineConfigSpec struct {
	HardwareSelector HardwareSelector  `json:"hardwareSelector,omitempty"`
	HardwareAffinity *HardwareAffinity `json:"hardwareAffinity,omitempty"`
	OSFamily         OSFamily          `json:"osFamily,omitempty"`
	OSImageURL       string            `json:"osImageURL"`
	// TemplateRef left zero means the default template.
	TemplateRef         Ref                  `json:"templateRef,omitzero"`
	Users               []UserConfiguration  `json:"users,omitempty"`
	HostOSConfiguration *HostOSConfiguration `json:"hostOSConfiguration,omitempty"`
}

// HardwareSelector matches the machines that carry all of its labels.
type HardwareSelector map[string]string

// HardwareAffinity chooses and ranks machines by their labels.
type HardwareAffinity struct {
	// Required terms are alternatives: a machine must match one.
	Required []HardwareAffinityTerm `json:"required,omitempty"`
	// Preferred terms rank the machines that may be chosen.
	Preferred []WeightedHardwareAffinityTerm `json:"preferred,omitempty"`
}

// HardwareAffinityTerm matches machines by their labels.
type HardwareAffinityTerm struct {
	LabelSelector metav1.LabelSelector `json:"labelSelector"`
}

// WeightedHardwareAffinityTerm adds its weight, from 1 to 100, to the rank of a machine that matches.
type WeightedHardwareAffinityTerm struct {
	Weight               int32                `json:"weight"`
	HardwareAffinityTerm HardwareAffinityTerm `json:"hardwareAffinityTerm"`
}

// OSFamily is a machine's operating system.
type OSFamily string

// The operating systems that bare metal supports.
const (
	Ubuntu       OSFamily = "ubuntu"
	RedHat       OSFamily = "redhat"
	Bottlerocket OSFamily = "bottlerocket"
)

// UserConfiguration is a login. EKS Anywhere installs the first key of the first user only.
type UserConfiguration struct {
	Name              string   `json:"name"`
	SSHAuthorizedKeys []string `json:"sshAuthorizedKeys,omitzero"`
}

// HostOSConfiguration tunes the operating system.
type HostOSConfiguration struct {
	NTPConfiguration          *NTPConfiguration     `json:"ntpConfiguration,omitempty"`
	CertBundles               []CertBundle          `json:"certBundles,omitempty"`
	BottlerocketConfiguration *runtime.RawExtension `json:"bottlerocketConfiguration,omitempty"`
}

// NTPConfiguration lists the time servers.
type NTPConfiguration struct {
	Servers []string `json:"servers,omitempty"`
}

// CertBundle is a set of PEM certificates for the host to trust.
type CertBundle struct {
	Name string `json:"name"`
	Data string `json:"data"`
}
