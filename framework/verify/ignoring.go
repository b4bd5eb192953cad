package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/seatrial/seatrial/framework/internal/object/diff"
	"github.com/seatrial/seatrial/framework/internal/object/fieldpath"
	"github.com/seatrial/seatrial/framework/internal/object/normalize"
	"github.com/seatrial/seatrial/framework/verify/internal/compare"
	"github.com/seatrial/seatrial/internal/suggest"
)

// Ignoring names fields that rightly differ. That is rarely needed, as the checks learn what is generated. The object is a
// kind, or "Kind/name". The paths are written as a failure shows them, and may end in an entry of a config file. With none, the whole object is left out.
// A kind, name or path that matches nothing, at any time in the trial or its side trials, fails the check.
//
//	verify.Ignoring("ConfigMap/db", "data[my.cnf][mysqld.server-id]")
func Ignoring(object string, paths ...string) Option {
	e := &exemption{object: object, paths: slices.Clone(paths)}
	return func(o *options) { o.ignored = append(o.ignored, e) }
}

type exemption struct {
	object string
	paths  []string
	// matched is set once a check has found all that it names. The other checks that share it need not.
	matched atomic.Bool
}

func (e *exemption) covers(kind, name string) bool {
	wantKind, wantName, named := strings.Cut(e.object, "/")
	return strings.EqualFold(wantKind, kind) && (!named || compare.Text(wantName) == compare.Text(name))
}

// ignores is asked about a field of an object or, with an empty path, about the whole.
func (o options) ignores(kind, name, path string) bool {
	return slices.ContainsFunc(o.ignored, func(e *exemption) bool {
		return e.covers(kind, name) &&
			(len(e.paths) == 0 || slices.ContainsFunc(e.paths, func(parent string) bool { return diff.Under(path, parent) }))
	})
}

// ignoresDifference is also true for the pods and claims of a workload that is ignored as a whole.
func (o options) ignoresDifference(d compare.Difference) bool {
	return o.ignores(d.Kind, d.Name, d.Field) || o.ignores(d.Of.Kind, d.Of.Name, "")
}

// wrote reports whether any of the changes is to an object that the check looks at.
func (o options) wrote(changes []change) bool {
	return slices.ContainsFunc(changes, func(c change) bool { return !o.ignores(c.Kind.Kind, c.name, "") })
}

// unmatched returns an error for each exemption that names nothing.
func (l *lab) unmatched(ctx context.Context, failed bool) error {
	if len(l.ignored) == 0 {
		return nil
	}
	s := l.subject
	scheme := s.Test().Scheme()
	seen := slices.Concat(l.sighted(), given(s), written(s.Operator().Writes()))
	if l.checkNames(scheme, seen) == nil {
		return nil
	}
	all, err := s.Cluster().Inventory(ctx) // what is in the trial is no mistake, even if the check does not look at it
	if err != nil && failed {
		return nil // the check's own error says why
	}
	return cmp.Or(err, l.checkNames(scheme, append(seen, all...)))
}

func (l *lab) checkNames(scheme *runtime.Scheme, seen objects) error {
	var errs []error
	for _, e := range l.ignored {
		if e.matched.Load() {
			continue
		}
		if err := e.check(scheme, l.baseline().model, seen); err != nil {
			errs = append(errs, fmt.Errorf("verify.Ignoring(%q): %w", e.object, err))
		} else {
			e.matched.Store(true)
		}
	}
	return errors.Join(errs...)
}

func (e *exemption) check(scheme *runtime.Scheme, model *compare.Model, seen objects) error {
	kind, name, _ := strings.Cut(e.object, "/")
	kinds, names := sets.New[string](), sets.New[string]()
	var paths fieldpath.Index
	found := false
	for _, obj := range seen {
		kinds.Insert(obj.GetKind())
		shown := model.Renamed(compare.Item{Kind: obj.GetKind(), Name: compare.Timeless(compare.Name(obj)), Fields: obj.Object})
		if strings.EqualFold(kind, obj.GetKind()) {
			names.Insert(shown.Name)
		}
		if e.covers(obj.GetKind(), shown.Name) {
			found = true
			paths.Add(obj.Object, scheme.AllKnownTypes()[obj.GroupVersionKind()])
			paths.Add(normalize.Object(obj, normalize.Everything).Object, nil)
			paths.Add(shown.Fields, nil)
			addEntries(&paths, compare.Decoded(obj))
		}
	}
	switch {
	case len(names) == 0:
		return fmt.Errorf("the trial has had no object of the kind %q%s", kind, choices(kind, kinds))
	case !found:
		return fmt.Errorf("the trial has had no %s named %q%s", kind, name, choices(name, names))
	}
	var errs []error
	for _, path := range e.paths {
		errs = append(errs, paths.Check(path))
	}
	return errors.Join(errs...)
}

// addEntries adds the keys of the config files in a ConfigMap or a Secret.
func addEntries(paths *fieldpath.Index, obj *unstructured.Unstructured) {
	data, _ := obj.Object["data"].(map[string]any)
	for file, text := range data {
		for key := range compare.Entries(obj.GetKind(), "data["+file+"]", text) {
			paths.AddPath("data", "["+file+"]", "["+key+"]")
		}
	}
}

func choices(name string, all sets.Set[string]) string {
	return cmp.Or(suggest.Hint(name, sets.List(all)), ", only "+strings.Join(sets.List(all), ", "))
}
