package clusters

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
)

// lookup is one way to find the documents of a kind and a name.
type lookup struct {
	kind schema.GroupKind
	name string
	// rank tells the ways apart, as an empty namespace is not the same as any namespace.
	// It is 0 for the way that asks for nothing more.
	rank                       int
	file, namespace, directory string
}

// lookups returns the ways to find a document from a file and a namespace, the best first.
func (f *fleet) lookups(kind schema.GroupKind, name, file, namespace string) []lookup {
	directory := f.directories[file]
	keys := []lookup{
		{file: file, namespace: namespace}, {file: file},
		{namespace: namespace, directory: directory}, {namespace: namespace},
		{directory: directory}, {},
	}
	for i := range keys {
		keys[i].kind, keys[i].name, keys[i].rank = kind, name, len(keys)-1-i
	}
	return keys
}

// take gives a member the document that a ref from a file and a namespace means, and returns it, or nil.
func (f *fleet) take(m *member, kind schema.GroupKind, name, file, namespace string) object {
	if name == "" {
		return nil
	}
	for _, key := range f.lookups(kind, name, file, namespace) {
		found := f.candidates[key]
		if len(found) == 0 {
			continue
		}
		// Of equally good ones the last counts, as in Load. The one before it makes the Config report the repeat.
		for _, d := range found[max(0, len(found)-2):] {
			m.documents[d], f.taken[d] = true, true
		}
		m.looksElsewhere = m.looksElsewhere || key.file != m.file
		return found[len(found)-1].loaded
	}
	m.looksElsewhere = true
	return nil
}

// followCluster gives a member all that its Cluster refers to.
func (f *fleet) followCluster(m *member) {
	// The usual kind stands in for a wrong one, so that the rules can say what is wrong with the ref.
	follow := func(ref *anywhere.Ref, usual ...string) object {
		if ref == nil {
			return nil
		}
		kind := schema.GroupKind{Group: anywhere.GroupVersion.Group, Kind: ref.Kind}
		exists := func(candidate string) bool {
			return len(f.candidates[lookup{kind: schema.GroupKind{Group: kind.Group, Kind: candidate}, name: ref.Name}]) > 0
		}
		if i := slices.IndexFunc(usual, exists); i >= 0 && !exists(ref.Kind) {
			kind.Kind = usual[i]
		}
		return f.take(m, kind, ref.Name, m.file, m.cluster.Namespace)
	}
	spec := &m.cluster.Spec
	follow(&spec.DatacenterRef, anywhere.TinkerbellDatacenterConfigKind)
	follow(spec.GitOpsRef, anywhere.FluxConfigKind)
	for i := range spec.IdentityProviderRefs {
		follow(&spec.IdentityProviderRefs[i], anywhere.OIDCConfigKind, anywhere.AWSIamConfigKind)
	}
	groups := []*anywhere.Ref{spec.ControlPlaneConfiguration.MachineGroupRef}
	if etcd := spec.ExternalEtcdConfiguration; etcd != nil {
		groups = append(groups, etcd.MachineGroupRef)
	}
	for _, group := range spec.WorkerNodeGroupConfigurations {
		groups = append(groups, group.MachineGroupRef)
	}
	for _, ref := range groups {
		if config, ok := follow(ref, anywhere.TinkerbellMachineConfigKind).(*anywhere.TinkerbellMachineConfig); ok {
			follow(&config.Spec.TemplateRef, anywhere.TinkerbellTemplateConfigKind)
		}
	}
}

// followWorkload gives a member the templates and constraints of one of its Workloads.
func (f *fleet) followWorkload(m *member, file string, w *v1alpha1.Workload) {
	configMap, constraint := schema.GroupKind{Kind: "ConfigMap"}, v1alpha1.GroupVersion.WithKind(v1alpha1.ConfigConstraintKind).GroupKind()
	for _, config := range w.Spec.Configs {
		f.take(m, configMap, config.TemplateRef, file, w.Namespace)
		f.take(m, constraint, config.ConstraintRef, file, w.Namespace)
		if config.Overlay != nil {
			f.take(m, configMap, config.Overlay.TemplateRef, file, w.Namespace)
		}
	}
}
