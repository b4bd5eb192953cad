package yamldoc

import (
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/internal/manifest"
)

// Conform compares a manifest, which stays untyped, with the shape of its kind. Findings get paths that
// start with root. It reports values of the wrong type and unknown fields, and removes neither. An unknown field
// that may be newer than the Go types is only a warning, unless reading is strict. The status is not looked at.
//
// Words such as yes become booleans where the shape wants one. The result says whether any has.
func (r *Reader) Conform(object *yaml.Node, root string, shape *Shape) (rewritten bool) {
	c := conformer{decoder: decoder{Reader: r, root: root}, whole: shape}
	c.check(object, shape, root)
	return c.rewritten
}

type conformer struct {
	decoder
	whole     *Shape
	rewritten bool
}

func (c *conformer) check(n *yaml.Node, s *Shape, path string) {
	if s == nil || manifest.IsNull(n) {
		return
	}
	switch t, kind := s.goType, s.goType.Kind(); {
	case schemaUnions[t] && n.Kind == yaml.MappingNode:
		c.check(n, ShapeOf(schemaType), path)
	case decodesItself(t):
		c.value(n, t, path)
	case n.Kind == yaml.MappingNode && (kind == reflect.Struct || kind == reflect.Map):
		c.object(n, s, path)
	case n.Kind == yaml.SequenceNode && kind == reflect.Slice:
		for i, label := range labels(n.Content) {
			c.check(n.Content[i], s.entry, path+"["+label+"]")
		}
	case n.Kind != yaml.ScalarNode || !c.fits(n, t, path):
		want := expectation(t)
		if n.Kind == yaml.ScalarNode && n.Style != 0 && kind >= reflect.Bool && kind <= reflect.Float64 {
			want += ", without quotes"
		}
		c.refuse(n, path, fmt.Sprintf("is %s; make it %s", manifest.Describe(n), want))
	}
}

// fits reports whether an API server takes a scalar for a t. Unlike EKS Anywhere, it converts nothing.
func (c *conformer) fits(n *yaml.Node, t reflect.Type, path string) bool {
	zero := reflect.Zero(t)
	switch value := natural(n).(type) {
	case bool:
		return t.Kind() == reflect.Bool
	case int64:
		return zero.CanFloat() || zero.CanInt() && !zero.OverflowInt(value)
	case float64:
		return zero.CanFloat() || zero.CanInt() && value == math.Trunc(value) && math.Abs(value) < 1<<53 && !zero.OverflowInt(int64(value))
	}
	truth, isWord := booleans[n.Value]
	switch {
	case !isWord || n.Style != 0:
	case t.Kind() == reflect.Bool:
		n.Tag, n.Value, c.rewritten = "!!bool", strconv.FormatBool(truth), true
		return true
	case t.Kind() == reflect.String:
		c.Report(n.Line, finding.Warnf("doc-form", path, "%s is a word that kubectl takes for true or false; put it in quotes", c.name(path)))
	}
	return t.Kind() == reflect.String
}

func (c *conformer) object(n *yaml.Node, s *Shape, path string) {
	for key, value := range manifest.Entries(n) {
		field, known := s.fields[key.Value]
		switch {
		case path == c.root && (key.Value == "status" || key.Value == "spec" && manifest.IsNull(value)):
		case known:
			c.check(value, field, path+"."+key.Value)
		case s.open():
			c.check(value, s.entry, path+"["+shown(key.Value)+"]")
		default:
			c.unknown(key, s, path)
		}
	}
}

// mostUnknownFields bounds the work on a file, as each unknown field is compared with all known ones.
const mostUnknownFields = 1000

func (c *conformer) unknown(key *yaml.Node, s *Shape, path string) {
	if c.UnknownFields++; c.UnknownFields > mostUnknownFields {
		if c.UnknownFields == mostUnknownFields+1 {
			c.Report(key.Line, finding.Errorf("doc-limit", "", "the file has more than %d unknown fields, and none is reported from here on; mend those above", mostUnknownFields))
		}
		return
	}
	f := finding.Finding{Rule: "doc-unknown-field", Severity: finding.Warning, File: c.File, Line: key.Line}
	if c.Strict || s.isMistake(key.Value, c.whole) {
		f.Severity = finding.Error
	}
	c.found.AddLazily(f, func(f *finding.Finding) {
		name := shown(key.Value)
		f.Path = path + "." + name
		if f.Severity == finding.Error {
			f.Message = fmt.Sprintf("%s has no field %s%s", c.name(path), name, c.whole.remedy(strings.TrimPrefix(path, c.root), name))
		} else {
			f.Message = fmt.Sprintf("%s has no field %s in any Kubernetes that seatrial knows; remove it, or waive this rule to pass it on to a newer one", c.name(path), name)
		}
	})
}
