package secret

import (
	"regexp"
	"strings"
)

var (
	switches = set("true false yes no on off none null nil ~ enabled disabled required optional")
	// reference is what Kubernetes, a template or a program's own config replaces with the secret.
	reference = regexp.MustCompile(`^(\$\(\w+\)|\$\{[\w.:]+\}|\{\{.*\}\}|\$\(cat [^)]*\))$`)
	// shellVariable is a reference only within a text, which may be a script. Kubernetes passes it on as it is.
	shellVariable = regexp.MustCompile(`^\$[A-Z_][A-Z_0-9]*$`)
	anyPath       = regexp.MustCompile(`^(\.{0,2}/[a-z0-9._-]+){2,}$`)
	// keptInAFile ends the names whose value may be any path, as that of a key may.
	keptInAFile = regexp.MustCompile(`(?i)(keys?|credentials?|creds|auth|userlist)$`)
	// usualPlace begins the paths at which a password is kept. A password may itself begin with a slash.
	usualPlace = regexp.MustCompile(`^(\.\.?/|/(etc|run|var|mnt|opt|home|root|tmp|usr|srv|dev|app|data|vault|secrets?|conf|config|certs?|bitnami)/)`)
)

// literal is false for a value that is no secret under any name.
func literal(value string) bool {
	return strings.Trim(strings.TrimSpace(value), `\`) != "" && !switches[strings.ToLower(value)] && !reference.MatchString(value) &&
		(!anyPath.MatchString(value) || !usualPlace.MatchString(value))
}

// inText is [Is] for a value that stands within a text. The name may be empty, if its place shows it to be a secret.
func inText(name, value string) bool {
	return !shellVariable.MatchString(value) && (name == "" && literal(value) || Is(name, value))
}
