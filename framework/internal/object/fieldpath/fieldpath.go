// Package fieldpath checks the field paths that a test gives, so that a misspelt path is an error and does not silently match nothing.
//
// An [Index] holds the paths of some objects and of their Go types, written as a failure shows them.
// For a path that is not among them, it suggests the nearest one.
package fieldpath

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/framework/internal/object/diff"
	"github.com/seatrial/seatrial/internal/suggest"
)

// Index holds the paths of some objects. The zero value is empty.
type Index struct {
	root node
}

type node struct {
	children map[string]*node // by the step that leads there: ".field" or "[key]"
	// entries holds the steps to a list's entries, in order.
	entries []string
}

// untyped has the fields that any object can have.
type untyped struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Status   struct{}          `json:"status"`
}

// Add adds an object's paths. The fields of its Go type count too, also those that are unset; goType may be nil.
func (x *Index) Add(fields map[string]any, goType reflect.Type) {
	if goType == nil {
		goType = reflect.TypeFor[untyped]()
	}
	x.root.add("", fields)
	x.root.addType("", goType, nil)
}

// AddPath adds one path, step by step.
func (x *Index) AddPath(steps ...string) {
	n := &x.root
	for _, step := range steps {
		n = n.child(step)
	}
}

func (n *node) child(step string) *node {
	if n.children == nil {
		n.children = map[string]*node{}
	}
	if n.children[step] == nil {
		n.children[step] = &node{}
	}
	return n.children[step]
}

func (n *node) add(path string, value any) {
	switch v := value.(type) {
	case map[string]any:
		for key, item := range v {
			child := diff.Child(path, key)
			n.child(child[len(path):]).add(child, item)
		}
	case []any:
		n.entries = diff.Steps(v)
		for i, name := range n.entries {
			n.entries[i] = "[" + name + "]"
			n.child(n.entries[i]).add(path+n.entries[i], v[i])
		}
	}
}

// addType adds the fields of a type below n. within holds the types that lead there, as one may contain itself.
func (n *node) addType(path string, t reflect.Type, within []reflect.Type) {
	switch t.Kind() {
	case reflect.Pointer:
		n.addType(path, t.Elem(), within)
	case reflect.Slice, reflect.Map:
		for step, child := range n.children {
			child.addType(path+step, t.Elem(), nil)
		}
	case reflect.Struct:
		if slices.Contains(within, t) {
			return
		}
		for field := range t.Fields() {
			switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
			case name == "" && field.Anonymous:
				n.addType(path, field.Type, append(within, t))
			case name != "" && name != "-":
				child := diff.Child(path, name)
				n.child(child[len(path):]).addType(child, field.Type, append(within, t))
			}
		}
	}
}

// Check returns an error, with the path that was probably meant, unless the path names something.
func (x *Index) Check(path string) error {
	n, known := &x.root, ""
	for path != known || path == "" {
		next := ""
		for step := range n.children {
			if len(step) > len(next) && diff.Under(path, known+step) {
				next = step
			}
		}
		if next == "" {
			return n.missing(known, path)
		}
		n, known = n.children[next], known+next
	}
	return nil
}

// missing explains a path that leads as far as n, which is at known.
func (n *node) missing(known, path string) error {
	step, rest := firstStep(path[len(known):])
	byName := map[string]string{}
	for child := range n.children {
		byName[strings.Trim(child, ".[]")] = child
	}
	name := strings.Trim(step, ".[]")
	meant := ""
	if i, err := strconv.Atoi(name); err == nil && 0 <= i && i < len(n.entries) {
		meant = n.entries[i]
	} else if near := suggest.Near(name, slices.Collect(maps.Keys(byName))); len(near) > 0 {
		meant = byName[near[0]]
	}
	if rest == "" && comesAndGoes(known, step) && (meant == "" || !misspelt(step, meant)) {
		return nil
	}
	switch {
	case meant != "":
		return fmt.Errorf("the path %q matches nothing; did you mean %q?", path, known+meant+rest)
	case len(byName) > 0 && len(byName) <= listedChoices:
		return fmt.Errorf("the path %q matches nothing; in place of %q there is only %s", path, name, strings.Join(slices.Sorted(maps.Keys(byName)), ", "))
	}
	return fmt.Errorf("the path %q matches nothing; write it as a failure shows it, without the object's name", path)
}

// listedChoices keeps a message to a line or two.
const listedChoices = 12

// comesAndGoes is true for a label or annotation with a domain. Controllers and tools set those at times of their own.
func comesAndGoes(parent, step string) bool {
	return (strings.HasSuffix(parent, "metadata.labels") || strings.HasSuffix(parent, "metadata.annotations")) &&
		strings.HasPrefix(step, "[") && strings.HasSuffix(step, "]") && strings.Contains(step, "/")
}

// misspelt compares two keys with a domain part by part, as a long domain makes all its keys resemble each other.
func misspelt(step, meant string) bool {
	domain, name, _ := strings.Cut(step, "/")
	meantDomain, meantName, _ := strings.Cut(meant, "/")
	return len(suggest.Near(domain, []string{meantDomain})) > 0 && len(suggest.Near(name, []string{meantName})) > 0
}

func firstStep(path string) (step, rest string) {
	end := strings.IndexByte(path, ']') + 1
	if !strings.HasPrefix(path, "[") {
		end = strings.IndexAny(path[min(1, len(path)):], ".[") + 1
	}
	if end == 0 {
		return path, ""
	}
	return path[:end], path[end:]
}
