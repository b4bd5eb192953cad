package check

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/yaml"
)

// EKS Anywhere makes Cluster API's objects by pasting values into YAML text, and escapes none of them.
var pastedRules = []rule{
	{
		id: "capi-yaml", run: pastedYAML,
		holds: "The values that EKS Anywhere pastes into YAML leave it valid. An argument of the API server, which includes the values of an OIDCConfig, has no `\"` and no stray backslash. " +
			"On Bottlerocket, `httpsProxy` and the entries of `noProxy` do not start with `*` or `[`, and the mirror's endpoint is no IPv6 address. " +
			"The same goes for `endpoint.host`, the CIDR blocks, the path of `resolvConf` and the first user's name.",
		fix: "Write the value in another way.",
	},
	{
		id: "capi-limits", run: pastedLimits,
		holds: "Those values are within Cluster API's limits: 10,240 characters for a file such as the audit policy or the mirror's CA, " +
			"1,024 for the value of an argument such as all of a role's labels, 256 for a user's name, and 100 entries for NTP servers and for the API server's arguments.",
		fix: "Shorten it.",
	},
}

// pasting is a way in which a value is put into YAML.
type pasting struct {
	around string // what follows a key, with %s for the value
	indent bool   // each line of the value is indented
	remedy string
}

var (
	bare     = pasting{around: "%s", remedy: "Do not start it with a sign such as * or [, or end it with a colon."}
	quoted   = pasting{around: `"%s"`, remedy: `Put a backslash before each " and each backslash in it.`}
	inLine   = pasting{around: "|\n    <%s>", remedy: "Remove the line breaks and control characters from it."}
	asAFile  = pasting{around: "|\n    %s", indent: true, remedy: "Remove the spaces before its first line, and any control characters."}
	wildcard = pasting{around: bare.around, remedy: "Write a domain like `.example.com`, without the *."}
)

// Cluster API's limits, in characters or entries.
const (
	maxFileContent = 10240
	maxArgName     = 256
	maxArgValue    = 1024
	maxNTPServer   = 512
	maxListEntries = 100
)

// pasted is a value with the way in which it is pasted. Findings name it, and never repeat it.
type pasted struct {
	path, name, value string
	pasting
	limit int // 0 if Cluster API has none; where it has one, it also refuses an empty text
}

var (
	// A word or an IPv4 address stays as it is, with or without quotes, unless YAML gives the word a meaning.
	wordOrAddress = regexp.MustCompile(`^([A-Za-z][\w./-]*|\d+(\.\d+){3})$`)
	yamlWords     = []string{"y", "n", "yes", "no", "on", "off", "true", "false", "null"}
)

// read returns the text that a YAML reader makes of the value, and false if it does not parse or is no text.
func (v pasted) read() (string, bool) {
	value := v.value
	if (v.around == bare.around || v.around == quoted.around) && wordOrAddress.MatchString(value) && !slices.Contains(yamlWords, strings.ToLower(value)) {
		return value, true // nearly every value, for which a parser would be a fifth of the cost of a check
	}
	if v.indent {
		value = strings.ReplaceAll(value, "\n", "\n    ")
	}
	var got struct{ Parent struct{ Value, Next string } }
	err := yaml.Unmarshal([]byte("parent:\n  value: "+fmt.Sprintf(v.around, value)+"\n  next: there\n"), &got)
	return got.Parent.Value, err == nil && got.Parent.Next == "there"
}

func pastedYAML(p *pass) {
	for _, v := range pastedValues(p) {
		if text, ok := v.read(); !ok || text == "" && v.limit > 0 {
			p.report(v.path, "EKS Anywhere pastes %s into YAML, which then does not parse as intended", v.name).fix = v.remedy
		}
	}
}

func pastedLimits(p *pass) {
	for _, v := range pastedValues(p) {
		if v.limit == 0 || len(v.value) < v.limit {
			continue
		}
		if text, _ := v.read(); utf8.RuneCountInString(text) > v.limit {
			p.report(v.path, "%s has %d characters, and Cluster API takes %d", v.name, utf8.RuneCountInString(text), v.limit)
		}
	}
	if n := len(auditFlags) + len(p.spec.ControlPlaneConfiguration.APIServerExtraArgs); n > maxListEntries {
		p.report(extraArgsPath, "the API server gets %d arguments or more, and Cluster API takes %d", n, maxListEntries).fix = "Remove some."
	}
	for _, m := range p.machines {
		if n := len(ntpServers(m)); n > maxListEntries {
			p.report(m.path+ntpServersPath, "%s has %d NTP servers, and Cluster API takes %d", m, n, maxListEntries).fix = "Remove some."
		}
	}
}
