package rendercases

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/beevik/etree"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/pelletier/go-toml/v2"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"go.yaml.in/yaml/v3"

	"github.com/seatrial/seatrial/clusters/render/configfile"
)

// parsers read a result with the formats' own libraries, so that package configfile does not judge
// its own work. Values come out as in [exact].
var parsers = map[configfile.Format]func([]byte) (any, error){
	configfile.JSON: parseJSON, configfile.YAML: parseYAML, configfile.TOML: parseTOML, configfile.HCL: parseHCL, configfile.XML: parseXML,
}

func parseJSON(data []byte) (any, error) {
	if len(bytes.TrimSpace(data)) == 0 {
		return map[string]any{}, nil
	}
	if err := json.Unmarshal(data, new(json.RawMessage)); err != nil { // a Decoder would stop at the first value
		return nil, err
	}
	var value any
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	err := decoder.Decode(&value)
	return exactly(value), err
}

func parseYAML(data []byte) (any, error) {
	e := exact{map[string]any{}}
	err := yaml.Unmarshal(data, &e)
	return e.value, err
}

func parseTOML(data []byte) (any, error) {
	value := map[string]any{}
	err := toml.Unmarshal(data, &value)
	return exactly(value), err
}

func exactly(value any) any {
	switch v := value.(type) {
	case map[string]any:
		for key := range v {
			v[key] = exactly(v[key])
		}
	case []any:
		for i := range v {
			v[i] = exactly(v[i])
		}
	case json.Number, int64:
		return number(fmt.Sprint(v))
	case float64:
		return float(v)
	case time.Time:
		return v.Format(time.RFC3339Nano)
	case fmt.Stringer: // TOML's local dates and times
		return v.String()
	}
	return value
}

func parseHCL(data []byte) (any, error) {
	file, diagnostics := hclsyntax.ParseConfig(data, "result", hcl.InitialPos)
	if diagnostics.HasErrors() {
		value, err := parseHCL1(string(data))
		if err != nil {
			return nil, fmt.Errorf("as HCL 2: %w; as HCL 1: %w", diagnostics, err)
		}
		return value, nil
	}
	return hclBody(file.Body.(*hclsyntax.Body), data), nil
}

// hclBody nests each block under its type and labels. An expression that is no constant is its source text.
func hclBody(body *hclsyntax.Body, source []byte) map[string]any {
	object := map[string]any{}
	for name, attribute := range body.Attributes {
		object[name] = string(attribute.Expr.Range().SliceBytes(source))
		if value, diagnostics := attribute.Expr.Value(nil); !diagnostics.HasErrors() {
			if data, err := (ctyjson.SimpleJSONValue{Value: value}).MarshalJSON(); err == nil {
				object[name], _ = parseJSON(data)
			}
		}
	}
	for _, block := range body.Blocks {
		addBlock(object, block.Type, block.Labels, hclBody(block.Body, source))
	}
	return object
}

func addBlock(parent map[string]any, key string, labels []string, body any) {
	for _, label := range labels {
		child, ok := parent[key].(map[string]any)
		if !ok {
			child = map[string]any{}
			add(parent, key, child)
		}
		parent, key = child, label
	}
	add(parent, key, body)
}

func parseXML(data []byte) (any, error) {
	document := etree.NewDocument()
	if err := document.ReadFromBytes(data); err != nil || document.Root() == nil {
		return map[string]any{}, err
	}
	return map[string]any{document.Root().FullTag(): xmlElement(document.Root())}, nil
}

// xmlElement is an element's text, or a map of its children, its "@attributes" and its "#text".
func xmlElement(e *etree.Element) any {
	object := map[string]any{}
	for _, attribute := range e.Attr {
		object["@"+attribute.FullKey()] = attribute.Value
	}
	for _, child := range e.ChildElements() {
		add(object, child.FullTag(), xmlElement(child))
	}
	content := strings.TrimSpace(e.Text())
	if len(object) == 0 {
		return content
	}
	if content != "" {
		object["#text"] = content
	}
	return object
}

// add makes a list of the values that share a key.
func add(object map[string]any, key string, value any) {
	switch old := object[key].(type) {
	case nil:
		object[key] = value
	case []any:
		object[key] = append(old, value)
	default:
		object[key] = []any{old, value}
	}
}
