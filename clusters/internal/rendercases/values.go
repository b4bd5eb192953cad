package rendercases

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	kjson "k8s.io/apimachinery/pkg/util/json"
)

// exact is a YAML value whose numbers are json.Numbers: an integer keeps every digit, and a float
// keeps a point or an exponent. Dates and the floats that JSON lacks are their text.
type exact struct{ value any }

func (e *exact) UnmarshalYAML(node *yaml.Node) (err error) {
	switch tag := node.ShortTag(); {
	case node.Kind == yaml.MappingNode:
		var entries map[string]*exact
		err = node.Decode(&entries)
		object := make(map[string]any, len(entries))
		for key, entry := range entries {
			object[key] = entry.get()
		}
		e.value = object
	case node.Kind == yaml.SequenceNode:
		var entries []*exact
		err = node.Decode(&entries)
		list := make([]any, len(entries))
		for i, entry := range entries {
			list[i] = entry.get()
		}
		e.value = list
	case tag == "!!int" || tag == "!!float":
		e.value = number(node.Value)
	case tag == "!!timestamp":
		e.value = node.Value
	default:
		err = node.Decode(&e.value)
	}
	return err
}

func (e *exact) get() any {
	if e == nil {
		return nil
	}
	return e.value
}

// number gives equal numbers of one type the same spelling.
func number(literal string) any {
	if n, ok := new(big.Int).SetString(literal, 0); ok {
		return json.Number(n.String())
	}
	f, err := strconv.ParseFloat(literal, 64)
	if err != nil {
		return literal
	}
	return float(f)
}

func float(f float64) any {
	switch {
	case math.IsNaN(f):
		return ".nan"
	case math.IsInf(f, 1):
		return ".inf"
	case math.IsInf(f, -1):
		return "-.inf"
	}
	spelt := strconv.FormatFloat(f, 'g', -1, 64)
	if !strings.ContainsAny(spelt, ".e") {
		spelt += ".0"
	}
	return json.Number(spelt)
}

func toJSON(node *yaml.Node) ([]byte, error) {
	// Decoding into any is what refuses an anchor that contains itself or expands without bound.
	if err := node.Decode(new(any)); err != nil {
		return nil, err
	}
	var e exact
	if err := node.Decode(&e); err != nil {
		return nil, err
	}
	return json.Marshal(e.value)
}

// text is a string that may be written as a bare number or boolean.
type text string

func (t *text) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '"', 'n':
		return json.Unmarshal(data, (*string)(t))
	case '{', '[':
		return fmt.Errorf("%s is not text", data)
	}
	*t = text(data)
	return nil
}

func texts(m map[string]text) map[string]string {
	if m == nil {
		return nil
	}
	out := make(map[string]string, len(m))
	for key, value := range m {
		out[key] = string(value)
	}
	return out
}

// generic returns the JSON form of a value, in which a whole number is an int64.
func generic(value any) (out any) {
	data, err := json.Marshal(value)
	if err == nil {
		err = kjson.Unmarshal(data, &out)
	}
	if err != nil {
		return err // and so differs from whatever was expected
	}
	return out
}
