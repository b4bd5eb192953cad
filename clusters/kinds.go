package clusters

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/unicode/norm"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/clusters/internal/yamldoc"
	"github.com/seatrial/seatrial/internal/manifest"
	"github.com/seatrial/seatrial/internal/suggest"
)

// shelfFor returns where a document belongs, and reports one that nearly belongs somewhere.
func shelfFor(r *yamldoc.Reader, node *yaml.Node) *shelf {
	kind, version := manifest.Field(node, "kind"), manifest.Field(node, "apiVersion")
	if s := shelfOfKind(kind.Value); s != others {
		want := s.kind.GroupVersion().String()
		if version.Value == want {
			return s
		}
		if !s.meantBy(version.Value) {
			return others
		}
		r.Report(max(version.Line, node.Line), finding.Errorf("doc-api-version", s.path(manifest.Field(node, "metadata", "name").Value)+".apiVersion",
			"the %s has no apiVersion or a wrong one; write apiVersion: %s", s.kind.Kind, want))
		return s
	}
	if kind.Value == "" {
		r.Report(node.Line, missingKind(node))
		return others
	}

	var own, candidates []string
	for _, s := range shelves[:len(shelves)-1] {
		if s.own() {
			own = append(own, s.kind.Kind)
		}
		if s.meantBy(version.Value) {
			candidates = append(candidates, s.kind.Kind)
		}
	}
	plain := norm.NFKC.String(kind.Value)
	near := suggest.Near(plain, candidates)
	if !isOwnGroup(version.Value) { // other groups have kinds of their own, which may be much like one that we know
		near = slices.DeleteFunc(near, func(name string) bool {
			sibling := groupOf(version.Value) == shelfOfKind(name).kind.Group && strings.EqualFold(plain[:1], name[:1])
			return !sibling && !isSlipFor(plain, name)
		})
	}
	switch {
	case len(near) > 0:
		f := finding.Errorf("doc-kind", "", "the kind %q is not known; did you mean %s?", kind.Value, near[0])
		f.Blocking = shelfOfKind(near[0]).kind.Group == anywhere.GroupVersion.Group // the rules judge these kinds
		r.Report(kind.Line, f)
	case isOwnGroup(version.Value):
		r.Report(kind.Line, finding.Errorf("doc-kind", "", "the kind %q is not known; use one of %s", kind.Value, strings.Join(own, ", ")))
	case version.Value == "":
		r.Report(node.Line, finding.Errorf("doc-api-version", "", "the document has a kind and no apiVersion; add one"))
	}
	return others
}

func shelfOfKind(kind string) *shelf {
	for _, s := range shelves {
		if s.kind.Kind == kind {
			return s
		}
	}
	return others
}

// missingKind is an error for what is plainly an object or a part of one, and a warning for any other mapping.
func missingKind(node *yaml.Node) finding.Finding {
	const remedy = "give it one, or remove the --- above it"
	if !slices.ContainsFunc([]string{"apiVersion", "metadata", "spec"}, func(key string) bool { return manifest.Field(node, key).Kind != 0 }) {
		return finding.Warnf("doc-kind", "", "the document has no kind, so it is ignored; %s", remedy)
	}
	f := finding.Errorf("doc-kind", "", "the document has no kind; %s", remedy)
	f.Blocking = groupOf(manifest.Field(node, "apiVersion").Value) == anywhere.GroupVersion.Group
	return f
}

// own tells whether the shelf holds one of seatrial's own kinds.
func (s *shelf) own() bool { return s.kind.Group == v1alpha1.GroupVersion.Group }

// meantBy tells whether an apiVersion, right or wrong, stands for that of the shelf.
// If not, it is that of another project, which may have a kind of the same name.
func (s *shelf) meantBy(version string) bool {
	switch group := groupOf(version); {
	case !strings.Contains(group, "."): // the group of a custom resource has a dot
		return true
	case group == s.kind.Group || isOwnGroup(version):
		return true
	case s.own() && (group == anywhere.GroupVersion.Group || isSlipFor(group[:strings.Index(group, ".")], "seatrial")):
		return true
	}
	return s.kind.Group != "" && len(suggest.Near(version, []string{s.kind.GroupVersion().String()})) > 0
}

// isOwnGroup tells whether an apiVersion has seatrial's group, but for one letter or a swap of two.
func isOwnGroup(version string) bool {
	group, own := strings.ToLower(groupOf(version)), v1alpha1.GroupVersion.Group
	return isSlipFor(group, own) && (len(group) == len(own) && levenshtein.ComputeDistance(group, own) == 2 || levenshtein.ComputeDistance(group, own) < 2)
}

func groupOf(version string) string {
	group, _, _ := strings.Cut(version, "/")
	return group
}

// isSlipFor tells whether text is a word or a misspelling of it. Another first letter makes another
// word, as in the kinds Kluster and VCluster of other projects.
func isSlipFor(text, word string) bool {
	return suggest.Means(text, word) && strings.EqualFold(text[:1], word[:1])
}
