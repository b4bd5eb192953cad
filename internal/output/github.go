package output

import (
	"fmt"
	"io"
	"strings"
)

var (
	commandData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	commandProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// Annotate writes the workflow command with which GitHub marks a line of a file. The kind is error, warning or notice, and the
// file may be empty. out must keep its own errors.
func Annotate(out io.Writer, kind, file string, line int, title, message string) {
	where := ""
	if file != "" && file != "-" {
		where = "file=" + Line(commandProperty.Replace(strings.TrimPrefix(file, "./"))) + ","
		if line > 0 {
			where += fmt.Sprintf("line=%d,", line)
		}
	}
	fmt.Fprintf(out, "::%s %stitle=%s::%s\n", kind, where, Line(commandProperty.Replace(title)), Line(commandData.Replace(message)))
}
