package configfile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/formats"
	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
	"github.com/seatrial/seatrial/clusters/render/configfile/internal/schema"
	"github.com/seatrial/seatrial/clusters/render/configfile/internal/templating"
	"github.com/seatrial/seatrial/internal/suggest"
)

// Render expands the templates, merges them by the policy, applies the updates, validates the managed
// files and classifies the change from in.Previous.
//
// Templates have the functions of KubeBlocks and of Sprig, less those that read the environment, the network,
// the clock or randomness. One that does too much work, or a result above a ConfigMap's 1 MiB, is an [ErrRender].
func Render(in Input) (Result, error) {
	policy := cmp.Or(in.Policy, PolicyNone)
	name := cmp.Or(in.Name, "result")
	if !slices.Contains([]Policy{PolicyNone, PolicyReplace, PolicyPatch, PolicyAdd}, policy) {
		return Result{}, fmt.Errorf("%w: %s: %q is not one of none, replace, patch, add", ErrPolicy, name, policy)
	}
	r, err := compile(in.Constraint, len(in.Overlay.Files)+len(in.Updates) > 0, in.Base.Files, in.Overlay.Files, in.Previous)
	if err != nil {
		return Result{}, err
	}
	base, err := expand(cmp.Or(in.Base.Name, "base"), in.Base.Files, in)
	if err != nil {
		return Result{}, err
	}
	overlay, err := expand(cmp.Or(in.Overlay.Name, "overlay"), in.Overlay.Files, in)
	if err != nil {
		return Result{}, err
	}
	if err := cmp.Or(r.parseAll(base), r.parseAll(overlay)); err != nil {
		return Result{}, err
	}
	result, err := r.merge(name, policy, base, overlay)
	if err != nil {
		return Result{}, err
	}
	if err := r.update(name, result, in.Updates); err != nil {
		return Result{}, err
	}
	if err := r.validate(name, result); err != nil {
		return Result{}, err
	}
	action, err := r.classify(name, in.Previous, result)
	if err := cmp.Or(err, r.misspeltEntry(result.parsed())); err != nil {
		return Result{}, err
	}
	texts := make(map[string]string, len(result))
	for name, f := range result {
		texts[name] = f.served()
	}
	return Result{Files: texts, Action: action}, nil
}

// file is a config file at some step. doc is nil until it is parsed, and for an opaque file.
type file struct {
	owner, name, text string
	doc               param.Document
}

func (f *file) fail(class, err error) error {
	return fmt.Errorf("%w: %s: file %q: %w", class, f.owner, f.name, err)
}

// served returns the text without a byte order mark that the file's server would refuse.
func (f *file) served() string {
	if doc, ok := f.doc.(interface{ RefusesMark() bool }); ok && doc.RefusesMark() {
		return strings.TrimPrefix(f.text, "\ufeff")
	}
	return f.text
}

type files map[string]*file

func filesOf(owner string, texts map[string]string) files {
	all := files{}
	for name, text := range texts {
		all[name] = &file{owner: owner, name: name, text: text}
	}
	return all
}

func (all files) sorted() []*file {
	return slices.SortedFunc(maps.Values(all), func(a, b *file) int { return cmp.Compare(a.name, b.name) })
}

// parsed returns the files that have been parsed, in order.
func (all files) parsed() []*file {
	return slices.DeleteFunc(all.sorted(), func(f *file) bool { return f.doc == nil })
}

func expand(owner string, sources map[string]string, in Input) (files, error) {
	all := filesOf(owner, sources)
	if len(all) == 0 {
		return all, nil
	}
	engine, err := templating.New(in.Values, in.ConfigMap)
	if err != nil {
		return nil, fmt.Errorf("%w: %s: values: %w", ErrRender, owner, err)
	}
	for _, f := range all.sorted() {
		if f.text, err = engine.Render(f.text); err != nil {
			return nil, f.fail(ErrRender, err)
		}
	}
	return all, nil
}

// rules is a Constraint that has been checked.
type rules struct {
	Constraint
	format param.Format // nil if all files are opaque
	schema *schema.Schema
}

// compile checks a constraint. All the sets of files are read by the same rules.
func compile(c Constraint, merges bool, sets ...map[string]string) (*rules, error) {
	r := &rules{Constraint: c}
	var texts []string
	for _, set := range sets {
		for name, text := range set {
			if len(c.Keys) == 0 || slices.Contains(c.Keys, name) {
				texts = append(texts, text)
			}
		}
	}
	var err error
	switch {
	case c.Format != "":
		if r.format, err = formats.Named(string(c.Format), c.Section, texts...); err == nil {
			r.schema, err = schema.Compile(c.Schema, r.format.Fold, formats.Scalars(r.format))
		}
		if err == nil && !formats.Nests(string(c.Format)) {
			err = r.flatSchema()
		}
	case merges || len(c.Schema)+len(c.Keys)+len(c.Static)+len(c.Dynamic)+len(c.Immutable) > 0:
		err = errors.New("there is no format, which an overlay, updates, keys, a schema and lists of parameters need")
	}
	if err != nil {
		return nil, r.fail(err)
	}
	return r, nil
}

func (r *rules) fail(err error) error {
	return fmt.Errorf("%w: %s: %w", ErrConstraint, cmp.Or(r.Name, "constraint"), err)
}

func (r *rules) manages(name string) bool {
	return r.format != nil && (len(r.Keys) == 0 || slices.Contains(r.Keys, name))
}

func (r *rules) parse(f *file) (err error) {
	if f.doc != nil || !r.manages(f.name) {
		return nil
	}
	if f.doc, err = r.format.Parse(f.text); err != nil {
		f.doc = nil
		return f.fail(ErrParse, err)
	}
	return nil
}

func (r *rules) parseAll(all files) error {
	for _, f := range all.sorted() {
		if err := r.parse(f); err != nil {
			return err
		}
	}
	return nil
}

func (r *rules) merge(owner string, policy Policy, base, overlay files) (files, error) {
	if policy == PolicyNone && len(overlay) > 0 {
		return overlay, nil
	}
	for _, over := range overlay.sorted() {
		switch under := base[over.name]; {
		case under == nil, policy == PolicyReplace, policy == PolicyPatch && over.doc == nil:
			base[over.name] = over
		case over.doc != nil:
			text, err := under.doc.Merge(over.doc, policy == PolicyAdd)
			if err != nil {
				return nil, over.fail(ErrParse, err)
			}
			base[over.name] = &file{owner: owner, name: over.name, text: text}
		}
	}
	return base, nil
}

func (r *rules) update(owner string, all files, updates map[string]map[string]*string) error {
	for _, name := range slices.Sorted(maps.Keys(updates)) {
		f, updated := all[name], &file{owner: owner, name: name}
		if f == nil {
			hint := suggest.Hint(name, slices.Collect(maps.Keys(all)))
			return updated.fail(ErrConstraint, fmt.Errorf("there is no such file to update%s", hint))
		}
		if !r.manages(name) {
			return updated.fail(ErrConstraint, fmt.Errorf("only the files in keys can be updated: %s", strings.Join(r.Keys, ", ")))
		}
		err := r.parse(f)
		if err != nil {
			return err
		}
		if err := r.misspeltRemoval(f.doc, updates[name]); err != nil {
			return updated.fail(ErrConstraint, err)
		}
		var list []param.Update
		for _, parameter := range slices.Sorted(maps.Keys(updates[name])) {
			list = append(list, param.Update{Name: parameter, Value: updates[name][parameter]})
		}
		if updated.text, err = f.doc.Update(list, r.schema.TypeAt); err != nil {
			return updated.fail(ErrConstraint, err)
		}
		all[name] = updated
	}
	return nil
}

func (r *rules) validate(owner string, all files) error {
	size := 0
	for _, f := range all.sorted() {
		if size += len(f.text); size > templating.MaxSize {
			return fmt.Errorf("%w: %s: file %q: %w", ErrRender, owner, f.name, templating.ErrTooLarge)
		}
	}
	if err := r.parseAll(all); err != nil {
		return err
	}
	if err := r.reach(all); err != nil {
		return err
	}
	for _, f := range all.parsed() {
		if r.schema != nil {
			if err := r.schema.Validate(f.doc.Subject(r.schema.Describes)); err != nil {
				return f.fail(ErrSchema, err)
			}
		}
	}
	return nil
}
