package format

import (
	"html"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/internal/results"
)

func TestEveryFormatShowsTheChanges(t *testing.T) {
	g, before, now := NewWithT(t), sample(t, markup, "no"), sample(t, markup, "::error::no")
	cases := before.Suites[0].Cases // each name on 1.33 and 1.34; the first two names fail
	cases[0].Status, cases[4].Status, cases[8].Seconds = results.Pass, results.Fail, 0
	now.Suites[0].Cases[8].Seconds = 30
	now.Compare(before)

	const summary = "Since the previous run: 1 newly failing, 1 much slower, 1 mended, 3 still failing."
	g.Expect(Text(now)).To(And(
		HavePrefix("FAILED envtest-1.33: Test"+markup+" / m / 0 ["+markup+" iso] (newly failing)\n    \\::error::no\n"),
		ContainSubstring("/ 2 [ubuntu iso]\n"), ContainSubstring("/ 4 [ubuntu net] (30s, was 0s)\n"), ContainSubstring(summary),
	))
	g.Expect(written(t, now, "summary.md")).To(And(ContainSubstring(summary), MatchRegexp(`\| mended \| .*2 \[ubuntu iso\].* \| ✕✓ \|`)))
	page := written(t, now, PageFile)
	g.Expect(page).NotTo(ContainSubstring("<script"))
	g.Expect(html.UnescapeString(page)).To(And(ContainSubstring(summary), ContainSubstring("30s, was 0s"), ContainSubstring(`class="sq fail new" href=`)))
	g.Expect(written(t, now, results.ReportFile)).To(ContainSubstring(`"newly-failing"`))
}
