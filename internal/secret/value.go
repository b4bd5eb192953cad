package secret

import (
	"regexp"
	"strings"
)

var (
	urlPassword = regexp.MustCompile(`://[^\s:/?#]*:([^\s/?#]+)@`)
	// noPassword is the tag of an image with a digest, or the port of a URL that ends a string of JSON.
	noPassword = regexp.MustCompile(`^(?:[\w.-]+@sha(?:256|384|512):|\d{1,5}\\?"[,}\]])`)
)

// Value hides the secrets of one whole value of a config. The name that it goes under may be empty.
// Where a value ends need not be guessed, so it finds passwords with characters at which [Text] stops.
func Value(name, value string) string {
	if strings.HasSuffix(strings.ToLower(name), "proxy") {
		return Login(value)
	}
	return new(Known).Rewrite(name, URLPasswords(value), Hide)
}

// URLPasswords hides the passwords of the URLs in a value, and nothing else.
func URLPasswords(value string) string {
	if !strings.Contains(value, "@") {
		return value
	}
	var spans []Span
	for _, at := range urlPassword.FindAllStringSubmatchIndex(value, -1) {
		if !noPassword.MatchString(value[at[2]:]) {
			spans = append(spans, Span{Start: at[2], End: at[3]})
		}
	}
	return Replace(value, spans, Hide)
}

// Login hides the password in the address of a host, such as a proxy or a mirror. Such an address
// may lack its scheme, and has no path, so all before its last @ is the login.
func Login(address string) string {
	scheme, rest, found := strings.Cut(address, "://")
	if !found || strings.ContainsAny(scheme, ":@") {
		rest = address
	}
	colon, at := strings.Index(rest, ":"), strings.LastIndex(rest, "@")
	if colon < 0 || at < colon {
		return Text(address) // the user's name may be a token
	}
	return address[:len(address)-len(rest)] + rest[:colon+1] + Mark + rest[at:]
}
