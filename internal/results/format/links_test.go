package format

import (
	"html"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/internal/results"
)

func TestLinksHoldWhenTheResultsHaveMoved(t *testing.T) {
	g, made := NewWithT(t), filepath.Join(t.TempDir(), "job")
	saved := func(name string) []string {
		dir := filepath.Join(made, "artifacts", name)
		g.Expect(os.MkdirAll(dir, 0o755)).To(Succeed())
		g.Expect(os.WriteFile(filepath.Join(dir, "report.txt"), nil, 0o600)).To(Succeed())
		return []string{dir}
	}
	ofCase, ofJob := saved("a #1?%[x]"), saved("plain")
	parent, err := results.Watch(made, results.Parent, results.Plan{Output: "output.log"})
	g.Expect(os.WriteFile(filepath.Join(made, "output.log"), nil, 0o600), err).To(Succeed())
	log, err := results.Create(made, results.Plan{Matrix: "m", Axes: []string{"a"}, Cases: []results.Planned{{Name: "a=1", Values: []string{"1"}}}})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect([]error{
		log.Artifacts("a=1", append(ofCase, "/left/behind")), log.End("a=1", results.Fail, time.Second, "no"),
		parent.Problem("a plain test failed"), parent.Artifacts(append(ofJob, ofCase...)), parent.End(),
	}).To(HaveEach(Succeed()))

	root := t.TempDir()
	g.Expect(os.Rename(made, filepath.Join(root, "javascript:job"))).To(Succeed())
	report, err := results.Merge([]string{root}, nil)
	g.Expect(WriteAll(t.Context(), root, report), err).To(Succeed())
	page, err := os.ReadFile(filepath.Join(root, PageFile))
	g.Expect(string(page), err).To(ContainSubstring("The artefacts <code>behind</code> are not with these results."))

	linked := map[string]int{}
	for _, match := range regexp.MustCompile(`href="([^#].*?)"`).FindAllStringSubmatch(string(page), -1) {
		link, err := url.Parse(html.UnescapeString(match[1]))
		g.Expect(link, err).To(HaveField("Scheme", ""))
		g.Expect(filepath.Join(root, link.Path)).To(BeAnExistingFile())
		linked[link.Path]++
	}
	g.Expect(linked).To(And(
		HaveKeyWithValue("./javascript:job/artifacts/a #1?%[x]/report.txt", 1),
		HaveKeyWithValue("./javascript:job/artifacts/plain/report.txt", 1),
		HaveKey("./javascript:job/output.log"),
	))
}
