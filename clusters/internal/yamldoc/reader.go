// Package yamldoc decodes the documents that package manifest reads into Go types, in a way that
// remembers the source: the line of every field, and all that the types have no place for.
package yamldoc

import (
	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/clusters/internal/abridged"
	"github.com/seatrial/seatrial/internal/manifest"
)

// Reader decodes the documents of one file, and collects what is wrong with it. Its findings never
// quote a value, as any value may be a secret in the wrong place.
type Reader struct {
	File string
	// Strict makes errors of unknown and repeated keys.
	Strict bool
	// UnknownFields counts those that [Reader.Conform] has met in the file.
	UnknownFields int

	found     abridged.Findings
	tolerated map[string]bool
}

// Findings returns what is wrong with the file so far.
func (r *Reader) Findings() finding.List { return r.found.List() }

// Report adds a finding at a line of the file.
func (r *Reader) Report(line int, f finding.Finding) {
	f.Blocking = f.Blocking || f.Rule == "doc-syntax" || f.Rule == "doc-limit" // what was not read cannot be checked
	r.found.Add(f.At(r.File, line))
}

// ReportProblem adds the finding for a problem that a [manifest.Reader] has with the file.
func (r *Reader) ReportProblem(p manifest.Problem) {
	switch p.Class {
	case manifest.Form:
		r.tolerate(p.Line, p.What, p.Remedy)
	case manifest.Limit:
		r.Report(p.Line, finding.Errorf("doc-limit", "", "%v", p))
	default:
		r.Report(p.Line, finding.Errorf("doc-syntax", "", "%v", p))
	}
}

// tolerate warns, the first time it occurs, of a form that is read here but not by EKS Anywhere.
func (r *Reader) tolerate(line int, form, remedy string) { r.tolerateAt("", "", line, form, remedy) }

// tolerateAt is tolerate for the form of a field. It warns once for each document, which root names.
func (r *Reader) tolerateAt(root, path string, line int, form, remedy string) {
	if r.tolerated[root+form] {
		return
	}
	if r.tolerated == nil {
		r.tolerated = map[string]bool{}
	}
	r.tolerated[root+form] = true
	r.Report(line, finding.Warnf("doc-form", path, "%s, which EKS Anywhere would refuse or misread; %s", form, remedy))
}
