package secret

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// Before SECRET, these make a variable hold the name of a Secret.
	namingASecret = set("existing tls ssl pull ca cert certs certificate peer password credential credentials creds source target from env")
	// These make the USER in a variable an account of the system, which is written user:group.
	systemUser = set("run runas chown file docker container")

	location   = regexp.MustCompile(`://|^unix:|^[\w.-]+:\d+(/|$)`)
	userPair   = regexp.MustCompile(`^([\w.@-]+):(\S+)$`)
	proxyLogin = regexp.MustCompile(`^([^\s:/@]+):([^\s/]\S*)@[\w.-]+(?::\d+)?/?$`)
)

func isVariable(name string) bool {
	return strings.Contains(name, "_") && name == strings.ToUpper(name)
}

// suspectVariable judges the words of a name such as DB_PASS_RO. Unlike a field, a variable
// seldom refers to a Secret, and it may end in whose password it is.
func suspectVariable(all []string) suspicion {
	last, before := all[len(all)-1], all[len(all)-2]
	switch {
	case last == "secret" && !namingASecret[before],
		last == "auth" && (strings.HasPrefix(before, "redis") || before == "basic"),
		last == "credential", last == "credentials", last == "creds":
		return certain
	case last == "pass" && upstreams[before]:
		return unlessAnAddress
	case last == "user" && !slices.ContainsFunc(all, func(word string) bool { return systemUser[word] }):
		return ifUserPair
	}
	for end := len(all) - 1; end > 0 && !about[all[end]] && !settings[all[end]]; end-- {
		if suspectWords(all[:end]) >= unlessACount {
			return unlessACount
		}
	}
	return harmless
}

// holdsPassword reports whether a value has the form, whose groups are a user and a password.
func holdsPassword(form *regexp.Regexp, value string) bool {
	parts := form.FindStringSubmatch(value)
	return parts != nil && parts[1] != "system" && parts[1] != "arn" && inText("", parts[2]) && strings.Trim(parts[1], "0123456789") != ""
}
