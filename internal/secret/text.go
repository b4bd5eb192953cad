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

// Rewrite replaces the value if it is a secret under that name, and else the secrets within it. The name may be empty.
func Rewrite(name, value string, replace func(secret string) string) string {
	if Is(name, value) {
		return replace(value)
	}
	return Replace(value, Find(value), replace)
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

// argument is one word of a shell command.
const argument = `(` + quoted + `|\{\{.*?\}\}|(?:[^\s"'\\]|\b["']\w)+)`

// shape is a way to write a secret. The last group of its expression is the secret; of two, the first is its name.
type shape struct {
	hints      []string // the expression is tried only on a text that has one of these, in lower case
	expression *regexp.Regexp
}

func newShape(hints, expression string) shape {
	return shape{strings.Split(hints, "|"), regexp.MustCompile(expression)}
}

// passwordFlags are the short flags after which a program takes a password, with how the names of those programs begin.
var passwordFlags = map[string][]string{
	"-a": {"redis-cli", "valkey-cli"},
	"-p": {"mongosh", "mongodump", "mongorestore", "mongoimport", "mongoexport", "sshpass", "cqlsh", "rabbitmqadmin"},
	"-P": {"sqlcmd", "ipmitool"},
	"-w": {"ldapsearch", "ldapadd", "ldapmodify", "ldapwhoami"},
}

func commandShapes() (all []shape) {
	for flag, programs := range passwordFlags {
		names := strings.Join(programs, "|")
		all = append(all, newShape(names, `\b(?:`+names+`)(?: [^\n|;&]*?)?? `+flag+` `+argument))
	}
	return all
}

var shapes = append(commandShapes(),
	newShape("private key", `-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(?:\s|\\[rn])*((?s:.*?))(?:\s|\\[rn])*(?:-----END |\z)`),
	newShape("://", `://[^\s:/?#"'\[]*:((?:\d*[^\s\d/"'?,@][^\s"'@]*|\d*)(?:@[^\s"'@,:?]*)*)@`),
	// After a scheme that has no paths with an @, a password may hold any character but a space and a double quote.
	newShape("://", `\b(?:postgres(?:ql)?|mysql|mariadb|mongodb(?:\+srv)?|rediss?|amqps?)://[\w.%-]*:((?:\d*[^\s\d"@/?,]|\d+/[^\s"@?=]*|[?,/])[^\s"@=]*)@[\w.-]`),
	newShape("://", `https?://([\w-]{20,})@`),
	newShape("redis://|rediss://|nats://", `\b(?:rediss?|nats)://([^\s:/@"']+)@`),
	newShape("@tcp(|@unix(", `[\w.-]+:([^\s"']+)@(?:tcp|unix)\(`),
	newShape("@", `^[\w.-]+:([^\s"'/@]+)@[\w.-]*(?::\d+)?/\w`),
	newShape("key=", `[?&]key=([\w-]{16,})`),
	newShape(":5432:", `(?m)^[\w.*-]+:5432:[\w*-]+:[\w*-]+:(\S+)`),
	newShape("<<", `\{(\w+), *<<"([^"]+)">>`),
	newShape("jdbc:oracle", `jdbc:oracle:\w+:\w+/([^\s@]+)@`),
	newShape("bearer ", `\b[Bb]earer ([\w.~+/=-]*[A-Z0-9_.-][\w.~+/=-]{5,})`),
	newShape("authorization", `(?i)authorization\W{1,6}(?:basic|bearer|token) ([^\s"'\\]+)`),
	newShape("eyj", `\b(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)`),
	newShape("ghp_|gho_|ghs_|github_pat_|glpat-|xox|sk_live_", `\b((?:gh[pos]_|github_pat_|glpat-|xox[abp]-|sk_live_)[\w-]{16,})`),
	newShape("hooks.slack.com", `hooks\.slack\.com/services/([\w/]+)`),
	newShape("identified ", `(?i)\bidentified (?:with \w+ )?by (`+quoted+`)`),
	newShape("passw", `(?i)\bpassw(?:or)?d[ (](`+quoted+`)`),
	newShape("requirepass|masterauth", `(?i)\b(?:requirepass|masterauth)[ \t]+`+argument),
	newShape("auth-pass", `(?i)\bsentinel auth-pass \S+ `+argument),
	newShape("login ", `\blogin \S+ password `+argument),
	newShape("insecure-password|stats auth", `\b(?:insecure-password |stats auth [^\s:]+:)`+argument),
	newShape("rabbitmqctl ", `\b(?:add_user|change_password|authenticate_user) \S+ `+argument),
	newShape("define(", `\bdefine\( ?["'](\w+)["'], ?(`+quoted+`)`),
	newShape(`, "`, `\{(\w+), (`+quoted+`)\}`),
	newShape("env ", `(?m)^[ \t]*(?:ENV|[Ss]et[Ee]nv) (\w+) `+argument),
	newShape("mysql|mariadb", `\b(?:mysql|mariadb)[\w-]*(?: [^\n|;&]*?)? -p`+argument),
	newShape(" -u|--user", `(?: -u ?|--user[ =])["']?[A-Za-z][\w.@-]*:([^\s"'\\]*[^\s"'\\0-9][^\s"'\\]*)`),
	newShape("invalid value|unsupported value|duplicate value", `([\w.-]+)\]?(?:\.value)?: (?:Invalid|Unsupported|Duplicate) value: (`+quoted+`)`),
	newShape("</", `<([\w.:-]+)(?:\s[^<>]*)?>\s*(<!\[CDATA\[(?s:.*?)\]\]>|[^<>]*[^<>\s])\s*</`),
	newShape("</", `(?:name|key)="([^"]+)"[^<>]*>\s*([^<>]*[^<>\s])\s*</`),
	newShape("<value>", `<(?:name|key)>([^<>]+)</\w+>\s*<value>([^<>]+)</`),
	newShape("value", `(?i)\b(?:name|key)\\?"?\s*[:=]\s*\\?["']?([\w.-]+)\\?["']?(?:[\s,]|\\n)+\\?"?value\\?"?\s*[:=][ \t]*(`+quoted+`|[^\s,}\\|>][^\s,}\\]*)`),
	newShape("value:", `(?m)\bname: ["']?([\w.-]+)["']?\r?\n(?:[ ]*#.*\n)*[ ]+value: ([^\s"'|>][^\r\n#]*[^\s#])`),
)

var (
	valueFirst  = regexp.MustCompile(`\bvalue"?\s*[:=][ \t]*(` + quoted + `)[ ,]+"?(?:name|key)"?\s*[:=]\s*["']?([\w.-]+)`)
	valueAbove  = regexp.MustCompile(`- value: (.*\S)\r?\n +name: ["']?([\w.-]+)`)
	valueBlock  = regexp.MustCompile(`\bname: ["']?([\w.-]+)["']?\r?\n( +)value: [|>]`)
	aclUser     = regexp.MustCompile(`(?im)(?:^|\\n|")[ \t]*(?:user|acl setuser) \S+ .*`)
	aclPassword = regexp.MustCompile(` [>#]([^\s"\\]+)`)
)

// Find returns where the secrets in a text stand: in a URL, a command, a config file or a message.
func Find(text string) []Span {
	if !strings.ContainsAny(text, " \t\n:=<.-_") {
		return nil
	}
	spans := assigned(text)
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
			if value := text[span.Start:span.End]; span.Name == "" && literal(value) || Is(span.Name, value) {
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

// Args is Rewrite for the words of a command, where a flag makes a secret of the word after it.
func Args(args []string, replace func(secret string) string) []string {
	out := slices.Clone(args)
	runs := func(i int, programs ...string) bool {
		return slices.ContainsFunc(args[:i], func(arg string) bool {
			return slices.ContainsFunc(programs, func(p string) bool { return strings.HasPrefix(arg[strings.LastIndex(arg, "/")+1:], p) })
		})
	}
	for i, arg := range args {
		flag := ""
		if i > 0 && strings.HasPrefix(args[i-1], "-") && !strings.ContainsAny(args[i-1], "= ") {
			flag = args[i-1]
		}
		name, value, assigns := strings.Cut(arg, "=")
		user, password, _ := strings.Cut(arg, ":")
		switch {
		case takesValue(flag) && !strings.HasPrefix(arg, "--") && Is(flag, arg),
			literal(arg) && runs(i, passwordFlags[flag]...):
			out[i] = replace(arg)
		case assigns && flagName.MatchString(name) && Is(name, value) && unquoted(value, 0, len(value)).Start == 0 && arg[0] == '-':
			out[i] = name + "=" + replace(value)
		case (flag == "-u" || flag == "--user") && literal(password) && strings.Trim(password, "0123456789") != "":
			out[i] = user + ":" + replace(password)
		case strings.HasPrefix(arg, "-p") && literal(arg[2:]) && runs(i, "mysql", "mariadb"):
			out[i] = "-p" + replace(arg[2:])
		default:
			out[i] = Rewrite("", arg, replace)
		}
	}
	return out
}

var flagName = regexp.MustCompile(`^[\w.-]+$`)

// takesValue is false for a switch such as --no-password.
func takesValue(flag string) bool {
	all := words(flag)
	return len(all) > 0 && !slices.Contains([]string{"no", "skip", "ask", "use", "allow", "enable", "disable", "prompt"}, all[0])
}
