package tmpl

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"text/template"

	"github.com/Masterminds/sprig/v3"
)

// withheld are the Sprig functions whose result does not follow from their arguments. Sprig's own
// hermetic set still has those named here.
var withheld = sync.OnceValue(func() map[string]bool {
	names, hermetic := map[string]bool{}, sprig.HermeticTxtFuncMap()
	for name := range sprig.TxtFuncMap() {
		names[name] = hermetic[name] == nil
	}
	for name := range strings.FieldsSeq(`ago toDate mustToDate randInt shuffle bcrypt htpasswd encryptAES genPrivateKey
		genCA genCAWithKey genSelfSignedCert genSelfSignedCertWithKey genSignedCert genSignedCertWithKey`) {
		names[name] = true
	}
	return names
})

// Withheld reports whether Sprig has a function of that name which templates do not get.
func Withheld(name string) bool { return withheld()[name] }

var library = sync.OnceValue(func() template.FuncMap {
	funcs := sprig.TxtFuncMap()
	maps.DeleteFunc(funcs, func(name string, _ any) bool { return withheld()[name] })
	maps.Copy(funcs, template.FuncMap{
		// Built-in functions that make text are here to be metered.
		"print": fmt.Sprint, "println": fmt.Sprintln, "printf": fmt.Sprintf,
		"html": template.HTMLEscaper, "js": template.JSEscaper, "urlquery": template.URLQueryEscaper,
		// Sprig's keys and values follow the order of the map.
		"keys": func(dicts ...map[string]any) []string {
			keys := []string{}
			for _, dict := range dicts {
				keys = append(keys, slices.Sorted(maps.Keys(dict))...)
			}
			return keys
		},
		"values": func(dict map[string]any) []any {
			values := []any{}
			for _, key := range slices.Sorted(maps.Keys(dict)) {
				values = append(values, dict[key])
			}
			return values
		},
		// Sprig's turn integers into floats.
		"mustFromJson": func(text string) (any, error) { return DecodeJSON([]byte(text)) },
		"fromJson": func(text string) any {
			value, _ := DecodeJSON([]byte(text))
			return value
		},
	})
	// A merge that shared maps with its sources could tie them into a loop, and then follow it.
	deepCopy := funcs["deepCopy"].(func(any) any)
	for _, name := range []string{"merge", "mergeOverwrite"} {
		must := "mustM" + name[1:]
		merge := funcs[must].(func(map[string]any, ...map[string]any) (any, error))
		funcs[name] = func(into map[string]any, sources ...map[string]any) (any, error) {
			return merge(into, deepCopy(sources).([]map[string]any)...)
		}
		funcs[must] = funcs[name]
	}
	return funcs
})

// shallow are the functions that do not look into the lists and maps that they are given. Weighing
// those would make a loop that fills or reads a map quadratic.
var shallow = []string{"get", "set", "unset", "hasKey", "default", "empty", "ternary", "first", "last", "kindIs", "kindOf"}

// functions returns those of the library and of the extra functions whose names occur in a source, since wrapping all
// would cost more than to parse it. Each call is charged before it is made, and its result after.
func (m *meter) functions(source string, extra template.FuncMap) template.FuncMap {
	funcs := template.FuncMap{}
	for _, from := range []template.FuncMap{library(), extra} {
		for name, function := range from {
			if strings.Contains(source, name) {
				funcs[name] = function
			}
		}
	}
	for name, function := range funcs {
		f := reflect.ValueOf(function)
		funcs[name] = reflect.MakeFunc(f.Type(), func(args []reflect.Value) []reflect.Value {
			results, err := m.call(name, f, args)
			if err != nil {
				panic(err) // text/template returns it as the error of the call
			}
			return results
		}).Interface()
	}
	return funcs
}

func (m *meter) call(name string, f reflect.Value, args []reflect.Value) ([]reflect.Value, error) {
	deep, before := !slices.Contains(shallow, name), m.spent
	for _, arg := range args {
		if deep || arg.Kind() == reflect.String {
			if err := m.weigh(arg, 0); err != nil {
				return nil, err
			}
		}
	}
	extra, err := estimate(name, args, m.spent-before)
	if err != nil {
		return nil, err
	}
	if err := m.charge(4*stepCost + extra); err != nil {
		return nil, err
	}
	invoke := f.Call
	if f.Type().IsVariadic() {
		invoke = f.CallSlice
	}
	results := invoke(args)
	if !deep {
		return results, nil
	}
	return results, m.weigh(results[0], 0)
}
