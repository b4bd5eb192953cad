// Package yamlfile reads stand-ins from a file. Whatever can be wrong before a pod is there is an error
// with the file and the line: an unknown field, a value of the wrong type, a template that does not parse.
package yamlfile

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/seatrial/seatrial/framework/internal/standins"
	"github.com/seatrial/seatrial/internal/manifest"
	"github.com/seatrial/seatrial/internal/suggest"
)

const listKey = "standIns"

// Read returns the stand-ins of a file. Of two that answer the same call, the first in the file does.
func Read(path string) ([]standins.StandIn, error) {
	f := &file{path: path}
	reader := manifest.Reader{Report: func(p manifest.Problem) {
		switch p.Class {
		case manifest.NoObject:
			f.problem(p.Line, "the stand-ins must be a list under the key %s", listKey)
		case manifest.Syntax, manifest.Limit:
			f.problem(p.Line, "%v", p)
		}
	}}
	data, err := reader.Contents(path)
	if err != nil {
		return nil, err
	}
	for document := range reader.Documents(data) {
		list := f.fields(document, "the file", listKey)[listKey]
		if list != nil && list.Kind != yaml.SequenceNode {
			f.problem(list.Line, "%s is %s, and must be a list", listKey, manifest.Describe(list))
		} else if list != nil {
			for _, entry := range list.Content {
				f.entry(entry)
			}
		}
	}
	if len(f.problems) == 0 && len(f.standIns) == 0 {
		f.problem(0, "it has no stand-ins; list them under the key %s", listKey)
	}
	if len(f.problems) > 0 {
		return nil, errors.Join(f.problems...)
	}
	slices.Reverse(f.standIns) // in a trial, the later one answers
	return f.standIns, nil
}

// file is what has been read so far. Its methods note a problem and go on, so that one run shows them all.
type file struct {
	path     string
	standIns []standins.StandIn
	replies  []reply
	problems []error
}

func (f *file) place(line int) string {
	if line == 0 {
		return f.path
	}
	return fmt.Sprintf("%s:%d", f.path, line)
}

func (f *file) problem(line int, format string, args ...any) {
	f.problems = append(f.problems, fmt.Errorf("%s: %s", f.place(line), fmt.Sprintf(format, args...)))
}

// fields returns those of a mapping that are not null.
func (f *file) fields(node *yaml.Node, what string, known ...string) map[string]*yaml.Node {
	if node.Kind != yaml.MappingNode {
		f.problem(node.Line, "%s is %s, and must be a mapping with %s", what, manifest.Describe(node), strings.Join(known, ", "))
		return nil
	}
	fields := map[string]*yaml.Node{}
	for key, value := range manifest.Entries(node) {
		if !slices.Contains(known, key.Value) {
			f.problem(key.Line, "%s has no field %q, only %s%s", what, key.Value, strings.Join(known, ", "), suggest.Hint(key.Value, known))
		} else if fields[key.Value] != nil {
			f.problem(key.Line, "%s has %s twice; for a second one, add a stand-in to the list", what, key.Value)
		} else if !manifest.IsNull(value) {
			fields[key.Value] = value
		}
	}
	return fields
}

// text returns a single value as it was typed, so 1.10 and "no" stay what they are. A node that is nil gives "".
func (f *file) text(node *yaml.Node, what string) string {
	if node == nil || manifest.IsNull(node) {
		return ""
	}
	if node.Kind != yaml.ScalarNode {
		f.problem(node.Line, "%s is %s, and must be text; put it in quotes if it starts with { or [", what, manifest.Describe(node))
	}
	return node.Value
}

// number returns the fallback for a node that is nil.
func (f *file) number(node *yaml.Node, what string, least, most, fallback int) int {
	if node == nil {
		return fallback
	}
	n, err := strconv.Atoi(node.Value)
	if err != nil || n < least || n > most {
		f.problem(node.Line, "%s must be a number from %d to %d", what, least, most)
	}
	return n
}

// entry reads one item of the list, which may give its pods several things to do.
func (f *file) entry(node *yaml.Node) {
	before := len(f.problems)
	fields := f.fields(node, "a stand-in", "selector", "tcp", "http", "exec", "labels", "annotations", "program")
	if fields == nil {
		return
	}
	selector := f.text(fields["selector"], "selector")
	var made []standins.StandIn
	for key, value := range manifest.Entries(node) {
		read := map[string]func(*yaml.Node) standins.StandIn{
			"tcp": f.tcp, "exec": f.exec, "program": f.program,
			"http": func(node *yaml.Node) standins.StandIn { return f.http(node, selector) },
		}[key.Value]
		if read != nil && fields[key.Value] != nil {
			made = append(made, read(value))
		}
	}
	if fields["labels"] != nil || fields["annotations"] != nil {
		made = append(made, f.metadata(fields["labels"], fields["annotations"]))
	}
	switch {
	case len(f.problems) > before:
	case fields["selector"] == nil:
		f.problem(node.Line, `a stand-in needs a selector, such as app=db, or "" for every pod`)
	case len(made) == 0:
		f.problem(node.Line, "a stand-in needs one of tcp, http, exec, labels, annotations and program")
	}
	for _, s := range made {
		if len(f.problems) > before {
			return
		}
		s.Origin, s.Selector = "the stand-in at "+f.place(node.Line), selector
		if _, err := s.Checked(); err != nil {
			f.problems = append(f.problems, fmt.Errorf("%s: %w", f.place(node.Line), err))
		}
		f.standIns = append(f.standIns, s)
	}
}
