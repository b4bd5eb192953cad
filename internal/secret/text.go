package secret

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Span is where a secret stands in a text.
type Span struct {
	Start, End int
	// Name is what the text calls it, if anything.
	Name string
}

// Rewrite replaces the value if it is a secret under that name, and else the secrets within it, the known ones too. The name may be empty.
func (k *Known) Rewrite(name, value string, replace func(secret string) string) string {
	if Is(name, value) {
		return replace(value)
	}
	return Replace(value, append(Find(value), k.find(value)...), replace)
}

// Text hides the secrets within a text.
func Text(text string) string { return Replace(text, Find(text), Hide) }

// Replace replaces the spans of a text. Those that overlap count as one.
func Replace(text string, spans []Span, replace func(secret string) string) string {
	if len(spans) == 0 {
		return text
	}
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	var b strings.Builder
	done := 0
	for i := 0; i < len(spans); {
		start, end := spans[i].Start, spans[i].End
		for i++; i < len(spans) && spans[i].Start <= end; i++ {
			end = max(end, spans[i].End)
		}
		b.WriteString(text[done:start] + replace(text[start:end]))
		done = end
	}
	return b.String() + text[done:]
}

// quoted is a string in quotes. The first form is one within another string, as in a log line.
const quoted = `\\"(?:[^"\\\n]|\\[^"])*\\"|"""(?s:.*?)"""|'''(?s:.*?)'''|"(?:[^"\\\n]|\\.)*"|'(?:[^'\n]|'')*'`

// shape is a way to write a secret. The last group of its expression is the secret; of two, the first is its name.
type shape struct {
	hints      []string // the expression is tried only on a text that has one of these, in lower case
	expression *regexp.Regexp
	except     *regexp.Regexp // if set, the values that are no secrets here
	verbatim   bool           // no shell reads the value, so $NAME is no reference
}

func newShape(hints, expression string) shape {
	return shape{hints: strings.Split(hints, "|"), expression: regexp.MustCompile(expression)}
}

func (s shape) unless(values *regexp.Regexp) shape {
	s.except = values
	return s
}

func (s shape) withoutShell() shape {
	s.verbatim = true
	return s
}

// holds reports whether what the expression has found is a secret.
func (s shape) holds(text string, span Span) bool {
	value := text[span.Start:span.End]
	switch {
	case s.except != nil && s.except.MatchString(value), imageDigest.MatchString(text[span.End:]),
		strings.HasSuffix(text[:span.Start], "sip:") && !strings.HasSuffix(text[:span.Start], "/sip:"):
		return false
	case s.verbatim:
		return Is(span.Name, value)
	}
	return inText(span.Name, value)
}

// imageDigest follows the tag in app:1.2@sha256:…, which reads like a user, a password and a host.
var imageDigest = regexp.MustCompile(`^@sha(?:256|384|512):`)

// wordStart comes before a value that is a word of its own.
const wordStart = `(?:^|[\s="'])`

var shapes = append(commandShapes(),
	newShape("private key", `-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(?:\s|\\[rn])*((?s:.*?))(?:\s|\\[rn])*(?:-----END |\z)`),
	newShape("://", `://[^\s:/?#"'\[]*:((?:\d*[^\s\d/"'?,@][^\s"'@]*|\d*)(?:@[^\s"'@,:?]*)*)@`),
	// A URL allows an apostrophe in its password. The shape above takes one for the end of a quoted string.
	newShape("://", `://[\w.%-]+:([^\s"/?#@,]*'[^\s"/?#@,]*)@[\w\[]`),
	// After a scheme that has no paths with an @, a password may hold any character but a space and a double quote.
	newShape("://", `\b(?:postgres(?:ql)?|mysql|mariadb|mongodb(?:\+srv)?|rediss?|amqps?|oracle)://[\w.%-]*:((?:\d*[^\s\d"@/?,]|\d+/[^\s"@?=]*|[?,/])[^\s"@=]*)@[\w.-]`),
	newShape("://", `https?://([\w-]{20,})@`),
	newShape("redis://|rediss://|nats://", `\b(?:rediss?|nats)://([^\s:/@"']+)@`),
	newShape("@tcp(|@unix(", `[\w.-]+:([^\s"']+)@(?:tcp|unix)\(`),
	newShape("@", `^[\w.-]+:([^\s"'/@]+)@[\w.-]*(?::\d+)?/\w`),
	newShape("@", wordStart+`\w[\w.-]*:([^\s"'/@]+)@[\w.-]+:\d+\b`),
	newShape("@", wordStart+`\w+/([^\s"'/@]+)@(?://\w|\(DESCRIPTION|[\w.-]+:\d+\b)`),
	newShape("header|_param ", `\b(?:\w+_header|\w+_param|(?:set|add)-header|Header (?:set|add)|header_up)[ \t]+([\w-]+)[ \t]+(`+quoted+`|[^\s;"'\\]+)`).unless(serverVariable),
	newShape(".auth(", `\.auth\(["'][^"'\n]*["'], ?(`+quoted+`)`),
	newShape("key=", `[?&]key=([\w-]{16,})`),
	// Whoever has the signature of a presigned URL can fetch the file.
	newShape("sig", `(?i)[?&](?:x-amz-signature|x-goog-signature|signature|sig)=([\w%+/=~-]{16,})`),
	// A hash of crypt, as in /etc/shadow.
	newShape("$1$|$5$|$6$|$y$|$2a$|$2b$|$2y$", `\$(?:[156y]|2[aby])\$([\w./=$]{20,})`),
	newShape("chpasswd:", `(?m)^[ \t]*chpasswd:\s+(?:expire: \w+\s+)?list:(?: \|-?\s+|\s+- )[\w.-]+:(\S+)`),
	newShape("--activationkey", `--activationkey[= ]`+argument),
	newShape("432:|:*:", `(?m)^[\w.*-]+:(?:\d{1,2}432|\*):[\w*-]+:[\w*-]+:(\S+)`),
	newShape("<<", `\{(\w+), *<<"([^"]+)">>`),
	newShape("jdbc:oracle", `jdbc:oracle:\w+:\w+/([^\s@]+)@`),
	newShape("bearer ", `\b[Bb]earer ([\w.~+/=-]*[A-Z0-9_.-][\w.~+/=-]{5,})`),
	newShape("authorization", `(?i)authorization\W{1,6}(?:basic|bearer|token) ([^\s"'\\]+)`),
	newShape("eyj", `\b(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)`),
	newShape("ghp_|gho_|ghs_|github_pat_|glpat-|xox|sk_live_", `\b((?:gh[pos]_|github_pat_|glpat-|xox[abp]-|sk_live_)[\w-]{16,})`),
	newShape("hooks.slack.com", `hooks\.slack\.com/services/([\w/]+)`),
	newShape("identified ", `(?i)\bidentified (?:with \w+ )?by (`+quoted+`)`),
	newShape("passw", `(?i)\bpassw(?:or)?d[ (](`+quoted+`)`),
	newShape("auth=", `[?&]auth=([^\s"'&,]+)`),
	newShape("requirepass|masterauth|primaryauth", `(?i)\b(?:requirepass|masterauth|primaryauth)[ \t]+`+argument),
	newShape("auth-pass", `(?i)\bsentinel auth-pass \S+ `+argument),
	newShape("login ", `\blogin \S+ password `+argument),
	newShape("insecure-password|stats auth", `\b(?:insecure-password |stats auth [^\s:]+:)`+argument),
	newShape("define(", `\bdefine\( ?["'](\w+)["'], ?(`+quoted+`)`),
	newShape(`, "`, `\{(\w+), (`+quoted+`)\}`),
	newShape("env ", `(?m)^[ \t]*(?:ENV|[Ss]et[Ee]nv) (\w+) `+argument),
	newShape("invalid value|unsupported value|duplicate value", `([\w.-]+)\]?(?:\.value)?: (?:Invalid|Unsupported|Duplicate) value: (`+quoted+`)`).withoutShell(),
	newShape("</", `<([\w.:-]+)(?:\s[^<>]*)?>\s*(<!\[CDATA\[(?s:.*?)\]\]>|[^<>]*[^<>\s])\s*</`),
	newShape("</", `(?:name|key)="([^"]+)"[^<>]*>\s*([^<>]*[^<>\s])\s*</`),
	newShape("<value>", `<(?:name|key)>([^<>]+)</\w+>\s*<value>([^<>]+)</`),
	newShape("value", `(?i)\b(?:name|key)\\?"?\s*[:=]\s*\\?["']?([\w.-]+)\\?["']?(?:[\s,]|\\n)+\\?"?value\\?"?\s*[:=][ \t]*(`+quoted+`|[^\s,}\\|>][^\s,}\\]*)`).withoutShell(),
	newShape(`"value"`, `"(?:name|key)"\s*:\s*"([\w.-]+)",\s*"value"\s*:\s*(`+quoted+`)`).withoutShell(),
	newShape("value:", `(?m)\bname: ["']?([\w.-]+)["']?\r?\n(?:[ ]*#.*\n)*[ ]+value: ([^\s"'|>][^\r\n#]*[^\s#])`).withoutShell(),
)

var (
	// serverVariable is in a header that nginx or HAProxy takes from the request.
	serverVariable = regexp.MustCompile(`(?:^| )(?:\$[a-z_]+|%\[.*\])$`)
	valueFirst     = regexp.MustCompile(`\bvalue"?\s*[:=][ \t]*(` + quoted + `)[ ,]+"?(?:name|key)"?\s*[:=]\s*["']?([\w.-]+)`)
	valueAbove     = regexp.MustCompile(`- value: (.*\S)\r?\n +name: ["']?([\w.-]+)`)
	valueBlock     = regexp.MustCompile(`\bname: ["']?([\w.-]+)["']?\r?\n( +)value: [|>]`)
	aclUser        = regexp.MustCompile(`(?im)(?:^|\\n|")[ \t]*(?:user|acl setuser) \S+ .*`)
	aclPassword    = regexp.MustCompile(` [>#]([^\s"\\]+)`)
)

// Find returns where the secrets in a text stand: in a URL, a command, a config file or a message.
func Find(text string) []Span {
	if !strings.ContainsAny(text, " \t\n:=<.-_@") {
		return nil
	}
	spans := slices.Concat(assigned(text), inContinuedLines(text), inQuotedFiles(text))
	folded := strings.ToLower(text)
	for _, s := range shapes {
		if !slices.ContainsFunc(s.hints, func(hint string) bool { return strings.Contains(folded, hint) }) {
			continue
		}
		for _, at := range s.expression.FindAllStringSubmatchIndex(text, -1) {
			span := unquoted(text, at[len(at)-2], at[len(at)-1])
			if len(at) > 4 {
				span.Name = text[at[2]:at[3]]
			}
			if s.holds(text, span) {
				spans = append(spans, span)
			}
		}
	}
	if strings.Contains(folded, "value") {
		for _, at := range append(valueFirst.FindAllStringSubmatchIndex(text, -1), valueAbove.FindAllStringSubmatchIndex(text, -1)...) {
			if span := unquoted(text, at[2], at[3]); Is(text[at[4]:at[5]], text[span.Start:span.End]) {
				spans = append(spans, span)
			}
		}
	}
	if strings.Contains(text, "value: ") {
		for _, at := range valueBlock.FindAllStringSubmatchIndex(text, -1) {
			if span := block(text, at[1], at[5]-at[4], "|"); Is(text[at[2]:at[3]], text[span.Start:span.End]) {
				spans = append(spans, span)
			}
		}
	}
	if strings.Contains(text, "Secret") {
		spans = append(spans, manifestData(text)...)
	}
	if strings.Contains(folded, "user ") {
		for _, line := range aclUser.FindAllStringIndex(text, -1) {
			for _, at := range aclPassword.FindAllStringSubmatchIndex(text[line[0]:line[1]], -1) {
				spans = append(spans, Span{Start: line[0] + at[2], End: line[0] + at[3]})
			}
		}
	}
	return slices.DeleteFunc(spans, func(s Span) bool { return marked(text, s) })
}

// marked reports whether a span is only a mark, or a part of one.
func marked(text string, s Span) bool {
	return slices.ContainsFunc([]string{Mark, Other}, func(mark string) bool {
		return s.End-s.Start <= len(mark) && strings.Contains(text[max(0, s.End-len(mark)):min(len(text), s.Start+len(mark))], mark)
	})
}

func unquoted(text string, start, end int) Span {
	for _, ends := range [][2]string{{`"""`, `"""`}, {`'''`, `'''`}, {`\"`, `\"`}, {`"`, `"`}, {`'`, `'`}, {"<![CDATA[", "]]>"}} {
		if inner, ok := strings.CutPrefix(text[start:end], ends[0]); ok && strings.HasSuffix(inner, ends[1]) {
			return Span{Start: start + len(ends[0]), End: end - len(ends[1])}
		}
	}
	return Span{Start: start, End: end}
}
