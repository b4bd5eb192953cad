// Package templating expands the templates of config files, with the values and functions that KubeBlocks gives them.
package templating

import (
	"encoding/json"
	"errors"
	"strings"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/clusters/internal/tmpl"
)

// MaxSize is the most that a ConfigMap holds.
const MaxSize = 1 << 20

// ErrTooLarge is for files that together exceed MaxSize.
var ErrTooLarge = errors.New("the files exceed the 1 MiB that a ConfigMap can hold")

// Engine renders the files of one ConfigMap, which share its limits.
type Engine struct {
	values    []byte // as JSON: each file decodes its own copy, which it may change
	templates *tmpl.Engine
	size      int

	configMap func(name string) *corev1.ConfigMap
	library   library
	// miss describes the last look-up that found nothing in the file being rendered.
	miss string
}

// New returns an Engine for values. configMap finds the ConfigMaps that functions read, and may be nil.
func New(values map[string]any, configMap func(name string) *corev1.ConfigMap) (*Engine, error) {
	complete, err := withDefaults(values)
	if err != nil {
		return nil, err
	}
	if configMap == nil {
		configMap = func(string) *corev1.ConfigMap { return nil }
	}
	e := &Engine{configMap: configMap}
	e.templates = tmpl.New(tmpl.Options{Functions: e.functions(complete)})
	e.values, err = json.Marshal(complete)
	return e, err
}

// Render expands one file.
func (e *Engine) Render(source string) (string, error) {
	if len(source) > MaxSize {
		return "", ErrTooLarge
	}
	if !utf8.ValidString(source) {
		return "", errors.New("the text is not UTF-8; save the file as UTF-8")
	}
	e.miss = ""
	t, err := e.templates.Parse(source)
	if err != nil {
		return "", e.withHint(err)
	}
	values, err := tmpl.DecodeJSON(e.values)
	if err != nil {
		return "", err
	}
	text, err := t.Execute(values, MaxSize-e.size)
	switch {
	case errors.Is(err, tmpl.ErrTooLarge):
		return "", ErrTooLarge
	case err != nil:
		return "", e.withHint(err)
	case strings.Contains(text, absentMark):
		return "", e.errAbsent()
	case !utf8.ValidString(text):
		return "", errors.New("the rendered text is not UTF-8")
	}
	e.size += len(text)
	return text, nil
}
