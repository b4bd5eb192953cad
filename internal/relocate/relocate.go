// Package relocate rewrites the places where objects name a namespace as a namespace, for when they move to another.
// The same word elsewhere stays, since a namespace is often called "default", or as the operator is.
package relocate

import (
	"regexp"
	"slices"
	"strings"
)

// namespaceKey matches the name of a flag, variable or setting whose value is a namespace or a list of them.
const namespaceKey = `(?:[\w.-]*(?i:namespace)[\w.-]*|(?:[\w.-]*[_.-])?(?i:ns))`

var (
	isNamespaceKey = regexp.MustCompile(`^(?:` + namespaceKey + `|-n)$`)
	// A setting is such a key with its value, which may be a list on one line or a block of YAML.
	setting = regexp.MustCompile(`((?:^|[^\w.-])` + namespaceKey + `["']?[ \t]*[:=]|(?:^|\s)--?` + namespaceKey + `[ \t])` +
		`((?:[ \t]*\r?\n[ \t]*- [^\n:]*(?m:$))+|[ \t]*\[[^\]]*\]|[ \t]*["']?[\w.-]+(?:, ?[\w.-]+)*)`)
	// A setting of such a name is about something else than where things are.
	otherMeaning = regexp.MustCompile(`(?i)metric|prometheus|statsd|selector|label|exclude|ignore|deny|skip`)
	// The value of such a key may look like "namespace/name" or "name.namespace", and is neither.
	noReference = regexp.MustCompile(`^(name|apiVersion)$|(?i)image|repository`)
	name        = regexp.MustCompile(`[\w.-]+`)
	qualified   = regexp.MustCompile(`[\w./-]+`)
)

// Move is that of some objects from their namespaces to one other.
type Move struct {
	From []string
	To   string
	// Objects are the names of those that move.
	Objects map[string]bool
}

// Fields rewrites decoded JSON in place.
func (m Move) Fields(fields map[string]any) {
	for key, item := range fields {
		meaning := key
		if variable, ok := fields["name"].(string); ok && key == "value" {
			meaning = variable
		}
		fields[key] = m.field(meaning, item)
	}
}

func (m Move) field(key string, value any) any {
	switch value := value.(type) {
	case string:
		return m.Value(key, value)
	case map[string]any:
		m.Fields(value)
	case []any:
		moved, meaning := value[:0], key
		for _, item := range value {
			next := m.field(meaning, item)
			if repeat := isNamespaceKey.MatchString(key) && next == m.To && slices.Contains(moved, any(m.To)); !repeat {
				moved = append(moved, next)
			}
			if word, _ := item.(string); strings.HasPrefix(word, "-") {
				meaning = word
			} else {
				meaning = key
			}
		}
		return moved
	}
	return value
}

// Words rewrites a command line in place.
func (m Move) Words(words []string) {
	flag := ""
	for i, word := range words {
		words[i] = m.Value(flag, word)
		if flag = ""; strings.HasPrefix(word, "-") {
			flag = word
		}
	}
}

// Value rewrites the value of a flag, a variable or a key.
func (m Move) Value(key, text string) string {
	if !slices.ContainsFunc(m.From, func(from string) bool { return strings.Contains(text, from) }) {
		return text
	}
	if isNamespaceKey.MatchString(key) && !otherMeaning.MatchString(key) && !strings.ContainsAny(text, ":=") {
		text = m.names(text)
	}
	text = setting.ReplaceAllStringFunc(text, func(match string) string {
		parts := setting.FindStringSubmatch(match)
		if parts == nil || otherMeaning.MatchString(parts[1]) {
			return match
		}
		return parts[1] + m.names(match[len(parts[1]):])
	})
	if !noReference.MatchString(key) {
		text = m.references(text)
	}
	pairs := []string{"kubernetes.default.svc", "kubernetes.default.svc"}
	for _, from := range m.From {
		pairs = append(pairs, "."+from+".svc", "."+m.To+".svc", "system:serviceaccount:"+from+":", "system:serviceaccount:"+m.To+":")
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// references rewrites "namespace/name" and "service.namespace" for the objects that move.
func (m Move) references(text string) string {
	text = qualified.ReplaceAllStringFunc(text, func(word string) string {
		if namespace, object, _ := strings.Cut(word, "/"); m.Objects[object] && slices.Contains(m.From, namespace) {
			return m.To + "/" + object
		}
		return word
	})
	return name.ReplaceAllStringFunc(text, func(word string) string {
		if dot := strings.LastIndex(word, "."); dot > 0 && m.Objects[word[:dot]] && slices.Contains(m.From, word[dot+1:]) {
			return word[:dot+1] + m.To
		}
		return word
	})
}

// names rewrites a list of namespaces. Of several between commas that become one, the first stays.
func (m Move) names(list string) string {
	list = name.ReplaceAllStringFunc(list, func(word string) string {
		if slices.Contains(m.From, word) {
			return m.To
		}
		return word
	})
	seen := false
	return strings.Join(slices.DeleteFunc(strings.Split(list, ","), func(item string) bool {
		repeat := seen && strings.TrimSpace(item) == m.To
		seen = seen || strings.Trim(item, " \t[\"'") == m.To
		return repeat
	}), ",")
}
