package secret

import (
	"regexp"
	"strings"
)

var (
	separator   = regexp.MustCompile(`^(?:\\?["'])?\]?[ \t]*(:=|=>|=|:)[ \t]*`)
	gap         = regexp.MustCompile(`^[ \t]+`)
	quotedValue = regexp.MustCompile(`^(?:` + quoted + `)`)
	bareValue   = regexp.MustCompile(`^(?:\$\([^)\n]*\)|\{\{[^\n]*?\}\}|[^\s"'\\]|\\[^nr"\s]|\b["']\w)+`)
	nextSetting = regexp.MustCompile(`[;&,](?:[\w.-]+=|\r?\n|$)|;[A-Z][a-z]+ \w+=`)
	comment     = regexp.MustCompile(`[ \t]+[#;].*$|[ \t]+$`)
	lineEnd     = regexp.MustCompile(`^[ \t]*(?:[#;\r\n]|\\[rn]|$)`)
	lineStart   = regexp.MustCompile(`^[ \t\x{FEFF}]*(?:[#;-][ \t]*|export[ \t]+|<string>: )?["']?$`)
	blockStart  = regexp.MustCompile(`^(?:[|>][-+0-9]*|<<-?\w+)$`)
	podName     = regexp.MustCompile(`^[a-z-]+-\d+$`)
	plainWord   = regexp.MustCompile(`^[A-Za-z][a-z]*[.,:;]?$`)
)

// lookAhead bounds what is read beyond a value to tell what it is.
const lookAhead = 200

func restOfLine(text string) string {
	if end := strings.IndexAny(text, "\r\n"); end >= 0 {
		return text[:end]
	}
	return text
}

func inName(c byte) bool {
	return upper(c) || lower(c) || '0' <= c && c <= '9' || c == '_' || c == '-' || c == '.'
}

// assigned finds the values that follow a telling name, as in `password = x`, `"token": "x"` and `--password x`.
func assigned(text string) []Span {
	var spans []Span
	line := 0
	for start := 0; start < len(text); start++ {
		switch {
		case text[start] == '\n':
			line = start + 1
		case strings.HasPrefix(text[start:], `\n`):
			start++
		case inName(text[start]):
			end := start
			for end < len(text) && inName(text[end]) {
				end++
			}
			if name := text[start:end]; suspect(name) != harmless {
				spans = append(spans, members(text, line, start, end)...)
				span := valueAfter(text, line, start, end)
				if span.Name = name; inText(name, text[span.Start:span.End]) {
					spans, end = append(spans, span), span.End
				}
			}
			start = end - 1
		}
	}
	return spans
}

// valueAfter returns the value of the name that stands from start to end, in the line that begins at line. It is empty if there is none.
func valueAfter(text string, line, start, end int) Span {
	name, first := text[start:end], start-line < 200 && lineStart.MatchString(text[line:start])
	sep := separator.FindStringSubmatch(text[end:])
	if sep == nil {
		return valueAfterGap(text, name, end, first || strings.HasSuffix(text[:start], `\n`))
	}
	at := end + len(sep[0])
	if strings.ContainsAny(sep[0], `"'`) && sep[1] == ":" {
		at += len(valueOnNextLine(text[at:]))
	}
	rest := text[at:]
	if value := quotedValue.FindString(rest); value != "" {
		return unquoted(text, at, at+len(value))
	}
	value := bareValue.FindString(rest)
	switch prose := sep[1] == ":" && !strings.ContainsAny(sep[0], `"'`); {
	case strings.HasPrefix(rest, "["+Mark), sep[1] == ":" && label.MatchString(text[max(0, start-3):start]):
		return Span{}
	case value == "" && (strings.HasPrefix(rest, `"`) || strings.HasPrefix(rest, "'")): // it ends on a later line, or the text was cut
		if end := strings.IndexByte(rest[1:], rest[0]); first && end >= 0 {
			return Span{Start: at + 1, End: at + 1 + end}
		}
		return Span{Start: at + 1, End: at + len(restOfLine(rest))}
	case value == "" && first && prose && Name(name) && lineEnd.MatchString(rest):
		return below(text, at, start-line)
	case value == "", goType.MatchString(rest), structure.MatchString(rest), sep[0] == ":" && strings.HasPrefix(value, "//"), sep[1] == "=" && value[0] == '=' && !first:
		return Span{}
	case value[0] == '{' && !first && strings.Contains(restOfLine(rest), "}") && !strings.HasPrefix(value, "{{"):
		return Span{Start: at + 1, End: at + strings.IndexByte(rest, '}')}
	case first && blockStart.MatchString(value):
		return block(text, at, start-line, strings.TrimLeft(value, "<-"))
	case list.MatchString(rest):
		return Span{Start: at + 1, End: at + max(1, strings.IndexByte(rest, ']'))}
	case prose && strings.HasSuffix(sep[0], ":") && !first && !Name(name), prose && refusal.MatchString(rest):
		return Span{}
	case prose && podName.MatchString(name), prose && fieldPath.MatchString(name) && sentence.MatchString(rest):
		return Span{}
	case first && name[0] != '-' && (sep[0] != "=" || !command.MatchString(rest)):
		value = comment.ReplaceAllString(continued.FindString(rest), "")
		if sep[0] != "=" {
			return Span{Start: at, End: at + len(strings.TrimSuffix(value, ","))}
		}
	case prose && plainWord.MatchString(value) && !strings.HasSuffix(strings.TrimRight(text[:start], " "), "{"):
		return Span{} // as in "reading the token: not found"
	case sep[1] == ":":
		value = strings.TrimRight(value, ",}]")
	}
	if next := nextSetting.FindStringIndex(rest[:min(len(rest), len(value)+lookAhead)]); next != nil && next[0] < len(value) {
		value = value[:next[0]]
	}
	return Span{Start: at, End: at + len(value)}
}

var nextLine = regexp.MustCompile(`^(\r?\n\s*)(?:\[|(?:` + quoted + `|\d+)\s*(?:[,}]|$))`)

// valueOnNextLine returns the space before a value of JSON that stands on the line after its key.
func valueOnNextLine(rest string) string {
	if parts := nextLine.FindStringSubmatch(rest); parts != nil {
		return parts[1]
	}
	return ""
}

var (
	// refusal is what a message, and no config file, has after a name and a colon.
	refusal = regexp.MustCompile(`^(?:(?:Invalid|Required|Unsupported|Duplicate) value|Forbidden|Too long|Not found|wanted |Expected\s|[\w.\[\]/=-]+: )`)
	// fieldPath and sentence are how an error about a field of an object begins and goes on.
	fieldPath = regexp.MustCompile(`^(?:spec|status|metadata)\.`)
	sentence  = regexp.MustCompile(`^[A-Za-z][a-z.]* [a-z]+\b`)
	// label comes before the name of an object, as in `Secret "db-password": not found`.
	label = regexp.MustCompile(`[a-z] "$`)
	// structure starts a map, of which each entry is judged by its own name, and list starts a list.
	structure = regexp.MustCompile(`^\{(?:\s|\\[rnt])*(?:\}|$|\\?["']|[\w.-]+\s*[:=])`)
	list      = regexp.MustCompile(`^\[(?:\s|\\?["']|[^\s\]]*(?:,|\](?:[\s,}]|$)))`)
	// goType is what Gomega prints before a value.
	goType = regexp.MustCompile(`^<(?:string|\[\]|\*|map\[)[^<>\n]*>`)
	// continued is a line with those that a backslash joins to it.
	continued = regexp.MustCompile(`^(?:\\\r?\n|[^\r\n])*`)
	// entry starts a line of a YAML map.
	entry = regexp.MustCompile(`^(?:- +)?(?:#|\{|\S+:(?:\s|$))`)
	// command is a value that more of a shell command, or more settings, follow.
	command = regexp.MustCompile(`^\S+ +(?:[\w.-]+=|\S+ +-)`)
)

// valueAfterGap is for a flag, and for a directive that has its line to itself.
func valueAfterGap(text, name string, end int, first bool) Span {
	flag := name[0] == '-'
	space := gap.FindString(text[end:])
	if flag && space == "" {
		space = listGap.FindString(text[end:])
	}
	at := end + len(space)
	value := quotedValue.FindString(text[at:])
	if value == "" {
		value = strings.TrimSuffix(bareValue.FindString(text[at:]), ";")
	}
	noun := strings.EqualFold(name, "secret") || strings.EqualFold(name, "token") || !Name(name)
	switch {
	case space == "" || value == "":
	case flag && takesValue(name) && !strings.HasPrefix(strings.TrimLeft(value, `\"'`), "--"),
		!flag && first && lineEnd.MatchString(text[at+len(value):]) && (!noun || Random(strings.Trim(value, `"`))):
		return unquoted(text, at, at+len(value))
	}
	return Span{}
}

// listGap stands between two entries of a list of arguments in JSON or YAML.
var listGap = regexp.MustCompile(`^(?:\\?["'], ?|["']?\r?\n[ \t]*- )`)

// below returns the text or the list of texts that stands in the lines under a YAML key.
func below(text string, at, indent int) Span {
	span := block(text, at, indent, "|")
	if next := at + len(restOfLine(text[at:])); span.End == 0 { // a list need not be indented
		span = Span{Start: next, End: next}
		for line := range strings.Lines(text[next:]) {
			if next += len(line); strings.HasPrefix(strings.TrimLeft(line, " "), "- ") && strings.Index(line, "-") == indent {
				span.End = next - len(line) + len(restOfLine(line))
			} else if strings.TrimSpace(line) != "" {
				break
			}
		}
		span.Start += len(text[span.Start:span.End]) - len(strings.TrimSpace(text[span.Start:span.End]))
	}
	if entry.MatchString(text[span.Start:span.End]) {
		return Span{}
	}
	return span
}

// block returns the lines of a YAML block that are indented beyond its key, or those of a here-document up to its last word.
func block(text string, at, indent int, last string) Span {
	var span Span
	at += len(restOfLine(text[at:]))
	for line := range strings.Lines(text[at:]) {
		content := strings.TrimSpace(line)
		depth := strings.Index(line, content)
		if content != "" {
			if content == last || depth <= indent && strings.ContainsAny(last, "|>") {
				break
			}
			if span.End == 0 {
				span.Start = at + depth
			}
			span.End = at + depth + len(content)
		}
		at += len(line)
	}
	return span
}
