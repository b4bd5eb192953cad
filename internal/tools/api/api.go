// Package api finds the Go API that seatrial promises to keep, and judges changes to it.
//
// The promise covers the names that a release's docs show, and the types, fields and methods that a
// program reaches through them. [Compare] type-checks the public packages of two trees, writes down each
// such name with a description of its type, and reports the descriptions that the newer tree lacks.
//
// golang.org/x/exp/apidiff cannot do this job. It judges every exported name, and it takes two generic
// types of another package for equal whatever their type arguments, so that all fillers look alike to it.
package api

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
)

// PublicDirs lists the directories of the packages that users import, relative to the module's root.
func PublicDirs(root string) ([]string, error) {
	sources, err := files(root, func(file string) bool {
		return path.Ext(file) == ".go" && !strings.HasSuffix(file, "_test.go") && isPublic(path.Dir(file))
	})
	var dirs []string
	for _, file := range sources {
		dirs = append(dirs, path.Dir(file))
	}
	slices.Sort(dirs)
	return slices.Compact(dirs), err
}

// isPublic reports whether a directory, relative to the module's root, is for users to import.
func isPublic(dir string) bool {
	parts := strings.Split(dir, "/")
	return !slices.Contains(parts, "internal") &&
		!slices.Contains([]string{"bench", "cmd", "docs", "suites"}, parts[0])
}

// files lists the wanted files below root, with slashes. Like the go command, it leaves out
// testdata and hidden directories.
func files(root string, wanted func(file string) bool) ([]string, error) {
	var found []string
	err := fs.WalkDir(os.DirFS(root), ".", func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && file != "." && (entry.Name() == "testdata" || strings.HasPrefix(entry.Name(), ".")):
			return fs.SkipDir
		case !entry.IsDir() && wanted(file):
			found = append(found, file)
		}
		return nil
	})
	return found, err
}
