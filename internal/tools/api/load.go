package api

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A module is the type-checked public packages of a tree, and those of its own that they import.
type module struct {
	path     string
	packages map[string]*types.Package // by import path
	others   types.Importer            // of the standard library and the dependencies
}

// A listing is what "go list" says about a package.
type listing struct {
	ImportPath, Dir, Export string
	GoFiles, Imports        []string
	Module                  struct {
		Path string
		Main bool
	}
}

// load checks the module's own declarations from source, and takes its dependencies from Go's build
// cache. So it compiles nothing of the module, which a tree in a new directory would need every time.
func load(root string) (*module, error) {
	dirs, err := PublicDirs(root)
	if err != nil {
		return nil, err
	}
	if len(dirs) == 0 {
		return nil, fmt.Errorf("%s has no public packages", root)
	}
	for i, dir := range dirs {
		dirs[i] = "./" + dir
	}
	all, err := list(root, "-deps", dirs)
	if err != nil {
		return nil, err
	}
	own := slices.DeleteFunc(all, func(p listing) bool { return !p.Module.Main })
	fset := token.NewFileSet()
	others, err := dependencies(root, fset, own)
	if err != nil {
		return nil, err
	}
	m := &module{path: own[0].Module.Path, packages: map[string]*types.Package{}, others: others}
	for _, p := range own { // "go list -deps" puts a package after those that it imports
		if m.packages[p.ImportPath], err = m.check(fset, p); err != nil {
			return nil, err
		}
	}
	return m, nil
}

// dependencies returns an importer of the packages that those in own import from other modules.
func dependencies(root string, fset *token.FileSet, own []listing) (types.Importer, error) {
	imports := []string{"unsafe"} // with no argument at all, "go list" would list the current directory
	for _, p := range own {
		imports = append(imports, p.Imports...)
	}
	imports = slices.DeleteFunc(imports, func(path string) bool {
		return slices.ContainsFunc(own, func(p listing) bool { return p.ImportPath == path })
	})
	slices.Sort(imports)
	compiled, err := list(root, "-export", slices.Compact(imports))
	if err != nil {
		return nil, err
	}
	exports := map[string]string{}
	for _, p := range compiled {
		exports[p.ImportPath] = p.Export
	}
	return importer.ForCompiler(fset, "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) }), nil
}

func (m *module) check(fset *token.FileSet, p listing) (*types.Package, error) {
	var parsed []*ast.File
	for _, name := range p.GoFiles {
		file, err := parser.ParseFile(fset, filepath.Join(p.Dir, name), nil, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		parsed = append(parsed, file)
	}
	config := types.Config{Importer: m, IgnoreFuncBodies: true}
	return config.Check(p.ImportPath, fset, parsed, nil)
}

// Import makes the module a [types.Importer].
func (m *module) Import(path string) (*types.Package, error) {
	if p := m.packages[path]; p != nil {
		return p, nil
	}
	return m.others.Import(path)
}

// owns reports whether an object is declared in the module.
func (m *module) owns(object types.Object) bool {
	return object.Pkg() != nil && m.packages[object.Pkg().Path()] != nil
}

// dir returns the directory of one of the module's packages, relative to its root.
func (m *module) dir(p *types.Package) string { return strings.TrimPrefix(p.Path(), m.path+"/") }

func list(root, flag string, packages []string) ([]listing, error) {
	cmd := exec.Command("go", append([]string{"list", "-json=ImportPath,Dir,Export,GoFiles,Imports,Module", flag}, packages...)...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stderr = root, &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("go list in %s: %w\n%s", root, err, &stderr)
	}
	var listed []listing
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var p listing
		if err := decoder.Decode(&p); err != nil {
			return nil, fmt.Errorf("go list in %s: %w", root, err)
		}
		listed = append(listed, p)
	}
	return listed, nil
}

// imports reports whether any package of the module imports one directly.
func (m *module) imports(other *types.Package) bool {
	for _, own := range m.packages {
		if slices.Contains(own.Imports(), other) {
			return true
		}
	}
	return false
}
