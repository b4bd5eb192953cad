package matrix_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	_ "github.com/seatrial/seatrial/framework/suite" // so that a change to it expires go test's cache
	"github.com/seatrial/seatrial/internal/results"
)

// The sample's cases: five of machines (four pairwise and one extra) in each of two tests, and two of licences.
const machines, licences = 2 * 5, 2

// outcome is what a process that runs matrices did.
type outcome struct {
	*results.Report
	cases  []results.Case
	output string
	ok     bool
}

func execute(t *testing.T, command []string, variables ...string) outcome {
	t.Helper()
	return executeIn(t, t.TempDir(), command, variables...)
}

// executeIn adds to the results that dir already has.
func executeIn(t *testing.T, dir string, command []string, variables ...string) outcome {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "SEATRIAL_") })
	cmd.Env = slices.Concat(cmd.Env, []string{"CI=", "SEATRIAL_RESULTS=" + dir}, variables)
	output, runErr := cmd.CombinedOutput()
	report, err := results.Merge([]string{dir}, nil)
	if err != nil {
		t.Fatal(err)
	}
	o := outcome{Report: report, output: string(output), ok: runErr == nil}
	for _, suite := range report.Suites {
		o.cases = append(o.cases, suite.Cases...)
	}
	return o
}

func build(t *testing.T, name string) []string {
	t.Helper()
	binary := filepath.Join(t.TempDir(), name+".test")
	if output, err := exec.CommandContext(t.Context(), "go", "test", "-c", "-vet=off", "-ldflags=-s -w", "-o", binary, "./testdata/"+name).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return []string{binary}
}

func TestUnderGoTest(t *testing.T) {
	t.Parallel()
	binary := append(build(t, "plain"), "-test.parallel=1")
	testRunner(t, binary)
	testVerdicts(t, binary)
	testGoTestVerdicts(t, binary)

	t.Run("-run leaves cases out, but not all", func(t *testing.T) {
		g := NewWithT(t)
		some := execute(t, append(binary, "-test.run=TestBoots$/machines/offline"))
		g.Expect(some.ok).To(BeTrue(), some.output)
		g.Expect(some.cases).To(ConsistOf(HaveField("Name", "os=ubuntu,version=1.3,boot=net,offline")))
		none := execute(t, append(binary, "-test.run=TestBoots$/machines/os=suse"))
		g.Expect(none.ok).To(BeFalse())
		g.Expect(none.output).To(ContainSubstring("leave none of its 5 cases"))
	})
}

func TestUnderGinkgo(t *testing.T) {
	t.Parallel()
	binary := append(build(t, "specs"), "-ginkgo.no-color")
	testRunner(t, binary)
	testVerdicts(t, binary)
	testGinkgoVerdicts(t, binary)

	t.Run("labels choose cases", func(t *testing.T) {
		g := NewWithT(t)
		o := execute(t, append(binary, "-ginkgo.label-filter=first && os:ubuntu && !extra:offline"))
		g.Expect(o.Status).To(Equal(results.Pass), o.output)
		g.Expect(o.cases).To(HaveEach(And(HaveField("Values", HaveKeyWithValue("os", "ubuntu")), HaveField("Extra", ""))))
		g.Expect(o.Suites).To(HaveLen(1))
	})
	t.Run("what fail-fast leaves out has not passed", func(t *testing.T) {
		o := execute(t, append(binary, "-ginkgo.fail-fast"), "SAMPLE_DO=fail")
		NewWithT(t).Expect(o.Jobs[0].Problems).To(ConsistOf(ContainSubstring("it never ran")))
	})
	t.Run("a dry run passes nothing", func(t *testing.T) {
		NewWithT(t).Expect(execute(t, append(binary, "-ginkgo.dry-run")).cases).To(BeEmpty())
	})
	t.Run("parallel processes", func(t *testing.T) {
		o := execute(t, inParallel(binary))
		NewWithT(t).Expect(o.Counts).To(Equal(results.Counts{Passed: machines + 1, Skipped: 1}), o.output)
		expectPass(t, o)
	})
}

// testRunner holds both adapters to the same behaviour.
func testRunner(t *testing.T, binary []string) {
	const missing = "required variables are not set: SAMPLE_KEY, SAMPLE_SEAT, SAMPLE_TOKEN"
	all := []string{"SAMPLE_KEY=1", "SAMPLE_SEAT=1", "SAMPLE_TOKEN=1"}

	t.Run("missing variables skip, or fail under CI", func(t *testing.T) {
		g := NewWithT(t)
		local := execute(t, binary, "SAMPLE_KEY= ")
		g.Expect(local.ok).To(BeTrue(), local.output)
		g.Expect(local.Counts).To(Equal(results.Counts{Passed: machines + 1, Skipped: 1}))
		g.Expect(local.cases).To(ContainElement(HaveField("Message", missing)))

		ci := execute(t, binary, "CI=true")
		g.Expect(ci.ok).To(BeFalse())
		g.Expect(ci.Counts).To(Equal(results.Counts{Passed: machines + 1, Failed: 1}))
		g.Expect(ci.output).To(ContainSubstring(missing))
		g.Expect(execute(t, binary, append(all, "CI=true")...).Counts).To(Equal(results.Counts{Passed: machines + licences}))
	})

	for do, status := range map[string]results.Status{
		"fail": results.Fail, "fail in cleanup": results.Fail, "panic": results.Fail, "panic in cleanup": results.Fail, "skip": results.Skip,
	} {
		t.Run("records a "+do, func(t *testing.T) {
			g := NewWithT(t)
			o := execute(t, binary, append(all, "SAMPLE_DO="+do)...)
			g.Expect(o.ok).To(Equal(status == results.Skip))
			g.Expect(o.cases).To(HaveLen(machines + licences))
			for _, c := range o.cases {
				g.Expect(c.Status).To(Equal(status))
				g.Expect(c.Message).To(ContainSubstring("got <" + c.Values["os"] + c.Values["licence"]))
				printed := map[results.Status]int{results.Fail: 1}[status]
				g.Expect(strings.Count(o.output, c.Rerun+"\n")).To(Equal(printed), "%s\nin\n%s", c.Rerun, o.output)
			}
		})
	}

	t.Run("records no secret", func(t *testing.T) {
		o := execute(t, binary, append(all, "SAMPLE_DO=leak")...)
		NewWithT(t).Expect(o.cases).To(HaveEach(HaveField("Message", ContainSubstring(`got "port 1\nrequirepass [redacted]\n"`))))
	})

	t.Run("a process that dies leaves failures", func(t *testing.T) {
		g := NewWithT(t)
		o := execute(t, binary, append(all, "SAMPLE_DO=die")...)
		g.Expect(o.cases).To(HaveEach(HaveField("Status", results.Fail)))
		g.Expect(slices.DeleteFunc(o.cases, func(c results.Case) bool { return c.NotRun })).To(HaveLen(1))
	})

	t.Run("a bad selection fails", func(t *testing.T) {
		for variable, want := range map[string]string{
			"SEATRIAL_AXIS_BOOT=usb": "the choices are net, iso",
			"SEATRIAL_AXIS_BOT=iso":  "did you mean BOOT?",
			"SEATRIAL_SHARD=0/2":     "INDEX from 1 to COUNT",
			"SEATRIAL_SHARD=7/7":     "shard 7/7 is empty",
		} {
			g := NewWithT(t)
			o := execute(t, binary, variable)
			g.Expect(o.ok).To(BeFalse())
			g.Expect(o.output).To(ContainSubstring(want))
			g.Expect(o.Jobs).To(ContainElement(HaveField("Problems", ContainElement(ContainSubstring(want)))))
		}
	})

	t.Run("results that cannot be written fail", func(t *testing.T) {
		o := execute(t, binary, "SEATRIAL_RESULTS="+binary[0])
		NewWithT(t).Expect(!o.ok && strings.Contains(o.output, "SEATRIAL_RESULTS: ")).To(BeTrue(), o.output)
	})

	t.Run("a shard too far for one matrix runs the other", func(t *testing.T) {
		o := execute(t, binary, "SEATRIAL_SHARD=3/3")
		NewWithT(t).Expect(o.ok && o.Counts == results.Counts{Passed: 2}).To(BeTrue(), o.output)
	})

	for name, c := range map[string]struct {
		variables []string
		pick      func(results.Case) bool
	}{
		"an extra case":            {nil, func(c results.Case) bool { return c.Extra != "" }},
		"the extra case's twin":    {[]string{"SEATRIAL_AXIS_OS=ubuntu"}, func(c results.Case) bool { return c.Name == "os=ubuntu,version=1.3,boot=net" }},
		"an awkward pairwise case": {nil, func(c results.Case) bool { return strings.HasPrefix(c.Values["os"], "it's") }},
		"a new value in a shard": {
			[]string{"SEATRIAL_AXIS_VERSION=1.3,`id` #~;[x]", "SEATRIAL_SHARD=2/2", "SEATRIAL_BACKEND=kind"},
			func(c results.Case) bool { return strings.HasPrefix(c.Values["version"], "`id`") },
		},
	} {
		t.Run("the rerun command of "+name, func(t *testing.T) {
			if testing.Short() && name != "a new value in a shard" {
				t.Skip("each rerun links a test binary, so the short run tries only the hardest")
			}
			g := NewWithT(t)
			variables := append(c.variables, "SAMPLE_DO=fail")
			var failed []results.Case
			g.Expect(execute(t, binary, variables...).cases).To(ContainElement(Satisfy(c.pick), &failed))
			// With the variables still exported, as in the shell that ran the tests.
			again := execute(t, []string{"sh", "-c", failed[0].Rerun}, variables...)
			g.Expect(again.ok).To(BeFalse())
			g.Expect(again.cases).To(ConsistOf(And(HaveField("Name", failed[0].Name), HaveField("Message", failed[0].Message))), again.output)
			g.Expect(again.Jobs).To(ConsistOf(HaveField("Problems", BeEmpty())))
		})
	}
}
