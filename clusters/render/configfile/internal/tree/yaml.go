package tree

import (
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

// YAML is the syntax of YAML files with one document.
type YAML struct{ dotted }

// Parse implements [param.Format].
func (f YAML) Parse(text string) (param.Document, error) {
	d, err := parse(f, text)
	if err != nil {
		return nil, err
	}
	return yamlDocument{d}, nil
}

// maxAliased bounds the values that aliases may stand for.
const maxAliased = 200_000

// yamlSource is where a value came from. Aliases and merge keys are expanded on reading, so that a
// change to one parameter changes no other.
type yamlSource struct {
	key, node *yamlNode // either may be an alias
	merge     *yamlMerge
}

// yamlMerge is the << entry of a map.
type yamlMerge struct {
	value *param.Node
	// supplied holds the keys that the entry has: true for those that the map inherits, false for those
	// that it overrides.
	supplied map[string]bool
}

// yamlOf returns nil for a value from an update.
func yamlOf(n *param.Node) *yamlSource {
	source, _ := n.Source.(*yamlSource)
	return source
}

func (f YAML) scalar(text string) *param.Node {
	root, _ := f.read("v: " + text)
	return root.Get("v")
}

var (
	yamlPosition  = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)
	unknownAnchor = regexp.MustCompile(`unknown anchor '([\w-]+)'`)
)

func yamlError(err error, text string) error {
	if m := unknownAnchor.FindStringSubmatch(err.Error()); m != nil { // the name may be a password
		return param.Errorf(aliasLine(text, m[1]), "", "an alias has an unknown anchor; quote a value that starts with *")
	}
	m := yamlPosition.FindStringSubmatch(err.Error())
	if m == nil {
		return err
	}
	line, _ := strconv.Atoi(m[1])
	if line == 0 && !strings.Contains(err.Error(), "anchor") && !strings.Contains(err.Error(), "control characters") {
		line = 1 // the library leaves out the first line's number, and has none for those two
	}
	return param.Errorf(line, "", "%s", err.Error()[len(m[0]):])
}

var yamlAliasOrComment = regexp.MustCompile(`\*[\w-]+|(?m:^|[ \t])#.*`)

// aliasLine returns the first line that seems to have an alias of that name, or 0.
func aliasLine(text, name string) int {
	for _, at := range yamlAliasOrComment.FindAllStringIndex(text, -1) {
		if text[at[0]:at[1]] == "*"+name {
			return indexLines(text).line(at[0])
		}
	}
	return 0
}

func (YAML) read(text string) (*param.Node, error) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var document, second yaml.Node
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return &param.Node{}, nil
	} else if err != nil {
		return nil, yamlError(err, text)
	}
	if err := decoder.Decode(&second); err == nil {
		return nil, param.Errorf(second.Line, "", "a second document begins; a file may hold only one")
	} else if !errors.Is(err, io.EOF) {
		return nil, yamlError(err, text)
	}
	node := document.Content[0]
	if node.Tag == "!!null" && node.Value == "" && node.Style == 0 && node.Anchor == "" {
		return &param.Node{}, nil
	}
	if node.Kind != yaml.MappingNode {
		return nil, param.Errorf(node.Line, "", "the root must be a map")
	}
	return new(yamlReader).value(nil, locateYAML(text, node), nil, false)
}

type yamlReader struct{ aliased int }

var (
	yamlKinds = map[string]param.Kind{
		"!!str": param.String, "!!int": param.Int, "!!float": param.Float, "!!bool": param.Bool,
		"!!null": param.Null, "!!timestamp": param.Date, "!!merge": param.String,
	}
	wholeNumber = regexp.MustCompile(`^[-+]?[1-9]\d*$`)
)

func (r *yamlReader) value(key, node *yamlNode, path []string, aliased bool) (*param.Node, error) {
	n := &param.Node{Line: node.Line, Source: &yamlSource{key: key, node: node}}
	if key != nil {
		n.Line = key.Line
	}
	if aliased = aliased || node.Kind == yaml.AliasNode; aliased {
		r.aliased += 1 + len(node.target().Value)/64
	}
	if r.aliased > maxAliased {
		return nil, param.Errorf(n.Line, "", "aliases stand for more than %d values", maxAliased)
	}
	if len(path) > maxDepth {
		return nil, tooDeep(n.Line)
	}
	switch node = node.target(); node.Kind {
	case yaml.MappingNode:
		return n, r.mapping(n, node, path, aliased)
	case yaml.SequenceNode:
		n.Kind = param.List
		for _, element := range node.children {
			item, err := r.value(nil, element, append(path, "[]"), aliased)
			if err != nil {
				return nil, err
			}
			n.Items = append(n.Items, item)
		}
		return n, nil
	}
	kind, known := yamlKinds[node.ShortTag()]
	switch n.Kind, n.Text = kind, node.Value; {
	case !known:
		n.Kind, n.Words = param.String, []string{node.Tag, node.Value}
	case kind == param.Null:
		n.Text = ""
	case kind == param.Bool:
		n.Text = strings.ToLower(n.Text)
	case kind == param.Float && node.Style == 0 && wholeNumber.MatchString(n.Text):
		n.Kind = param.Int // beyond 64 bits
	}
	return n, nil
}

func (r *yamlReader) mapping(n *param.Node, node *yamlNode, path []string, aliased bool) error {
	source := yamlOf(n)
	for i := 0; i < len(node.children); i += 2 {
		key := node.children[i]
		name := key.target().Value
		if key.target().Kind != yaml.ScalarNode {
			return param.Errorf(key.Line, strings.Join(path, "."), "a key must be a scalar")
		}
		value, err := r.value(key, node.children[i+1], append(path, name), aliased)
		switch isMerge := key.isMergeKey(); {
		case err != nil:
			return err
		case isMerge && source.merge != nil:
			return duplicate(key.Line, join(path, name), source.merge.value)
		case isMerge:
			source.merge = &yamlMerge{value, map[string]bool{}}
		case n.Get(name) != nil:
			return duplicate(key.Line, join(path, name), n.Get(name))
		default:
			n.Declare(name, name, value)
		}
	}
	if source.merge == nil {
		return nil
	}
	// The entry is read again, as edits to what it supplies must not show in the entry itself.
	merge := yamlOf(source.merge.value)
	supplied, err := r.value(merge.key, merge.node, append(path, "<<"), true)
	if err != nil {
		return err
	}
	parents := []*param.Node{supplied}
	if supplied.Kind == param.List {
		parents = supplied.Items
	}
	for _, parent := range parents {
		if parent.Kind != param.Map {
			return param.Errorf(supplied.Line, join(path, "<<"), "only maps can be merged")
		}
		for f := range parent.Fields() {
			if n.Get(f.Key) == nil {
				n.Declare(f.Key, f.Name, f.Value)
				source.merge.supplied[f.Key] = true
			} else if !source.merge.supplied[f.Key] {
				source.merge.supplied[f.Key] = false
			}
		}
	}
	return nil
}
