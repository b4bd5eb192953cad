package format

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/internal/output"
	"github.com/seatrial/seatrial/internal/results"
)

const markup = "<script>x</script> ]]> ``` | **b** [a](b) &amp; \"q\" {{.}}"

// sample has four cases and an extra one on two versions. One value of os fails, and a third job is silent.
func sample(t *testing.T, failing, message string) *results.Report {
	t.Helper()
	g, dir := NewWithT(t), t.TempDir()
	for _, version := range []string{"1.33", "1.34"} {
		plan := results.Plan{
			Place: results.Place{Backend: "envtest", K8sVersion: version},
			Test:  "Test" + failing, Matrix: "m", Axes: []string{"os", "boot"},
		}
		for i, values := range [][]string{{failing, "iso"}, {failing, "net"}, {"ubuntu", "iso"}, {"ubuntu", "net"}, {"ubuntu", "net"}} {
			plan.Cases = append(plan.Cases, results.Planned{Name: fmt.Sprint(i, values), Values: values, Rerun: "rerun " + values[0]})
		}
		plan.Cases[4].Extra = "offline"
		log, err := results.Create(dir, plan)
		g.Expect(err).NotTo(HaveOccurred())
		for i, status := range []results.Status{results.Fail, results.Fail, results.Pass, results.Skip, results.Pass} {
			g.Expect(log.End(plan.Cases[i].Name, status, time.Second, message)).To(Succeed())
		}
	}
	report, err := results.Merge([]string{dir}, []results.Place{{Backend: "kind"}})
	g.Expect(err).NotTo(HaveOccurred())
	return report
}

func written(t *testing.T, report *results.Report, name string) string {
	t.Helper()
	g, dir := NewWithT(t), t.TempDir()
	g.Expect(WriteAll(t.Context(), dir, report)).To(Succeed())
	data, err := os.ReadFile(filepath.Join(dir, name))
	g.Expect(err).NotTo(HaveOccurred())
	return string(data)
}

func TestJUnit(t *testing.T) {
	g := NewWithT(t)
	var got output.JUnit
	g.Expect(xml.Unmarshal([]byte(written(t, sample(t, "redhat", markup+"\nsecond \x1b"), "junit.xml")), &got)).To(Succeed())
	g.Expect(got.Counts).To(Equal(output.Counts{Tests: 11, Failures: 5, Skipped: 2}))
	g.Expect(got.Suites[0].Cases[0].Failure).To(Equal(&output.Message{Summary: markup, Text: markup + "\nsecond \uFFFD\n\nRerun this case alone:\nrerun redhat"}))
	g.Expect(got.Suites[2].Cases).To(ConsistOf(HaveField("Failure.Summary", "The job left no result.")))
}

func TestJSON(t *testing.T) {
	g := NewWithT(t)
	var got struct {
		Suites []struct{ Suspects, Cases []json.RawMessage }
		Jobs   []json.RawMessage
	}
	g.Expect(json.Unmarshal([]byte(written(t, sample(t, "redhat", "<a>"), "results.json")), &got)).To(Succeed())
	g.Expect(got.Suites[0].Suspects).To(ConsistOf(MatchJSON(`{"axis":"os","value":"redhat","passed":0,"failed":4,"skipped":0}`)))
	g.Expect(got.Suites[0].Cases[0]).To(MatchJSON(`{"name":"0 [redhat iso]","job":"envtest-1.33","values":{"os":"redhat","boot":"iso"},
		"status":"fail","seconds":1,"message":"<a>","rerun":"rerun redhat"}`))
	g.Expect(got.Jobs[2]).To(MatchJSON(`{"name":"kind","backend":"kind","k8s":"","shard":"","status":"fail",
		"passed":0,"failed":0,"skipped":0,"seconds":0,"problems":["The job left no result."]}`))
}

func TestMarkdownKeepsTextAsText(t *testing.T) {
	g := NewWithT(t)
	got := written(t, sample(t, markup, "````\n# "+markup), "summary.md")
	g.Expect(got).To(ContainSubstring("\n`````\n````\n# " + markup + "\n`````\n"))
	g.Expect(got).To(ContainSubstring("| `os` | ```` " + strings.Replace(markup, "|", `\|`, 1) + " ```` | 0 | 4 | 0 |\n"))
	g.Expect(got).To(ContainSubstring("have **```` os=" + markup + " ````** (no case with it passed)."))
	outside := regexp.MustCompile("(?s)\n`````\n.*?\n`````\n|\n````\n.*?\n````\n|```` .*? ````").ReplaceAllString(got, "")
	g.Expect(outside).NotTo(ContainSubstring("<script>"))
}

func TestMarkdownFitsAJobSummary(t *testing.T) {
	g := NewWithT(t)
	report := sample(t, "redhat", strings.Repeat("é", 50_000))
	for range 100 {
		report.Suites = append(report.Suites, report.Suites[0])
	}
	var got strings.Builder
	g.Expect(writeMarkdown(&got, report)).To(Succeed())
	g.Expect(got.Len()).To(BeNumerically("<", 1<<20))
	g.Expect(strings.HasSuffix(got.String(), "The rest is in report.html.\n")).To(BeTrue())
	g.Expect(strings.Count(got.String(), "```\n") % 2).To(BeZero())
}

func TestPage(t *testing.T) {
	g := NewWithT(t)
	page := written(t, sample(t, markup, markup), PageFile)
	g.Expect(page).NotTo(MatchRegexp(`<script|src=|url\(|href="[^#]|ZgotmplZ`))
	g.Expect(html.UnescapeString(page)).To(And(
		ContainSubstring("<pre>"+markup+"</pre>"),
		ContainSubstring(`<pre class="command">rerun `+markup+"</pre>"),
		ContainSubstring("<mark>os="+markup+"</mark>"),
		ContainSubstring("The job left no result."),
	))
	links := regexp.MustCompile(`href="#(.*?)"`).FindAllStringSubmatch(page, -1)
	g.Expect(links).To(HaveLen(6), "four failures and two skips")
	for _, link := range links {
		g.Expect(strings.Count(page, `id="`+link[1]+`"`)).To(Equal(1))
	}
}

func TestPivotPutsEachCaseUnderItsValues(t *testing.T) {
	g := NewWithT(t)
	suite := sample(t, "redhat", "").Suites[0]
	suite.Cases = suite.Cases[1:]
	p := newPivot(suite)
	var got []string
	for _, row := range append(p.Rows, p.Extras...) {
		line := row.Headings[0].Value
		for _, cell := range row.Cells {
			line += " "
			for _, c := range cell {
				if c == nil {
					line += "·"
				} else {
					line += mark(state(*c))
				}
			}
		}
		got = append(got, line)
	}
	g.Expect(p.Targets).To(Equal([]string{"envtest 1.33", "envtest 1.34"}))
	g.Expect(p.Headers).To(Equal([]pivotHeader{{"boot", []heading{{"boot", "iso", 1}, {"boot", "net", 1}}}}))
	g.Expect(got).To(Equal([]string{"redhat ·✕ ✕✕", "ubuntu ✓✓ ––", "offline ✓✓"}))
}
