// Package v1 has the one kind that all the operators of the planted set serve.
// +kubebuilder:object:generate=true
// +groupName=planted.example.com
package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is that of App.
var GroupVersion = schema.GroupVersion{Group: "planted.example.com", Version: "v1"}

// AddToScheme registers App.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &App{}, &AppList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}

// App is a set of servers. Each operator reads the fields that it has a use for.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
type App struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec AppSpec `json:"spec"`
	// +optional
	Status AppStatus `json:"status,omitzero"`
}

// AppSpec is what the user asks for.
type AppSpec struct {
	// Replicas is the number of servers.
	// +kubebuilder:validation:Minimum=0
	Replicas int32 `json:"replicas"`
	// Version is the tag of the servers' image.
	Version string `json:"version"`
	// Port is where the servers listen.
	Port int32 `json:"port"`
	// StorageGiB is the size of each server's volume.
	// +kubebuilder:validation:XValidation:rule="self >= oldSelf",message="a volume cannot shrink"
	StorageGiB int32 `json:"storageGiB"`
	// Settings go into the servers' config.
	Settings map[string]string `json:"settings,omitempty"`
	// Expose asks for a Service.
	Expose bool `json:"expose,omitempty"`
}

// AppStatus is what an operator reports.
type AppStatus struct {
	// Address is the Service's cluster IP and port.
	Address string `json:"address,omitempty"`
	// Config identifies the config that the servers have been given.
	Config string `json:"config,omitempty"`
	// Migration is the name of the latest Job.
	Migration string `json:"migration,omitempty"`
	// Expires is when the servers' certificate does.
	Expires *metav1.Time `json:"expires,omitempty"`
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// AppList is a list of App.
// +kubebuilder:object:root=true
type AppList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []App `json:"items"`
}
