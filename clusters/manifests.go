package clusters

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/clusters/internal/text"
	"github.com/seatrial/seatrial/clusters/internal/yamldoc"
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
		files, err := manifestFiles(path)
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

func manifestFiles(path string) (files []string, err error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, err
	}
	// The final separator makes the walk enter a path that is a link.
	root := path + string(filepath.Separator)
	err = filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == root:
			return err
		case strings.HasPrefix(entry.Name(), "."):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case !entry.IsDir() && slices.Contains(yamlExtensions, strings.ToLower(filepath.Ext(name))):
			files = append(files, name)
		}
		return nil
	})
	return files, err
}

func readManifests(file string) ([]unstructured.Unstructured, error) {
	in, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	data, err := text.Read(file, in, text.MaxYAMLBytes)
	if err != nil {
		return nil, err
	}
	r := &yamldoc.Reader{File: file, Strict: true}
	var manifests []unstructured.Unstructured
	var read func(*yaml.Node)
	read = func(node *yaml.Node) {
		if items := yamldoc.Field(node, "items"); strings.HasSuffix(yamldoc.Field(node, "kind").Value, "List") && items.Kind == yaml.SequenceNode {
			for _, item := range items.Content {
				read(item)
			}
			return
		}
		var u unstructured.Unstructured
		r.Decode(node, "", &u.Object, false)
		if field := missingIdentity(&u); field != "" {
			r.Report(node.Line, finding.Errorf("doc-syntax", "", "this manifest has no %s, in that letter case and as text; add it, or move the document elsewhere", field))
		}
		manifests = append(manifests, u)
	}
	for _, document := range r.Parse(data) {
		read(document)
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
