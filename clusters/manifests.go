package clusters

import (
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/clusters/internal/yamldoc"
	"github.com/seatrial/seatrial/internal/manifest"
	"github.com/seatrial/seatrial/internal/testcache"
)

// LoadManifests reads Kubernetes objects of any kind, in order. A path is a YAML or JSON file, or a
// directory, of which the .yaml, .yml and .json files are read at any depth and in name order, less
// hidden ones. A List gives its items. A path that holds no object is an error, and so are the
// mistakes in a manifest for which [Load] refuses it.
func LoadManifests(paths ...string) ([]unstructured.Unstructured, error) {
	var read []*file
	var documents []*document
	var found finding.List
	for _, path := range paths {
		before, faults := len(documents), len(found)
		if err := testcache.Reads(path); err != nil {
			return nil, err
		}
		files, err := manifest.FilesBelow(path)
		if err != nil {
			return nil, err
		}
		for _, name := range files {
			f, err := readManifests(name)
			if err != nil {
				return nil, err
			}
			read, documents, found = append(read, f), append(documents, f.documents...), append(found, f.found.Errors()...)
		}
		if len(documents) == before && len(found) == faults {
			return nil, errors.Join(found.Err(), fmt.Errorf("%s holds no manifest", path))
		}
	}
	kinds := catalogueOf(new(Config), documents)
	for _, f := range read {
		f.conform(kinds, false)
	}
	manifests := make([]unstructured.Unstructured, len(documents))
	for i, d := range documents {
		manifests[i] = *d.loaded.(*unstructured.Unstructured)
	}
	found = slices.Concat(found, findingsOf(documents), changedCRDs(manifestsOf(documents)))
	if found.Sort(); found.Err() != nil {
		return nil, found.Err()
	}
	return manifests, nil
}

// readManifests keeps every document untyped, whatever its kind.
func readManifests(path string) (*file, error) {
	f, r := &file{name: path}, &yamldoc.Reader{File: path, Strict: true}
	reader := manifest.Reader{Report: r.ReportProblem, TypedLists: true}
	data, err := reader.Contents(path)
	if err != nil {
		return nil, err
	}
	for node := range reader.Documents(data) {
		for _, item := range reader.Objects(node) {
			f.documents = append(f.documents, decode(r, item, others))
		}
	}
	f.found = r.Findings()
	return f, nil
}
