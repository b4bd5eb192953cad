package install

import (
	"regexp"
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
	name         = regexp.MustCompile(`[\w.-]+`)
	qualified    = regexp.MustCompile(`[\w./-]+`)
)

// move rewrites the places where text names one namespace as a namespace. The same word elsewhere
// stays, since a namespace is often called "default", or as the operator is.
type move struct {
	from, to string
	objects  map[string]bool // the names of the objects that move along
}

func (m *Manifest) moveTo(namespace string) move {
	objects := map[string]bool{}
	for _, obj := range m.fixtures {
		objects[obj.GetName()] = true
	}
	for _, secret := range m.Certificates {
		objects[secret] = true
	}
	return move{from: m.Namespace, to: namespace, objects: objects}
}

// words rewrites a command line in place.
func (m move) words(words []string) {
	flag := ""
	for i, word := range words {
		words[i] = m.value(flag, word)
		if flag = ""; strings.HasPrefix(word, "-") {
			flag = word
		}
	}
}

// entries rewrites the data of a ConfigMap in place.
func (m move) entries(data any) {
	entries, _ := data.(map[string]any)
	for key, value := range entries {
		if text, ok := value.(string); ok {
			entries[key] = m.value(key, text)
		}
	}
}

// value rewrites the value of a flag, a variable or a key.
func (m move) value(key, text string) string {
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
	text = qualified.ReplaceAllStringFunc(text, func(word string) string { // namespace/name
		if object, ok := strings.CutPrefix(word, m.from+"/"); ok && m.objects[object] {
			return m.to + "/" + object
		}
		return word
	})
	text = name.ReplaceAllStringFunc(text, func(word string) string { // service.namespace
		if object, ok := strings.CutSuffix(word, "."+m.from); ok && m.objects[object] {
			return object + "." + m.to
		}
		return word
	})
	return strings.NewReplacer(
		"kubernetes.default.svc", "kubernetes.default.svc",
		"."+m.from+".svc", "."+m.to+".svc",
		"system:serviceaccount:"+m.from+":", "system:serviceaccount:"+m.to+":",
	).Replace(text)
}

// names rewrites a list of namespaces.
func (m move) names(list string) string {
	return name.ReplaceAllStringFunc(list, func(word string) string {
		if word == m.from {
			return m.to
		}
		return word
	})
}
