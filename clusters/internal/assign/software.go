package assign

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/clusters/internal/provision"
)

// excerpt returns the part of a config that can reach the role's machines, so that the work for one
// role does not grow with the number of groups. It shares its documents with c, except for the Cluster.
//
// A worker group is the only group of its excerpt. Any other role has a blank group if there are workers.
func (r role) excerpt(c *clusters.Config) *clusters.Config {
	cluster := *c.Cluster
	e := &clusters.Config{
		Cluster: &cluster, Datacenter: c.Datacenter, OIDCConfigs: c.OIDCConfigs, AWSIamConfigs: c.AWSIamConfigs,
		MachineConfigs: []*anywhere.TinkerbellMachineConfig{r.config},
	}
	if groups := &cluster.Spec.WorkerNodeGroupConfigurations; r.group != nil {
		*groups = []anywhere.WorkerNodeGroupConfiguration{*r.group}
		(*groups)[0].Name = cmp.Or(r.Group, "md-0")
	} else if len(*groups) > 0 {
		*groups = make([]anywhere.WorkerNodeGroupConfiguration, 1)
	}
	if plane := resolve(c, cluster.Spec.ControlPlaneConfiguration.MachineGroupRef); plane != nil && plane != r.config {
		e.MachineConfigs = append(e.MachineConfigs, plane)
	}
	if template := c.Template(r.config.Spec.TemplateRef.Name); template != nil {
		e.Templates = append(e.Templates, template)
	}
	return e
}

// configIn returns the role's machine config in an excerpt. It is empty if the excerpt has none.
func (r role) configIn(e *clusters.Config) *anywhere.TinkerbellMachineConfig {
	spec := &e.Cluster.Spec
	ref := spec.ControlPlaneConfiguration.MachineGroupRef
	switch r.Role {
	case hardware.Worker:
		ref = spec.WorkerNodeGroupConfigurations[0].MachineGroupRef
	case hardware.ExternalEtcd:
		ref = cmp.Or(spec.ExternalEtcdConfiguration, &anywhere.ExternalEtcdConfiguration{}).MachineGroupRef
	}
	return cmp.Or(resolve(e, ref), &anywhere.TinkerbellMachineConfig{})
}

// state is what a role's machines run under one config.
type state struct {
	hardware.Software
	profile  *provision.Profile // nil if the role has no machine config
	affinity *anywhere.HardwareAffinity
}

func (r role) stateIn(e *clusters.Config) state {
	spec, config := &e.Cluster.Spec, r.configIn(e)
	s := state{affinity: affinityOf(config).DeepCopy()}
	s.KubernetesVersion, s.OSImageURL, s.Release = string(spec.KubernetesVersion), config.Spec.OSImageURL, releaseOf(spec)
	group := ""
	if r.group != nil {
		stated := &spec.WorkerNodeGroupConfigurations[0]
		group, s.KubernetesVersion = stated.Name, string(*cmp.Or(stated.KubernetesVersion, &spec.KubernetesVersion))
	}
	if e.Datacenter != nil {
		s.OSImageURL = cmp.Or(s.OSImageURL, e.Datacenter.Spec.OSImageURL)
	}
	if profile, err := provision.ProfileOf(e, r.Role, group); err == nil {
		s.profile, s.Revision = profile, digest(profile.Revision(), s.affinity)
	}
	return s
}

// differs tells whether a machine would get anything else in one state than in the other.
func differs(from, to state) bool {
	return Demand{Software: to.Software}.outdated(hardware.Assignment{Software: from.Software})
}

// rolls tells whether EKS Anywhere replaces machines to get from one state to the other.
// It does so when they differ, except that it overlooks some changes that only remove something.
func rolls(from, to state) bool {
	if !differs(from, to) || from.profile == nil || to.profile == nil {
		return differs(from, to)
	}
	from.Revision = to.Revision
	return differs(from, to) || reselects(from, to) || to.profile.Rolls(from.profile)
}

// reselects compares affinities as EKS Anywhere does, by what the new one states. It misses terms that are gone from the end of a list.
func reselects(from, to state) bool {
	return !equality.Semantic.DeepDerivative(to.affinity, from.affinity)
}

// affinityOf writes a selector as the affinity that means the same, as EKS Anywhere does.
func affinityOf(config *anywhere.TinkerbellMachineConfig) *anywhere.HardwareAffinity {
	if config.Spec.HardwareAffinity != nil {
		return config.Spec.HardwareAffinity
	}
	return &anywhere.HardwareAffinity{Required: []anywhere.HardwareAffinityTerm{
		{LabelSelector: metav1.LabelSelector{MatchLabels: config.Spec.HardwareSelector}},
	}}
}

func releaseOf(spec *anywhere.ClusterSpec) string {
	switch {
	case spec.EksaVersion != nil:
		return *spec.EksaVersion
	case spec.BundlesRef != nil:
		return spec.BundlesRef.Name
	}
	return ""
}

func digest(parts ...any) string {
	data, _ := json.Marshal(parts) // plain data
	return fmt.Sprintf("%.8x", sha256.Sum256(data))
}

// withMissing returns list followed by the objects of more whose names it lacks.
func withMissing[P metav1.Object](list, more []P) []P {
	names := make(map[string]bool, len(list))
	for _, object := range list {
		names[object.GetName()] = true
	}
	list = slices.Clip(list)
	for _, object := range more {
		if !names[object.GetName()] {
			list = append(list, object)
		}
	}
	return list
}

// completed returns a shallow copy of c that has the documents of other which it lacks. A running cluster
// has every document that it refers to, so one that its export leaves out is taken not to change.
func completed(c, other *clusters.Config) *clusters.Config {
	whole := *c
	whole.Datacenter = cmp.Or(c.Datacenter, other.Datacenter)
	whole.MachineConfigs = withMissing(c.MachineConfigs, other.MachineConfigs)
	whole.Templates = withMissing(c.Templates, other.Templates)
	whole.OIDCConfigs = withMissing(c.OIDCConfigs, other.OIDCConfigs)
	whole.AWSIamConfigs = withMissing(c.AWSIamConfigs, other.AWSIamConfigs)
	return &whole
}
