package docs_test

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// A block is a fenced code block of a page, with the comment on the line before it:
// <!-- VERB ARGUMENT -->.
type block struct {
	line           int
	verb, argument string
	language, text string
}

var fenced = regexp.MustCompile("(?ms)^(?: *<!-- (\\w+) ?([^\n]*?) -->\n)? *```(\\w*)\n(.*?)^ *```$")

func blocks(page string) []block {
	var found []block
	for _, at := range fenced.FindAllStringSubmatchIndex(page, -1) {
		group := func(n int) string { return page[max(at[2*n], 0):max(at[2*n+1], 0)] }
		found = append(found, block{
			line: 1 + strings.Count(page[:at[0]], "\n"),
			verb: group(1), argument: group(2), language: group(3), text: group(4),
		})
	}
	return found
}

// isIn reports whether a file has the block's text. Go is compared in whole lines, whatever their
// indentation and alignment, and the line "// ..." stands for any lines that are left out.
// Other text must be there exactly.
func (b block) isIn(file string) bool {
	if b.language != "go" {
		return strings.Contains(file, b.text)
	}
	return hasLines(file, b.text, "// ...")
}

// hasLines reports whether a text has the lines of an excerpt, in which the line gap stands for any lines.
func hasLines(text, excerpt, gap string) bool {
	rest := bareLines(text)
	for part := range strings.SplitSeq(bareLines(excerpt), "\n"+gap+"\n") {
		_, after, found := strings.Cut(rest, "\n"+strings.Trim(part, "\n")+"\n")
		if !found {
			return false
		}
		rest = "\n" + after
	}
	return true
}

// bareLines drops empty lines and reduces white space. Each line stands between two line breaks.
func bareLines(text string) string {
	var bare strings.Builder
	bare.WriteString("\n")
	for line := range strings.Lines(text) {
		if words := strings.Fields(line); len(words) > 0 {
			bare.WriteString(strings.Join(words, " ") + "\n")
		}
	}
	return bare.String()
}

func isCompiled(path string) bool {
	return filepath.Ext(path) == ".go" && !slices.Contains(strings.Split(path, "/"), "testdata")
}

func TestQuotationsAreInTheirFiles(t *testing.T) {
	count := 0
	for _, page := range append(pages(t), "../README.md") {
		for _, b := range blocks(read(t, page)) {
			if b.verb != "from" {
				continue
			}
			count++
			if b.language == "go" && !isCompiled(b.argument) {
				t.Errorf("%s:%d quotes Go from %s, which is not compiled", page, b.line, b.argument)
			}
			if !b.isIn(read(t, filepath.Join("..", b.argument))) {
				t.Errorf("%s:%d quotes %s, which does not have:\n%s", page, b.line, b.argument, b.text)
			}
		}
	}
	if count == 0 {
		t.Error("no page quotes a file")
	}
}

// The tutorial's files have no other source, because its own test compiles and runs them.
func TestEveryGoBlockIsCompiled(t *testing.T) {
	for _, page := range append(pages(t), "../README.md") {
		for _, b := range blocks(read(t, page)) {
			if b.language == "go" && b.verb != "from" && page != "tutorial.md" {
				t.Errorf("%s:%d: a Go block needs the line <!-- from PATH --> before it", page, b.line)
			}
		}
	}
}

func TestWhatCountsAsAQuotation(t *testing.T) {
	const file = "func f() {\n\ta := 1   // one\n\n\tb := 2\n\tuse(a, b)\n}\n"
	for _, c := range []struct {
		name, language, text string
		want                 bool
	}{
		{"other indentation and alignment", "go", "a := 1 // one\nb := 2\n", true},
		{"a marked gap", "go", "func f() {\n\t// ...\n\tuse(a, b)\n}\n", true},
		{"an unmarked gap", "go", "func f() {\n\tuse(a, b)\n}\n", false},
		{"parts out of order", "go", "use(a, b)\n// ...\nb := 2\n", false},
		{"a changed line", "go", "b := 3\n", false},
		{"part of a line", "go", "a := 1\n", false},
		{"exact text", "", "\tb := 2\n\tuse(a, b)\n", true},
		{"text with other indentation", "", "b := 2\nuse(a, b)\n", false},
	} {
		t.Run(c.name, func(t *testing.T) {
			found := blocks("Prose.\n\n<!-- from f.go -->\n```" + c.language + "\n" + c.text + "```\n")
			if len(found) != 1 || found[0].line != 3 || found[0].verb != "from" || found[0].argument != "f.go" {
				t.Fatalf("the page has the blocks %+v", found)
			}
			if got := found[0].isIn(file); got != c.want {
				t.Errorf("found in the file: %t, want %t", got, c.want)
			}
		})
	}
}
