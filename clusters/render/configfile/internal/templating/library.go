package templating

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/seatrial/seatrial/clusters/internal/tmpl"
	"github.com/seatrial/seatrial/internal/suggest"
)

// libraryAnnotation marks a ConfigMap whose keys are functions, each written as a template.
const libraryAnnotation = "config.kubeblocks.io/go-template-library"

// library holds what the files of one ConfigMap have imported.
type library struct {
	imported  []string
	functions map[string]*function
	// fault is the failure of the innermost call. The calls around it pass it on unchanged, or a
	// recursion would bury it under its own repeats.
	fault error
}

type function struct {
	configMap, source string
	parsed            *tmpl.Template // from the first call on
}

// importLibrary takes "namespace.name". It finds the ConfigMap by its name alone, as a trial has one namespace.
func (e *Engine) importLibrary(qualified string) (string, error) {
	_, name, ok := strings.Cut(qualified, ".")
	if !ok {
		return "", fmt.Errorf("%q is not of the form NAMESPACE.NAME", qualified)
	}
	l := &e.library
	if slices.Contains(l.imported, name) {
		return "", nil
	}
	source := e.configMap(name)
	if source == nil {
		return "", fmt.Errorf("ConfigMap %q does not exist", name)
	}
	if marked, _ := strconv.ParseBool(source.Annotations[libraryAnnotation]); !marked {
		return "", fmt.Errorf("ConfigMap %q is no library; give it the annotation %s: \"true\"", name, libraryAnnotation)
	}
	if l.imported = append(l.imported, name); l.functions == nil {
		l.functions = map[string]*function{}
	}
	for _, key := range slices.Sorted(maps.Keys(source.Data)) {
		if earlier := l.functions[key]; earlier != nil {
			return "", fmt.Errorf("ConfigMaps %q and %q both have the function %q", earlier.configMap, name, key)
		}
		l.functions[key] = &function{configMap: name, source: source.Data[key]}
	}
	return "", nil
}

// callImported returns what a function prints. It sees its arguments as .arg0, .arg1 and so on, and nothing else.
func (e *Engine) callImported(name string, args ...any) (string, error) {
	l := &e.library
	f := l.functions[name]
	if f == nil {
		return "", fmt.Errorf("no imported ConfigMap has the function %q%s", name, suggest.Hint(name, slices.Collect(maps.Keys(l.functions))))
	}
	values := map[string]any{}
	for i, arg := range args {
		values["arg"+strconv.Itoa(i)] = arg
	}
	text, err := e.templates.Nested(func() (_ string, err error) {
		if f.parsed == nil {
			if len(f.source) > MaxSize {
				return "", ErrTooLarge
			}
			if f.parsed, err = e.templates.Parse(f.source); err != nil {
				return "", err
			}
		}
		return f.parsed.Execute(values, MaxSize)
	})
	if err != nil && l.fault == nil {
		l.fault = fmt.Errorf("function %q of ConfigMap %q: %w", name, f.configMap, err)
	}
	return text, l.fault
}
