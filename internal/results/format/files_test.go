package format

import (
	"context"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestAReportThatCannotBeFinishedChangesNoFile(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	earlier := filepath.Join(dir, "junit.xml")
	g.Expect(os.WriteFile(earlier, []byte("earlier"), 0o644)).To(Succeed())
	report := sample(t, "redhat", "")

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	g.Expect(WriteAll(cancelled, dir, report)).To(MatchError(context.Canceled))
	report.Jobs[0].Seconds = math.Inf(1) // fails the second file, after the first is whole
	g.Expect(WriteAll(t.Context(), dir, report)).To(MatchError(ContainSubstring("results.json")))
	g.Expect(WriteAll(t.Context(), filepath.Join(dir, "new", "report"), report)).NotTo(Succeed())

	g.Expect(os.ReadDir(dir)).To(HaveLen(1))
	g.Expect(os.ReadFile(earlier)).To(BeEquivalentTo("earlier"))
}

func TestProblemsAndNotesStayText(t *testing.T) {
	g := NewWithT(t)
	report := sample(t, "redhat", "")
	report.Notes = []string{markup}
	report.Jobs[0].Problems = []string{markup + "\x1b[2J" + strings.Repeat("x", 100_000)}
	for _, name := range []string{PageFile, "junit.xml"} {
		g.Expect(written(t, report, name)).NotTo(ContainSubstring("<script>"))
	}
	g.Expect(strings.Count(written(t, report, "summary.md"), "````\n"+markup)).To(Equal(2))
	g.Expect(Text(report)).NotTo(ContainSubstring("\x1b"))
	g.Expect(len(Text(report))).To(BeNumerically("<", 5000))
}
