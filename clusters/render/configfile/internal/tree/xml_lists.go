package tree

import (
	"slices"
	"strings"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

// xmlList is the sibling elements of one tag that their reader tells apart by a key. In their parent,
// each member has the compound key of its tag and its own key, as an HCL block has of its type and label.
type xmlList struct {
	// key and value name the parts of a member that hold them. value is "" if members have none.
	key, value string
	// lastWins says that of two members with one key, the reader takes the later.
	lastWins bool
	// ordered says that the order of the members may matter to the reader.
	ordered bool

	// These describe the members that the file has.
	count    int
	first    *param.Node
	firstKey string
}

const (
	hadoopRoot     = "configuration"
	hadoopProperty = "property"
	hadoopFinal    = "final"
	javaRoot       = "properties"
	javaEntry      = "entry"
)

// mavenLists gives the parent in which Maven keys each of these elements by its id.
var mavenLists = map[string]string{
	"server": "servers", "mirror": "mirrors", "proxy": "proxies", "profile": "profiles",
	"repository": "repositories", "pluginRepository": "pluginRepositories",
}

// knownList returns the list that a well-known reader makes of a tag under a root, or nil.
func knownList(root, tag string) *xmlList {
	switch {
	case tag == hadoopProperty:
		return &xmlList{key: "name", value: "value", lastWins: true}
	case tag == javaEntry && root == javaRoot:
		return &xmlList{key: "@key", value: param.TextKey, lastWins: true}
	case tag == "context-param", tag == "init-param":
		return &xmlList{key: "param-name", value: "param-value"}
	case root == "web-app" && (tag == "servlet" || tag == "filter"):
		return &xmlList{key: tag + "-name"}
	case (root == "settings" || root == "project") && mavenLists[tag] != "":
		return &xmlList{key: "id", ordered: tag != "server"}
	case root == "allocations" && (tag == "queue" || tag == "pool" || tag == "user"):
		return &xmlList{key: "@name"}
	case root == hadoopRoot && strings.HasSuffix(tag, ":include"):
		return &xmlList{key: "@href", ordered: true}
	}
	return nil
}

// listOf returns the list that some siblings make, or nil if nothing says that they have keys.
func listOf(root, parent, tag string, siblings []*param.Node) *xmlList {
	if list := knownList(root, tag); list != nil && (list.key != "id" || parent == mavenLists[tag]) {
		return list
	}
	for _, key := range []string{"name", "key"} {
		if !slices.ContainsFunc(siblings, func(n *param.Node) bool { return n.Get(key) == nil || n.Get("value") == nil }) {
			return &xmlList{key: key, value: "value", ordered: true}
		}
	}
	return nil
}

// part returns the key under which n has a child element called name, or else such an attribute, or "".
func part(n *param.Node, name string) string {
	switch {
	case n.Get(name) != nil:
		return name
	case n.Get("@"+name) != nil:
		return "@" + name
	}
	return ""
}

// partText returns the text of an attribute or an element. Text that is all white space stays as it
// is, because that is how a Hadoop property is set to blank: an empty value leaves it at its default.
func partText(n *param.Node) *param.Node {
	n = n.Each()[len(n.Each())-1]
	if !n.Element {
		return n
	}
	text := &param.Node{Kind: param.Text, Line: n.Line}
	if runs := n.Get(param.TextKey); runs != nil {
		for _, run := range runs.Each() {
			text.Text += run.Text
		}
	} else if source := xmlOf(n); source != nil && strings.Trim(source.inside.of(source.text), xmlSpace) == "" {
		text.Text = source.inside.of(source.text)
	}
	return text
}

// keyOf returns the key of a member, or "" if it has none.
func (l *xmlList) keyOf(member *param.Node) string {
	if at := part(member, l.key); at != "" {
		return strings.Trim(partText(member.Get(at)).Text, xmlSpace)
	}
	return ""
}

// valuePart returns the key under which a member has its value, or "".
func (l *xmlList) valuePart(member *param.Node) string {
	if at := part(member, l.value); at != "" || member.Get(param.TextKey) == nil {
		return at
	}
	return param.TextKey
}

// valueOf returns what the name of a member stands for.
func (l *xmlList) valueOf(member *param.Node) *param.Node {
	if l.value == "" {
		return listed(member)
	}
	if member.Kind == param.Repeated {
		values := &param.Node{Kind: param.Repeated, Line: member.Line}
		for _, item := range member.Items {
			values.Items = append(values.Items, l.valueOf(item))
		}
		return values
	}
	switch value := member.Get(l.valuePart(member)); {
	case value == nil:
		return &param.Node{Kind: param.Text, Line: member.Line}
	case value.Kind == param.Repeated && !l.lastWins, holdsMarkup(value):
		return listed(value)
	default:
		return partText(value)
	}
}

// holdsMarkup reports whether an element has attributes or elements in it.
func holdsMarkup(n *param.Node) bool {
	return n.Len() > 1 || n.Len() == 1 && n.Get(param.TextKey) == nil
}

func isFinal(property *param.Node) bool {
	at := part(property, hadoopFinal)
	return at != "" && partText(property.Get(at)).Text == "true"
}

// overrides reports whether a later member takes the place of an earlier one with its key. Hadoop
// keeps the earlier one if that is final, or if the later has no value.
func (l *xmlList) overrides(later, earlier *param.Node) bool {
	isEmpty := func(n *param.Node) bool { return l.valueOf(n).Text == "" && n.Get("@value") == nil }
	return l.value == param.TextKey || !isFinal(earlier) && (!isEmpty(later) || isEmpty(earlier))
}

// listed returns an element as the file has it, in which siblings of one tag are one Repeated value.
func listed(n *param.Node) *param.Node {
	if source := xmlOf(n); source != nil && source.listed != nil {
		return source.listed
	}
	return n
}

// keyed returns an element in which the members of every list go by their keys. It shares with n
// whatever has no such list in it.
func keyed(n *param.Node, root string) *param.Node {
	source, view := xmlOf(n), n
	for i, f := range n.History() {
		value := f.Value
		var list *xmlList
		if siblings := value.Each(); siblings[0].Element && source.name != "" {
			list = listOf(root, source.name, f.Key, siblings)
		}
		if list == nil && value.Element {
			value = keyed(value, root)
		}
		if view == n && (list != nil || value != f.Value) {
			view = &param.Node{Element: n.Element, Line: n.Line, Source: source}
			source.listed, source.lists = n, map[string]*xmlList{}
			for _, earlier := range n.History()[:i] {
				view.Declare(earlier.Key, earlier.Name, earlier.Value)
			}
		}
		if list != nil {
			list.declare(view, root, f.Key, value.Each())
		} else if view != n {
			view.Declare(f.Key, f.Name, value)
		}
	}
	return view
}

// declare puts siblings into their parent. Those without a key stay under their tag alone.
func (l *xmlList) declare(parent *param.Node, root, tag string, siblings []*param.Node) {
	keys := make([]string, len(siblings))
	winners := make(map[string]*param.Node, len(siblings))
	for i, n := range siblings {
		keys[i] = l.keyOf(n)
		if earlier := winners[keys[i]]; earlier == nil || l.lastWins && l.overrides(n, earlier) {
			winners[keys[i]] = n
		}
	}
	for i, n := range siblings {
		switch winner := winners[keys[i]]; {
		case keys[i] == "":
			parent.Declare(tag, tag, keyed(n, root))
		case l.lastWins && winner != n:
			xmlOf(winner).overridden = append(xmlOf(winner).overridden, n)
		default:
			key := tag + param.Join + keys[i]
			parent.Declare(key, tag+"."+keys[i], keyed(n, root))
			if l.count++; l.count == 1 {
				l.first, l.firstKey = n, key
				xmlOf(parent).lists[tag] = l
			}
			if l.ordered {
				parent.Sequence = append(parent.Sequence, key)
			}
		}
	}
}

// listsIn returns the lists that an element has members of, by tag.
func listsIn(n *param.Node) map[string]*xmlList {
	if n == nil || xmlOf(n) == nil {
		return nil
	}
	return xmlOf(n).lists
}
