// Package configtext takes the text of a config file apart into entries with keys, so that one entry can be shown or ignored.
//
// It knows no format, and goes by what the common ones share: a line begins with its key, and the key is
// qualified by the [section] above it and by the lines that are indented less. A JSON object is read as such.
package configtext

import (
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Entries holds the lines of each key. Those without a key, and the sections' own, are under "".
type Entries map[string][]string

var (
	section  = regexp.MustCompile(`^\s*\[+([^\]=]+)\]+\s*$`)
	assigned = regexp.MustCompile(`^[\s"'-]*(?:export )?([A-Za-z_][\w./-]*)["']?\s*(?::(?:\s|$)|=\s*[^=\s])`)
	spaced   = regexp.MustCompile(`^[\s"'<#;-]*([A-Za-z_][\w./-]*)(?:>|[ \t]+\S)`)
)

// Split returns nil for a text that is no config file. In a secret one, a word counts as a key only if it cannot be the secret itself.
func Split(file, text string, secret bool) Entries {
	entries, text := Entries{}, strings.TrimPrefix(text, "\ufeff")
	var object map[string]any
	if json.Unmarshal([]byte(text), &object) == nil && object != nil {
		entries.flatten("", object)
		return entries
	}
	if !strings.Contains(strings.TrimSpace(text), "\n") && (path.Ext(file) == "" || !assigned.MatchString(text)) {
		return nil
	}
	bareKeys := !secret || slices.Contains([]string{".conf", ".cnf", ".cfg", ".xml"}, path.Ext(file))
	type parent struct {
		indent int
		key    string
	}
	var parents []parent
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		found := assigned.FindStringSubmatch(line)
		if found == nil && bareKeys {
			found = spaced.FindStringSubmatch(line)
		}
		if title := section.FindStringSubmatch(line); title != nil {
			parents, found = []parent{{-1, strings.TrimSpace(title[1])}}, nil
		}
		if found == nil {
			entries[""] = append(entries[""], line)
			continue
		}
		here := parent{len(line) - len(strings.TrimLeft(line, " \t-")), found[1]}
		if parents = slices.DeleteFunc(parents, func(p parent) bool { return p.indent >= here.indent }); len(parents) > 0 {
			here.key = parents[len(parents)-1].key + "." + here.key
		}
		parents, entries[here.key] = append(parents, here), append(entries[here.key], strings.TrimSpace(line))
	}
	return entries
}

func (e Entries) flatten(key string, value any) {
	below := func(name string) string { return strings.TrimPrefix(key+"."+name, ".") }
	switch value := value.(type) {
	case map[string]any:
		for name, item := range value {
			e.flatten(below(name), item)
		}
	case []any:
		for i, item := range value {
			if _, isObject := item.(map[string]any); isObject {
				e.flatten(below(strconv.Itoa(i)), item)
			} else {
				e.flatten(key, item)
			}
		}
	default:
		e[key] = append(e[key], fmt.Sprint(value))
	}
}
