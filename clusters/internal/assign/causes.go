package assign

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// mostEdits bounds the work for one role. Beyond it, changed fields are tried by the blocks that hold them.
const mostEdits = 32

// edit is a field in which the two sides of a comparison differ.
type edit struct {
	path string
	// swap exchanges the field's values. The old side then has this edit alone, and the new side every edit but this one.
	swap func()
}

// causes returns the paths of the fields for which the role changes, as [rolls] or [differs] sees it.
// It finds them by trying each changed field, so it needs no list of the fields that matter.
//
// A field is a cause if it changes the role both when it is made alone and when it alone is taken
// back. If those do not explain the whole change, as when two fields say the same, either test will do.
func (c *comparison) causes(changes func(from, to state) bool) []string {
	from, to := c.stateIn(c.was), c.stateIn(c.now)
	var sure, likely []edit
	for _, e := range c.edits() {
		e.swap()
		made, undone := changes(from, c.stateIn(c.was)), changes(c.stateIn(c.now), to)
		e.swap()
		if made && undone {
			sure = append(sure, e)
		}
		if made || undone {
			likely = append(likely, e)
		}
	}
	swapAll := func() {
		for _, e := range sure {
			e.swap()
		}
	}
	swapAll()
	if !changes(c.stateIn(c.was), to) {
		likely = sure
	}
	swapAll()
	paths := make([]string, len(likely))
	for i, e := range likely {
		paths[i] = e.path
		if rest, ok := strings.CutPrefix(e.path, workersPath+"["+c.Group+"]"); ok && c.group != nil {
			paths[i] = c.Path + rest // a group without a name goes by its index
		}
	}
	return paths
}

// edits lists the changed fields, as finely as mostEdits allows.
func (c *comparison) edits() []edit {
	// The fields of a spec are at most four levels down, and none is deeper than twelve.
	const shallowest, deepest = 4, 12
	var d differ
	for d.depth = deepest; ; d.depth-- {
		d.edits = nil
		d.walk("", 0, reflect.ValueOf(c.was).Elem(), reflect.ValueOf(c.now).Elem())
		if len(d.edits) <= mostEdits || d.depth == shallowest {
			return d.edits[:min(len(d.edits), 4*mostEdits)]
		}
	}
}

// differ collects the edits between two values of one type, down to a depth.
type differ struct {
	depth int
	edits []edit
}

func (d *differ) walk(path string, depth int, was, now reflect.Value) {
	if reflect.DeepEqual(was.Addr().Interface(), now.Addr().Interface()) {
		return
	}
	switch kind := was.Kind(); {
	case depth >= d.depth || was.Type() == reflect.TypeFor[runtime.RawExtension]() || was.Type() == reflect.TypeFor[metav1.Time]():
	case kind == reflect.Pointer && !was.IsNil() && !now.IsNil():
		d.walk(path, depth, was.Elem(), now.Elem())
		return
	case kind == reflect.Struct:
		for field := range was.Type().Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if name != "" && name != "status" && (was.Type() != reflect.TypeFor[metav1.ObjectMeta]() || name == "name") {
				d.walk(strings.TrimPrefix(path+"."+name, "."), depth+1, was.FieldByIndex(field.Index), now.FieldByIndex(field.Index))
			}
		}
		return
	case kind == reflect.Map && was.Len() > 0 && now.Len() > 0:
		d.walkMap(path, was, now)
		return
	case kind == reflect.Slice && was.Len() > 0 && slices.Equal(entryNames(was), entryNames(now)) && was.Type().Elem().Kind() != reflect.String:
		for i, name := range entryNames(now) {
			d.walk(path+"["+name+"]", depth+1, was.Index(i), now.Index(i))
		}
		return
	}
	d.edits = append(d.edits, edit{path, func() {
		held := reflect.ValueOf(was.Interface())
		was.Set(now)
		now.Set(held)
	}})
}

func (d *differ) walkMap(path string, was, now reflect.Value) {
	keys := map[string]reflect.Value{}
	for _, key := range slices.Concat(was.MapKeys(), now.MapKeys()) {
		keys[fmt.Sprint(key)] = key
	}
	for _, name := range slices.Sorted(maps.Keys(keys)) {
		key := keys[name]
		if a, b := was.MapIndex(key), now.MapIndex(key); !a.IsValid() || !b.IsValid() || !reflect.DeepEqual(a.Interface(), b.Interface()) {
			d.edits = append(d.edits, edit{path + "[" + name + "]", func() {
				held := was.MapIndex(key)
				was.SetMapIndex(key, now.MapIndex(key))
				now.SetMapIndex(key, held)
			}})
		}
	}
}

// entryNames returns what stands for each entry of a list in a path: its name, unless that is empty or repeated.
func entryNames(list reflect.Value) []string {
	names, seen := make([]string, list.Len()), map[string]bool{"": true}
	for i := range names {
		name := ""
		if entry := reflect.Indirect(list.Index(i)); entry.Kind() == reflect.Struct {
			if field := entry.FieldByName("Name"); field.Kind() == reflect.String {
				name = field.String()
			}
		}
		if names[i] = name; seen[name] {
			names[i] = strconv.Itoa(i)
		}
		seen[name] = true
	}
	return names
}
