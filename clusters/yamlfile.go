package clusters

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/clusters/internal/abridged"
	"github.com/seatrial/seatrial/clusters/internal/inventory"
	"github.com/seatrial/seatrial/clusters/internal/yamldoc"
	"github.com/seatrial/seatrial/internal/manifest"
	"github.com/seatrial/seatrial/internal/suggest"
)

// readDocuments reads a YAML or JSON file.
func (l Loader) readDocuments(name, data string) *file {
	f, r := &file{name: name, text: data}, &yamldoc.Reader{File: name, Strict: l.Strict}
	empty := true
	for node := range readerOf(data, r.ReportProblem).Documents(data) {
		empty = false
		items := objectsOf(node, r.ReportProblem)
		f.emptyList = f.emptyList || len(items) == 0
		for _, item := range items {
			if inventory.Holds(item) {
				f.objects.Add(r, item)
				continue
			}
			// Each document has a reader of its own, so that its findings can go with it to a Config of a fleet.
			own := &yamldoc.Reader{File: name, Strict: l.Strict}
			if kind := manifest.Field(item, "kind"); manifest.Field(item, "items").Kind == yaml.SequenceNode && suggest.Slip(kind.Value, "List") {
				own.Report(kind.Line, finding.Errorf("doc-kind", "", "the kind %q is not known; did you mean List?", kind.Value))
			}
			d := decode(own, item, shelfFor(own, item))
			d.found, f.documents = own.Findings(), append(f.documents, d)
		}
	}
	if empty && len(r.Findings().Errors()) == 0 {
		r.Report(0, finding.Errorf("doc-syntax", "", "the file holds no document; check that it is the right one, and was saved"))
	}
	f.found, f.listsHardware = r.Findings(), len(f.objects.Rows) > 0
	if f.objects.Count == 0 && !strings.Contains(beginning(data, len(data)), "eks.amazonaws.com/v1alpha1") {
		f.readAsKubectlDoes()
	}
	// In a file of nothing but hardware, what could not be read is machines, and no document that a rule would miss.
	if len(f.found) > 0 && strings.Contains(data, "tinkerbell.org/v1alpha1") &&
		!strings.Contains(data, anywhere.GroupVersion.String()) && !strings.Contains(data, v1alpha1.GroupVersion.String()) {
		for i := range f.found {
			if f.found[i].Blocking {
				f.found[i].Path = inventory.Path
			}
		}
	}
	return f
}

// readAsKubectlDoes is for a file that EKS Anywhere never gets. kubectl takes any line ends, separators and Lists.
func (f *file) readAsKubectlDoes() {
	f.found = slices.DeleteFunc(f.found, func(found finding.Finding) bool { return found.Rule == "doc-form" })
	for _, d := range f.documents {
		for i := range d.found {
			d.found[i].Message = strings.Replace(d.found[i].Message, "which EKS Anywhere would", "which Kubernetes would", 1)
		}
	}
}

// readerOf returns the reader for a file, with the limits that suit it.
func readerOf(data string, report func(manifest.Problem)) manifest.Reader {
	r := manifest.Reader{Report: report}
	if mentionsHardware(data) {
		r.Bulk = inventory.Holds
	}
	return r
}

// objectsOf returns the items of a List, or else the document itself. EKS Anywhere reads no List,
// which is worth a warning only if it is meant to: nobody gives it an export, or Hardware objects.
func objectsOf(node *yaml.Node, report func(manifest.Problem)) []*yaml.Node {
	var forms []manifest.Problem
	r := manifest.Reader{
		TypedLists: true,
		Report: func(p manifest.Problem) {
			if p.Class == manifest.Form {
				forms = append(forms, p)
			} else {
				report(p)
			}
		},
	}
	items := r.Objects(node)
	if len(forms) > 0 && !isExport(node) && slices.ContainsFunc(items, func(item *yaml.Node) bool { return !isExport(item) && !inventory.Holds(item) }) {
		report(forms[0])
	}
	return items
}

// isExport reports whether an object or a List has the metadata that only an API server gives it.
func isExport(node *yaml.Node) bool {
	return slices.ContainsFunc([]string{"resourceVersion", "uid", "creationTimestamp", "generation"}, func(key string) bool {
		return manifest.Field(node, "metadata", key).Kind != 0
	})
}

// findingsOf returns the findings of documents. Those of each file are abridged, and name each form once.
// A warning that has a path stays, since package check may make an error of it for that document.
func findingsOf(documents []*document) (found finding.List) {
	byFile, forms := map[string]*abridged.Findings{}, map[[2]string]bool{}
	for _, d := range documents {
		for _, f := range d.found {
			if form, _, _ := strings.Cut(f.Message, ";"); f.Rule == "doc-form" && f.Path == "" {
				if forms[[2]string{d.file, form}] {
					continue
				}
				forms[[2]string{d.file, form}] = true
			}
			if byFile[d.file] == nil {
				byFile[d.file] = new(abridged.Findings)
			}
			byFile[d.file].Add(f)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byFile)) {
		found = append(found, byFile[name].List()...)
	}
	return found
}
