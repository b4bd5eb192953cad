package configfile

import (
	"fmt"
	"maps"
	"slices"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/formats"
	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
	"github.com/seatrial/seatrial/clusters/render/configfile/internal/slips"
)

// misspeltRemoval refuses the removal of a name that is absent, if it is a slip for one that would stay.
func (r *rules) misspeltRemoval(doc param.Document, updates map[string]*string) error {
	names, finder := slices.Sorted(maps.Keys(updates)), r.finder(doc)
	updated := r.lists(names)
	for _, name := range names {
		if updates[name] != nil || doc.Reach(name) != nil || doc.Find(name) != nil {
			continue
		}
		for _, meant := range append(finder.Misspelt(name), finder.Deeper(name)...) {
			if !updated(r.format.Fold(meant)) {
				return param.Errorf(0, name, "there is nothing of this name to remove; did you mean %.200q?", meant)
			}
		}
	}
	return nil
}

// misspeltEntry refuses a name in the constraint that no file has, if it is a slip for a parameter
// that the constraint says nothing about. A slip in dynamic is harmless, as it only costs a restart.
func (r *rules) misspeltEntry(managed []*file) error {
	listed := r.lists(slices.Concat(r.Static, r.Dynamic, r.Immutable))
	finders := make([]*slips.Finder, len(managed))
	for i, f := range managed {
		finders[i] = r.finder(f.doc)
	}
	for _, list := range r.entries() {
		for _, name := range list.names {
			if list.field == "dynamic" || slices.ContainsFunc(managed, func(f *file) bool { return f.doc.Find(name) != nil }) {
				continue
			}
			for i, finder := range finders {
				near := finder.Misspelt(name)
				if list.field == "immutable" {
					near = append(near, finder.Deeper(name)...)
				}
				for _, meant := range near {
					if list.field == "schema" && !r.schema.Describes(meant) || list.field != "schema" && !listed(r.format.Fold(meant)) {
						return r.fail(fmt.Errorf("%s: %.200q is in no file, but %.200q is in %q; correct the one that is misspelt, or give each an entry", list.field, name, meant, managed[i].name))
					}
				}
			}
		}
	}
	return nil
}

func (r *rules) finder(doc param.Document) *slips.Finder {
	return &slips.Finder{Document: doc, Fold: r.format.Fold, Nests: formats.Nests(string(r.Format)), Sections: r.Format == INI && r.Section == ""}
}
