package redact

import (
	"encoding/base64"
	"fmt"
	"reflect"
	"strings"

	"k8s.io/apimachinery/pkg/util/json"

	"github.com/seatrial/seatrial/internal/secret"
)

const lastApplied = "kubectl.kubernetes.io/last-applied-configuration"

// Rewrite returns a copy of a decoded object in which replace has been applied, once, to each secret. That is a whole
// value, or the secret part of a longer text, such as the password in a URL. A value of a Secret's data is given
// as it is stored, in base64. Keys, kinds and names are never replaced.
func Rewrite(fields map[string]any, replace func(secret string) string) map[string]any {
	return rewriter{replace: replace}.object("", fields)
}

// rewriter copies decoded JSON.
type rewriter struct {
	replace func(secret string) string
	// known, if set, are secrets wherever they stand.
	known *secret.Known
	// rest, if set, is applied to every text after that.
	rest func(text string) string
	// other, if set, copies the values that are no decoded JSON.
	other func(name string, value any) any
}

// value copies what goes under the given name.
func (w rewriter) value(name string, value any) any {
	switch v := value.(type) {
	case tagged:
		return w.replace(v.text())
	case map[string]any:
		return w.object(name, v)
	case []any:
		return w.list(name, nil, v)
	case string:
		return w.text(name, v)
	case int, int64, float64:
		if text := encode(v); secret.Name(name) && secret.Is(name, text) && len(text) > 3 {
			return w.replace(text)
		}
	case nil, bool:
	default:
		if w.other != nil {
			return w.other(name, value)
		}
	}
	return value
}

func (w rewriter) text(name, text string) string {
	if name == lastApplied {
		return w.applied(text, false)
	}
	return w.finish(w.secrets().Rewrite(name, text, w.replace))
}

func (w rewriter) secrets() *secret.Known {
	if w.known == nil {
		return new(secret.Known)
	}
	return w.known
}

func (w rewriter) finish(text string) string {
	if w.rest == nil {
		return text
	}
	return w.rest(text)
}

// identifies reports whether a field says which thing is meant.
func identifies(field string) bool {
	switch field {
	case "name", "namespace", "kind", "apiVersion", "key", "fieldPath", "hostname", "image":
		return true
	}
	return strings.HasSuffix(field, "Name")
}

func (w rewriter) object(name string, fields map[string]any) map[string]any {
	if fields == nil {
		return nil
	}
	isSecret := fields["kind"] == "Secret"
	out := make(map[string]any, len(fields))
	for key, item := range fields {
		entries, isMap := asMap(item)
		items, isList := item.([]any)
		switch {
		case isMap && (key == "stringData" || key == "data" && isSecret):
			out[key] = each(entries, func(_ string, value any) any { return w.whole(value) })
		case isMap && key == "binaryData":
			out[key] = each(entries, w.encoded)
		case isMap && key == "metadata" && isSecret:
			out[key] = w.secretMetadata(entries)
		case isList && key == "args":
			command, _ := fields["command"].([]any)
			out[key] = w.list(key, command, items)
		default:
			variable, _ := fields["name"].(string)
			if variable == "" {
				variable, _ = fields["key"].(string)
			}
			out[key] = w.value(nameOf(name, variable, key), item)
		}
	}
	return out
}

// nameOf returns the name that tells what a field holds. That is its key, unless it is the value of a
// variable, the value of a parent such as "password", or one of a parent such as "passwords".
func nameOf(parent, variable, key string) string {
	switch isValue := secret.ValueKey(key); {
	case isValue && variable != "" && !secret.Name(parent):
		return variable
	case isValue, secret.Member(parent, key) && !identifies(key):
		return parent
	}
	return key
}

// asMap also takes the map of strings that an object written by hand may hold.
func asMap(value any) (map[string]any, bool) {
	if texts, ok := value.(map[string]string); ok {
		entries := make(map[string]any, len(texts))
		for key, text := range texts {
			entries[key] = text
		}
		return entries, true
	}
	entries, ok := value.(map[string]any)
	return entries, ok
}

func each(entries map[string]any, change func(key string, value any) any) map[string]any {
	out := make(map[string]any, len(entries))
	for key, value := range entries {
		out[key] = change(key, value)
	}
	return out
}

func (w rewriter) whole(value any) any {
	if value == nil {
		return nil
	}
	return w.replace(tagged{value}.text())
}

func (w rewriter) encoded(name string, value any) any {
	text, _ := value.(string)
	plain, err := base64.StdEncoding.DecodeString(text)
	if err != nil || text == "" {
		return w.value(name, value)
	}
	return base64.StdEncoding.EncodeToString([]byte(w.text(name, string(plain))))
}

// list treats texts as the arguments of a command, which come after those of before.
func (w rewriter) list(name string, before, items []any) []any {
	if items == nil {
		return nil
	}
	var args []string
	for _, list := range [][]any{before, items} {
		for _, item := range list {
			text, _ := item.(string)
			args = append(args, text)
		}
	}
	out := make([]any, len(items))
	named := secret.Name(name)
	if !named {
		args = w.secrets().Args(args, w.replace)[len(before):]
	}
	for i, item := range items {
		if _, isText := item.(string); isText && !named {
			out[i] = w.finish(args[i])
		} else {
			out[i] = w.value(name, item)
		}
	}
	return out
}

func (w rewriter) secretMetadata(metadata map[string]any) map[string]any {
	return each(metadata, func(key string, value any) any {
		annotations, ok := value.(map[string]any)
		if !ok || key != "annotations" {
			return w.value(key, value)
		}
		return each(annotations, func(key string, value any) any {
			// Other tools than kubectl keep a copy of what they applied, too.
			if text, _ := value.(string); key == lastApplied || strings.HasPrefix(text, "{") {
				return w.applied(text, true)
			}
			return w.value(key, value)
		})
	})
}

// applied rewrites an object in JSON. One without secrets keeps its bytes.
func (w rewriter) applied(text string, ofSecret bool) string {
	var fields map[string]any
	if err := json.Unmarshal([]byte(text), &fields); err != nil || fields == nil {
		if ofSecret && text != "" {
			return w.replace(text)
		}
		return w.text("", text)
	}
	_, hasKind := fields["kind"]
	if ofSecret && !hasKind {
		fields["kind"] = "Secret"
	}
	out := w.object("", fields)
	if reflect.DeepEqual(out, fields) {
		return text
	}
	if !hasKind {
		delete(out, "kind")
	}
	return encode(out) + text[len(strings.TrimRight(text, "\n")):]
}

func encode(value any) string {
	encoded, err := json.Marshal(value)
	if err != nil {
		return fmt.Sprint(value)
	}
	return string(encoded)
}

// Under is [Rewrite] with Mark for any decoded JSON, which stands at a path such as spec.env[DB_PASS].value.
func Under(path string, value any) any {
	return rewriter{replace: secret.Hide}.value(NameAt(path), value)
}

// NameAt returns the name that tells what stands at a path: its last field or key, or the variable whose value it is.
func NameAt(path string) string {
	if dot := strings.LastIndex(path, "."); dot >= 0 && secret.ValueKey(path[dot+1:]) {
		path = path[:dot]
	}
	inner, isEntry := strings.CutSuffix(path, "]")
	open := strings.LastIndex(inner, "[")
	switch {
	case !isEntry || open < 0:
		return path[strings.LastIndex(path, ".")+1:]
	case strings.Trim(inner[open+1:], "0123456789") == "":
		return NameAt(inner[:open])
	}
	return inner[open+1:]
}
