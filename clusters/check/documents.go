package check

import (
	"math"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/finding"
)

var documentRules = []rule{
	{id: "doc-syntax", holds: "The file is YAML, and each value has the type of its field.", fix: "Check the indentation, colons and quotes near that line."},
	{id: "doc-limit", holds: "The file is within the limits on size, nesting, aliases and unknown fields.", fix: "Split it, or write out what the aliases stand for."},
	{id: "doc-api-version", holds: "A document with a `kind` has the `apiVersion` that goes with it.", fix: "Add it, or correct it."},
	{id: "doc-kind", holds: "Each document has a `kind`, and it is not a misspelling of a known one. Under `seatrial.test` it is one of seatrial's kinds. A document that lacks `apiVersion`, `metadata` and `spec` too is ignored with a warning.", fix: "Add it, or correct it."},
	{
		id: "doc-one-cluster", run: oneCluster,
		holds: "Each config has exactly one Cluster; the commands make [a config of each Cluster](config-files.md#several-clusters) that they are given. A config of nothing but hardware, plain manifests or seatrial's own kinds needs none.",
		fix:   "Give the file that has the Cluster too.",
	},
	{id: "doc-unknown-field", holds: "Every field of the Cluster, the datacenter, seatrial's own kinds and [plain manifests](config-files.md#fields) is known. In the other kinds of EKS Anywhere and in a datacenter after the one in use, which EKS Anywhere reads leniently, an unknown field is a warning unless reading is strict.", fix: "Correct its name or its indentation, or remove it."},
	{id: "doc-duplicate", holds: "No key of the Cluster or the datacenter is repeated, and no file has its Cluster twice. In seatrial's own kinds, no key or document is repeated with other content, and no CRD is repeated with another spec. One with the same spec is taken once. Any other repeat is a warning unless reading is strict.", fix: "Remove or rename one of them."},
	{id: "doc-left-out", severity: finding.Warning, holds: "All that a directory or an export holds is a part of the config. A kustomization, a Helm template, a CSV that is no inventory, the exported pods of a Deployment and the like are left out.", fix: "Nothing, if it is no part of the config. To have it read all the same, name the file itself."},
	{id: "doc-form", severity: finding.Warning, holds: "A file with kinds of EKS Anywhere is in the plain form that it reads, and text in any file has the quotes that it needs. seatrial also reads CRLF, UTF-16 and comments after `---`. A number or a boolean in quotes is an error in the kinds of EKS Anywhere, and so is text that lacks its quotes in a plain manifest.", fix: "Save it as UTF-8 with LF line ends, and `---` alone on its line."},
}

// strictRoots are the documents in which EKS Anywhere refuses unknown and repeated keys, and
// typedRoots those in which it refuses a value of the wrong type.
var (
	strictRoots = []string{"cluster", "datacenter"}
	typedRoots  = []string{"cluster", "datacenter", "machineConfigs", "templates", "oidcConfigs", "awsIamConfigs", "fluxConfigs"}
)

// asEKSAnywhereReads makes errors of those warnings of the loader for which EKS Anywhere refuses
// the file. The loader itself only warns, so that such a file can still be opened and mended.
func asEKSAnywhereReads(c *clusters.Config, read finding.List) finding.List {
	roots := map[string][]string{"doc-unknown-field": strictRoots, "doc-duplicate": strictRoots, "doc-form": typedRoots}
	file, from := laterDatacenters(c)
	for i, f := range read {
		lenient := f.Rule != "doc-form" && within(f.Path, "datacenter") && f.File == file && f.Line >= from
		if !lenient && slices.ContainsFunc(roots[f.Rule], func(root string) bool { return within(f.Path, root) }) {
			read[i].Severity = finding.Error
		}
	}
	return read
}

// manifestRoots are, for each rule, the documents in which an API server refuses what the loader only warns of.
// The form of a component set does not matter, as only seatrial reads it.
var manifestRoots = map[string][]string{
	"doc-unknown-field": {"others", "configMaps", "componentSets"},
	"doc-form":          {"others", "configMaps"},
}

// asKubernetesReads makes errors of those warnings. Unlike the loader's own errors, a trial can waive them.
func asKubernetesReads(read finding.List) finding.List {
	for i, f := range read {
		if slices.ContainsFunc(manifestRoots[f.Rule], func(root string) bool { return within(f.Path, root) }) {
			read[i].Severity = finding.Error
		}
	}
	return read
}

// laterDatacenters returns the line of its file from which on other datacenters follow the one in use.
// EKS Anywhere reads only the first strictly.
func laterDatacenters(c *clusters.Config) (file string, line int) {
	var places finding.List
	for i, other := range c.Others {
		if other.GetKind() == anywhere.TinkerbellDatacenterConfigKind {
			places = append(places, finding.Finding{Path: index("others", i)})
		}
	}
	if len(places) == 0 {
		return "", math.MaxInt
	}
	file, used := c.Position("datacenter")
	line = math.MaxInt
	for _, place := range c.Locate(places) {
		if place.File == file && place.Line > used {
			line = min(line, place.Line)
		}
	}
	return file, line
}

func oneCluster(p *pass) {
	if p.Cluster != nil || !p.allDocumentsRead() {
		return
	}
	own := len(p.EtcdClusters) + len(p.Workloads) + len(p.Constraints) + len(p.ComponentSets) + len(p.ConfigMaps)
	switch {
	case p.Datacenter != nil:
		p.report("datacenter", "there is a datacenter, and no Cluster").blocking = true
	case len(p.MachineConfigs) > 0:
		p.report("machineConfigs["+p.MachineConfigs[0].Name+"]", "there is a machine config, and no Cluster").blocking = true
	case len(p.Templates) > 0:
		p.report("templates["+p.Templates[0].Name+"]", "there is a template, and no Cluster").blocking = true
	case len(p.OIDCConfigs) > 0:
		p.report("oidcConfigs["+p.OIDCConfigs[0].Name+"]", "there is an OIDCConfig, and no Cluster").blocking = true
	case len(p.AWSIamConfigs) > 0:
		p.report("awsIamConfigs["+p.AWSIamConfigs[0].Name+"]", "there is an AWSIamConfig, and no Cluster").blocking = true
	case len(p.FluxConfigs) > 0:
		p.report("fluxConfigs["+p.FluxConfigs[0].Name+"]", "there is a FluxConfig, and no Cluster").blocking = true
	case p.old != nil:
		p.report("cluster", "the old config has a Cluster, and the new one has none").blocking = true
	case own == 0 && len(p.Others) > 0 && !slices.ContainsFunc(p.Others, isPlain):
		p.report("others[0]", "no document is a Cluster, a Kubernetes object or of one of seatrial's own kinds")
	case own == 0 && len(p.Others) == 0 && p.Hardware == nil && len(p.read.Errors()) == 0:
		p.report("cluster", "the config is empty")
	}
}

// isPlain tells whether a document is an object that means something without a Cluster.
func isPlain(object *unstructured.Unstructured) bool {
	return object.GetKind() != "" && object.GroupVersionKind().Group != anywhere.GroupVersion.Group
}

// allDocumentsRead tells whether a document that is absent was absent from the files too.
func (p *pass) allDocumentsRead() bool {
	return !slices.ContainsFunc(p.unread, func(f finding.Finding) bool { return f.Path == "" })
}

// unreadable tells whether the loader lost a value at, above or below path. What the rules say of
// the empty value in its place would mislead.
func (p *pass) unreadable(path string) bool {
	return slices.ContainsFunc(p.unread, func(f finding.Finding) bool {
		return f.Path != "" && (within(path, f.Path) || within(f.Path, path))
	})
}

func within(path, parent string) bool {
	rest, ok := strings.CutPrefix(path, parent)
	return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

// unread keeps the findings about YAML that could not be loaded.
func unread(read finding.List) finding.List {
	return slices.DeleteFunc(slices.Clone(read), func(f finding.Finding) bool { return f.Rule != "doc-syntax" && f.Rule != "doc-limit" })
}
