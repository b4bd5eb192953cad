package nightly

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/seatrial/seatrial/internal/jobs"
	"github.com/seatrial/seatrial/internal/results"
	"github.com/seatrial/seatrial/internal/settings"
)

// runIn runs the one default job in a module, and returns its problems and its output.
func runIn(t *testing.T, archive *txtar.Archive, flags ...string) (problems []string, log string) {
	t.Helper()
	g, dir := NewWithT(t), t.TempDir()
	g.Expect(txtar.Write(archive, dir)).To(Succeed())
	t.Chdir(dir)
	tests, err := Find(t.Context(), []string{"./..."}, flags)
	g.Expect(err).NotTo(HaveOccurred())
	all, err := tests.Plan(t.Context(), []jobs.Target{{}}, settings.Settings{}, io.Discard)
	g.Expect(all, err).To(ConsistOf(HaveField("Name", "default")))
	night := Night{Jobs: all, Out: t.TempDir(), Say: func(string) {}}
	g.Expect(night.Prepare(all, true)).To(Succeed())
	g.Expect(tests.Run(t.Context(), night, all[0])).To(Succeed())
	report, err := results.Merge([]string{night.Out}, nil)
	g.Expect(report, err).To(HaveField("Status", results.Fail))
	output, err := os.ReadFile(report.Jobs[0].Output)
	g.Expect(err).NotTo(HaveOccurred())
	return report.Jobs[0].Problems, string(output)
}

func TestEveryKindOfFailureHasItsCause(t *testing.T) {
	g := NewWithT(t)
	archive, err := txtar.ParseFile(filepath.Join("testdata", "failures.txtar"))
	g.Expect(err).NotTo(HaveOccurred())
	problems, log := runIn(t, archive, "-tags", "e2e", "-timeout=3s")
	cause := func(start, more string) OmegaMatcher { return And(HavePrefix(start), ContainSubstring(more)) }
	g.Expect(problems).To(ConsistOf(
		"The job left no result.",
		cause("TestSum/carry of m/plain failed:\n", "got 3, want 4"),
		cause("TestParent of m/plain failed:\n", "the set-up failed"),
		"TestParent/sub of m/plain failed, and printed nothing.",
		"TestSilent of m/plain failed, and printed nothing.",
		cause("TestLeaks of m/plain failed:\n", "password=[redacted]"),
		cause("Example of m/plain failed:\n", "want:\ngoodbye"),
		cause("TestTagged of m/tagged failed:\n", "with the tag"),
		cause("TestPanics of m/panics failed:\n", "panic: out of cheese"),
		cause("TestHangs of m/hangs was running when its process ended:\n", "panic: test timed out after 3s"),
		cause("TestExits of m/exits was running when its process ended:\n", "no lab today"),
		cause("The tests of m/setup failed outside any test", "no licence server"),
		cause("The tests of m/leaks failed outside any test", "3 goroutines were left"),
		cause("m/broken does not build:\n", "undefined: nowhere"),
		cause("m/vetted does not build:\n", "format %d has arg"),
		cause("example.com/absent does not build:\n", "no required module provides package"),
	))
	g.Expect(log).To(And(ContainSubstring("all is well\n--- PASS: TestSound"), ContainSubstring("got 3, want 4"), ContainSubstring("undefined: nowhere")))
	g.Expect(log + strings.Join(problems, "")).NotTo(Or(ContainSubstring("hunter2hunter2"), ContainSubstring("MIIEvQIBADANBgkq")))
}

func TestFailuresOfTheGoCommand(t *testing.T) {
	const test = "-- a_test.go --\npackage a\nimport \"testing\"\nfunc TestA(*testing.T) {}\n"
	for want, module := range map[string]string{
		"(?s)^go test ended with status 1:.*go.mod:2: unknown directive": "module m\nrequier x\n",
		"^The tests of no package import .*/matrix, so there is no case": "module m\n",
	} {
		problems, _ := runIn(t, txtar.Parse([]byte("-- go.mod --\n"+module+test)))
		NewWithT(t).Expect(problems).To(ConsistOf("The job left no result.", MatchRegexp(want)))
	}
}

func TestShardsNeedASeatrialThatListsItsMatrices(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	files := "-- go.mod --\nmodule " + module + "\n-- framework/matrix/m.go --\npackage matrix\n-- a_test.go --\npackage a\nimport _ \"" + framework + "/matrix\"\n"
	g.Expect(txtar.Write(txtar.Parse([]byte(files)), dir)).To(Succeed())
	t.Chdir(dir)
	tests, err := Find(t.Context(), []string{"."}, nil)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(tests.Plan(t.Context(), []jobs.Target{{Shards: 2}}, settings.Settings{}, io.Discard)).Error().To(MatchError(ContainSubstring("need a newer seatrial")))
}

func TestAnExcerptKeepsTheStartOfACrashAndTheEnd(t *testing.T) {
	var e excerpt
	e.add(strings.Repeat("early\n", 100) + "last words\npanic: boom\n" + strings.Repeat("stack\n", 10_000))
	e.add("the child has crashed\n")
	g := NewWithT(t)
	g.Expect(e.String()).To(And(HavePrefix("… (the job's"), ContainSubstring("early\nlast words\npanic: boom\nstack"), HaveSuffix("stack\nthe child has crashed")))
	g.Expect(strings.Split(e.String(), "\n")).To(HaveLen(lastLines + afterCrash + 2))
}

func TestTheLogShowsWhereATestHangs(t *testing.T) {
	var log strings.Builder
	g, script := NewWithT(t), newTranscript(&log, nil)
	script.take(`{"Action":"output","Package":"p","Test":"TestA","Output":"waiting for the lab\n"}`)
	script.tick()
	g.Expect(log.String()).To(BeEmpty())
	script.tick()
	g.Expect(log.String()).To(Equal("waiting for the lab\n"))
}

func TestPackagesWithoutAMatrixRunInOneShard(t *testing.T) {
	tests := Tests{packages: []testPackage{{path: "a"}, {path: "e2e", divides: true}, {path: "b"}, {path: "c"}}}
	g := NewWithT(t)
	g.Expect(tests.inShard(1, 2)).To(Equal([]string{"a", "e2e", "c"}))
	g.Expect(tests.inShard(2, 2)).To(Equal([]string{"e2e", "b"}))
	g.Expect(tests.inShard(0, 0)).To(HaveLen(4))
}

func TestOnlyTheDirectoriesOfJobsAreRemoved(t *testing.T) {
	g, night := NewWithT(t), Night{Out: t.TempDir()}
	named := func(name string) []jobs.Job { return []jobs.Job{{Name: name}} }
	in := func(path string) string { return filepath.Join(night.Out, path) }
	g.Expect(os.Mkdir(in("mine"), 0o755)).To(Succeed())
	g.Expect(os.WriteFile(in("mine/notes"), nil, 0o644)).To(Succeed())
	g.Expect(night.Prepare(named("mine"), true)).To(MatchError(ContainSubstring("mine is in the way")))

	g.Expect(night.Prepare(named("a"), true)).To(Succeed())
	g.Expect(night.Prepare(named("b"), false)).To(Succeed())
	g.Expect(os.WriteFile(in("b/stale"), nil, 0o644)).To(Succeed())
	g.Expect(night.Prepare(named("b"), false)).To(Succeed())
	g.Expect(in("a")).To(BeADirectory())
	g.Expect(in("b/stale")).NotTo(BeAnExistingFile())

	g.Expect(night.Prepare(named("c"), true)).To(Succeed())
	g.Expect(subdirectories(night.Out)).To(Equal([]string{in("c"), in("mine")}))
	g.Expect(in("mine/notes")).To(BeAnExistingFile())
}
