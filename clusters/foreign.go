package clusters

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/internal/manifest"
)

// This file tells what lies in a directory without being a part of any cluster's config. None of it
// applies to a file that is named.

var (
	kindName = regexp.MustCompile(`^[A-Z][A-Za-z0-9]{0,62}$`)
	// ownGroups are the API groups of EKS Anywhere, Tinkerbell and seatrial.
	ownGroups = regexp.MustCompile(`eks\.amazonaws\.com(/v|$)|tinkerbell\.org(/v|$)|seatrial\.test(/v|$)`)
	// builtInGroup matches the groups that an API server has without any CRD.
	builtInGroup = regexp.MustCompile(`^([a-z]*|(rbac\.authorization|flowcontrol\.apiserver|[a-z]+)\.k8s\.io)$`)

	manifestLine = regexp.MustCompile(`(?m)^apiVersion:`)
	helmAction   = regexp.MustCompile(`\{\{[^}]*(\.Values|\.Release|\.Chart|include ")|\{\{-\s*(if|range|with|end)\b.*\}\}\n(apiVersion|---)`)
)

// foreign returns why a file is no part of a config, or "" if it may be one. patches are those of [patchesOf].
func (f *file) foreign(patches map[string]string) string {
	if f.table != nil {
		// A header with most of the required columns is that of an inventory, though of a faulty one.
		const most = 5
		if len(f.table.Columns) >= most || strings.EqualFold(filepath.Base(f.name), "hardware.csv") || breaks(f.found, "csv-limit") {
			return ""
		}
		return "it does not have the columns of an inventory"
	}
	if kustomization := patches[filepath.Clean(f.name)]; kustomization != "" {
		return "it is a patch of " + kustomization + ", and patches are not applied"
	}
	unread := breaks(f.found, "doc-syntax") || breaks(f.found, "doc-limit")
	switch faulty := unread || slices.ContainsFunc(f.documents, func(d *document) bool { return len(d.found.Errors()) > 0 }); {
	case faulty && helmAction.MatchString(f.text):
		return "it is a Helm template"
	case !unread:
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
	case strings.Contains(text, "{{") || strings.Contains(text, "{%"):
		return "it is a template that does not parse as YAML"
	}
	return ""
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
	case group == "kustomize.config.k8s.io" || isKustomization(d.file):
		return "kustomize is not run"
	case !has("metadata") && (d.shelf == others || !has("spec") && version == ""):
		return "only Kubernetes objects are read"
	case strings.HasSuffix(group, ".fluxcd.io") || d.loaded.GetLabels()["app.kubernetes.io/part-of"] == "flux":
		return "Flux does not run here"
	case d.shelf != others || breaks(d.found, "doc-kind") || builtInGroup.MatchString(group):
		return ""
	}
	return "the custom resources of other projects are not taken from a directory"
}

func isKustomization(name string) bool {
	return slices.Contains([]string{"kustomization.yaml", "kustomization.yml"}, filepath.Base(name))
}

// patchesOf returns the files that kustomizations use as patches, each with its kustomization.
// A patch looks like an object, but is only a part of one.
func patchesOf(files []*file) map[string]string {
	patches := map[string]string{}
	for _, f := range files {
		if !isKustomization(f.name) || len(f.documents) == 0 {
			continue
		}
		for _, key := range []string{"patches", "patchesStrategicMerge", "patchesJson6902"} {
			for _, entry := range manifest.Field(f.documents[0].source, key).Content {
				if path := entry.Value + manifest.Field(entry, "path").Value; path != "" {
					patches[filepath.Join(filepath.Dir(f.name), path)] = f.name
				}
			}
		}
	}
	return patches
}
