package secret

import (
	"regexp"
	"slices"
	"strings"
)

// valueKeys are the fields that hold what their parent, or the name beside them, stands for.
var valueKeys = set("value val default inline literal plain plaintext")

// ValueKey reports whether a field holds what its parent, or the name beside it, stands for.
func ValueKey(key string) bool { return valueKeys[strings.ToLower(key)] }

// Member reports whether an entry of a map is one of the secrets that the map's name tells of,
// as admin is in "passwords: {admin: x}". A reference to a Secret is none, nor is a setting of tokens or keys.
func Member(parent, key string) bool {
	if !plural.MatchString(parent) || !Name(parent) {
		return false
	}
	which := words(key)
	if len(which) == 0 {
		return true
	}
	last := which[len(which)-1]
	return !about[last] && last != "key" && last != "kind" && last != "secret" && (strings.HasSuffix(strings.ToLower(parent), "passwords") || !settings[last])
}

var (
	plural    = regexp.MustCompile(`(?i)(passwords|tokens|keys)$`)
	yamlEntry = regexp.MustCompile(`^(?:[ \t]*- )?[ \t]*["']?(\S+?)["']?:[ \t]+(\S.*?)\s*$`)
	flowMap   = regexp.MustCompile(`^\{((?:` + quoted + `|[^{}"'])*)\}`)
	flowEntry = regexp.MustCompile(`([^\s"':=,]*)["']?\s*[:=]\s*(` + quoted + `|[^\s,]+)`)
)

// members finds the secrets in the map, in YAML or in braces, that is the value of the name from start to end in the line that begins at line.
func members(text string, line, start, end int) []Span {
	name, sep := text[start:end], separator.FindString(text[end:])
	if sep == "" || !Name(name) {
		return nil
	}
	var spans []Span
	if at := end + len(sep); lineEnd.MatchString(text[at:]) && start-line < lookAhead && lineStart.MatchString(text[line:start]) {
		spans = yamlValues(text, at, len(text[line:start])-len(strings.TrimLeft(text[line:start], " \t-")))
		for i, span := range spans {
			if span.Start > 0 && !strings.ContainsAny(text[span.Start-1:span.Start], `"'`) && !strings.Contains(text[span.Start:span.End], "\n") {
				spans[i].End = span.Start + len(comment.ReplaceAllString(text[span.Start:span.End], ""))
			}
		}
	} else if inner := flowMap.FindStringSubmatchIndex(text[at:]); inner != nil {
		spans = flowValues(text, at+inner[2], at+inner[3])
	}
	spans = slices.DeleteFunc(spans, func(s Span) bool {
		value := text[s.Start:s.End]
		small := len(value) <= 3 && strings.Trim(value, "0123456789") == ""
		return !ValueKey(s.Name) && !Member(name, s.Name) || !inText(name, value) || small || structure.MatchString(value) || goType.MatchString(text[s.Start:])
	})
	for i := range spans {
		spans[i].Name = name
	}
	return spans
}

// flowValues returns the values, named by their keys, of the entries that stand between braces from start to end.
func flowValues(text string, start, end int) (spans []Span) {
	for _, at := range flowEntry.FindAllStringSubmatchIndex(text[start:end], -1) {
		span := unquoted(text, start+at[4], start+at[5])
		span.Name = text[start+at[2] : start+at[3]]
		spans = append(spans, span)
	}
	return spans
}

// yamlValues returns the values, named by their keys, at any depth below the key that ends at after and has that indentation.
func yamlValues(text string, after, indent int) (spans []Span) {
	entries := block(text, after, indent, "|")
	for at := strings.LastIndexByte(text[:entries.Start], '\n') + 1; at < entries.End; at++ {
		line := restOfLine(text[at:])
		if parts := yamlEntry.FindStringSubmatchIndex(line); parts != nil {
			span := unquoted(text, at+parts[4], at+parts[5])
			if blockStart.MatchString(line[parts[4]:parts[5]]) {
				span = block(text, at, len(line)-len(strings.TrimLeft(line, " \t-")), "|")
			}
			span.Name = line[parts[2]:parts[3]]
			spans, at = append(spans, span), max(at, span.End-len(line))
		}
		at += len(line)
	}
	return spans
}
