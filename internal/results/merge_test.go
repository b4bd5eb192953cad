package results

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"
)

var here = Place{"envtest", "1.34", ""}

// begin plans cases named "OS/BOOT".
func begin(t *testing.T, dir string, place Place, names ...string) *Log {
	t.Helper()
	plan := Plan{Place: place, Package: "example", Test: "TestBoot", Matrix: "m", Axes: []string{"os", "boot"}}
	for _, name := range names {
		plan.Cases = append(plan.Cases, Planned{Name: name, Values: strings.Split(name, "/"), Rerun: "rerun " + name})
	}
	log, err := Create(dir, plan)
	if err != nil {
		t.Fatal(err)
	}
	return log
}

func merge(t *testing.T, dir string, expected ...Place) *Report {
	t.Helper()
	report, err := Merge([]string{dir}, expected)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestManyWritersLoseNothing(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	var names []string
	for i := range 64 {
		names = append(names, fmt.Sprintf("os%d/iso", i))
	}
	long := strings.Repeat("line\n", 20_000)
	var writers sync.WaitGroup
	for own := range slices.Chunk(names, 16) {
		log := begin(t, dir, here, names...) // as each process of ginkgo -p does
		for _, name := range own {
			writers.Go(func() {
				if err := log.End(name, Fail, time.Second, name+long); err != nil {
					t.Error(err)
				}
			})
		}
	}
	writers.Wait()
	report := merge(t, dir)
	g.Expect(report.Jobs).To(Equal([]Job{{Name: "envtest-1.34", Place: here, Status: Fail, Counts: Counts{Failed: 64}, Seconds: 64}}))
	for i, c := range report.Suites[0].Cases {
		g.Expect(c.Message).To(Equal(names[i] + long))
	}
}

func TestAJobThatDiesFails(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	log := begin(t, dir, here, "a/done", "b/running", "c/waiting", "d/untouched", "e/filtered")
	g.Expect([]error{
		log.End("a/done", Pass, 0, ""), log.Start("b/running"), log.Start("c/waiting"), log.Pause("c/waiting"), log.Unselect("e/filtered"),
	}).To(HaveEach(Succeed()))

	report := merge(t, dir)
	g.Expect(report.Status).To(Equal(Fail))
	g.Expect(report.Jobs[0].Problems).To(ConsistOf("The job ended early: it never ran 2 of its 4 cases."))
	g.Expect(report.Suites[0].Cases).To(HaveExactElements(
		HaveField("Status", Pass),
		And(HaveField("Status", Fail), HaveField("NotRun", false), HaveField("Message", ContainSubstring("while this case was running"))),
		And(HaveField("Status", Fail), HaveField("NotRun", true)),
		And(HaveField("Status", Fail), HaveField("NotRun", true), HaveField("Rerun", "rerun d/untouched")),
	))
}

func TestARetryDoesNotHideAFailure(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	for _, status := range []Status{Pass, Fail, Pass} {
		g.Expect(begin(t, dir, here, "a/iso").End("a/iso", status, 0, "")).To(Succeed())
	}
	g.Expect(merge(t, dir).Counts).To(Equal(Counts{Failed: 1}))
}

func TestVerdicts(t *testing.T) {
	for name, c := range map[string]struct {
		status   Status
		problem  string
		expected []Place
		want     Status
	}{
		"a pass":            {status: Pass, expected: []Place{here}, want: Pass},
		"only skips":        {status: Skip, want: Fail},
		"a problem besides": {status: Pass, problem: "exit status 1", want: Fail},
		"a silent job":      {status: Pass, expected: []Place{here, {Backend: "kind"}}, want: Fail},
	} {
		t.Run(name, func(t *testing.T) {
			g, dir := NewWithT(t), t.TempDir()
			log := begin(t, dir, here, "a/iso")
			g.Expect(log.End("a/iso", c.status, 0, "")).To(Succeed())
			if c.problem != "" {
				g.Expect(log.Problem(c.problem)).To(Succeed())
			}
			g.Expect(merge(t, dir, c.expected...).Status).To(Equal(c.want))
		})
	}
}

func TestACutFileNeverPasses(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	log := begin(t, dir, here, "a/iso", "b/iso")
	g.Expect([]error{log.End("a/iso", Pass, 0, ""), log.Start("b/iso"), log.End("b/iso", Pass, 0, "")}).To(HaveEach(Succeed()))
	whole, err := os.ReadFile(log.path)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(merge(t, dir).Status).To(Equal(Pass))
	for size := range len(whole) - 1 {
		g.Expect(os.WriteFile(log.path, whole[:size], 0o644)).To(Succeed())
		g.Expect(merge(t, dir).FailedJobs()).To(Equal(1), "cut to %q", whole[:size])
	}
}

func TestDamageIsNamedByFileAndLine(t *testing.T) {
	const plan = `{"plan":{"axes":["os"],"cases":[{"name":"a","values":["a"]}]}}` + "\r\n\r\n"
	for content, line := range map[string]int{
		plan + `{"case":"b","status":"pass"}`:             3,
		plan + `{"case":"a","status":"fine"}`:             3,
		plan + plan:                                       3,
		`{"plan":{"axes":["os"],"cases":[{"name":"a"}]}}`: 1,
		"\x00\x00": 1,
	} {
		r, err := parseRecord("f", strings.NewReader(content))
		NewWithT(t).Expect(r.problems, err).To(ConsistOf(HavePrefix("f:%d: ", line)), content)
	}
}

func TestSuspects(t *testing.T) {
	all := []string{"redhat/iso", "redhat/net", "redhat/usb", "ubuntu/iso", "ubuntu/net", "ubuntu/usb"}
	for name, c := range map[string]struct {
		failing func(version, name string) bool
		want    []string
	}{
		"one value":      {func(_, name string) bool { return strings.HasPrefix(name, "redhat") }, []string{"os=redhat"}},
		"two values":     {func(_, name string) bool { return name == "ubuntu/iso" }, []string{"boot=iso", "os=ubuntu"}},
		"one version":    {func(version, _ string) bool { return version == "1.33" }, []string{"SEATRIAL_K8S_VERSION=1.33"}},
		"nothing shared": {func(_, name string) bool { return name == "ubuntu/iso" || name == "redhat/net" }, nil},
		"one failure":    {func(version, name string) bool { return version == "1.33" && name == "ubuntu/iso" }, nil},
		"everything":     {func(string, string) bool { return true }, nil},
	} {
		t.Run(name, func(t *testing.T) {
			g, dir := NewWithT(t), t.TempDir()
			for _, version := range []string{"1.33", "1.34"} {
				log := begin(t, dir, Place{"envtest", version, ""}, all...)
				for _, name := range all {
					status := map[bool]Status{true: Fail, false: Pass}[c.failing(version, name)]
					g.Expect(log.End(name, status, 0, "")).To(Succeed())
				}
			}
			begin(t, dir, Place{"kind", "1.34", ""}, all...) // a dead job is no evidence
			if name != "everything" {
				// Nor is a backend that ran none of the cases that fail.
				g.Expect(begin(t, dir, Place{"existing", "1.34", ""}, "suse/pxe").End("suse/pxe", Pass, 0, "")).To(Succeed())
			}
			var got []string
			for _, suspect := range merge(t, dir).Suites[0].Suspects {
				got = append(got, suspect.Axis+"="+suspect.Value)
			}
			g.Expect(got).To(Equal(c.want))
		})
	}
}

func TestJobsAsPeopleTypeAndSaveThem(t *testing.T) {
	g, path := NewWithT(t), filepath.Join(t.TempDir(), "jobs.json")
	data, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(`{"include":[{"Backend":" EnvTest","k8s":"v1.34"}]}` + "\r\n"))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(os.WriteFile(path, data, 0o644)).To(Succeed())
	g.Expect(ReadJobs(path)).To(Equal([]Place{here}))
}

func TestCompareNaturally(t *testing.T) {
	got := slices.SortedFunc(slices.Values([]string{"b", "1.10", "a10", "1.9", "a2"}), CompareNaturally)
	NewWithT(t).Expect(got).To(Equal([]string{"1.9", "1.10", "a2", "a10", "b"}))
}
