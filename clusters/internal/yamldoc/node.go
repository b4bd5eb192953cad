package yamldoc

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/seatrial/seatrial/internal/manifest"
)

// Tree returns the JSON encoding of value as a tree, with the fields in their order.
func Tree(value any) (*yaml.Node, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return readTree(decoder)
}

func readTree(decoder *json.Decoder) (*yaml.Node, error) {
	token, err := decoder.Token()
	switch token := token.(type) {
	case json.Delim:
		n := &yaml.Node{Kind: yaml.MappingNode}
		if token == '[' {
			n.Kind = yaml.SequenceNode
		}
		for decoder.More() {
			child, err := readTree(decoder)
			if err != nil {
				return nil, err
			}
			n.Content = append(n.Content, child)
		}
		_, err := decoder.Token()
		return n, err
	case string:
		n := &yaml.Node{Kind: yaml.ScalarNode}
		setText(n, token)
		return n, nil
	case json.Number:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: token.String()}, nil
	case bool:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: strconv.FormatBool(token)}, nil
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Value: "null"}, err
}

// setText makes n a string that every YAML reader takes for one. The encoder quotes what would
// pass for a number, but not the booleans of YAML 1.1.
func setText(n *yaml.Node, value string) {
	n.Tag, n.Value = "!!str", value
	if _, ambiguous := booleans[value]; n.Style == 0 && (ambiguous || value == "<<") {
		n.Style = yaml.DoubleQuotedStyle
	}
}

// fingerprint is equal for equal trees, whatever the order of their keys. It is empty for nil.
func fingerprint(n *yaml.Node) string {
	var b strings.Builder
	writeFingerprint(&b, n)
	return b.String()
}

func writeFingerprint(b *strings.Builder, n *yaml.Node) {
	switch {
	case n == nil:
	case n.Kind == yaml.MappingNode:
		values := manifest.Index(n)
		b.WriteByte('{')
		for _, key := range slices.Sorted(maps.Keys(values)) {
			b.WriteString(strconv.Quote(key))
			writeFingerprint(b, values[key])
		}
		b.WriteByte('}')
	case n.Kind == yaml.SequenceNode:
		b.WriteByte('[')
		for _, item := range n.Content {
			writeFingerprint(b, item)
		}
		b.WriteByte(']')
	default:
		b.WriteString(n.ShortTag() + strconv.Quote(n.Value))
	}
}

// MoveToFront makes name the first key of a mapping that has it.
func MoveToFront(mapping *yaml.Node, name string) {
	for i := 0; i < len(mapping.Content); i += 2 {
		if content := mapping.Content; content[i].Value == name {
			mapping.Content = slices.Concat(content[i:i+2], content[:i], content[i+2:])
		}
	}
}
