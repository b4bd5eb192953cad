// Package clusters holds a [Config]: one value that describes an EKS Anywhere bare-metal cluster,
// its machines and what runs on it.
//
// [Load] reads a Config from YAML and CSV files, [LoadFleet] reads one for each of several clusters,
// and [New] makes up a small valid one. Package fillers changes a Config,
// package check finds its mistakes, and package render turns it into Kubernetes objects.
// [Marshal] writes the YAML again, with the comments and unknown fields that it was loaded with.
package clusters

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/clusters/hardware"
)

// Config is a cluster, its hardware and its workloads. Any part may be missing, and the zero
// Config is empty. The JSON names of the fields start the paths in findings and traces.
type Config struct {
	Cluster        *anywhere.Cluster                    `json:"cluster,omitempty"`
	Datacenter     *anywhere.TinkerbellDatacenterConfig `json:"datacenter,omitempty"`
	MachineConfigs []*anywhere.TinkerbellMachineConfig  `json:"machineConfigs,omitempty"`
	Templates      []*anywhere.TinkerbellTemplateConfig `json:"templates,omitempty"`
	OIDCConfigs    []*anywhere.OIDCConfig               `json:"oidcConfigs,omitempty"`
	AWSIamConfigs  []*anywhere.AWSIamConfig             `json:"awsIamConfigs,omitempty"`
	FluxConfigs    []*anywhere.FluxConfig               `json:"fluxConfigs,omitempty"`

	// Hardware is the inventory. Nil means that none was given, and empty that it has no machines.
	Hardware []hardware.Machine `json:"hardware,omitzero"`
	// HardwarePool holds machines that fillers may move into the inventory. Nothing else uses it.
	HardwarePool []hardware.Machine `json:"hardwarePool,omitzero"`
	// Assignments says which machine has which role. A trial sets it; see check.Assign.
	Assignments []hardware.Assignment `json:"assignments,omitempty"`
	// AutoscaledSizes holds, by the name of a worker group, the size that the autoscaler has given it.
	// It takes the place of the group's count. No file holds it, as the autoscaler does not edit the Cluster.
	AutoscaledSizes map[string]int `json:"autoscaledSizes,omitempty"`

	EtcdClusters  []*v1alpha1.EtcdCluster      `json:"etcdClusters,omitempty"`
	Workloads     []*v1alpha1.Workload         `json:"workloads,omitempty"`
	Constraints   []*v1alpha1.ConfigConstraint `json:"constraints,omitempty"`
	ComponentSets []*v1alpha1.ComponentSet     `json:"componentSets,omitempty"`
	ConfigMaps    []*corev1.ConfigMap          `json:"configMaps,omitempty"`
	// Others are the documents of any other kind, such as Secret.
	Others []*unstructured.Unstructured `json:"others,omitempty" fill:"secret"`

	// MadeUp says which values only stand in for real ones.
	MadeUp MadeUp `json:"-"`

	origin origin
}

// DeepCopy returns a copy that can be changed without changing c.
func (c *Config) DeepCopy() *Config {
	if c == nil {
		return nil
	}
	madeUp := c.MadeUp
	madeUp.LabEndpoints = slices.Clone(madeUp.LabEndpoints)
	return &Config{
		Cluster:         c.Cluster.DeepCopy(),
		Datacenter:      c.Datacenter.DeepCopy(),
		MachineConfigs:  copyEach(c.MachineConfigs),
		Templates:       copyEach(c.Templates),
		OIDCConfigs:     copyEach(c.OIDCConfigs),
		AWSIamConfigs:   copyEach(c.AWSIamConfigs),
		FluxConfigs:     copyEach(c.FluxConfigs),
		Hardware:        copyValues(c.Hardware),
		HardwarePool:    copyValues(c.HardwarePool),
		Assignments:     copyValues(c.Assignments),
		AutoscaledSizes: maps.Clone(c.AutoscaledSizes),
		EtcdClusters:    copyEach(c.EtcdClusters),
		Workloads:       copyEach(c.Workloads),
		Constraints:     copyEach(c.Constraints),
		ComponentSets:   copyEach(c.ComponentSets),
		ConfigMaps:      copyEach(c.ConfigMaps),
		Others:          copyEach(c.Others),
		MadeUp:          madeUp,
		origin:          c.origin,
	}
}

func copyEach[P interface{ DeepCopy() P }](list []P) []P {
	out := slices.Clone(list)
	for i := range out {
		out[i] = out[i].DeepCopy()
	}
	return out
}

func copyValues[T any, P interface {
	*T
	DeepCopyInto(*T)
}](list []T) []T {
	out := slices.Clone(list)
	for i := range out {
		P(&list[i]).DeepCopyInto(&out[i])
	}
	return out
}

// MachineConfig returns the machine config of that name, or nil.
func (c *Config) MachineConfig(name string) *anywhere.TinkerbellMachineConfig {
	return named(c.MachineConfigs, name)
}

// Template returns the template of that name, or nil.
func (c *Config) Template(name string) *anywhere.TinkerbellTemplateConfig {
	return named(c.Templates, name)
}

// OIDC returns the OIDCConfig that the Cluster refers to, or nil. Of several, the first counts.
func (c *Config) OIDC() *anywhere.OIDCConfig {
	return identityProvider(c, anywhere.OIDCConfigKind, c.OIDCConfigs)
}

// AWSIam returns the AWSIamConfig that the Cluster refers to, or nil. Of several, the first counts.
func (c *Config) AWSIam() *anywhere.AWSIamConfig {
	return identityProvider(c, anywhere.AWSIamConfigKind, c.AWSIamConfigs)
}

// Flux returns the FluxConfig that the Cluster refers to, or nil.
func (c *Config) Flux() *anywhere.FluxConfig {
	if c.Cluster == nil || c.Cluster.Spec.GitOpsRef == nil || c.Cluster.Spec.GitOpsRef.Kind != anywhere.FluxConfigKind {
		return nil
	}
	return named(c.FluxConfigs, c.Cluster.Spec.GitOpsRef.Name)
}

func identityProvider[P metav1.Object](c *Config, kind string, list []P) (none P) {
	if c.Cluster == nil {
		return none
	}
	refs := c.Cluster.Spec.IdentityProviderRefs
	if i := slices.IndexFunc(refs, func(ref anywhere.Ref) bool { return ref.Kind == kind }); i >= 0 {
		return named(list, refs[i].Name)
	}
	return none
}

func named[P metav1.Object](list []P, name string) (found P) {
	if i := slices.IndexFunc(list, func(o P) bool { return o.GetName() == name }); i >= 0 {
		found = list[i]
	}
	return found
}
