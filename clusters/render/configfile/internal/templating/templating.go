// Package templating expands the templates of config files, with the values and functions that KubeBlocks gives them.
package templating

import (
	"encoding/json"
	"errors"
	"unicode/utf8"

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
}

// New returns an Engine for values.
func New(values map[string]any) (*Engine, error) {
	complete, err := withDefaults(values)
	if err != nil {
		return nil, err
	}
	e := &Engine{templates: tmpl.New(tmpl.Options{Functions: lookups})}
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
	t, err := e.templates.Parse(source)
	if err != nil {
		return "", err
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
		return "", err
	case !utf8.ValidString(text):
		return "", errors.New("the rendered text is not UTF-8")
	}
	e.size += len(text)
	return text, nil
}
