// Package manifest is the one reader of Kubernetes manifests. Whether a file holds a cluster config,
// an operator's CRDs or a golden snapshot, it comes to the same objects however it was saved, and
// each problem in it has a line.
//
// A [Reader] turns the bytes into text, cuts that into documents, parses each by itself, expands
// aliases within a budget, and takes Lists apart. It gives YAML nodes, which know their lines.
// [Read] and [ReadFile] build on it for callers that only want the objects, or else an error.
package manifest

import "go.yaml.in/yaml/v3"

// Reader splits one YAML or JSON file into documents and objects.
type Reader struct {
	// Report is called with each problem. It must be set.
	Report func(Problem)
	// Large lifts the limits that suit a config written by hand. Generated files, such as a bundle
	// of CRDs, can exceed those. What aliases may add to a file stays limited.
	Large bool
	// TypedLists makes a List of every kind that ends in List and has items, such as ServiceList.
	TypedLists bool
	// Bulk, if set, tells the objects of which a file may have very many, because the caller keeps
	// nothing of their trees. They do not count towards the limits on keys and values, and the file may
	// have [MaxBulkBytes]. A long List is then parsed an item at a time, and comes as many Lists of one item.
	Bulk func(object *yaml.Node) bool
}

// Problem is something wrong with a file. It never quotes a value, as any value may be a secret.
type Problem struct {
	Line         int // 0 for the whole file
	Class        Class
	What, Remedy string
}

// Class says what a problem means for the reading of the file.
type Class int

// The classes of problems.
const (
	Syntax   Class = iota // a document, or the whole file, cannot be read
	Limit                 // the file is too large or too deep, so some of it is not read
	NoObject              // a document is a list or a single value, and is left out
	Form                  // all is read, but stricter programs refuse or misread this form
)

// Error returns what is wrong and how to mend it.
func (p Problem) Error() string { return p.What + "; " + p.Remedy }

func (r Reader) report(line int, class Class, what, remedy string) {
	r.Report(Problem{Line: line, Class: class, What: what, Remedy: remedy})
}
