package suggest

import (
	"math/bits"
	"slices"
	"strings"
	"unicode"
)

// secured are the protocols that have a twin with an s at its end.
var secured = []string{"http", "grpc", "ws", "amqp", "mqtt", "ldap", "ftp", "smtp", "imap", "pop3", "redis", "sip", "rtmp", "rtsp", "stomp"}

// twins gives, for a word that is a slip away from another with a meaning of its own, that other word.
var twins = map[string]string{"mysqlx": "mysql", "sasl": "ssl", "mtls": "tls", "ips": "ip", "serfwan": "serflan"}

// Typo returns the first of the choices of which name is a misspelling, or "". It is for a new name
// that may stand beside the choices with good reason, such as a variable beside a container's others.
//
// It takes a [Slip], and one wrong letter before the end of a word of five or more. It leaves alone
// short names, pairs such as http and https or mongod and mongos, and the two spellings of HTTP_PROXY.
func Typo(name string, choices []string) string {
	odd := oddLetters(name)
	for _, choice := range choices {
		switch {
		case name == choice || len(name) > len(choice)+1 || len(choice) > len(name)+1:
		case bits.OnesCount64(odd^oddLetters(choice)) > 2: // this spares nearly all pairs the dearer tests
		case len(choice) < 4 && !sameLetters(name, choice):
		case strings.EqualFold(name, choice) && strings.HasSuffix(strings.ToLower(name), "_proxy"):
		case !slices.Equal(words(name), words(choice)) && slices.Equal(plainWords(name), plainWords(choice)):
		case Slip(name, choice) || oneWrongLetter(name, choice):
			return choice
		}
	}
	return ""
}

// oddLetters has a bit for each ASCII letter and digit that a name has an odd number of times, in either case.
func oddLetters(name string) (odd uint64) {
	for _, r := range name {
		switch r = unicode.ToLower(r); {
		case 'a' <= r && r <= 'z':
			odd ^= 1 << (r - 'a')
		case '0' <= r && r <= '9':
			odd ^= 1 << (r - '0' + 26)
		}
	}
	return odd
}

func words(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// plainWords returns the words of a name, with one word for both of a pair of twins.
func plainWords(name string) []string {
	all := words(name)
	for i, word := range all {
		if plain := word[:len(word)-1]; word == plain+"s" && slices.Contains(secured, plain) {
			all[i] = plain
		} else if twin, ok := twins[word]; ok {
			all[i] = twin
		}
	}
	return all
}

// oneWrongLetter also takes one separator for another, as in LOG-LEVEL.
func oneWrongLetter(name, meant string) bool {
	typed, right := words(name), words(meant)
	if len(name) != len(meant) || len(typed) != len(right) {
		return false
	}
	wrong := 0
	for w, word := range right {
		if len(typed[w]) != len(word) {
			return false
		}
		for i := range len(word) {
			if a, b := rune(typed[w][i]), rune(word[i]); a != b {
				if wrong++; len(word) < 5 || i == len(word)-1 || unicode.IsDigit(a) && unicode.IsDigit(b) {
					return false
				}
			}
		}
	}
	return wrong <= 1
}
