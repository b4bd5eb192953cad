package clusters

import (
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/clusters/internal/yamldoc"
	"github.com/seatrial/seatrial/internal/manifest"
	"github.com/seatrial/seatrial/internal/testcache"
)

// LoadManifests reads Kubernetes objects of any kind, in order. A path is a YAML or JSON file, or a
// directory, of which the .yaml, .yml and .json files are read at any depth and in name order, less
// hidden ones. A List gives its items. A path that holds no object is an error.
func LoadManifests(paths ...string) ([]unstructured.Unstructured, error) {
	var manifests []unstructured.Unstructured
	var errs []error
	for _, path := range paths {
		before, faults := len(manifests), len(errs)
		if err := testcache.Reads(path); err != nil {
			return nil, err
		}
		files, err := manifest.FilesBelow(path)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			found, err := readManifests(file)
			if manifests = append(manifests, found...); err != nil {
				errs = append(errs, err)
			}
		}
		if len(manifests) == before && len(errs) == faults {
			errs = append(errs, fmt.Errorf("%s holds no manifest", path))
		}
	}
	if len(errs) > 0 {
		return nil, errors.Join(errs...)
	}
	return manifests, nil
}

func readManifests(path string) ([]unstructured.Unstructured, error) {
	r := &yamldoc.Reader{File: path, Strict: true}
	file := manifest.Reader{Report: r.ReportProblem, TypedLists: true}
	data, err := file.Contents(path)
	if err != nil {
		return nil, err
	}
	var manifests []unstructured.Unstructured
	for document := range file.Documents(data) {
		for _, node := range file.Objects(document) {
			var u unstructured.Unstructured
			r.Decode(node, "", &u.Object, false)
			if field := missingIdentity(&u); field != "" {
				r.Report(node.Line, finding.Errorf("doc-syntax", "", "this manifest has no %s, in that letter case and as text; add it, or move the document elsewhere", field))
			}
			manifests = append(manifests, u)
		}
	}
	return manifests, r.Findings().Err()
}

func missingIdentity(u *unstructured.Unstructured) string {
	switch {
	case u.GetAPIVersion() == "":
		return "apiVersion"
	case u.GetKind() == "":
		return "kind"
	case u.GetName() == "" && u.GetGenerateName() == "":
		return "metadata.name"
	}
	return ""
}
