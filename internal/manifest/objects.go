package manifest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/seatrial/seatrial/internal/suggest"
	"github.com/seatrial/seatrial/internal/textfile"
)

// Object is one object of a file.
type Object struct {
	Kind  string
	Place string // file:line
	File  string
	Line  int
	json  []byte
}

// Decode fills a typed object.
func (o Object) Decode(into any) error {
	if err := json.Unmarshal(o.json, into); err != nil {
		return fmt.Errorf("%s: %s: %w", o.Place, o.Kind, err)
	}
	return nil
}

// Read returns the objects of the given kinds in a file, or in the YAML and JSON
// files directly in a directory. Finding none is an error, and so is a misspelling of one of those kinds.
func Read(path string, kinds ...string) ([]Object, error) {
	names, err := files(path, fs.DirEntry.IsDir, HasExtension)
	if err != nil {
		if absolute, absErr := filepath.Abs(path); absErr == nil && absolute != path {
			return nil, fmt.Errorf("%w (that is %s)", err, absolute)
		}
		return nil, err
	}
	var found []Object
	var misspelt error
	others := sets.New[string]()
	for _, name := range names {
		objects, err := ReadFile(name)
		if err != nil {
			return nil, err
		}
		for _, o := range objects {
			if slices.Contains(kinds, o.Kind) {
				found = append(found, o)
				continue
			}
			others.Insert(o.Kind)
			if i := slices.IndexFunc(kinds, func(kind string) bool { return suggest.Means(o.Kind, kind) }); i >= 0 {
				misspelt = errors.Join(misspelt, fmt.Errorf("%s: unknown kind %s; did you mean %s?", o.Place, o.Kind, kinds[i]))
			}
		}
	}
	if len(found) == 0 && len(others) > 0 {
		return nil, fmt.Errorf("%s holds no %s, only the kinds %q", path, strings.Join(kinds, " or "), sets.List(others))
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("%s holds no %s", path, strings.Join(kinds, " or "))
	}
	return found, misspelt
}

// ReadFile returns all the objects in a file, or else an error for the first problem. It passes
// over a document that is no mapping, since a kustomize patch may lie among an operator's manifests.
func ReadFile(path string) ([]Object, error) {
	data, err := Reader{Large: true}.Contents(path)
	if err != nil {
		return nil, err
	}
	return parse(path, data, false)
}

// Text returns what a stream holds, for [Parse].
func Text(name string, stream io.Reader) (string, error) {
	return textfile.Read(name, stream, maxLargeBytes)
}

// Parse is [ReadFile] for the bytes of a file that a tool may have written. Of a repeated key the last counts, as it does for kubectl.
func Parse(path, data string) ([]Object, error) { return parse(path, data, true) }

func parse(path, data string, lastWins bool) ([]Object, error) {
	var failure error
	r := Reader{Large: true, TypedLists: true, Report: func(p Problem) {
		if failure == nil && (p.Class == Syntax || p.Class == Limit) {
			failure = fmt.Errorf("%s: %w", place(path, p.Line), p)
		}
	}}
	var objects []Object
	for document := range r.Documents(data) {
		for _, node := range r.Objects(document) {
			o, err := newObject(node, path, lastWins)
			if err != nil {
				return nil, cmp.Or(failure, fmt.Errorf("%s: %w", o.Place, err))
			}
			objects = append(objects, o)
		}
	}
	if failure != nil {
		return nil, failure
	}
	return objects, nil
}

// newObject gives an item of a List that is no mapping an Object without a kind.
func newObject(node *yaml.Node, path string, lastWins bool) (o Object, err error) {
	o.Place, o.File, o.Line = place(path, node.Line), path, node.Line
	var fields map[string]any
	if node.Kind == yaml.MappingNode {
		if err := asKubectlReads(node, lastWins); err != nil {
			return o, err
		}
		if err := node.Decode(&fields); err != nil {
			return o, err
		}
	}
	o.Kind, _ = fields["kind"].(string)
	o.json, err = json.Marshal(fields)
	return o, err
}

func place(path string, line int) string {
	if line == 0 {
		return path
	}
	return fmt.Sprintf("%s:%d", path, line)
}
