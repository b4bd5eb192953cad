package main

import (
	"embed"
	"fmt"
	"go/build"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// The starters are packages of this module too, so their tests run with all the others.
//
//go:embed starter
var starter embed.FS

// newFile is one that init writes.
type newFile struct {
	path, content string
	mode          fs.FileMode
}

func starterFiles(dir string, ginkgo bool) ([]newFile, error) {
	clause := "package cluster_test"
	if neighbours, _ := build.ImportDir(dir, 0); neighbours.Name != "" { // the name is set despite most errors
		clause = "package " + neighbours.Name + "_test"
	}
	test := "cluster_test.go"
	if ginkgo {
		test = "ginkgo/" + test
	}
	adapt := strings.NewReplacer("package cluster_test", clause, `"../`, `"`)
	var files []newFile
	for _, name := range []string{"cluster.yaml", "hardware.csv", test} {
		content, err := starter.ReadFile("starter/" + name)
		if err != nil {
			return nil, err
		}
		file := newFile{filepath.Join(dir, path.Base(name)), adapt.Replace(string(content)), 0o644}
		if name == "hardware.csv" {
			file.mode = 0o600 // it is going to hold passwords
		}
		files = append(files, file)
	}
	return files, nil
}

var unfitForFileName = regexp.MustCompile(`[^A-Za-z0-9_.]+`)

// workflowFile is for the module that dir is in, or that dir is going to be. GitHub looks for it at the root of the repository.
func workflowFile(dir string) (newFile, error) {
	module, _ := above(dir, "go.mod")
	root, _ := above(module, ".git")
	// Both are absolute, unless there is no working directory.
	within, err := filepath.Rel(root, module)
	if err != nil {
		return newFile{}, err
	}
	// GitHub would expand the first, and refuses the second in the key of a cache.
	if strings.Contains(within, "${{") || strings.Contains(within, ",") {
		return newFile{}, fmt.Errorf("a workflow cannot name the module's directory %q, which has ${{ or a comma", within)
	}
	name := "seatrial-nightly.yml"
	if within != "." {
		name = "seatrial-nightly-" + unfitForFileName.ReplaceAllString(within, "-") + ".yml"
	}
	content, err := starter.ReadFile("starter/nightly.yml")
	adapted := strings.Replace(string(content), `MODULE: "."`, "MODULE: "+strconv.Quote(filepath.ToSlash(within)), 1)
	return newFile{shortened(filepath.Join(root, ".github", "workflows", name)), adapted, 0o644}, err
}

// shortened returns a path below the working directory as a person would type it.
func shortened(path string) string {
	here, _ := os.Getwd()
	if short, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(short) {
		return short
	}
	return path
}

// above returns the nearest directory, from dir upwards, that has an entry of that name. Without one it returns dir itself.
func above(dir, name string) (found string, ok bool) {
	dir, _ = filepath.Abs(dir) // without a working directory, there is nothing above it either
	for at, previous := dir, ""; at != previous; previous, at = at, filepath.Dir(at) {
		if _, err := os.Stat(filepath.Join(at, name)); err == nil {
			return at, true
		}
	}
	return dir, false
}
