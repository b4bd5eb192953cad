package overrides

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/clusters/internal/desired"
)

// Merge is the override of a workload or an etcd cluster, with what it comes to.
type Merge struct {
	// Subject names the owner in messages, and Path leads to its override.
	Subject, Path string
	// Without and With are the StatefulSets that are rendered without the override and with it.
	Without, Override, With *appsv1.StatefulSet
	// Blanks are the paths of the override's fields that only its file has, such as hostNetwork: false.
	Blanks     []string
	Neighbours desired.Neighbours
}

// merged judges one Merge.
type merged struct {
	faults
	Merge
	base, given, result *corev1.PodSpec
	podPath             string
}

// Faults returns all that is wrong with the override.
func (merge Merge) Faults() []Fault {
	m := &merged{
		faults: faults{subject: merge.Subject, neighbours: merge.Neighbours}, Merge: merge, podPath: merge.Path + ".spec.template.spec",
		base: &merge.Without.Spec.Template.Spec, given: &merge.Override.Spec.Template.Spec, result: &merge.With.Spec.Template.Spec,
	}
	m.ignored()
	m.containers("initContainers", "init container", m.base.InitContainers, m.given.InitContainers, m.result.InitContainers)
	m.containers("containers", "container", m.base.Containers, m.given.Containers, m.result.Containers)
	if len(m.given.EphemeralContainers) > 0 {
		m.add(Refused, m.podPath+".ephemeralContainers", "Remove them, and use `kubectl debug`.", "gives ephemeral containers, which a pod template cannot have")
	}
	if count := m.Override.Spec.Replicas; count != nil {
		m.outscaled(m.Path+".spec.replicas", "StatefulSet", m.With.Name, *count)
	}
	m.volumes()
	m.claims()
	m.services()
	m.metadata(m.Path+".metadata", "", m.Without.ObjectMeta, m.Override.ObjectMeta)
	m.metadata(m.Path+".spec.template.metadata", "pod ", m.Without.Spec.Template.ObjectMeta, m.Override.Spec.Template.ObjectMeta)
	m.keys(m.podPath+".nodeSelector", "node selector", m.base.NodeSelector, m.given.NodeSelector)
	keys := namesOf(m.given.TopologySpreadConstraints, topologyKey)
	for i, key := range keys {
		m.nearMiss(index(m.podPath+".topologySpreadConstraints", i), "topology key", key, namesOf(m.base.TopologySpreadConstraints, topologyKey), keys)
	}
	return m.list
}

func topologyKey(c corev1.TopologySpreadConstraint) string { return c.TopologyKey }

func (m *merged) metadata(path, whose string, base, given metav1.ObjectMeta) {
	m.keys(path+".labels", whose+"label", base.Labels, given.Labels)
	m.keys(path+".annotations", whose+"annotation", base.Annotations, given.Annotations)
}
