// Package manifest reads the YAML that an operator ships: CRDs, roles and webhook configurations.
package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/seatrial/seatrial/internal/suggest"
)

// Document is one object of a file.
type Document struct {
	Kind  string
	Place string // file:line
	json  []byte
}

// Decode fills a typed object.
func (d Document) Decode(into any) error {
	if err := json.Unmarshal(d.json, into); err != nil {
		return fmt.Errorf("%s: %s: %w", d.Place, d.Kind, err)
	}
	return nil
}

// Read returns the documents of the given kinds in a file, or in the YAML and JSON
// files directly in a directory. Finding none is an error, and so is a misspelling of one of those kinds.
func Read(path string, kinds ...string) ([]Document, error) {
	files, err := filesAt(path)
	if err != nil {
		return nil, err
	}
	var found []Document
	var misspelt error
	others := sets.New[string]()
	for _, file := range files {
		docs, err := ReadFile(file)
		if err != nil {
			return nil, err
		}
		for _, doc := range docs {
			if slices.Contains(kinds, doc.Kind) {
				found = append(found, doc)
			} else {
				others.Insert(doc.Kind)
				misspelt = errors.Join(misspelt, doc.resembles(kinds))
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

// resembles returns an error if the document was probably meant to have one of the kinds, and so must not be passed over.
func (d Document) resembles(kinds []string) error {
	for _, kind := range suggest.Near(d.Kind, kinds) {
		// Real kinds are further apart, as RoleBinding is from Role, and a short one such as Rule may be another.
		if levenshtein.ComputeDistance(strings.ToLower(d.Kind), strings.ToLower(kind)) <= min(2, len(kind)/5) {
			return fmt.Errorf("%s: unknown kind %s; did you mean %s?", d.Place, d.Kind, kind)
		}
	}
	return nil
}

func filesAt(path string) ([]string, error) {
	info, err := os.Stat(path)
	if err != nil {
		if absolute, absErr := filepath.Abs(path); absErr == nil && absolute != path {
			return nil, fmt.Errorf("%w (that is %s)", err, absolute)
		}
		return nil, err
	}
	if !info.IsDir() {
		return []string{path}, nil
	}
	entries, err := os.ReadDir(path)
	var files []string
	for _, entry := range entries {
		if !entry.IsDir() && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(entry.Name()))) {
			files = append(files, filepath.Join(path, entry.Name()))
		}
	}
	return files, err
}

// ReadFile returns all the objects in a file.
func ReadFile(path string) ([]Document, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()

	var docs []Document
	for decoder := yaml.NewDecoder(file); ; {
		var node yaml.Node
		if err := decoder.Decode(&node); errors.Is(err, io.EOF) {
			return docs, nil
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if len(node.Content) == 0 || node.Content[0].Kind != yaml.MappingNode {
			continue // an empty document, or a kustomize patch
		}
		place := fmt.Sprintf("%s:%d", path, node.Content[0].Line)
		var object map[string]any
		if err = node.Decode(&object); err == nil {
			docs, err = appendObject(docs, place, object)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", place, err)
		}
	}
}

// appendObject adds an object or, of a List such as kubectl get prints, its items.
func appendObject(docs []Document, place string, object map[string]any) (_ []Document, err error) {
	kind, _ := object["kind"].(string)
	if items, ok := object["items"].([]any); kind == "List" {
		if !ok {
			return nil, errors.New("the List has no items")
		}
		for _, item := range items {
			fields, _ := item.(map[string]any)
			if docs, err = appendObject(docs, place, fields); err != nil {
				return nil, err
			}
		}
		return docs, nil
	}
	encoded, err := json.Marshal(object)
	return append(docs, Document{Kind: kind, Place: place, json: encoded}), err
}
