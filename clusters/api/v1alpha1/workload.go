package v1alpha1

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Workload is a StatefulSet with config files that are rendered from templates.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
type Workload struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   WorkloadSpec `json:"spec,omitempty"`
	Status Status       `json:"status,omitempty,omitzero"`
}

// WorkloadSpec describes a workload.
type WorkloadSpec struct {
	// ClusterName begins the names of the ConfigMaps: <cluster>-<workload>-<config>. It defaults to
	// the name of the config's Cluster. With neither, the names are <workload>-<config>.
	ClusterName string `json:"clusterName,omitempty"`
	// ClusterDomain is a value for the templates, cluster.local by default.
	ClusterDomain string `json:"clusterDomain,omitempty"`
	// StatefulSet is the base. Its name and serviceName default to the workload's name.
	// Without a selector, the pods get the label seatrial.test/workload and are selected by it.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	StatefulSet PartialStatefulSet `json:"statefulSet,omitempty"`
	// Override is merged over the base.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	Override *PartialStatefulSet `json:"override,omitempty"`
	// Configs each give one ConfigMap and a volume of the pods.
	Configs []WorkloadConfig `json:"configs,omitempty"`
}

// WorkloadConfig describes one ConfigMap of a workload. Its refs are names in the workload's namespace.
type WorkloadConfig struct {
	// Name ends the name of the ConfigMap.
	Name string `json:"name"`
	// TemplateRef names the ConfigMap whose values are the base templates, by file name.
	TemplateRef string `json:"templateRef"`
	// ConstraintRef names a ConfigConstraint. Without one, all files are opaque text.
	ConstraintRef string `json:"constraintRef,omitempty"`
	// Overlay is merged over the base.
	Overlay *ConfigOverlay `json:"overlay,omitempty"`
	// Values are what the templates of the base and the overlay see beside the built-in objects, as in
	// {{ .SHARD_NAME }}. A name such as component.enabledLogs adds a field to .cluster or .component.
	Values map[string]apiextensionsv1.JSON `json:"values,omitempty"`
	// Updates are applied last, by file name.
	Updates map[string]FileUpdate `json:"updates,omitempty"`
	// VolumeName is the pod volume that holds the files. It defaults to Name, and is added if the pod lacks it.
	VolumeName string `json:"volumeName,omitempty"`
	// MountPath, when set, mounts the volume in the first container.
	MountPath string `json:"mountPath,omitempty"`
}

// ConfigOverlay is a second set of templates.
type ConfigOverlay struct {
	// TemplateRef names the ConfigMap whose values are the overlay's templates, by file name.
	TemplateRef string `json:"templateRef"`
	// Policy defaults to None.
	Policy MergePolicy `json:"policy,omitempty"`
}

// MergePolicy says how an overlay meets the base.
type MergePolicy string

// The merge policies.
const (
	None    MergePolicy = "none"    // only the overlay's files remain
	Replace MergePolicy = "replace" // the overlay's files replace those of the same name
	Patch   MergePolicy = "patch"   // the overlay's parameters are set
	Add     MergePolicy = "add"     // the overlay's parameters are set where the base lacks them
)

// FileUpdate changes single parameters of a file. A name may be in only one of its fields.
//
// Removal is a list and not a null value, because a merge patch cannot carry a null to the API server.
type FileUpdate struct {
	Set    map[string]string `json:"set,omitempty"`
	Remove []string          `json:"remove,omitempty"`
}

// WorkloadList is a list of Workload.
//
// +kubebuilder:object:root=true
type WorkloadList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Workload `json:"items"`
}

// ConfigConstraint says how config files are parsed and what their parameters may be.
//
// +kubebuilder:object:root=true
type ConfigConstraint struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec ConfigConstraintSpec `json:"spec,omitempty"`
}

// ConfigConstraintSpec describes a constraint. Nested parameters are named by dotted paths.
type ConfigConstraintSpec struct {
	// Format is ini, properties, props-plus, props-ultra, postgresql, php-ini, dotenv, redis, yaml, json, toml, hcl or xml.
	Format string `json:"format,omitempty"`
	// Section is the INI section whose keys go by their bare names.
	Section string `json:"section,omitempty"`
	// Keys are the names of the files that are parsed. Others are opaque text. Empty means all.
	Keys []string `json:"keys,omitempty"`
	// Schema is an OpenAPI v3 schema that each parsed file of the result must satisfy.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	Schema *apiextensionsv1.JSONSchemaProps `json:"schema,omitempty"`
	// Static parameters take a restart.
	Static []string `json:"static,omitempty"`
	// Dynamic parameters take only a reload.
	Dynamic []string `json:"dynamic,omitempty"`
	// Immutable parameters cannot change on a live workload.
	Immutable []string `json:"immutable,omitempty"`
}

// ConfigConstraintList is a list of ConfigConstraint.
//
// +kubebuilder:object:root=true
type ConfigConstraintList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []ConfigConstraint `json:"items"`
}
