package results

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"
)

// night runs one case, after another that takes the start of the control plane, and stores its report as the commands do.
// The outcomes are the letters of a history, s for a skip and - for a job that dies first.
func night(t *testing.T, previous *Report, place Place, outcome rune, seconds int) (*Report, Case) {
	t.Helper()
	g, dir, took := NewWithT(t), t.TempDir(), time.Duration(seconds)*time.Second
	log := begin(t, dir, place, "a/first", "b/judged")
	g.Expect(log.Start("a/first")).To(Succeed())
	g.Expect(log.End("a/first", Pass, time.Second, "")).To(Succeed())
	switch status := map[rune]Status{'p': Pass, 'f': Fail, 's': Skip}[outcome]; {
	case outcome == 'r':
		g.Expect(log.EndRetried("b/judged", Pass, took, "once")).To(Succeed())
	case status != "":
		g.Expect(log.Start("b/judged")).To(Succeed())
		g.Expect(log.End("b/judged", status, took, "")).To(Succeed())
	}
	report := merge(t, dir)
	if previous != nil {
		report.Compare(previous)
	}
	data, err := json.Marshal(report)
	g.Expect(os.WriteFile(filepath.Join(dir, ReportFile), data, 0o600), err).To(Succeed())
	stored, err := ReadPrevious(dir)
	g.Expect(err).NotTo(HaveOccurred())
	return stored, stored.Suites[0].Cases[1]
}

func TestChangesOverNights(t *testing.T) {
	for nights, want := range map[string][]Change{
		"pp":             nil,
		"pf":             {NewlyFailing},
		"sf":             {NewlyFailing},
		"-f":             {NewlyFailing},
		"ff":             {StillFailing},
		"f-sf":           {StillFailing},
		"fp":             {Mended},
		"pffp":           {Mended},
		"fs":             nil,
		"f-":             nil,
		"p-":             nil,
		"fr":             {Flaky},
		"fpfp":           {Flaky},
		"pfpf":           {NewlyFailing, Flaky},
		"prprp":          {Flaky},
		"pfpfpppppppppp": nil,
	} {
		var report *Report
		var last Case
		for i, outcome := range nights {
			report, last = night(t, report, Place{"envtest", "1.34", []string{"1/1", ""}[i%2]}, outcome, 1)
		}
		g := NewWithT(t)
		g.Expect(last.Changes).To(Equal(want), nights)
		g.Expect(len(last.History)).To(BeNumerically("<=", maxHistory))
	}
}

func TestACaseIsComparedOnItsOwnBackend(t *testing.T) {
	before, _ := night(t, nil, Place{Backend: "kind"}, 'f', 1)
	_, c := night(t, before, Place{Backend: "envtest"}, 'p', 1)
	NewWithT(t).Expect(c.Past).To(BeZero())
}

func TestMuchSlower(t *testing.T) {
	g := NewWithT(t)
	for seconds, want := range map[[2]int]bool{{1, 3}: true, {10, 20}: true, {0, 1}: false, {10, 19}: false, {20, 1}: false} {
		before, _ := night(t, nil, here, 'p', seconds[0])
		report, c := night(t, before, here, 'p', seconds[1])
		g.Expect(c.Is(Slower)).To(Equal(want), "%v", seconds)
		g.Expect(report.Suites[0].Cases).To(HaveExactElements(HaveField("First", true), HaveField("First", false)))
	}
	quick, slowAndFirst := Case{Status: Pass, Seconds: 1}, Case{Status: Pass, Seconds: 9, First: true}
	g.Expect(slowAndFirst.against(&quick).Changes).To(BeEmpty(), "it has waited for the control plane")
	quick.First = true
	g.Expect(slowAndFirst.against(&quick).Changes).To(ConsistOf(Slower))
}

func TestTimesAreThoseOfTheNearestTarget(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	for i, place := range []Place{{"envtest", "1.33", "1/1"}, {"envtest", "1.34", "1/1"}, {"kind", "1.34", "1/1"}} {
		log := begin(t, dir, place, "a/ran", "b/skipped", "c/lost")
		g.Expect(log.End("a/ran", Pass, time.Duration(i+1)*time.Second, "")).To(Succeed())
		g.Expect(log.End("b/skipped", Skip, 0, "")).To(Succeed())
	}
	for place, want := range map[Place]int64{{"envtest", "1.34", "2/7"}: 2000, {"kind", "1.33", ""}: 3000, {"envtest", "1.35", ""}: 1000} {
		g.Expect(merge(t, dir).Times(place)).To(Equal(Times{{"example", "m"}: {"a/ran": want, "b/skipped": 0}}), place.JobName())
	}
}

func TestAShardMaySkipAllIfAnotherTests(t *testing.T) {
	for other, want := range map[Status]Status{Pass: Pass, Skip: Fail} {
		g, dir := NewWithT(t), t.TempDir()
		g.Expect(begin(t, dir, Place{Shard: "1/2"}, "a/a").End("a/a", Skip, 0, "")).To(Succeed())
		g.Expect(begin(t, dir, Place{Shard: "2/2"}, "b/b").End("b/b", other, 0, "")).To(Succeed())
		g.Expect(begin(t, dir, here, "a/a").End("a/a", Pass, 0, "")).To(Succeed())
		g.Expect(merge(t, dir).Status).To(Equal(want))
	}
}

func TestReadPrevious(t *testing.T) {
	g := NewWithT(t)
	read := func(content string) (*Report, error) {
		path := filepath.Join(t.TempDir(), "old.json")
		g.Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed())
		return ReadPrevious(path)
	}
	released, err := os.ReadFile("testdata/version1/passed.json")
	g.Expect(err).NotTo(HaveOccurred())
	clean, err := read(string(released))
	g.Expect(err).NotTo(HaveOccurred())
	tonight := merge(t, "testdata/version1/passed")
	tonight.Compare(clean)
	g.Expect(tonight.Suites[0].Cases).To(HaveExactElements(HaveField("History", "p"), HaveField("Status", Skip)))

	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(string(released), "\n", "\r\n"))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(read(wide)).To(Equal(clean))

	for content, want := range map[string]string{
		"":                  "old.json:1: not the results of a run",
		"{\n\"suites\": 3}": "old.json:2: not the results of a run: unexpected number",
		strings.Replace(string(released), `"skip",`, `"Skip",`, 1): `has the status "Skip"`,
		`{"include":[]}`:        "want the results.json",
		string(released[:1000]): "unexpected end of JSON",
		`{"status":"pass","suites":[{"cases":[{"name":"a","job":"gone"}]}]}`: `the case "a" has no such job`,
	} {
		g.Expect(read(content)).Error().To(MatchError(ContainSubstring(want)))
	}
	g.Expect(ReadPrevious(t.TempDir())).To(BeNil())
	g.Expect(ReadPrevious("testdata")).Error().To(MatchError(ContainSubstring("or an empty directory")))
}
