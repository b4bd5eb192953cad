package configfile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
	"github.com/seatrial/seatrial/internal/suggest"
)

// reach refuses a constraint with an entry that can apply to nothing in the parsed files.
func (r *rules) reach(all files) error {
	var managed []*file
	var opaque []string
	for _, f := range all.sorted() {
		if f.doc != nil {
			managed = append(managed, f)
		} else {
			opaque = append(opaque, f.name)
		}
	}
	for _, key := range r.Keys {
		if i := slices.IndexFunc(opaque, func(name string) bool { return suggest.Slip(key, name) }); i >= 0 && all[key] == nil {
			return r.fail(fmt.Errorf("keys: there is no file %q; did you mean %q?", key, opaque[i]))
		}
	}
	for _, list := range []struct {
		field string
		names []string
	}{{"schema", r.schema.Names()}, {"static", r.Static}, {"dynamic", r.Dynamic}, {"immutable", r.Immutable}} {
		for _, name := range list.names {
			if err := reachAny(managed, name); err != nil {
				return r.fail(fmt.Errorf("%s: %w", list.field, err))
			}
		}
	}
	return nil
}

// reachAny returns the first file's reason if no file can have a parameter of that name.
func reachAny(managed []*file, name string) error {
	var first error
	for _, f := range managed {
		err := f.doc.Reach(name)
		if err == nil {
			return nil
		}
		first = cmp.Or(first, fmt.Errorf("file %q: %w", f.name, err))
	}
	return first
}

// flatSchema refuses an entry that describes a map, for a format that has none.
func (r *rules) flatSchema() error {
	for _, name := range r.schema.Names() {
		if inner, nests := r.schema.Nests(name); nests {
			return fmt.Errorf("schema: %s: it describes a map, and %s has none; give each parameter one name, such as %s.%s", name, r.Format, name, cmp.Or(inner, "KEY"))
		}
	}
	return nil
}

// maxNearMisses bounds how many removals of absent names are held against all the names of a file.
const maxNearMisses = 100

// nearMiss refuses the removal of a name that is absent, if it is a slip for one that would stay.
func (r *rules) nearMiss(doc param.Document, updates map[string]*string) error {
	var absent []string
	updated := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(updates)) {
		if updated[r.format.Fold(name)] = true; updates[name] == nil && len(absent) < maxNearMisses && doc.Reach(name) == nil && doc.Find(name) == nil {
			absent = append(absent, name)
		}
	}
	if len(absent) == 0 {
		return nil
	}
	for _, path := range doc.Root().Paths() {
		for length := range path {
			present := strings.Join(path[:length+1], ".")
			folded := r.format.Fold(present)
			if updated[folded] {
				break
			}
			for _, name := range absent {
				if typed := r.format.Fold(name); isSlip(typed, folded) || length > 0 && typed == path[length] {
					return param.Errorf(0, name, "there is nothing of this name to remove; did you mean %.200q?", present)
				}
			}
		}
	}
	return nil
}

// isSlip leaves out names whose last part is too short to tell.
func isSlip(typed, meant string) bool {
	last, longer := typed[strings.LastIndexAny(typed, ". ")+1:], len(typed)-len(meant)
	return len(last) > 3 && len(typed) < 200 && -1 <= longer && longer <= 1 && suggest.Slip(typed, meant)
}
