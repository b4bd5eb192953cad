package clusters

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/internal/manifest"
	"github.com/seatrial/seatrial/internal/served"
)

// This file tells what lies in a directory without being a part of any cluster's config. None of it
// applies to a file that is named.

var (
	kindName = regexp.MustCompile(`^[A-Z][A-Za-z0-9]{0,62}$`)
	// ownGroups are the API groups of EKS Anywhere, Tinkerbell and seatrial.
	ownGroups = regexp.MustCompile(`eks\.amazonaws\.com(/v|$)|tinkerbell\.org(/v|$)|seatrial\.test(/v|$)`)
	// builtInGroup matches the groups that an API server has without any CRD.
	builtInGroup = regexp.MustCompile(`^(|apps|autoscaling|batch|policy|(rbac\.authorization|flowcontrol\.apiserver|[a-z]+)\.k8s\.io)$`)

	manifestLine = regexp.MustCompile(`(?m)^(\{ *)?apiVersion:|"apiVersion"\s*:|^kind: *[A-Z]\w+\s*^metadata:`)
	// bareAction is a template's action where YAML cannot have one. In quotes or within text it may be a part of a value.
	bareAction    = regexp.MustCompile(`(?m)^\s*(- +)?([^\s#]+: +\[?)?\{[{%]`)
	helmAction    = regexp.MustCompile(`\{\{[^}]*(\.Values|\.Release|\.Chart|include ")`)
	otherProvider = regexp.MustCompile(`^(VSphere|CloudStack|Docker|Nutanix|Snow|AWS)DatacenterConfig$`)
)

// foreign returns why a file is no part of a config, or "" if it may be one.
func (f *file) foreign(around neighbours) string {
	if f.table != nil {
		// A header with most of the required columns is that of an inventory, though of a faulty one.
		const most = 5
		if len(f.table.Columns) >= most || strings.EqualFold(filepath.Base(f.name), "hardware.csv") || breaks(f.found, "csv-limit") {
			return ""
		}
		if len(f.table.Columns) == 0 && breaks(f.found, "csv-syntax") {
			return "it is empty, or is not text"
		}
		return "it does not have the columns of an inventory"
	}
	switch kustomization := around.patches[filepath.Clean(f.name)]; {
	case kustomization != "":
		return "it is a patch of " + kustomization + ", and patches are not applied"
	case slices.ContainsFunc(ancestors(f.name), func(path string) bool { return around.templates[path] }) || f.failsAtHelmAction():
		return "it is a Helm template"
	case f.isOfOtherProvider():
		return "its Cluster is not on bare metal"
	case !breaks(f.found, "doc-syntax") && !breaks(f.found, "doc-limit"):
		return ""
	}
	// A manifest that is broken stays an error. What was never meant to be one does not.
	switch text := beginning(f.text, 8<<20); {
	case ownGroups.MatchString(text) && !onlyComments(text):
		return ""
	case breaks(f.found, "doc-limit"):
		return "it is beyond the limits of a config, and holds none of its kinds"
	case !manifestLine.MatchString(text):
		return "it holds no Kubernetes object"
	case bareAction.MatchString(text):
		return "it is a template that does not parse as YAML"
	}
	return ""
}

// failsAtHelmAction reports whether the file cannot be read because of a line that only Helm understands.
// Such text elsewhere says nothing, as it may be a part of a value.
func (f *file) failsAtHelmAction() bool {
	if !strings.Contains(f.text, "{{") {
		return false
	}
	lines := strings.Split(f.text, "\n")
	return slices.ContainsFunc(slices.Concat(f.found, findingsOf(f.documents)), func(found finding.Finding) bool {
		return found.Rule == "doc-syntax" && found.Line > 0 && found.Line <= len(lines) && helmAction.MatchString(lines[found.Line-1])
	})
}

func (f *file) isOfOtherProvider() bool {
	all := onShelf(f.documents, clusterShelf)
	return len(all) > 0 && !slices.ContainsFunc(all, func(d *document) bool {
		return !otherProvider.MatchString(d.loaded.(*anywhere.Cluster).Spec.DatacenterRef.Kind)
	})
}

// leaveOutForeignDocuments keeps a document without a kind in a file of a config. There it is
// likely to be a part that a stray --- has cut off, and stays an error.
func (f *file) leaveOutForeignDocuments() {
	isConfig := slices.ContainsFunc(f.documents, func(d *document) bool {
		return ownGroups.MatchString(d.kind().Group) && manifest.Field(d.source, "apiVersion").Kind != 0
	})
	f.leaveOutKustomizations()
	f.leaveOutDocuments(toHaveItRead, func(d *document) string {
		if isConfig && d.kind().Kind == "" {
			return ""
		}
		return d.foreign()
	})
}

// leaveOutUndefined is for the repository of a cluster, which also has the resources of all that runs on it.
func (f *file) leaveOutUndefined(kinds *catalogue) {
	f.leaveOutDocuments(toHaveItRead, func(d *document) string {
		group := d.kind().Group
		if !f.inDirectory || d.shelf != others || breaks(d.found, "doc-kind") || ownGroups.MatchString(group) || builtInGroup.MatchString(group) || kinds.definesGroup(group) {
			return ""
		}
		return "the custom resources of other projects are not taken from a cluster's directory without their CRD"
	})
}

// leaveOutSettings drops the files of tools that a pattern such as *.yaml names along with the manifests.
func (f *file) leaveOutSettings() {
	f.leaveOutKustomizations()
	f.leaveOutDocuments("", func(d *document) string {
		group, bare := d.kind().Group, manifest.Field(d.source, "metadata").Kind == 0
		if name := filepath.Base(f.name); bare && (name == "Chart.yaml" || name == "values.yaml") ||
			bare && d.shelf == others && len(d.found) == 0 && !builtInGroup.MatchString(group) && !ownGroups.MatchString(group) {
			return "only Kubernetes objects are read, and those have metadata"
		}
		return ""
	})
}

func (f *file) leaveOutKustomizations() {
	f.leaveOutDocuments("; to have it applied, give the output of kustomize build", func(d *document) string {
		if group := d.kind().Group; group == "kustomize.config.k8s.io" || isKustomization(d.file) && !ownGroups.MatchString(group) && !isBuiltIn(d) {
			return "kustomize is not run"
		}
		return ""
	})
}

func onlyComments(text string) bool {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && line != "---" && line[0] != '#' {
			return false
		}
	}
	return true
}

func breaks(found finding.List, rule string) bool {
	return slices.ContainsFunc(found, func(f finding.Finding) bool { return f.Rule == rule })
}

// foreign returns why a document is no part of a config, or "" if it may be one.
func (d *document) foreign() string {
	has := func(keys ...string) bool { return manifest.Field(d.source, keys...).Kind != 0 }
	version := manifest.Field(d.source, "apiVersion").Value
	group := ""
	if strings.Contains(version, "/") {
		group = groupOf(version)
	}
	switch {
	case ownGroups.MatchString(group):
		return ""
	case !has("metadata") && !isBuiltIn(d) && (d.shelf == others || !has("spec") && version == ""):
		return "only Kubernetes objects are read"
	case strings.HasSuffix(group, ".fluxcd.io") || d.loaded.GetLabels()["app.kubernetes.io/part-of"] == "flux":
		return "Flux does not run here"
	case has("sops"):
		return "encrypted values cannot be read"
	case d.shelf == others && group == "skaffold":
		return "only Kubernetes objects are read"
	}
	return ""
}

// isBuiltIn reports whether a document is of one of Kubernetes' own kinds, and so is meant as an object whatever it lacks.
func isBuiltIn(d *document) bool {
	return d.shelf == others && slices.Contains(served.BuiltIn(), d.kind())
}

func isKustomization(name string) bool {
	return slices.Contains([]string{"kustomization.yaml", "kustomization.yml"}, filepath.Base(name))
}

// neighbours is what the files of a directory say about each other.
type neighbours struct {
	// patches has the kustomization of each patch. A patch looks like an object, but is only a part of one.
	patches map[string]string
	// templates has the directories that hold the templates of a Helm chart.
	templates map[string]bool
}

func neighboursOf(files []*file) neighbours {
	around := neighbours{map[string]string{}, map[string]bool{}}
	for _, f := range files {
		if filepath.Base(f.name) == "Chart.yaml" {
			around.templates[filepath.Join(filepath.Dir(f.name), "templates")] = true
		}
		if !isKustomization(f.name) || len(f.documents) == 0 {
			continue
		}
		for _, key := range []string{"patches", "patchesStrategicMerge", "patchesJson6902"} {
			for _, entry := range manifest.Field(f.documents[0].source, key).Content {
				if path := entry.Value + manifest.Field(entry, "path").Value; path != "" {
					around.patches[filepath.Join(filepath.Dir(f.name), path)] = f.name
				}
			}
		}
	}
	return around
}
