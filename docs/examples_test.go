package docs_test

import (
	"errors"
	"fmt"
	"go/ast"
	"go/doc"
	"go/format"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// TestEveryExampleStandsAlone checks the program that pkg.go.dev shows for each example, since a reader
// who copies it has nothing else. Every public package has an example, but for those that only declare kinds.
func TestEveryExampleStandsAlone(t *testing.T) {
	for _, p := range publicPackages(t) {
		if len(p.examples) == 0 && !strings.HasPrefix(p.dir, "clusters/api/") {
			t.Errorf("%s has no example", p.dir)
		}
		for _, example := range p.examples {
			for _, need := range p.needsOf(t, example) {
				t.Errorf("%s: Example%s %s", p.fset.Position(example.Code.Pos()), example.Name, need)
			}
		}
	}
}

func TestExamplesThatNeedMoreAreFound(t *testing.T) {
	for source, want := range map[string]string{
		`import "fmt"; func helper() {}; func Example() { helper(); fmt.Println() }`: "",
		`func Example() { helper() }`:                                      "uses a name from another file, or a dot import",
		`var shared = 1; func Example() { helper(shared) }`:                "uses a name from another file, or a dot import",
		`import . "fmt"; func Example() { Println() }`:                     "uses a name from another file, or a dot import",
		`import "m/internal/x"; func Example() { x.F() }`:                  `imports "m/internal/x", which is not public`,
		"func Example() { println(`testdata/a.yaml`)\n// Output: a\n}":     "reads `testdata/a.yaml`",
		"func Example() {\n// Output: by WithSize (example_test.go:12)\n}": "prints the name of its own file",
	} {
		p := parsePackage(t, "shop", map[string]string{"shop.go": "package shop", "example_test.go": "package shop_test\n" + source})
		if got := strings.Join(p.needsOf(t, p.examples[0]), "; "); got != want {
			t.Errorf("%s\ngot %q, want %q", source, got, want)
		}
	}
}

var (
	privateImport = regexp.MustCompile(`/internal[/"]|/seatrial/suites/`)
	undefinedName = regexp.MustCompile(`^undefined: \w+$`)
	majorVersion  = regexp.MustCompile(`/v([2-9]|\d\d)$`)
)

// needsOf says what an example needs that its program does not have.
func (p publicPackage) needsOf(t *testing.T, example *doc.Example) []string {
	t.Helper()
	if example.Play == nil || usesUndeclared(t, p.fset, example.Play) {
		return []string{"uses a name from another file, or a dot import"}
	}
	var needs []string
	for node := range ast.Preorder(example.Play) {
		switch node := node.(type) {
		case *ast.ImportSpec:
			if privateImport.MatchString(node.Path.Value) {
				needs = append(needs, fmt.Sprintf("imports %s, which is not public", node.Path.Value))
			}
		case *ast.BasicLit:
			// An example without output never runs, so its paths stand for the reader's own files.
			if example.Output != "" && strings.Contains(node.Value, "testdata") {
				needs = append(needs, "reads "+node.Value)
			}
		}
	}
	if strings.Contains(example.Output, "_test.go") {
		needs = append(needs, "prints the name of its own file")
	}
	return needs
}

// usesUndeclared reports whether a program uses a name that it neither declares nor takes from a package.
// Package doc does not look for one if the example is the only one in its file.
func usesUndeclared(t *testing.T, fset *token.FileSet, program *ast.File) bool {
	t.Helper()
	var text strings.Builder
	if err := format.Node(&text, fset, program); err != nil {
		t.Fatal(err)
	}
	file, err := parser.ParseFile(fset, "", text.String(), parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	var problems []string
	config := types.Config{Importer: emptyPackages{}, Error: func(err error) {
		if problem, ok := errors.AsType[types.Error](err); ok {
			problems = append(problems, problem.Msg)
		}
	}}
	_, _ = config.Check("main", fset, []*ast.File{file}, nil) // it gives every error to config.Error
	return slices.ContainsFunc(problems, undefinedName.MatchString)
}

// emptyPackages imports any package as one that declares nothing, which is quick.
type emptyPackages struct{}

func (emptyPackages) Import(importPath string) (*types.Package, error) {
	p := types.NewPackage(importPath, path.Base(majorVersion.ReplaceAllString(importPath, "")))
	p.MarkComplete()
	return p, nil
}
