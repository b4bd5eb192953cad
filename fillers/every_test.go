package fillers_test

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/check"
	"github.com/seatrial/seatrial/clusters/render"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/fillers/fill"
)

// TestEveryFillerShows holds each exported filler to two promises. Deleting it from a test changes
// what that test can see, and a trace credits its writes to its own name and line.
func TestEveryFillerShows(t *testing.T) {
	rows := slices.Concat(clusterRows(t), machineRows(t), workloadRows(t))
	for _, name := range withoutRow(t, rows) {
		t.Errorf("%s has no row; add one to every_*_test.go", name)
	}
	base := apply(t, furnish())
	for _, r := range rows {
		t.Run(r.filler.Origin().Name, func(t *testing.T) {
			if err := r.verify(base); err != nil {
				t.Errorf("%s:%d: %v", filepath.Base(r.file), r.line, err)
			}
		})
	}
}

// WithUnseenAnnotation changes the config, and nothing that comes of it.
func WithUnseenAnnotation() fillers.Filler {
	return fill.Set(func(c *clusters.Config) { c.Datacenter.Annotations = map[string]string{"seen": "no"} })
}

func TestAFillerThatDoesNotShowIsCaught(t *testing.T) {
	base := apply(t, furnish())
	for want, r := range map[string]row{
		"changes nothing that a test can see": at(WithUnseenAnnotation()),
		"changes nothing":                     at(fillers.WithControlPlaneCount(1)),
		"does not render":                     at(fillers.WithControlPlaneCount(3)),
		`want "no such text"`:                 at(fillers.WithControlPlaneCount(3)).decides("no such text"),
		"is called WithOIDCConfig":            at(dex),
	} {
		if err := r.verify(base); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", r.filler.Origin(), err, want)
		}
	}
	missing := withoutRow(t, []row{at(fillers.WithCount(1))})
	if slices.Contains(missing, "WithCount") || !slices.Contains(missing, "WithGithubOwner") || !slices.Contains(missing, "FromFiles") {
		t.Errorf("these are said to have no row: %v", missing)
	}
}

// row is a filler of any type, with the line on which the table has built it.
type row struct {
	filler interface{ Origin() fill.Origin }
	file   string
	line   int

	given   []fillers.Filler
	refusal string
	see     func(*clusters.Config) (any, error)
}

func at(filler interface{ Origin() fill.Origin }) row {
	_, file, line, _ := runtime.Caller(1)
	return row{filler: filler, file: file, line: line, see: renderedAndAssigned}
}

// after prepares the base, so that the filler has something to change.
func (r row) after(fs ...fillers.Filler) row { r.given = fs; return r }

// decides is for a filler that makes the difference between a rendering and an error with that text, either way.
func (r row) decides(refusal string) row { r.refusal = refusal; return r }

// showsIn is for a filler about something that a first rendering rightly does not hold.
func (r row) showsIn(see func(*clusters.Config) (any, error)) row { r.see = see; return r }

func renderedAndAssigned(c *clusters.Config) (any, error) {
	objects, err := render.Objects(c, "")
	assignments, _ := check.Assign(nil, c) // the rendering fails on the same findings
	for i := range assignments {
		assignments[i].Revision = "" // no test can read a filler's value from a digest
	}
	return []any{objects, assignments}, err
}

func (r row) verify(base *clusters.Config) error {
	own := r.filler.Origin()
	if own.File != r.file || own.Line != r.line {
		return fmt.Errorf("the filler is called %s", own)
	}
	without, err := fill.Apply(base, r.given...)
	if err != nil {
		return err
	}
	with, writes, err := fill.Trace(without, r.onWhole())
	if err != nil {
		return err
	}
	for _, write := range writes {
		if by := write.By; by != ntp.Origin() && by != moreManifests.Origin() && (by.Name != own.Name || by.File != own.File || by.Line != own.Line) {
			return fmt.Errorf("a write of %s is traced as %s", own, write)
		}
	}

	before, errBefore := r.see(without)
	after, errAfter := r.see(with)
	switch err := errors.Join(errBefore, errAfter); {
	case r.refusal != "":
		if (errBefore == nil) == (errAfter == nil) || !strings.Contains(err.Error(), r.refusal) {
			return fmt.Errorf("want %q either without the filler or with it, got %v without and %v with", r.refusal, errBefore, errAfter) //nolint:errorlint // one of them may be nil
		}
	case err != nil:
		return fmt.Errorf("the config does not render: %w", err)
	case reflect.DeepEqual(before, after):
		return fmt.Errorf("%s changes nothing that a test can see; it writes %v", own.Name, writes)
	}
	return nil
}

// onWhole applies the filler to the part of a furnished config that it is for.
func (r row) onWhole() fillers.Filler {
	switch f := r.filler.(type) {
	case fillers.MachineFiller:
		return fillers.WithWorkerMachineConfig("md-0", f)
	case fillers.GroupFiller:
		return fillers.WithWorkerNodeGroup("md-0", f)
	case fillers.OIDCFiller:
		return fillers.WithOIDCConfig("dex", f)
	case fillers.AWSIamFiller:
		return fillers.WithAWSIamConfig("iam", f)
	case fillers.FluxFiller:
		return fillers.WithFluxConfig("flux", f)
	case fillers.GithubFiller:
		return fillers.WithFluxConfig("flux", fillers.WithGithubProvider(f))
	case fillers.GitFiller:
		return fillers.WithFluxConfig("flux", fillers.WithGenericGitProvider(f))
	case fillers.EtcdFiller:
		return fillers.WithEtcdCluster("store", f)
	case fillers.WorkloadFiller:
		return fillers.WithWorkload("db", f)
	case fillers.ConstraintFiller:
		return fillers.WithConfigConstraint("rules", f)
	case fillers.ComponentSetFiller:
		return fillers.WithComponentSet("platform", f)
	}
	return r.filler.(fillers.Filler)
}

// withoutRow reads the package's source, and returns the exported functions that return a filler and have no row.
func withoutRow(t *testing.T, rows []row) (names []string) {
	t.Helper()
	paths, _ := filepath.Glob("*.go")
	for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, declaration := range file.Decls {
			if f, ok := declaration.(*ast.FuncDecl); ok && f.Recv == nil && f.Name.IsExported() && f.Type.Results.NumFields() > 0 &&
				strings.Contains(types.ExprString(f.Type.Results.List[0].Type), "Filler") &&
				!slices.ContainsFunc(rows, func(r row) bool { return r.filler.Origin().Name == f.Name.Name }) {
				names = append(names, f.Name.Name)
			}
		}
	}
	return names
}
