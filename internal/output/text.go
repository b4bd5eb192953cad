// Package output writes the formats that several reports share: lines for a terminal, JUnit and GitHub's annotations.
// Whatever text it is given stays text: none can steer a terminal, end an element or give a command to a workflow.
package output

import (
	"strconv"
	"strings"
)

// Line escapes what would start a new line or steer a terminal.
func Line(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return text
	}
	var b strings.Builder
	for _, r := range text {
		if strconv.IsGraphic(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return b.String()
}

// Lines is [Line] for each line of a text. It keeps tabs, and puts a backslash into what the log of a workflow would take for a command.
func Lines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		cells := strings.Split(line, "\t")
		for j, cell := range cells {
			cells[j] = Line(cell)
		}
		line = strings.ReplaceAll(strings.Join(cells, "\t"), "##[", `##\[`)
		if strings.HasPrefix(strings.TrimSpace(line), "::") {
			line = strings.Replace(line, "::", `\::`, 1)
		}
		lines[i] = line
	}
	return strings.Join(lines, "\n")
}
