package manifest

import (
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
)

var (
	parserError   = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)`)
	unknownAnchor = regexp.MustCompile(`^unknown anchor '(.*)' referenced`)
	unreadable    = regexp.MustCompile(`[\x01-\x08\x0B\x0C\x0E-\x1F\x7F-\x{84}\x{86}-\x{9F}\x{FFFD}-\x{FFFF}]`)
)

// culprits are the usual causes of a syntax error that the parser's words do not point to.
var culprits = []struct {
	*regexp.Regexp
	remedy string
}{
	{regexp.MustCompile(`^ *[\t\x{A0}]\s*[^\s#]`), "indent with plain spaces, not tabs or no-break spaces"},
	{regexp.MustCompile(`[:-]\x{A0}`), "replace the no-break space after the colon or dash with a plain one"},
	{regexp.MustCompile("^```"), "remove the Markdown fences around it"},
	{regexp.MustCompile(`^(<{7}|={7}|>{7})`), "resolve the merge conflict"},
}

// culprit looks for a usual cause on a line and those next to it.
func culprit(part string, near int) (line int, remedy string) {
	for content := range strings.Lines(part) {
		if line++; line > near+1 {
			break
		}
		for _, c := range culprits {
			if line >= near-1 && c.MatchString(content) {
				return line, c.remedy
			}
		}
	}
	return 0, ""
}

func (r Reader) reportSyntax(err error, part string, offset int) {
	line, problem := 1, "the document is malformed"
	if match := parserError.FindStringSubmatch(err.Error()); match != nil {
		problem = match[2]
		line, _ = strconv.Atoi(match[1])
	}
	lineAt := func(index int) int { return strings.Count(part[:max(index, 0)], "\n") + 1 }
	class, remedy := Syntax, "check the indentation, colons and quotes on this line and near it"
	if anchor := unknownAnchor.FindStringSubmatch(problem); anchor != nil {
		line = lineAt(strings.Index(part, "*"+anchor[1]))
		problem, remedy = "an alias has no anchor in its document", "put a value that starts with * in quotes"
	} else if strings.Contains(problem, "exceeded max depth") {
		class, problem, remedy = Limit, "it is nested too deeply", "the limit is "+strconv.Itoa(maxDepth)+" levels"
	} else if at := unreadable.FindStringIndex(part); at != nil && line == 0 {
		line, remedy = lineAt(at[0]), "remove the character, or save the file as UTF-8"
	} else if at, cure := culprit(part, line); at > 0 {
		line, remedy = at, cure
	} else if strings.HasPrefix(problem, "did not find expected") {
		line = firstBadLine(part, line, problem)
	}
	r.report(offset+max(line, 1), class, "the YAML does not parse: "+problem, remedy)
}

// firstBadLine finds the line at which the parser gave up. The parser itself names the start of the
// enclosing block, which may be far above.
func firstBadLine(part string, blockStart int, problem string) int {
	if len(part) > 256<<10 {
		return blockStart
	}
	lines := slices.Collect(strings.Lines(part))
	return sort.Search(len(lines), func(n int) bool {
		_, err := decodeAll(strings.Join(lines[:n], ""))
		return n >= blockStart && err != nil && strings.HasSuffix(err.Error(), problem)
	})
}
