// Package secret recognises passwords, tokens and keys: by the name that a value goes under, and by its place in a text.
package secret

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Mark stands where a secret was, and Other where one was that differs from it.
const (
	Mark  = "[redacted]"
	Other = "[another value]"
)

// Hide is the replacement that puts Mark in place of every secret.
func Hide(string) string { return Mark }

// suspicion is how much a name says about its value.
type suspicion int

const (
	harmless        suspicion = iota
	ifRandom                  // STRIPE_KEY holds a secret, and partitionKey does not
	ifUserPair                // ETCDCTL_USER may be user:password
	ifProxyLogin              // HTTP_PROXY may be user:password@host
	unlessAnAddress           // PROXY_PASS may be where nginx sends a request
	unlessAName               // tlsSecret usually names a Secret, and auth a method
	unlessACount              // maxTokens
	certain
)

func set(words string) map[string]bool {
	all := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		all[word] = true
	}
	return all
}

var (
	// These words at the end of a name leave its meaning as it is: SECRET_KEY_BASE, client-key-data, password.txt.
	neutral = set("value hash base data b64 base64 hex string str text txt plain plaintext raw old new current previous prod admin root")
	// These make it a name for something about a secret.
	about = set("file filename path dir name names ref refs id uid namespace url uri endpoint version checksum digest sha")
	// Before "secret", these make it likely that the value names a Secret.
	referring = set("existing tls ssl pull ca cert certs certificate peer server password credential credentials creds config auth token " +
		"key keystore truststore registry source target from env")
	// Before "key", these make it a secret.
	keyKinds = set("api private priv access secret signing sign encryption encrypt crypto master license licence account auth client " +
		"session shared preshared app hmac jwt ssh tls ssl unseal gossip deploy fernet")
	// Before "pass", with or without a separator, these make it another word.
	otherPasses = set("by com sur over under tres multi encom first second single low high ask")
	// Before "pass", these make it a directive of nginx.
	upstreams = set("proxy fastcgi uwsgi scgi grpc memcached")
	// After a telling name, these make a variable one of its settings, as in PASSWORD_MIN_LENGTH.
	settings = set("length len min max size count policy mode type method format algorithm algo hash hasher encoding encoder encryption cost " +
		"rounds ttl age expiry expiration expires lifetime timeout interval period days seconds rotation reset change source provider backend " +
		"store key field header prefix suffix pattern regex command cmd env var secret auth authentication login user username hint prompt location " +
		"mount volume through thru region project host port server service audience audiences issuer scope scopes label labels selector " +
		"annotation manager engine class strategy cache bucket limit rate duration refresh renewal validity kind template claim role review")

	count   = regexp.MustCompile(`^(\d{1,5}|(\d{1,5}(ms|s|m|h|d))+)$`)
	dnsName = regexp.MustCompile(`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`)
	opaque  = regexp.MustCompile(`^[\w+/=.-]{16,}$`)
	jumbled = regexp.MustCompile(`[0-9][A-Za-z]+[0-9]+[A-Za-z]|[a-z][A-Z]+[0-9]|[0-9][A-Z][a-z]`)
)

// Name reports whether a field, variable, flag or parameter of that name holds a secret, whatever its value.
func Name(name string) bool { return suspect(name) >= unlessACount }

// Is reports whether the value is a secret when it goes under that name. A switch, the path
// of a file and a reference such as $(DB_PASS) are none.
func Is(name, value string) bool {
	level := suspect(name)
	if level == harmless || !literal(value) || anyPath.MatchString(value) && (level < unlessACount || keptInAFile.MatchString(name)) {
		return false
	}
	switch level {
	case ifRandom:
		return Random(value)
	case ifUserPair:
		return holdsPassword(userPair, value)
	case ifProxyLogin:
		return holdsPassword(proxyLogin, value)
	case unlessAnAddress:
		return !location.MatchString(value)
	case unlessAName:
		return !dnsName.MatchString(value) || Random(value)
	case unlessACount:
		return !count.MatchString(value)
	}
	return !strings.EqualFold(name, "pwd") || value[0] != '/'
}

// Random reports whether a text looks generated, and not written.
func Random(text string) bool { return opaque.MatchString(text) && jumbled.MatchString(text) }

func suspect(name string) suspicion {
	all := words(name)
	level := suspectWords(all)
	if level >= unlessACount || len(all) < 2 {
		return level
	}
	last, before := all[len(all)-1], all[len(all)-2]
	if before == "secret" && last == "id" { // Vault's is a password, and others name a secret
		return ifRandom
	}
	if isVariable(name) {
		return max(level, suspectVariable(all))
	}
	return level
}

func suspectWords(all []string) suspicion {
	if len(all) == 0 || about[all[len(all)-1]] || all[0] == "checksum" {
		return harmless
	}
	for len(all) > 1 && neutral[all[len(all)-1]] {
		all = all[:len(all)-1]
	}
	last, before := all[len(all)-1], ""
	if len(all) > 1 {
		before = all[len(all)-2]
	}
	ends := func(suffixes ...string) bool {
		return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(last, suffix) })
	}
	switch {
	case ends("password", "passwords", "passwd", "passphrase", "passcode", "masterauth", "primaryauth", "rootpw", "bindpw", "dbpw", "userlist"),
		last == "pw", last == "psk", last == "authorization", last == "cookie" && (before == "erlang" || before == "release"):
		return certain
	case ends("pwd") && last != "oldpwd":
		return certain
	case ends("pass") && !slices.ContainsFunc([]string{strings.TrimSuffix(last, "pass"), before}, func(word string) bool {
		return otherPasses[word] || upstreams[word]
	}):
		return certain
	case ends("token", "tokens"):
		if slices.Contains(all, "initial") && before == "cluster" { // etcd's is only a name, and one that reports need
			return harmless
		}
		return unlessACount
	case ends("secret"):
		if referring[before] {
			return unlessAName
		}
		return certain
	case ends("key", "keys"):
		kind := strings.TrimSuffix(strings.TrimSuffix(last, "s"), "key")
		if keyKinds[kind] || kind == "" && keyKinds[before] {
			return certain
		}
		if kind == "" && before != "" && !slices.Contains(all, "public") && !slices.Contains(all, "authorized") {
			return ifRandom
		}
	case last == "proxy":
		return ifProxyLogin
	case last == "auth", last == "credential", last == "credentials", last == "creds":
		return unlessAName
	case last == "salt", last == "cookie", last == "sig", last == "signature", last == "pat", last == "license", last == "licence",
		slices.Contains(all, "password"), slices.Contains(all, "secret"), slices.Contains(all, "token"):
		return ifRandom
	}
	return harmless
}

// words splits a name in any style into its words, in lower case and without the numbers that end them.
func words(name string) []string {
	var all []string
	for part := range strings.FieldsFuncSeq(name, func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) }) {
		start := 0
		for i := 1; i <= len(part); i++ {
			if i < len(part) && (!upper(part[i]) || upper(part[i-1]) && (i+1 == len(part) || !lower(part[i+1]))) {
				continue
			}
			word := strings.ToLower(part[start:i])
			if !neutral[word] {
				word = strings.TrimRight(word, "0123456789")
			}
			if start = i; word != "" {
				all = append(all, word)
			}
		}
	}
	return all
}

func upper(c byte) bool { return 'A' <= c && c <= 'Z' }
func lower(c byte) bool { return 'a' <= c && c <= 'z' }
