package yamldoc

import (
	"cmp"
	"iter"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/seatrial/seatrial/internal/suggest"
)

// This file tells an unknown field that is a mistake from one that may be newer than the Go types.

var fieldName = regexp.MustCompile(`^[a-z][a-zA-Z0-9]*$`)

// isMistake reports whether a key that an object lacks is misspelt or misplaced. root is the shape of the whole manifest.
func (s *Shape) isMistake(key string, root *Shape) bool {
	return !s.mayGrow || !fieldName.MatchString(key) || root.has(key) || s.slipFor(key) != "" ||
		strings.HasSuffix(s.goType.Name(), "Spec") && ofWorkloads().Has(key) || s == root && (key == "spec" || key == "data")
}

// ofWorkloads are the fields that stay behind when a workload is turned into one of another kind.
var ofWorkloads = sync.OnceValue(func() sets.Set[string] {
	names := sets.New[string]()
	for _, t := range []reflect.Type{
		reflect.TypeFor[appsv1.DeploymentSpec](), reflect.TypeFor[appsv1.StatefulSetSpec](),
		reflect.TypeFor[batchv1.JobSpec](), reflect.TypeFor[batchv1.CronJobSpec](), reflect.TypeFor[corev1.PodTemplateSpec](),
	} {
		names = names.Union(sets.KeySet(fieldsOf(t)))
	}
	return names
})

// slipFor returns the field of which a key is a misspelling, or "".
func (s *Shape) slipFor(key string) string {
	var alike []string
	for name := range s.fields {
		if longer := len(name) - len(key); -2 <= longer && longer <= 2 && (suggest.Means(key, name) || suggest.Slip(key, name)) {
			alike = append(alike, name)
		}
	}
	slices.Sort(alike)
	if alike = append(suggest.Near(key, alike), alike...); len(alike) == 0 {
		return ""
	}
	return alike[0]
}

// has reports whether there is a field of that name at any depth.
func (s *Shape) has(name string) bool {
	s.gather.Do(func() {
		s.names = sets.New[string]()
		for _, part := range s.parts("") {
			s.names.Insert(slices.Collect(maps.Keys(part.fields))...)
		}
	})
	return s.names.Has(name)
}

// parts yields a shape and all within it but a status, each once and with its path, the shallowest first.
func (s *Shape) parts(path string) iter.Seq2[string, *Shape] {
	type place struct {
		path  string
		shape *Shape
	}
	return func(yield func(string, *Shape) bool) {
		seen := map[*Shape]bool{nil: true}
		for queue := []place{{path, s}}; len(queue) > 0; queue = queue[1:] {
			at := queue[0]
			if seen[at.shape] {
				continue
			}
			if seen[at.shape] = true; !yield(at.path, at.shape) {
				return
			}
			queue = append(queue, place{at.path + "[]", at.shape.entry})
			for _, name := range slices.Sorted(maps.Keys(at.shape.fields)) {
				if name != "status" {
					queue = append(queue, place{at.path + "." + name, at.shape.fields[name]})
				}
			}
		}
	}
}

// remedy says what to do about a key that the object at path lacks. s is the shape of the whole document.
func (s *Shape) remedy(path, key string) string {
	around, paths := []*Shape{s}, []string{""}
	for _, step := range Split(path) {
		at := around[len(around)-1]
		next, spelt := at.fields[step], "."+step
		if next == nil {
			next, spelt = at.entry, "[]"
		}
		if next == nil {
			break
		}
		if schemaUnions[next.goType] {
			next = ShapeOf(schemaType)
		}
		around, paths = append(around, next), append(paths, paths[len(paths)-1]+spelt)
	}
	here := around[len(around)-1]
	if meant := here.slipFor(key); meant != "" {
		return "; did you mean " + meant + "?"
	}
	for i, outer := range slices.Backward(around) {
		for place, part := range outer.parts(paths[i]) {
			if _, has := part.fields[key]; has && part != here {
				return "; it belongs " + cmp.Or(strings.Replace(place, ".", "in ", 1), "at the top of the object")
			}
		}
	}
	return cmp.Or(suggest.Hint(key, slices.Collect(maps.Keys(here.fields))), "; remove it, or check its indentation")
}
