package yamldoc

import (
	"math"
	"reflect"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/seatrial/seatrial/clusters/finding"
)

// booleans are the words that YAML 1.1, and so Kubernetes, takes for true and false.
var booleans = func() map[string]bool {
	words := map[string]bool{}
	for word, value := range map[string]bool{"true": true, "yes": true, "y": true, "on": true, "false": false, "no": false, "n": false, "off": false} {
		words[word], words[strings.ToUpper(word)], words[strings.ToUpper(word[:1])+word[1:]] = value, value, value
	}
	return words
}()

// scalar returns the value of n as a t, and rewrites n to say just that.
func (d decoder) scalar(n *yaml.Node, t reflect.Type, path string) (value any, ok bool) {
	quoted := n.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0
	switch zero := reflect.Zero(t); {
	case t == untyped:
		if d.anywhere {
			return Scalar(n), true
		}
		return natural(n), true
	case t.Kind() == reflect.String:
		return d.text(n, path), true
	case t.Kind() == reflect.Bool:
		value, ok = booleans[n.Value]
	case zero.CanFloat():
		value, ok = number(n)
	case zero.CanInt():
		f, isNumber := number(n)
		whole, exact := natural(n).(int64)
		if !exact {
			whole = int64(f)
		}
		value, ok = whole, isNumber && (exact || f == math.Trunc(f) && math.Abs(f) < 1<<53) && !zero.OverflowInt(whole)
	}
	if ok && quoted {
		d.tolerateAt(d.root, path, n.Line, "a number or a boolean is in quotes", "remove the quotes from "+d.name(path)+" and the like")
		n.Tag, n.Style = "", 0
		if whole, isWhole := value.(int64); isWhole {
			n.Value = strconv.FormatInt(whole, 10)
		}
	}
	return value, ok
}

// text returns a scalar as it was written, so that 1.30 does not become 1.3.
func (d decoder) text(n *yaml.Node, path string) any {
	if n.Style == 0 {
		if strings.HasPrefix(n.Value, "“") || strings.HasPrefix(n.Value, "‘") {
			return d.refuse(n, path, `is in typographic quotes, which count as part of the value; use " instead`)
		}
		if _, isText := Scalar(n).(string); d.verbatim && !isText {
			d.Report(n.Line, finding.Warnf("doc-form", path, "%s is a number or a boolean to Kubernetes, which wants text; put it in quotes", d.name(path)))
		} else if converted(n) != n.Value && !strings.HasSuffix(path, ".kubernetesVersion") {
			d.tolerate(n.Line, "text that looks like a number or a boolean has no quotes", "put "+d.name(path)+" and the like in quotes")
		}
	}
	setText(n, n.Value)
	return n.Value
}

// converted returns the text that a reader gets if it first takes n for a number or a boolean.
func converted(n *yaml.Node) string {
	if value, ok := booleans[n.Value]; ok {
		return strconv.FormatBool(value)
	}
	switch value := natural(n).(type) {
	case int64:
		return strconv.FormatInt(value, 10)
	case float64:
		return strconv.FormatFloat(value, 'g', -1, 32)
	}
	return n.Value
}

func number(n *yaml.Node) (float64, bool) {
	switch value := natural(n).(type) {
	case int64:
		return float64(value), true
	case float64:
		return value, true
	}
	f, err := strconv.ParseFloat(n.Value, 64)
	return f, err == nil && finite(f)
}

func finite(f float64) bool { return !math.IsNaN(f) && !math.IsInf(f, 0) }

// Scalar returns the value that Kubernetes reads a scalar as, where no type is asked of it.
func Scalar(n *yaml.Node) any {
	if truth, isWord := booleans[n.Value]; isWord && n.Style == 0 {
		return truth
	}
	return natural(n)
}

// natural returns the value of a scalar that no type is asked of.
func natural(n *yaml.Node) any {
	var (
		truth bool
		whole int64
		float float64
	)
	switch tag := n.ShortTag(); {
	case tag == "!!bool" && n.Decode(&truth) == nil:
		return truth
	case tag == "!!int" && n.Decode(&whole) == nil:
		return whole
	case (tag == "!!int" || tag == "!!float") && n.Decode(&float) == nil && finite(float):
		return float
	}
	return n.Value
}
