package secret

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Below these lengths a text is not looked for, as it would be found by chance.
const (
	shortestPassword = 4
	shortestData     = 6  // a value of a Secret that is not named like a password, such as a port
	shortestExcerpt  = 6  // what is left of a secret next to an ellipsis
	shortestPiece    = 16 // any other part of a secret
	shortestLine     = 24 // a line with spaces, of a secret that has several
)

// longestCut is how far into a secret its parts are looked for. Messages are cut well before that.
const longestCut = 8 << 10

// Known is a set of secrets to look for in text that others have formatted. The zero value is empty.
// Once it is filled, several goroutines may use it.
type Known struct {
	all    map[string]bool     // the secrets as they were added
	forms  map[string]bool     // each secret, in each way in which it is printed
	words  []string            // the long secrets, and lines of secrets, that are one word
	pieces map[string]bool     // every run of shortestPiece bytes in the words
	starts map[string][]string // the forms, by their first shortestPassword bytes
	blocks [][]string          // the lines of each secret that has several, without their indentation
	names  map[string]bool
}

// Keep notes a key or a name. A secret is not hidden where it is only that, or a part of it.
func (k *Known) Keep(name string) { k.names = with(k.names, name) }

func with(set map[string]bool, item string) map[string]bool {
	if set == nil {
		set = map[string]bool{}
	}
	set[item] = true
	return set
}

// Add notes a password, token or key.
func (k *Known) Add(secret string) { k.add(secret, shortestPassword) }

// All returns the secrets, sorted.
func (k *Known) All() []string { return slices.Sorted(maps.Keys(k.all)) }

// AddData notes a value of a Secret, which may be anything from a port to a config file.
func (k *Known) AddData(key, value string) {
	if Is(key, value) || strings.ContainsAny(value, "0123456789") && strings.ContainsFunc(value, unicode.IsLetter) {
		k.Add(value)
	} else {
		k.add(value, shortestData)
	}
	if 1 < len(value) && len(value) < shortestData { // as a list of bytes, even a short value is not found by chance
		k.addForm(fmt.Sprintf("%d", []byte(value)))
	}
}

func (k *Known) add(secret string, shortest int) {
	if len(secret) < shortest || k.all[secret] || strings.HasPrefix(secret, Mark) || !literal(secret) {
		return
	}
	k.all = with(k.all, secret)
	if !utf8.ValidString(secret) { // such as a keystore, which has no lines or words
		k.addForms(secret[:min(len(secret), longestCut)])
		k.addForm(base64.StdEncoding.EncodeToString([]byte(secret)))
		return
	}
	k.addForms(secret)
	k.addForm(base64.StdEncoding.EncodeToString([]byte(secret)))
	for _, span := range Find(secret) {
		k.Add(secret[span.Start:span.End])
	}
	single := !strings.Contains(strings.TrimSpace(secret), "\n")
	var lines []string
	for line := range strings.Lines(secret) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	if !single {
		k.blocks = append(k.blocks, lines)
	}
	for _, line := range lines {
		word := !strings.ContainsAny(line, " \t")
		if len(line) >= shortestLine || single && len(line) >= shortest || word && len(line) >= 2*shortestData {
			k.addForms(line)
		}
		// A part of an address or of a file is likely to be a name that stands elsewhere too.
		if line = line[:min(len(line), longestCut)]; !word || address.MatchString(line) {
			continue
		}
		if len(line) >= shortestPiece {
			k.words = append(k.words, line)
		}
		for i := range len(line) - shortestPiece + 1 {
			k.pieces = with(k.pieces, line[i:i+shortestPiece])
		}
	}
}

var address = regexp.MustCompile(`://|^[{<\[]|^[a-z0-9-]+(\.[a-z0-9-]+)+(:\d+)?$|^[\w.-]+=[^=]`)

func (k *Known) addForms(text string) {
	inner := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	encoded, _ := json.Marshal(text) // a string always has a JSON form
	once := inner(strconv.Quote(text))
	for _, form := range []string{text, once, inner(strconv.Quote(once)), inner(string(encoded)), url.QueryEscape(text), url.PathEscape(text)} {
		k.addForm(form)
	}
}

func (k *Known) addForm(form string) {
	if k.forms[form] {
		return
	}
	if k.starts == nil {
		k.starts = map[string][]string{}
	}
	k.forms = with(k.forms, form)
	k.starts[form[:shortestPassword]] = append(k.starts[form[:shortestPassword]], form)
}

// Hide hides the known secrets in a text: whole, cut short, quoted, in base64, in hexadecimal or as a list of bytes.
func (k *Known) Hide(text string) string { return Replace(text, k.find(text), Hide) }

// Text is Hide that also hides what [Find] finds, other than the name of a Secret.
func (k *Known) Text(text string) string {
	found := slices.DeleteFunc(Find(text), func(s Span) bool {
		return strings.HasSuffix(strings.ToLower(s.Name), "secret") && k.names[text[s.Start:s.End]]
	})
	return Replace(text, append(found, k.find(text)...), Hide)
}

func (k *Known) find(text string) []Span {
	if len(k.forms) == 0 {
		return nil
	}
	spans := slices.Concat(k.plain(text), k.excerpts(text), k.indented(text))
	spans = slices.DeleteFunc(spans, func(s Span) bool { return marked(text, s) || k.withinName(text, s) || withinKey(text, s) })
	for _, e := range encodings {
		for _, at := range e.expression.FindAllStringIndex(text, -1) {
			if run := text[at[0]:at[1]]; !k.names[run] && len(k.plain(e.decode(run))) > 0 {
				spans = append(spans, Span{Start: at[0], End: at[1]})
			}
		}
	}
	return spans
}

func (k *Known) plain(text string) []Span {
	var spans []Span
	for start := range len(text) - shortestPassword + 1 {
		for _, form := range k.starts[text[start:start+shortestPassword]] {
			if span := (Span{Start: start, End: start + len(form)}); strings.HasPrefix(text[start:], form) && (!common(form) || standsAlone(text, span)) {
				spans = append(spans, span)
			}
		}
	}
	for i := 0; len(k.pieces) > 0 && i+shortestPiece <= len(text); i++ {
		if !k.pieces[text[i:i+shortestPiece]] {
			continue
		}
		span := Span{Start: i}
		for i+shortestPiece < len(text) && k.pieces[text[i+1:i+1+shortestPiece]] {
			i++
		}
		span.End = i + shortestPiece
		spans = append(spans, span)
	}
	return spans
}

var lineBreak = regexp.MustCompile(`^(?:\s|\\+[rnt])+`)

// indented finds the secrets of several lines at any indentation, as in a file that includes one.
func (k *Known) indented(text string) (spans []Span) {
	for _, lines := range k.blocks {
		for _, start := range occurrences(text, lines[0]) {
			end := start
			if !slices.ContainsFunc(lines, func(line string) bool {
				end += len(lineBreak.FindString(text[end:]))
				differs := !strings.HasPrefix(text[end:], line)
				end += len(line)
				return differs
			}) {
				spans = append(spans, Span{Start: start, End: end})
			}
		}
	}
	return spans
}

func occurrences(text, part string) (starts []int) {
	for from := 0; ; from = starts[len(starts)-1] + len(part) {
		i := strings.Index(text[from:], part)
		if i < 0 {
			return starts
		}
		starts = append(starts, from+i)
	}
}

// common reports whether a secret is short, an ordinary word or a number, and so may well be part of another word.
func common(form string) bool {
	return len(form) < shortestData || len(form) <= 2*shortestData && (plainWord.MatchString(form) || strings.Trim(form, "0123456789") == "")
}

var (
	wordBefore = regexp.MustCompile(`(?:^|[^\\])\w[./-]?$`)
	wordAfter  = regexp.MustCompile(`^[./-]?\w`)
)

// standsAlone is false for the rabbitmq in rabbitmq.com/version and in labels[rabbitmq].
func standsAlone(text string, s Span) bool {
	before, after := text[max(0, s.Start-3):s.Start], text[s.End:]
	if strings.HasSuffix(before, "[") {
		return len(before) < 2 || !lower(before[len(before)-2]) || !strings.HasPrefix(after, "]")
	}
	return !wordBefore.MatchString(before) && !wordAfter.MatchString(after)
}

var (
	nameLike = regexp.MustCompile(`^[a-z]+(?:[-_.][a-z]+)*$`)
	// keyOrPath is the key of a label or an annotation, or the path of a field.
	keyOrPath = regexp.MustCompile(`^(?:(?:[a-z0-9-]+\.)+[a-z]+/[\w.-]+|(?:spec|status|metadata)(?:\.[\w-]+)+)\.?$`)
	// keyIntro is what a path, JSON and matchers put before a key.
	keyIntro = regexp.MustCompile(`(?:[a-z]\[|\{\s*(?:<string>)?"|have key\s+<string>: |the keys \[[^\]]*)$`)
)

// withinKey reports whether a secret that reads like a name stands as a key, or in a key or path, that no known object has.
func withinKey(text string, s Span) bool {
	if !nameLike.MatchString(text[s.Start:s.End]) {
		return false
	}
	start, end := s.Start, s.End
	for start > 0 && (inName(text[start-1]) || text[start-1] == '/') {
		start--
	}
	for end < len(text) && (inName(text[end]) || text[end] == '/') {
		end++
	}
	if end-start > s.End-s.Start && keyOrPath.MatchString(text[start:end]) && !strings.HasSuffix(text[:start], "@") {
		return true
	}
	switch intro := keyIntro.FindString(text[max(0, start-lookAhead):start]); {
	case strings.HasPrefix(intro, "the keys"):
		return true
	case strings.HasSuffix(intro, "["):
		return strings.HasPrefix(text[end:], "]")
	case strings.HasSuffix(intro, `"`):
		return strings.HasPrefix(text[end:], `":`)
	default:
		return intro != ""
	}
}

func (k *Known) withinName(text string, s Span) bool {
	found := text[s.Start:s.End]
	for name := range k.names {
		for _, offset := range occurrences(name, found) {
			if offset <= s.Start && strings.HasPrefix(text[s.Start-offset:], name) {
				return true
			}
		}
	}
	return false
}

// excerpts finds what is left of a secret where a text was cut, as Gomega does around a difference.
func (k *Known) excerpts(text string) []Span {
	var spans []Span
	for _, ellipsis := range []string{"...", "…"} {
		for _, at := range occurrences(text, ellipsis) {
			before, after := Span{Start: at, End: at}, Span{Start: at + len(ellipsis), End: at + len(ellipsis)}
			for n := shortestExcerpt; n <= shortestPiece && n <= at && k.inWord(text[at-n:at]); n++ {
				before.Start = at - n
			}
			for n := shortestExcerpt; n <= shortestPiece && after.Start+n <= len(text) && k.inWord(text[after.Start:after.Start+n]); n++ {
				after.End = after.Start + n
			}
			spans = append(spans, before, after)
		}
	}
	return slices.DeleteFunc(spans, func(s Span) bool { return s.Start == s.End })
}

func (k *Known) inWord(part string) bool {
	return slices.ContainsFunc(k.words, func(word string) bool { return strings.Contains(word, part) })
}

// encodings are the ways to print bytes in which a secret looks different at each offset. Each decodes as much as it can.
var encodings = []struct {
	expression *regexp.Regexp
	decode     func(string) string
}{
	{regexp.MustCompile(`[A-Za-z0-9+/]{8,}={0,2}`), func(run string) string {
		plain, _ := base64.RawStdEncoding.DecodeString(strings.TrimRight(run, "="))
		return string(plain)
	}},
	{regexp.MustCompile(`\b(?:[0-9a-fA-F]{2}){4,}\b`), func(run string) string {
		plain, _ := hex.DecodeString(run)
		return string(plain)
	}},
	{regexp.MustCompile(`\b(?:0x[0-9a-f]{1,2}|\d{1,3})(?:[,\s]+(?:0x[0-9a-f]{1,2}|\d{1,3})){3,}\b`), func(run string) string {
		var plain []byte
		for number := range strings.FieldsSeq(strings.ReplaceAll(run, ",", " ")) {
			b, _ := strconv.ParseUint(number, 0, 8)
			plain = append(plain, byte(b))
		}
		return string(plain)
	}},
}
