package tree

import (
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

// yamlFlowIndicators end a plain scalar inside brackets or braces.
const yamlFlowIndicators = ",?[]{}"

// yamlTyped matches the plain scalars that some reader of YAML 1.1 or 1.2 takes for no string.
var yamlTyped = regexp.MustCompile(`^(?i:` + strings.Join([]string{
	`y|yes|n|no|on|off|true|false|null|~|<<|=`,
	`[-+]?\.(inf|nan)`,
	`[-+]?0[box][\da-f_,]+`,
	`[-+]?(\d[\d_,]*(:[0-5]?\d)*(\.[\d_]*)?|\.[\d_]*)(e[-+]?\d+)?`,
	`\d{4}-\d\d?-\d\d?((t| +)\d\d?:.*)?`,
}, "|") + `)$`)

// yamlScalar returns a scalar from an update. A string keeps the quotes of the one that it replaces.
func yamlScalar(n *param.Node, slot yamlSlot) string {
	var style yaml.Style
	if slot.old != nil {
		style = slot.old.Style
	}
	switch {
	case n.Kind == param.Null:
		return "null"
	case n.Kind != param.String:
		return n.Text
	case style&yaml.SingleQuotedStyle != 0 && isPrintable(n.Text):
		return "'" + strings.ReplaceAll(n.Text, "'", "''") + "'"
	case style&yamlQuoted != 0:
		return strconv.Quote(n.Text)
	}
	return yamlString(n.Text, slot.inFlow)
}

// yamlString quotes text unless every reader takes it for that string as it is. YAML has all of Go's escapes.
func yamlString(text string, inFlow bool) string {
	switch {
	case text == "", text == "-", !isPrintable(text), startsLikeMarker(text),
		strings.ContainsAny(text[:1], " !\"#%&'*:>@`|"+yamlFlowIndicators), strings.HasPrefix(text, "- "),
		strings.Contains(text, ": "), strings.Contains(text, " #"), strings.ContainsAny(text[len(text)-1:], " :"),
		inFlow && strings.ContainsAny(text, yamlFlowIndicators+":"),
		yamlTyped.MatchString(text), (&yaml.Node{Kind: yaml.ScalarNode, Value: text}).ShortTag() != "!!str":
		return strconv.Quote(text)
	}
	return text
}

func isPrintable(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) })
}

// startsLikeMarker reports whether text could start or end a document if it opened a line.
func startsLikeMarker(text string) bool {
	return strings.HasPrefix(text, "---") || strings.HasPrefix(text, "...")
}
