package check

import (
	"regexp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/clusters/internal/assign"
	"github.com/seatrial/seatrial/internal/suggest"
)

var refRules = []rule{
	{
		id: "ref-datacenter", run: datacenterRef, needs: func(p *pass) bool { return p.Cluster != nil && p.allDocumentsRead() },
		holds: "`datacenterRef` names a `TinkerbellDatacenterConfig` of the config. A cluster of another provider gets this finding and no other.",
		fix:   "Correct the ref, or add the document.",
	},
	{
		id: "ref-machine", run: machineRefs, needs: hasAllDocuments,
		holds: "The control plane, each group and external etcd have a `machineGroupRef` that names a `TinkerbellMachineConfig` of the config.",
		fix:   "Correct the ref, or add the document.",
	},
	{
		id: "ref-namespace", run: namespaces,
		holds: "The datacenter and the machine configs in use have the Cluster's namespace. A missing namespace does not equal `default`.",
		fix:   "Give them all the same `metadata.namespace`, or none.",
	},
	{
		id: "ref-template", run: eachMachine(templateRef), needs: hasAllDocuments, severity: finding.Warning,
		holds: "A `templateRef` names a template of the config. EKS Anywhere would use its default template without a word.",
		fix:   "Correct the name, add the template, or remove the ref.",
	},
	{
		id: "ref-companion", run: companionRefs, needs: hasAllDocuments, severity: finding.Warning,
		holds: "`identityProviderRefs` and `gitOpsRef` name documents of the config.",
		fix:   "Add the document, or remove the ref.",
	},
}

func hasAllDocuments(p *pass) bool { return hasCluster(p) && p.allDocumentsRead() }

var otherProviders = regexp.MustCompile(`^(VSphere|CloudStack|Docker|Nutanix|Snow|AWS)DatacenterConfig$`)

func (v *view) otherProvider() bool { return otherProviders.MatchString(v.spec.DatacenterRef.Kind) }

func datacenterRef(p *pass) {
	const path = specPath + ".datacenterRef"
	switch ref := p.spec.DatacenterRef; {
	case p.otherProvider():
		p.report(path+".kind", "the cluster has a %s, and only bare metal can be checked", ref.Kind).
			fix = "Give the config of a cluster with a `TinkerbellDatacenterConfig`."
	case ref == anywhere.Ref{}:
		p.report(path, "the Cluster has no datacenterRef")
	case ref.Kind != anywhere.TinkerbellDatacenterConfigKind:
		p.report(path+".kind", "datacenterRef has the kind %q instead of %s", ref.Kind, anywhere.TinkerbellDatacenterConfigKind)
	case p.Datacenter == nil:
		p.report(path+".name", "datacenterRef names %q, and the config has no %s", ref.Name, ref.Kind)
	case p.Datacenter.Name != ref.Name:
		p.report(path+".name", "datacenterRef names %q, and the datacenter is %q", ref.Name, p.Datacenter.Name)
	}
	for _, n := range p.notes {
		n.blocking = !hasDatacenter(p)
	}
}

func machineRefs(p *pass) {
	_, dangling := assign.Demands(p.Config)
	for _, f := range dangling {
		p.relay(f).blocking = true
	}
}

func namespaces(p *pass) {
	want := p.Cluster.Namespace
	if dc := p.Datacenter; dc != nil && dc.Namespace != want {
		p.report("datacenter.metadata.namespace", "the datacenter has the namespace %q, and the Cluster %q", dc.Namespace, want)
	}
	for _, m := range p.machines {
		if m.Namespace != want {
			p.report(m.root+".metadata.namespace", "%s has the namespace %q, and the Cluster %q", m, m.Namespace, want)
		}
	}
}

func templateRef(p *pass, m *machine) {
	name := m.Spec.TemplateRef.Name
	if name == "" || p.Template(name) != nil {
		return
	}
	var names []string
	for _, template := range p.Templates {
		names = append(names, template.Name)
	}
	n := p.report(m.path+".templateRef.name", "%s refers to the missing template %q, so its machines get the default one", m, name)
	if near := suggest.Near(name, names); len(near) > 0 {
		n.fix = "Did you mean " + near[0] + "?"
	}
}

// document returns the companion document that a ref names, or nil.
func (v *view) document(ref anywhere.Ref) metav1.Object {
	switch ref.Kind {
	case anywhere.OIDCConfigKind:
		return byName(v.OIDCConfigs, ref.Name)
	case anywhere.AWSIamConfigKind:
		return byName(v.AWSIamConfigs, ref.Name)
	case anywhere.FluxConfigKind:
		return byName(v.FluxConfigs, ref.Name)
	}
	return byName(slices.DeleteFunc(slices.Clone(v.Others), func(u *unstructured.Unstructured) bool { return u.GetKind() != ref.Kind }), ref.Name)
}

func byName[P metav1.Object](list []P, name string) metav1.Object {
	if i := slices.IndexFunc(list, func(o P) bool { return o.GetName() == name }); i >= 0 {
		return list[i]
	}
	return nil
}

func companionRefs(p *pass) {
	for _, ref := range p.companions() {
		if ref.valid() && p.document(ref.Ref) == nil {
			p.report(ref.path, "the config has no %s named %q", ref.Kind, ref.Name)
		}
	}
}
