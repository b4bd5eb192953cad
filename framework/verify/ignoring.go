package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/runtime"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/seatrial/seatrial/framework/internal/engine/checks"
	"github.com/seatrial/seatrial/framework/internal/object/diff"
	"github.com/seatrial/seatrial/framework/internal/object/fieldpath"
	"github.com/seatrial/seatrial/framework/internal/object/normalize"
	"github.com/seatrial/seatrial/internal/suggest"
)

// Ignoring names fields that rightly differ, such as a generated password. The object is a kind, or
// "Kind/name". The paths are written as a failure shows them; with none, the whole object is left out.
// A kind, name or path that matches nothing, at any time in the trial or its side trials, fails the check.
//
//	verify.Ignoring("Secret/credentials", "data[password]")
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
	return strings.EqualFold(wantKind, kind) && (!named || normalize.Text(wantName) == normalize.Text(name))
}

// ignores is asked about a field, or with an empty path about the whole object.
func (o options) ignores(obj *unstructured.Unstructured, path string) bool {
	return o.ignoresIn(obj.GetKind(), normalize.Name(obj), path)
}

func (o options) ignoresIn(kind, name, path string) bool {
	return slices.ContainsFunc(o.ignored, func(e *exemption) bool {
		return e.covers(kind, name) &&
			(len(e.paths) == 0 || slices.ContainsFunc(e.paths, func(parent string) bool { return diff.Under(path, parent) }))
	})
}

// sightings holds the objects that a check has seen in its side trials, which run at the same time.
type sightings struct {
	mu      sync.Mutex
	objects objects
}

func (o options) saw(state objects) {
	if len(o.ignored) > 0 {
		o.seen.mu.Lock()
		defer o.seen.mu.Unlock()
		o.seen.objects = append(o.seen.objects, state...)
	}
}

// unmatched returns an error for each exemption that names nothing.
func (o options) unmatched(ctx context.Context, s checks.Subject, failed bool) error {
	if len(o.ignored) == 0 {
		return nil
	}
	scheme := s.Test().Scheme()
	seen := slices.Concat(o.seen.objects, given(s), written(s.Operator().Writes()))
	if o.checkNames(scheme, seen) == nil {
		return nil
	}
	all, err := s.Cluster().Inventory(ctx) // what is in the trial is no mistake, even if the check does not look at it
	if err != nil && failed {
		return nil // the check's own error says why
	}
	return cmp.Or(err, o.checkNames(scheme, append(seen, all...)))
}

func (o options) checkNames(scheme *runtime.Scheme, seen objects) error {
	var errs []error
	for _, e := range o.ignored {
		if e.matched.Load() {
			continue
		}
		if err := e.check(scheme, seen); err != nil {
			errs = append(errs, fmt.Errorf("verify.Ignoring(%q): %w", e.object, err))
		} else {
			e.matched.Store(true)
		}
	}
	if len(errs) > 0 {
		return unmatchedError{errors.Join(errs...)}
	}
	return nil
}

// unmatchedError is a mistake of the test, which must show even if the check has nothing to look at.
type unmatchedError struct{ error }

func (e *exemption) check(scheme *runtime.Scheme, seen objects) error {
	kind, name, _ := strings.Cut(e.object, "/")
	kinds, names := sets.New[string](), sets.New[string]()
	var paths fieldpath.Index
	found := false
	for _, obj := range seen {
		kinds.Insert(obj.GetKind())
		if strings.EqualFold(kind, obj.GetKind()) {
			names.Insert(normalize.Name(obj))
		}
		if e.covers(obj.GetKind(), normalize.Name(obj)) {
			found = true
			paths.Add(obj.Object, scheme.AllKnownTypes()[obj.GroupVersionKind()])
			paths.Add(normalize.Object(obj, normalize.Everything).Object, nil)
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

func choices(name string, all sets.Set[string]) string {
	return cmp.Or(suggest.Hint(name, sets.List(all)), ", only "+strings.Join(sets.List(all), ", "))
}
