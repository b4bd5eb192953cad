package golden

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func digestOf(secret string) string { return short(sha256.Sum256([]byte(secret))) }

func short(sum [sha256.Size]byte) string { return fmt.Sprintf("sha256:%x", sum[:6]) }

// A letter or digit may follow a digest, since a secret may be the start of a word.
var (
	digest    = regexp.MustCompile(`sha256:[0-9a-f]{12}`)
	imageHash = regexp.MustCompile(`sha256:[0-9a-f]{64}`)
)

func hasDigest(text string) bool { return digest.MatchString(imageHash.ReplaceAllString(text, "")) }

// spelt returns the stored objects with each text that has digests replaced by the one of the texts that it was made from,
// if there is one. The verdict then does not depend on which secrets are known, now or when the file was written.
func spelt(stored objects, texts []string) objects {
	out := make(objects, len(stored))
	for i, obj := range stored {
		fields := mapTexts(obj.Object, func(digested string) string {
			i := -1
			if hasDigest(digested) {
				i = slices.IndexFunc(texts, func(text string) bool { return standsFor(digested, text) })
			} else if binary := decoded(digested); hasDigest(binary) {
				i = slices.IndexFunc(texts, func(text string) bool { return standsFor(binary, decoded(text)) })
			}
			if i < 0 {
				return digested
			}
			return texts[i]
		})
		out[i] = &unstructured.Unstructured{Object: fields.(map[string]any)}
	}
	return out
}

// decoded returns what a value of binaryData holds. It is empty for a text that is not base64.
func decoded(text string) string {
	plain, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return ""
	}
	return string(plain)
}

// standsFor reports whether digested is the text with a digest in place of some of its parts.
func standsFor(digested, text string) bool {
	at := digest.FindStringIndex(digested)
	if at == nil {
		return digested == text
	}
	text, ok := strings.CutPrefix(text, digested[:at[0]])
	if !ok {
		return false
	}
	sum, rest := digested[at[0]:at[1]], digested[at[1]:]
	if after, ok := strings.CutPrefix(text, sum); ok { // as in the digest of an image
		return standsFor(rest, after)
	}
	if rest == "" {
		return digestOf(text) == sum
	}
	following, hash, hashed := digest.Split(rest, 2)[0], sha256.New(), 0
	for end := 1; end <= len(text); end++ {
		if !strings.HasPrefix(text[end:], following) {
			continue
		}
		hash.Write([]byte(text[hashed:end]))
		if hashed = end; short([sha256.Size]byte(hash.Sum(nil))) == sum {
			return standsFor(rest, text[end:])
		}
	}
	return false
}

// showsNoMore reports whether one form of an object hides, in each place, as much as the other does.
func showsNoMore(one, other *unstructured.Unstructured) bool {
	more := false
	merge("", one.Object, other.Object, func(place string, one, other any) any {
		text, _ := one.(string)
		hidden, _ := other.(string)
		if strings.HasPrefix(place, ".binaryData.") {
			text, hidden = decoded(text), decoded(hidden)
		}
		more = more || hasDigest(hidden) && (!hasDigest(text) || readable(text) > readable(hidden))
		return nil
	})
	return !more
}

func readable(text string) int { return len(digest.ReplaceAllString(text, "")) }

func textsOf(all objects) (texts []string) {
	for _, obj := range all {
		mapTexts(obj.Object, func(text string) string {
			texts = append(texts, text)
			return text
		})
	}
	return texts
}

// mapTexts copies decoded JSON with each text changed.
func mapTexts(value any, change func(string) string) any {
	return merge("", value, value, func(_ string, value, _ any) any {
		if text, isText := value.(string); isText {
			return change(text)
		}
		return nil
	})
}
