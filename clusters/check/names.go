package check

import (
	"cmp"
	"regexp"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
)

const labelSyntax = "Use up to 63 letters, digits, `-`, `_` and `.`, with a letter or digit at each end. A key may have a `domain/` in front."

var nameRules = []rule{
	{
		id: "cluster-name", run: clusterNames,
		holds: "The Cluster's name, and that in `managementCluster`, has 2 to 35 lower-case letters, digits and hyphens. It starts with a letter and does not end in a hyphen.",
		fix:   "Use a name like `prod-1`.",
	},
	{
		id: "worker-name", run: workerNames,
		holds: "Each worker group has a name of its own. The first is `md-0` if it has none. " +
			"EKS Anywhere names a MachineDeployment `CLUSTER-GROUP`, so that is a valid object name of at most 63 characters. The name `control-plane` is a warning.",
		fix: "Give each group a different name.",
	},
	{
		id: "object-name", run: objectNames,
		holds: "The datacenter, the machine configs and companions in use, and all templates have names that Kubernetes takes. So do the namespaces.",
		fix:   "Use up to 253 lower-case letters, digits, hyphens and dots, with a letter or digit at each end, here and in the refs to it.",
	},
	{
		id: "object-metadata", run: objectMetadata,
		holds: "Kubernetes takes the labels, annotations and other metadata of the Cluster and of those documents.",
		fix:   labelSyntax,
	},
}

var clusterNamePattern = regexp.MustCompile(`^[a-z][a-z0-9-]*[a-z0-9]$`)

const longestClusterName = 35

func clusterNames(p *pass) {
	check := func(path, name string) {
		switch {
		case !clusterNamePattern.MatchString(name):
			p.report(path, "the name %q is not a letter followed by letters, digits or hyphens, all in lower case and with no hyphen at the end", name)
		case len(name) > longestClusterName:
			p.report(path, "the name %q has %d characters, and %d is the most", name, len(name), longestClusterName)
		}
	}
	check("cluster.metadata.name", p.Cluster.Name)
	// Where only the Cluster was renamed, the other name is not a second mistake.
	if !p.Cluster.SelfManaged() && (len(p.notes) == 0 || p.waives("cluster-name")) {
		check(specPath+".managementCluster.name", p.spec.ManagementCluster.Name)
	}
}

func workerNames(p *pass) {
	seen := map[string]bool{}
	for i, w := range p.workers {
		name, path := w.group.Name, w.path+".name"
		deployment := p.Cluster.Name + "-" + name
		switch {
		case name == "":
			p.report(path, "worker group %d has no name, which only the first may leave out", i+1)
		case seen[name]:
			p.report(path, "two worker groups are named %q", name)
		case len(deployment) > validation.LabelValueMaxLength && (len(p.Cluster.Name) <= longestClusterName || p.waives("cluster-name")):
			p.report(path, "the MachineDeployment %q would have a name of %d characters, and Cluster API takes %d", deployment, len(deployment), validation.LabelValueMaxLength).
				fix = "Shorten the name of the group or of the Cluster."
		case !validName(name):
			p.report(path, "the name %q becomes a label and part of the name of a MachineDeployment, which Kubernetes refuses", name).
				fix = "Use lower-case letters, digits, hyphens and dots, with a letter or digit at each end."
		case name == "control-plane":
			p.warn(path, "the machine template of a group named %q gets the same name as the control plane's", name).fix = "Rename the group."
		}
		seen[name] = true
	}
}

// applied is a document that EKS Anywhere sends to the API server.
type applied struct {
	metav1.Object
	kind, root string
}

// applied lists the documents beside the Cluster that EKS Anywhere sends to the API server:
// those that are referred to, and every template.
func (v *view) applied() []applied {
	var all []applied
	if v.Datacenter != nil {
		all = append(all, applied{v.Datacenter, anywhere.TinkerbellDatacenterConfigKind, "datacenter"})
	}
	for _, m := range v.machines {
		all = append(all, applied{m.TinkerbellMachineConfig, anywhere.TinkerbellMachineConfigKind, m.root})
	}
	for i, root := range entries("templates", v.Templates, (*anywhere.TinkerbellTemplateConfig).GetName) {
		all = append(all, applied{v.Templates[i], anywhere.TinkerbellTemplateConfigKind, root})
	}
	for _, ref := range v.companions() {
		if document := v.document(ref.Ref); ref.valid() && document != nil {
			all = append(all, applied{document, ref.Kind, v.companionPath(ref.Ref)})
		}
	}
	return all
}

func objectNames(p *pass) {
	namespace := func(root, name string) {
		if name != "" && len(validation.IsDNS1123Label(name)) > 0 {
			p.report(root+".metadata.namespace", "%q is not a valid name for a namespace", name).
				fix = "Use up to 63 lower-case letters, digits and hyphens, with a letter or digit at each end."
		}
	}
	namespace("cluster", p.Cluster.Namespace)
	for _, o := range p.applied() {
		switch name, path := o.GetName(), o.root+".metadata.name"; {
		case name == "":
			p.report(path, "the %s has no name", o.kind).fix = "Give it a `metadata.name`."
		case !validName(name):
			p.report(path, "Kubernetes takes no %s named %q", o.kind, name)
		}
		// A document in use that leaves the Cluster's namespace is for ref-namespace or ref-template to report.
		if o.GetNamespace() != p.Cluster.Namespace && (!p.inUse(o) || p.waives("ref-namespace") || p.waives("ref-template")) {
			namespace(o.root, o.GetNamespace())
		}
	}
}

func objectMetadata(p *pass) {
	for _, o := range append(p.applied(), applied{p.Cluster, anywhere.ClusterKind, "cluster"}) {
		path := o.root + ".metadata"
		p.labelSyntax(path+".labels", "the "+o.kind, o.GetLabels())
		for key := range o.GetAnnotations() {
			if len(apivalidation.ValidateAnnotations(map[string]string{key: ""}, nil)) > 0 {
				p.report(path+".annotations["+key+"]", "the %s has the annotation key %q, which is not valid", o.kind, key)
			}
		}
		if apivalidation.ValidateAnnotationsSize(o.GetAnnotations()) != nil {
			p.report(path+".annotations", "the annotations of the %s have more than %d KiB", o.kind, apivalidation.TotalAnnotationSizeLimitB>>10).fix = "Remove some."
		}
		for name, problems := range map[string]int{
			"generateName":    len(apivalidation.NameIsDNSSubdomain(cmp.Or(o.GetGenerateName(), "unset"), true)),
			"finalizers":      len(apivalidation.ValidateFinalizers(o.GetFinalizers(), field.NewPath("finalizers"))),
			"ownerReferences": len(apivalidation.ValidateOwnerReferences(o.GetOwnerReferences(), field.NewPath("ownerReferences"))),
		} {
			if problems > 0 {
				p.report(path+"."+name, "Kubernetes refuses the %s of the %s", name, o.kind).fix = "Remove the field, which EKS Anywhere does not need."
			}
		}
	}
}

func validLabelKey(key string) bool     { return len(validation.IsQualifiedName(key)) == 0 }
func validLabelValue(value string) bool { return len(validation.IsValidLabelValue(value)) == 0 }

// labelSyntax reports each of an owner's labels that Kubernetes refuses.
func (p *pass) labelSyntax(path, owner string, labels map[string]string) {
	for key, value := range labels {
		switch path := path + "[" + key + "]"; {
		case !validLabelKey(key):
			p.report(path, "%s has the label key %q, which is not valid", owner, key).fix = labelSyntax
		case !validLabelValue(value):
			p.report(path, "%s has the label value %q, which is not valid", owner, value).fix = labelSyntax
		}
	}
}
