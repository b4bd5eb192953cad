package inventory

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/clusters/internal/yamldoc"
	"github.com/seatrial/seatrial/internal/manifest"
)

// Path is the path of the findings that say that a part of the inventory could not be read.
const Path = "hardware"

// cursor is a field of an object. Only the fields that a row needs are ever visited, and a finding
// names nothing but the way to them, so that no text of spec.userData or of a Secret can be in one.
type cursor struct {
	*visit
	node *yaml.Node // nil if the object lacks the field
	path string
	line int // of the field, or else of the nearest field around it
}

// visit is the reading of one object.
type visit struct {
	reader *yamldoc.Reader
	broken bool
}

func start(r *yamldoc.Reader, object *yaml.Node) cursor {
	return cursor{visit: &visit{reader: r}, node: object, line: object.Line}
}

func (c cursor) place() place { return place{c.reader.File, c.line} }

// refuse reports the first fault of an object. Further ones would mostly repeat it.
func (c cursor) refuse(problem string) {
	if !c.broken {
		c.reader.Report(c.line, finding.Errorf("doc-syntax", Path, "%s %s", c.path, problem))
	}
	c.broken = true
}

// is reports whether the field is there and of a kind. If it is of another kind, that is a fault.
func (c cursor) is(kind yaml.Kind, wanted string) bool {
	if c.node != nil && c.node.Kind != kind {
		c.refuse(fmt.Sprintf("is %s; make it %s", manifest.Describe(c.node), wanted))
	}
	return c.node != nil && c.node.Kind == kind
}

func (c cursor) isMapping() bool {
	return c.is(yaml.MappingNode, `a mapping, with "key: value" on each line`)
}

func (c cursor) child(path string, line int, node *yaml.Node) cursor {
	if node != nil && manifest.IsNull(node) {
		node = nil
	}
	return cursor{visit: c.visit, node: node, path: path, line: line}
}

// field follows a chain of keys, whatever their case. Of a repeated key, the last counts.
func (c cursor) field(names ...string) cursor {
	for _, name := range names {
		next := c.child(strings.TrimPrefix(c.path+"."+name, "."), c.line, nil)
		if c.isMapping() {
			for key, value := range manifest.Entries(c.node) {
				if !strings.EqualFold(key.Value, name) {
					continue
				}
				if next.node != nil {
					c.reader.Report(key.Line, finding.Warnf("doc-duplicate", "",
						"%s is also set on line %d, and only this one counts; remove one of them", next.path, next.line))
				}
				next = c.child(next.path, key.Line, value)
			}
		}
		c = next
	}
	return c
}

func (c cursor) entries() (entries []cursor) {
	if c.is(yaml.SequenceNode, `a list, with "- " before each entry`) {
		for i, node := range c.node.Content {
			entries = append(entries, c.child(fmt.Sprintf("%s[%d]", c.path, i), node.Line, node))
		}
	}
	return entries
}

func (c cursor) first() cursor {
	if entries := c.entries(); len(entries) > 0 {
		return entries[0]
	}
	return c.child(c.path+"[0]", c.line, nil)
}

func (c cursor) text() string {
	if !c.is(yaml.ScalarNode, "text, in quotes if need be") {
		return ""
	}
	if tag := c.node.ShortTag(); tag == "!!int" || tag == "!!float" || tag == "!!bool" {
		c.reader.ReportProblem(manifest.Problem{
			Line: c.line, Class: manifest.Form,
			What: "text that looks like a number or a boolean has no quotes", Remedy: "put " + c.path + " and the like in quotes",
		})
	}
	return c.node.Value
}
