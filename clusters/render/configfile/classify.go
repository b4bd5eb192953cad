package configfile

import (
	"cmp"
	"maps"
	"slices"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

// Classify says what a process that runs on the previous files needs to take up the next. The first
// rule that applies decides:
//
//  1. An immutable parameter is added, removed or changed: [ErrImmutable].
//  2. A file is added or removed, or an opaque file differs: restart.
//  3. No parameter differs: none.
//  4. A static parameter differs: restart.
//  5. There are dynamic parameters: reload if only those differ, else restart.
//  6. There are static parameters: reload. Otherwise: restart.
//
// A nil previous is a first creation, and gives [ActionNone]. A previous file that does not parse needs
// a restart, or is an [ErrParse] if that hides whether an immutable parameter changes.
func Classify(c Constraint, previous, next map[string]string) (Action, error) {
	r, err := compile(c, false, previous, next)
	if err != nil {
		return "", err
	}
	after := filesOf("next data", next)
	if err := r.parseAll(after); err != nil {
		return "", err
	}
	if err := r.reach(after); err != nil {
		return "", err
	}
	action, err := r.classify("next data", previous, after)
	if err := cmp.Or(err, r.misspeltEntry(after.parsed())); err != nil {
		return "", err
	}
	return action, nil
}

func (r *rules) classify(owner string, previous map[string]string, after files) (Action, error) {
	if previous == nil {
		return ActionNone, nil
	}
	before := filesOf("previous data", previous)
	both := maps.Clone(before)
	maps.Copy(both, after)
	static, dynamic, immutable := r.lists(r.Static), r.lists(r.Dynamic), r.lists(r.Immutable)
	changed, restart := false, false
	for _, f := range both.sorted() {
		old, next := before[f.name], after[f.name]
		if old != nil && next != nil && old.text == next.text {
			continue
		}
		restart = restart || old == nil || next == nil || !r.manages(f.name)
		if old != nil {
			if err := r.parse(old); err != nil && len(r.Immutable) > 0 {
				return "", err
			} else if err != nil {
				restart = true
			}
		}
		for _, c := range param.Diff(old.root(), next.root()) {
			names := r.format.Names(c.Path)
			if slices.ContainsFunc(names, immutable) {
				at := file{owner: owner, name: f.name}
				return "", at.fail(ErrImmutable, param.Errorf(c.Line, c.Name, "it cannot be added, removed or changed after creation"))
			}
			changed = true
			restart = restart || slices.ContainsFunc(names, static) ||
				len(r.Dynamic) > 0 && !slices.ContainsFunc(names, dynamic) ||
				cmp.Or(len(r.Static), len(r.Dynamic)) == 0
		}
	}
	switch {
	case restart:
		return ActionRestart, nil
	case changed:
		return ActionReload, nil
	}
	return ActionNone, nil
}

// lists returns a test for whether names holds a folded name.
func (r *rules) lists(names []string) func(string) bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[r.format.Fold(name)] = true
	}
	return func(name string) bool { return set[name] }
}

func (f *file) root() *param.Node {
	if f == nil || f.doc == nil {
		return nil
	}
	return f.doc.Root()
}
