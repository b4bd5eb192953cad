// Package redact keeps secrets out of reports and saved files.
//
// Values are redacted before anything formats them: see [Rewrite] for decoded JSON and [Actual] for what a
// matcher says. Text that others have already formatted, such as an error or a log, goes through a [Redactor].
package redact

import (
	"encoding/base64"
	"reflect"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/secret"
)

// Mark stands where a secret was.
const Mark = secret.Mark

// Redactor remembers the secrets of the values that it is shown, and hides them wherever else they turn up.
// It also remembers their keys, kinds and names, which it leaves readable even where they spell a secret.
type Redactor struct{ known secret.Known }

// Learn remembers the secrets and names of a Go value, which may be decoded JSON.
func (r *Redactor) Learn(typed any) {
	value, _ := decode(typed) // what has no JSON form cannot be written to a report either
	r.learn(value)
}

func (r *Redactor) learn(value any) {
	r.survey("", value)
	rewriter{replace: func(text string) string {
		r.known.Add(text)
		return Mark
	}}.value("", r.untag(value))
}

// untag lets the objects in a tagged field be judged as any others, since their names are no secrets.
func (r *Redactor) untag(value any) any {
	switch v := value.(type) {
	case tagged:
		r.addAll(v.value)
		return v.value
	case map[string]any:
		out := each(v, func(_ string, item any) any { return r.untag(item) })
		if v["kind"] == "Secret" {
			r.addData(v)
			delete(out, "data")
			delete(out, "stringData")
		}
		return out
	case []any:
		out := make([]any, len(v))
		for i, item := range v {
			out[i] = r.untag(item)
		}
		return out
	}
	return value
}

func (r *Redactor) addAll(value any) {
	switch v := value.(type) {
	case string:
		r.known.Add(v)
	case []any:
		for _, item := range v {
			r.addAll(item)
		}
	case map[string]any:
		for _, item := range v {
			if v["kind"] == nil {
				r.addAll(item)
			}
		}
	}
}

func (r *Redactor) addData(fields map[string]any) {
	for _, field := range []string{"data", "stringData"} {
		entries, _ := fields[field].(map[string]any)
		for key, item := range entries {
			text, _ := item.(string)
			if plain, err := base64.StdEncoding.DecodeString(text); field == "data" && err == nil {
				text = string(plain)
			}
			r.known.AddData(key, text)
		}
	}
}

// survey remembers keys and names.
func (r *Redactor) survey(field string, value any) {
	switch v := value.(type) {
	case tagged:
		if _, isText := v.value.(string); !isText {
			r.survey("", v.value)
		}
	case string:
		if identifies(field) && !secret.Is(field, v) && (field != "key" || !secret.Random(v)) && !strings.Contains(v, "\n") {
			r.known.Keep(v)
		}
	case []any:
		for _, item := range v {
			r.survey(field, item)
		}
	case map[string]any:
		for key, item := range v {
			r.known.Keep(key)
			if _, isText := item.(string); !isText || field != "data" && field != "stringData" && (key != "key" || selects(v)) {
				r.survey(key, item)
			}
		}
	}
}

// selects reports whether the field "key" of a map names an entry, as in a reference, a selector or a taint. Elsewhere it may hold a key.
func selects(fields map[string]any) bool {
	return slices.ContainsFunc([]string{"name", "secretName", "path", "operator", "effect", "value", "values"}, func(field string) bool { return fields[field] != nil })
}

// KeepNames leaves readable the keys and names of decoded JSON, and learns none of its secrets.
func (r *Redactor) KeepNames(value any) { r.survey("", value) }

// Keep leaves names readable that none of the values had.
func (r *Redactor) Keep(names ...string) {
	for _, name := range names {
		r.known.Keep(name)
	}
}

// Value returns a copy of decoded JSON without its own secrets, nor those that have been learnt.
func (r *Redactor) Value(value any) any {
	return rewriter{replace: secret.Hide, known: &r.known}.value("", value)
}

// Rewrite is the function [Rewrite], and replaces the secrets that have been learnt too.
func (r *Redactor) Rewrite(fields map[string]any, replace func(secret string) string) map[string]any {
	return rewriter{replace: replace, known: &r.known}.object("", fields)
}

// Secrets returns the secrets that have been learnt, sorted.
func (r *Redactor) Secrets() []string { return r.known.All() }

// Add remembers a secret that another Redactor has learnt.
func (r *Redactor) Add(text string) { r.known.Add(text) }

// Typed learns a Go value, and returns what Value makes of its JSON form. It also hides the fields tagged `fill:"secret"`.
func (r *Redactor) Typed(typed any) any {
	value, err := decode(typed)
	if err != nil {
		return "cannot be written: " + err.Error()
	}
	r.learn(value)
	return r.Value(value)
}

// Text hides the secrets that have been learnt, and those that the text itself gives away.
func (r *Redactor) Text(text string) string { return r.known.Text(text) }

// LearnObject is Learn for a decoded object. If typed, the same object in its Go type, is not nil, its tags count too.
func (r *Redactor) LearnObject(fields map[string]any, typed any) { r.learn(withTags(fields, typed)) }

// Object is Value for the arguments of LearnObject.
func (r *Redactor) Object(fields map[string]any, typed any) any {
	return r.Value(withTags(fields, typed))
}

func withTags(fields map[string]any, typed any) any {
	if typed == nil {
		return fields
	}
	value, _ := decode(fields) // it came from JSON
	mark(reflect.ValueOf(typed), value)
	return value
}

// Error returns err with its text redacted. The result wraps err, and is err if there is nothing to hide.
func (r *Redactor) Error(err error) error {
	if err == nil {
		return nil
	}
	return Reworded(err, r.Text(err.Error()))
}

// Reworded returns an error that has the given text, and wraps err.
func Reworded(err error, text string) error {
	if text == err.Error() {
		return err
	}
	return &reworded{text, func() error { return err }}
}

// reworded holds its cause in a function, where Gomega, which prints the fields of an error, cannot see it.
type reworded struct {
	text  string
	cause func() error
}

func (e *reworded) Error() string { return e.text }
func (e *reworded) Unwrap() error { return e.cause() }
