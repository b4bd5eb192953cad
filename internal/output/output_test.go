package output_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/internal/output"
)

func TestLinesKeepTheirShapeAndGiveNoCommand(t *testing.T) {
	NewWithT(t).Expect(output.Lines("a\tb::c\x1b[2J\r\n \t::error::é\nx ##[error]\u202e")).
		To(Equal("a\tb::c\\x1b[2J\\r\n \t\\::error::é\nx ##\\[error]\\u202e"))
}

func TestAnAnnotationIsOneLine(t *testing.T) {
	var out strings.Builder
	output.Annotate(&out, "error", "./a,b::c.yaml", 3, "t::\x1b", "100%0A\n::stop-commands::x\r")
	NewWithT(t).Expect(out.String()).To(Equal(`::error file=a%2Cb%3A%3Ac.yaml,line=3,title=t%3A%3A\x1b::100%250A%0A::stop-commands::x%0D` + "\n"))
}
