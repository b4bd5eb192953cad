package check

import (
	"cmp"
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
		holds: "The control plane, each group and external etcd have a `machineGroupRef` that names a `TinkerbellMachineConfig` of the config. A ref without a kind is a warning if another role refers to the same machine config properly.",
		fix:   "Correct the ref, or add the document.",
	},
	{
		id: "ref-namespace", run: namespaces,
		holds: "The datacenter, and the machine configs and companions in use, have the Cluster's namespace. A missing namespace does not equal `default`.",
		fix:   "Give them all the same `metadata.namespace`, or none.",
	},
	{
		id: "ref-template", run: eachMachine(templateRef), needs: hasAllDocuments,
		holds: "A `templateRef` that is not empty names a template of the config, in the Cluster's namespace. Otherwise EKS Anywhere's controller stops, and does not fall back to the default template.",
		fix:   "Correct the name, add the template, or remove the ref.",
	},
	{
		id: "ref-companion", run: companionRefs, needs: hasAllDocuments,
		holds: "`identityProviderRefs` and `gitOpsRef` name documents of the config. Otherwise EKS Anywhere's controller stops.",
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
	for _, f := range assign.Dangling(p.Config) {
		p.relay(f).blocking = f.Severity == finding.Error
	}
}

// inUse is false for a template that no machine config in use refers to.
func (v *view) inUse(o applied) bool {
	return o.kind != anywhere.TinkerbellTemplateConfigKind ||
		slices.ContainsFunc(v.machines, func(m *machine) bool { return m.Spec.TemplateRef.Name == o.GetName() && o.GetName() != "" })
}

func namespaces(p *pass) {
	want := p.Cluster.Namespace
	for _, o := range p.applied() {
		if o.GetNamespace() != want && o.kind != anywhere.TinkerbellTemplateConfigKind {
			p.report(o.root+".metadata.namespace", "the %s %q has the namespace %q, and the Cluster %q", o.kind, o.GetName(), o.GetNamespace(), want)
		}
	}
}

// templateNamespace reports a template in use that the controller would not find. By the time that
// it looks, the API server has put a document without a namespace into the default one.
func (p *pass) templateNamespace(template *anywhere.TinkerbellTemplateConfig) {
	if want := p.Cluster.Namespace; cmp.Or(template.Namespace, metav1.NamespaceDefault) != cmp.Or(want, metav1.NamespaceDefault) {
		p.report("templates["+template.Name+"].metadata.namespace", "template %q has the namespace %q, and EKS Anywhere's controller looks for it in the Cluster's, %q",
			template.Name, template.Namespace, want).fix = "Give both the same `metadata.namespace`."
	}
}

func templateRef(p *pass, m *machine) {
	name := m.Spec.TemplateRef.Name
	switch {
	case m.Spec.TemplateRef == anywhere.Ref{}:
		return
	case name != "" && p.Template(name) != nil:
		p.templateNamespace(p.Template(name))
		return
	case name == "":
		p.report(m.path+".templateRef", "the templateRef of %s has a kind and no name, on which EKS Anywhere's controller stops", m)
		return
	}
	var names []string
	for _, template := range p.Templates {
		names = append(names, template.Name)
	}
	n := p.report(m.path+".templateRef.name", "%s refers to the missing template %q, on which EKS Anywhere's controller stops", m, name)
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
	if i := v.untyped(ref); i >= 0 && v.Others[i].GetAPIVersion() == anywhere.GroupVersion.String() {
		return v.Others[i]
	}
	return nil
}

// untyped returns the index in Others of the document that a ref names, or -1.
func (v *view) untyped(ref anywhere.Ref) int {
	return slices.IndexFunc(v.Others, func(u *unstructured.Unstructured) bool { return u.GetKind() == ref.Kind && u.GetName() == ref.Name })
}

// companionFields gives the field of a Config that holds each typed companion: its JSON name and its Go name.
var companionFields = map[string]struct{ json, name string }{
	anywhere.OIDCConfigKind:   {"oidcConfigs", "OIDCConfigs"},
	anywhere.AWSIamConfigKind: {"awsIamConfigs", "AWSIamConfigs"},
	anywhere.FluxConfigKind:   {"fluxConfigs", "FluxConfigs"},
}

// companionPath is the path of the document that a ref names.
func (v *view) companionPath(ref anywhere.Ref) string {
	if field, typed := companionFields[ref.Kind]; typed {
		return field.json + "[" + ref.Name + "]"
	}
	return v.otherPath(v.untyped(ref))
}

func (v *view) otherPath(i int) string {
	return entries("others", v.Others, (*unstructured.Unstructured).GetName)[i]
}

func byName[P metav1.Object](list []P, name string) metav1.Object {
	if i := slices.IndexFunc(list, func(o P) bool { return o.GetName() == name }); i >= 0 {
		return list[i]
	}
	return nil
}

func companionRefs(p *pass) {
	for _, ref := range p.companions() {
		if !ref.valid() || p.document(ref.Ref) != nil {
			continue
		}
		switch i := p.untyped(ref.Ref); {
		case i < 0:
			p.report(ref.path, "the config has no %s named %q", ref.Kind, ref.Name)
		case p.Others[i].GetAPIVersion() != anywhere.GroupVersion.String():
			p.report(p.otherPath(i)+".apiVersion", "the %s %q has no apiVersion or a wrong one, so the ref does not find it", ref.Kind, ref.Name).
				fix = "Write `apiVersion: " + anywhere.GroupVersion.String() + "`."
		default:
			p.report(ref.path, "the %s %q is untyped in Config.Others, where nothing reads it", ref.Kind, ref.Name).
				fix = "Put it in `Config." + companionFields[ref.Kind].name + "` as an `anywhere." + ref.Kind + "`."
		}
	}
}
