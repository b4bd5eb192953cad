package configfile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/seatrial/seatrial/internal/suggest"
)

// reach refuses a constraint with an entry that can apply to nothing in the parsed files.
func (r *rules) reach(all files) error {
	opaque := slices.DeleteFunc(slices.Sorted(maps.Keys(all)), r.manages)
	for _, key := range r.Keys {
		if i := slices.IndexFunc(opaque, func(name string) bool { return suggest.Slip(key, name) }); i >= 0 && all[key] == nil {
			return r.fail(fmt.Errorf("keys: there is no file %q; did you mean %q?", key, opaque[i]))
		}
	}
	managed := all.parsed()
	for _, list := range r.entries() {
		for _, name := range list.names {
			if err := reachAny(managed, name); err != nil {
				return r.fail(fmt.Errorf("%s: %w", list.field, err))
			}
		}
	}
	return nil
}

// entries are the names of parameters in one field of the constraint.
type entries struct {
	field string
	names []string
}

func (r *rules) entries() []entries {
	return []entries{{"schema", r.schema.Names()}, {"static", r.Static}, {"dynamic", r.Dynamic}, {"immutable", r.Immutable}}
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
