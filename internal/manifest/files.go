package manifest

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/textfile"
)

// HasExtension reports whether a name ends in .yaml, .yml or .json, in any letter case.
func HasExtension(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name)))
}

// FilesBelow returns the YAML and JSON files at any depth of a directory, in name order and less
// hidden ones. A path that is no directory is returned itself, whatever it is called.
func FilesBelow(path string) ([]string, error) {
	return files(path, isHidden, HasExtension)
}

// AllBelow is [FilesBelow] for files of any name. A link counts as a file, wherever it leads.
func AllBelow(path string) ([]string, error) {
	return files(path, isHidden, func(string) bool { return true })
}

func isHidden(entry fs.DirEntry) bool { return strings.HasPrefix(entry.Name(), ".") }

// files lists the wanted files at path. It neither lists nor enters what is to be skipped.
func files(path string, skip func(fs.DirEntry) bool, wanted func(name string) bool) (names []string, err error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, err
	}
	// The final separator makes the walk enter a path that is a link.
	root := path + string(filepath.Separator)
	err = filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == root:
			return err
		case skip(entry):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case !entry.IsDir() && wanted(name):
			names = append(names, name)
		}
		return nil
	})
	return names, err
}

// Contents returns the bytes of a file for [Reader.Documents]. Of a file that is too large, it
// reads only enough for that to be reported.
func (r Reader) Contents(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return textfile.Read(path, file, r.maxBytes())
}

// ReadBelow returns the objects in the files of [FilesBelow]. Finding none is an error.
func ReadBelow(path string) (objects []Object, err error) {
	names, err := FilesBelow(path)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		found, err := ReadFile(name)
		if err != nil {
			return nil, err
		}
		objects = append(objects, found...)
	}
	if len(objects) == 0 {
		return nil, fmt.Errorf("%s holds no Kubernetes object", path)
	}
	return objects, nil
}
