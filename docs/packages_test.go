package docs_test

import (
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"path/filepath"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/internal/tools/api"
)

const modulePath = "github.com/seatrial/seatrial"

// A publicPackage is a package as pkg.go.dev shows it.
type publicPackage struct {
	*doc.Package
	dir      string // relative to the module's root
	fset     *token.FileSet
	examples []*doc.Example
}

func publicPackages(t *testing.T) []publicPackage {
	t.Helper()
	dirs, err := api.PublicDirs("..")
	if err != nil || len(dirs) == 0 {
		t.Fatalf("no public packages: %v", err)
	}
	var packages []publicPackage
	for _, dir := range dirs {
		paths, err := filepath.Glob(filepath.Join("..", dir, "*.go"))
		if err != nil {
			t.Fatal(err)
		}
		sources := map[string]string{}
		for _, path := range paths {
			sources[path] = read(t, path)
		}
		packages = append(packages, parsePackage(t, dir, sources))
	}
	return packages
}

// parsePackage reads a package from the texts of its files, which are keyed by their names.
func parsePackage(t *testing.T, dir string, sources map[string]string) publicPackage {
	t.Helper()
	p := publicPackage{dir: dir, fset: token.NewFileSet()}
	var files []*ast.File
	for name, text := range sources {
		file, err := parser.ParseFile(p.fset, name, text, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		if strings.HasSuffix(name, "_test.go") {
			p.examples = append(p.examples, doc.Examples(file)...)
		} else {
			files = append(files, file)
		}
	}
	var err error
	if p.Package, err = doc.NewFromFiles(p.fset, files, modulePath+"/"+dir); err != nil {
		t.Fatal(err)
	}
	return p
}

// A declaration is a function, a method, a type, or a group of constants or variables.
type declaration struct {
	names    []string
	receiver string // the name of a method's type
	comment  string
	node     ast.Node
}

// declarations lists what the package exports. The methods of unexported types are not among them.
func (p publicPackage) declarations() []declaration {
	var all []declaration
	add := func(consts, vars []*doc.Value, funcs []*doc.Func) {
		for _, group := range [][]*doc.Value{consts, vars} {
			for _, v := range group {
				all = append(all, declaration{names: v.Names, comment: v.Doc, node: v.Decl})
			}
		}
		for _, f := range funcs {
			all = append(all, declaration{names: []string{f.Name}, comment: f.Doc, node: f.Decl})
		}
	}
	add(p.Consts, p.Vars, p.Funcs)
	for _, typ := range p.Types {
		all = append(all, declaration{names: []string{typ.Name}, comment: typ.Doc, node: typ.Decl})
		add(typ.Consts, typ.Vars, typ.Funcs)
		for _, m := range typ.Methods {
			all = append(all, declaration{names: []string{m.Name}, receiver: typ.Name, comment: m.Doc, node: m.Decl})
		}
	}
	return all
}
