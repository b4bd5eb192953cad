package tree_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	yaml11 "go.yaml.in/yaml/v2"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
	"github.com/seatrial/seatrial/clusters/render/configfile/internal/tree"
)

var editSeeds = flag.Uint64("edit-seeds", 2000, "how many random YAML files, and JSON files, to edit")

type object = map[string]any

// subject is a format, with a reader that shares no code with it.
type subject struct {
	format   param.Format
	generate func(*generator)
	decode   func([]byte, any) error
}

func TestRandomYAMLEdits(t *testing.T) {
	subject{tree.YAML{}, (*generator).yamlFile, yaml11.Unmarshal}.testRandomEdits(t)
}

func TestRandomJSONEdits(t *testing.T) {
	subject{tree.JSON{}, (*generator).jsonFile, json.Unmarshal}.testRandomEdits(t)
}

func (s subject) testRandomEdits(t *testing.T) {
	for seed := range *editSeeds {
		if err := s.randomEdit(seed); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
}

func (s subject) randomEdit(seed uint64) error {
	base := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), blockScalars: seed%2 == 0}
	s.generate(base)
	base.save()
	text := strings.ReplaceAll(base.text(), nothing, "")
	before, err := s.read(text)
	if err != nil {
		return err
	}
	want, _ := s.read(text)
	doc, err := s.format.Parse(text)
	if err != nil {
		return fmt.Errorf("%w in\n%s", err, text)
	}
	edit := s.randomMerge
	if base.oneIn(3) {
		edit = randomUpdates
	}
	result, change, err := edit(base, doc, want)
	if err == nil {
		err = s.check(base, result, before, want)
	}
	if err != nil {
		return fmt.Errorf("%w\n--- base\n%s\n--- change\n%s\n--- result\n%s", err, text, change, result)
	}
	return nil
}

// save picks the line endings, the byte order mark and whether the last line ends.
func (g *generator) save() {
	if g.oneIn(4) {
		for i := len(g.pieces) - 1; i >= 0; i-- {
			if p := &g.pieces[i]; p.text != "" {
				p.text = strings.TrimSuffix(p.text, "\n")
				break
			}
		}
	}
	endings := [][]string{{"\n"}, {"\n"}, {"\r\n"}, {"\n", "\r\n"}}[g.IntN(4)]
	for i := range g.pieces {
		g.pieces[i].text = strings.ReplaceAll(g.pieces[i].text, "\n", g.pick(endings...))
	}
	if g.oneIn(8) {
		g.pieces[0].text = "\ufeff" + g.pieces[0].text
	}
}

func (s subject) read(text string) (object, error) {
	var value any
	if err := s.decode([]byte(strings.TrimPrefix(text, "\ufeff")), &value); err != nil {
		return nil, fmt.Errorf("the independent reader says: %w in\n%s", err, text)
	}
	root, _ := normalized(value).(object)
	return root, nil
}

// unset is how the independent reader sees a key without a value in an overlay.
const unset = "UNSET"

func normalized(value any) any {
	switch v := value.(type) {
	case map[any]any:
		o := object{}
		for key, child := range v {
			o[fmt.Sprint(key)] = normalized(child)
		}
		return o
	case []any:
		for i := range v {
			v[i] = asData(normalized(v[i]))
		}
	}
	return value
}

// asData makes nulls of the keys without a value, as they are inside a list.
func asData(value any) any {
	if o, ok := value.(object); ok {
		for key := range o {
			o[key] = asData(o[key])
		}
	} else if text, _ := value.(string); text == unset {
		return nil
	}
	return value
}

func (s subject) randomMerge(base *generator, doc param.Document, want object) (result, change string, err error) {
	g := &generator{Rand: base.Rand, blockScalars: base.blockScalars, count: 1000}
	s.generate(g)
	g.save()
	onlyMissing := g.oneIn(4)
	values, err := s.read(strings.ReplaceAll(g.text(), nothing, " "+unset))
	if err != nil {
		return "", "", err
	}
	if s.format == (tree.YAML{}) {
		prune(values, want)
	}
	merge(want, values, onlyMissing)
	text := strings.ReplaceAll(g.text(), nothing, "")
	overlay, err := s.format.Parse(text)
	if err == nil {
		result, err = doc.Merge(overlay, onlyMissing)
	}
	return result, fmt.Sprintf("onlyMissing: %t\n%s", onlyMissing, text), err
}

func prune(o, base object) {
	maps.DeleteFunc(o, func(key string, value any) bool {
		child, isMap := value.(object)
		old, present := base[key]
		if isMap && len(child) == 0 && !present {
			return false
		}
		below, _ := old.(object)
		prune(child, below)
		text, _ := value.(string)
		return isMap && len(child) == 0 || text == unset
	})
}

func merge(base, overlay object, onlyMissing bool) {
	for key, value := range overlay {
		old, present := base[key]
		ours, oursIsMap := old.(object)
		switch theirs, isMap := value.(object); {
		case isMap && oursIsMap:
			merge(ours, theirs, onlyMissing)
		case present && onlyMissing:
		case value == nil:
			delete(base, key)
		case isMap:
			base[key] = object{}
			merge(base[key].(object), theirs, false)
		default:
			base[key] = value
		}
	}
}

// awkward strings mean something else, or nothing, unless they are quoted.
var awkward = []string{
	"", " ", "word", "on", "No", "y", "0755", "0o7", "0x1F", "1_000", "1:30", "1e3", ".5", "-.inf", "~", "null", "<<", "=",
	"2001-01-01", "a: b", "a #b", "a:", "- a", "-", "? a", "*a", "&a", "!a", "|", "%a", "@a", "[a", "a, b", "a}", "'a", `"a\`,
	"a\nb\n", "a\r\n", "\ta", "---", "é\u2028\u0085\x7f",
}

func randomUpdates(g *generator, doc param.Document, want object) (result, change string, err error) {
	var updates []param.Update
	for _, top := range g.keys(1) {
		path := []string{top}
		for range g.IntN(3) {
			path = append(path, g.pick(keyNames...))
		}
		if u, ok := randomUpdate(g, want, path); ok {
			updates = append(updates, u)
		}
	}
	result, err = doc.Update(updates, func([]string) string { return "" })
	description, _ := json.Marshal(updates)
	return result, string(description), err
}

// randomUpdate makes an update to the parameter at path, or to the first on the way that is no map.
func randomUpdate(g *generator, o object, path []string) (u param.Update, ok bool) {
	key := path[0]
	old, present := o[key]
	if child, isMap := old.(object); len(path) > 1 && (isMap || !present) {
		if !present {
			child = object{}
		}
		if u, ok = randomUpdate(g, child, path[1:]); ok {
			o[key] = child
		}
		return param.Update{Name: key + "." + u.Name, Value: u.Value}, ok
	}
	if g.oneIn(3) {
		delete(o, key)
		return param.Update{Name: key}, present
	}
	text := g.pick(awkward...)
	switch o[key] = text; old.(type) {
	case string, nil:
	case []any:
		text, o[key] = `["on", {"k": ["v", null], "m": {}}, [[true]]]`, []any{"on", object{"k": []any{"v", nil}, "m": object{}}, []any{[]any{true}}}
	default:
		text, o[key] = "other", "other"
	}
	return param.Update{Name: key, Value: &text}, true
}

func lookup(value any, path []string) (found any, exists bool) {
	for _, key := range path {
		o, _ := value.(object)
		if value, exists = o[key]; !exists {
			return nil, false
		}
	}
	return value, true
}

// check compares the values of result, and looks in it for each run of pieces that no edit concerns.
func (s subject) check(g *generator, result string, before, want object) error {
	got, err := s.read(result)
	if err != nil {
		return err
	}
	if !reflect.DeepEqual(got, want) {
		return fmt.Errorf("got  %#v\nwant %#v", got, want)
	}
	runs := []string{""}
	for _, p := range g.pieces {
		if g.survives(p, before, want) {
			runs[len(runs)-1] += strings.ReplaceAll(p.text, nothing, "")
		} else {
			runs = append(runs, "")
		}
	}
	rest := result
	if !strings.HasSuffix(g.text(), "\n") { // whichever line is now the last has no ending
		for i := range runs {
			runs[i] = strings.TrimRight(runs[i], "\r\n")
		}
	} else if !strings.HasSuffix(result, runs[len(runs)-1]) {
		return fmt.Errorf("the result does not end in %q", runs[len(runs)-1])
	}
	for i, run := range runs {
		at := strings.Index(rest, run)
		if at < 0 || i == 0 && at > 0 {
			return fmt.Errorf("%q was not edited, but has changed", run)
		}
		rest = rest[at+len(run):]
	}
	return nil
}

func (g *generator) survives(p piece, before, after object) bool {
	same := func(path []string) bool {
		was, _ := lookup(before, path)
		is, exists := lookup(after, path)
		return exists && reflect.DeepEqual(was, is)
	}
	old, _ := lookup(before, p.path)
	value, exists := lookup(after, p.path)
	was, _ := old.(object)
	is, isMap := value.(object)
	switch p.role {
	case whileExists:
		return exists
	case whileSame:
		return same(p.path)
	case whileMap:
		return isMap
	case seam:
		// An inherited key that changes gets an entry of its own.
		inherits := slices.ContainsFunc(g.pieces, func(q piece) bool { return q.role == aliased && slices.Equal(q.path, p.path) })
		return same(p.path) || isMap && !inherits && slices.Equal(slices.Sorted(maps.Keys(was)), slices.Sorted(maps.Keys(is)))
	case aliased:
		return same(p.path) && !slices.ContainsFunc(g.anchored, func(path []string) bool { return !same(path) })
	}
	return p.role == always
}
