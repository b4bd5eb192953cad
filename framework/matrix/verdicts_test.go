package matrix_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/internal/results"
	"github.com/seatrial/seatrial/internal/results/format"
)

func with(command []string, args ...string) []string { return slices.Concat(command, args) }

func inParallel(binary []string) []string {
	return []string{"go", "run", "github.com/onsi/ginkgo/v2/ginkgo", "--procs=3", binary[0]}
}

func expectPass(t *testing.T, o outcome) {
	t.Helper()
	NewWithT(t).Expect(o.ok && o.Status == results.Pass).To(BeTrue(), "%s\n%s", format.Text(o.Report), o.output)
}

// expectFailure wants the cause on the terminal and in every file.
func expectFailure(t *testing.T, o outcome, cause string) {
	t.Helper()
	g := NewWithT(t)
	g.Expect(o.Status).To(Equal(results.Fail), o.output)
	g.Expect(format.Text(o.Report)).To(ContainSubstring(cause))
	expectInEveryFile(t, o, cause)
}

func expectInEveryFile(t *testing.T, o outcome, text string) {
	t.Helper()
	g, dir := NewWithT(t), t.TempDir()
	g.Expect(format.WriteAll(t.Context(), dir, o.Report)).To(Succeed())
	for _, name := range []string{"junit.xml", "results.json", "summary.md", "report.html"} {
		data, err := os.ReadFile(filepath.Join(dir, name))
		g.Expect(string(data), err).To(ContainSubstring(text), name)
	}
}

// twoShards runs the second shard with some variables of its own.
func twoShards(t *testing.T, first, second []string, variables ...string) outcome {
	t.Helper()
	dir := t.TempDir()
	executeIn(t, dir, first, "SEATRIAL_SHARD=1/2")
	return executeIn(t, dir, second, append(variables, "SEATRIAL_SHARD=2/2")...)
}

// testVerdicts holds the reports of both adapters to the same verdicts.
func testVerdicts(t *testing.T, binary []string) {
	t.Run("sound shards pass, and the report says what it cannot see", func(t *testing.T) {
		o := twoShards(t, binary, binary)
		expectPass(t, o)
		expectInEveryFile(t, o, "what TestMain does after the tests")
	})
	t.Run("more shards than one matrix has cases pass", func(t *testing.T) {
		dir := t.TempDir()
		executeIn(t, dir, binary, "SEATRIAL_SHARD=1/3")
		executeIn(t, dir, binary, "SEATRIAL_SHARD=2/3")
		expectPass(t, executeIn(t, dir, binary, "SEATRIAL_SHARD=3/3"))
	})
	t.Run("shards for each value of an axis pass", func(t *testing.T) {
		var o outcome
		dir := t.TempDir()
		for _, variables := range []string{"net SEATRIAL_SHARD=1/2", "iso SEATRIAL_SHARD=2/2", "iso SEATRIAL_SHARD=1/2", "net SEATRIAL_SHARD=2/2"} {
			o = executeIn(t, dir, binary, strings.Fields("SEATRIAL_AXIS_BOOT="+variables)...)
		}
		expectPass(t, o)
	})
	t.Run("shards that planned different cases fail", func(t *testing.T) {
		expectFailure(t, twoShards(t, binary, binary, "SEATRIAL_AXIS_VERSION=1.3,1.35"), "The shards planned different cases")
	})
	t.Run("a job that skipped every case fails, unless another shard has tested something", func(t *testing.T) {
		expectFailure(t, execute(t, binary, "SAMPLE_DO=skip"), "every one of its cases was skipped")
		expectPass(t, twoShards(t, binary, binary, "SAMPLE_DO=skip"))
	})
	for _, place := range []string{"first", "between", "in a cleanup", "last"} {
		t.Run("a failure "+place, func(t *testing.T) {
			o := execute(t, binary, "SAMPLE_OUTSIDE=fail "+place)
			NewWithT(t).Expect(o.ok).To(BeFalse())
			expectFailure(t, o, " failed ")
			NewWithT(t).Expect(o.Jobs[0].Problems).To(ContainElement(Or(ContainSubstring("broken "+place), ContainSubstring("failed outside the cases"))))
		})
	}
	for _, place := range []string{"between", "last"} {
		t.Run("the only process dies "+place+", where an earlier run passed", func(t *testing.T) {
			dir := t.TempDir()
			expectPass(t, executeIn(t, dir, binary))
			expectFailure(t, executeIn(t, dir, binary, "SAMPLE_OUTSIDE=die "+place), "did not reach their end")
		})
	}
	t.Run("an earlier pass does not stand in for a skip", func(t *testing.T) {
		dir := t.TempDir()
		executeIn(t, dir, binary)
		expectFailure(t, executeIn(t, dir, binary, "SAMPLE_DO=skip"), "every one of its cases was skipped")
	})
	t.Run("no record can go missing", func(t *testing.T) {
		g, dir := NewWithT(t), t.TempDir()
		expectPass(t, executeIn(t, dir, binary))
		paths, err := filepath.Glob(filepath.Join(dir, "*"))
		g.Expect(paths, err).To(HaveLen(4))
		for _, path := range paths {
			g.Expect(os.Rename(path, path+".lost")).To(Succeed())
			g.Expect(results.Merge([]string{dir}, nil)).To(HaveField("Status", results.Fail))
			g.Expect(os.Rename(path+".lost", path)).To(Succeed())
		}
	})
}

func testGoTestVerdicts(t *testing.T, binary []string) {
	asGoTest := with(binary, "-test.paniconexit0")
	t.Run("a shard that dies before its second matrix", func(t *testing.T) {
		o := twoShards(t, binary, binary, "SAMPLE_OUTSIDE=panic between")
		expectFailure(t, o, "panic: broken between")
		expectFailure(t, o, "never ran its cases of TestBootsAgain")
	})
	t.Run("a shard that skips its second matrix", func(t *testing.T) {
		expectFailure(t, twoShards(t, binary, binary, "SAMPLE_OUTSIDE=skip between"), "never ran its cases of TestBootsAgain")
	})
	t.Run("a shard with a filter of its own", func(t *testing.T) {
		filtered := with(binary, "-test.skip", "TestBoots$/machines/offline")
		expectFailure(t, twoShards(t, binary, filtered), "left some out with -test.skip=")
		expectPass(t, twoShards(t, filtered, filtered))
	})
	t.Run("a crash before the first matrix", func(t *testing.T) {
		expectFailure(t, execute(t, asGoTest, "SAMPLE_OUTSIDE=panic first"), "panic: broken first")
	})
	t.Run("a second run that reaches no matrix", func(t *testing.T) {
		dir := t.TempDir()
		expectPass(t, executeIn(t, dir, asGoTest))
		expectPass(t, executeIn(t, dir, with(asGoTest, "-test.run=TestFirst")))
		expectFailure(t, executeIn(t, dir, asGoTest, "SAMPLE_OUTSIDE=die first"), "those of an earlier run")
	})
	t.Run("-count shows a flaky case, which fails as go test does", func(t *testing.T) {
		expectPass(t, execute(t, with(binary, "-test.count=2")))
		o := execute(t, with(binary, "-test.count=2"), "SAMPLE_DO=flake")
		expectFailure(t, o, "flaky")
		NewWithT(t).Expect(o.Flaky).To(Equal(machines + 1))
	})
}

func testGinkgoVerdicts(t *testing.T, binary []string) {
	t.Run("a retry shows a flaky case, which passes as in Ginkgo", func(t *testing.T) {
		g := NewWithT(t)
		o := execute(t, with(binary, "-ginkgo.flake-attempts=2"), "SAMPLE_DO=flake")
		expectPass(t, o)
		g.Expect(o.Flaky).To(Equal(machines + 1))
		g.Expect(format.Text(o.Report)).To(ContainSubstring("FLAKY default: boots / licences / licence=none"))
		expectInEveryFile(t, o, "flaky")
		expectInEveryFile(t, o, "Failure recorded during attempt 1")
		g.Expect(execute(t, with(binary, "-ginkgo.flake-attempts=2")).Flaky).To(BeZero())
	})
	t.Run("a reporter that fails a case after it was recorded", func(t *testing.T) {
		expectFailure(t, execute(t, binary, "SAMPLE_OUTSIDE=fail in a reporter"), "broken in a reporter")
	})
	t.Run("a suite that runs out of time under a filter", func(t *testing.T) {
		expectFailure(t, execute(t, with(binary, "-ginkgo.timeout=1ns", "-ginkgo.label-filter=first")), "Suite Timeout Elapsed")
	})
	t.Run("a misspelt label", func(t *testing.T) {
		expectPass(t, execute(t, with(binary, "-ginkgo.label-filter=os:other || boot:iso")))
		o := execute(t, with(binary, "-ginkgo.label-filter=os:ubunto || boot:iso"))
		NewWithT(t).Expect(o.ok).To(BeFalse())
		expectFailure(t, o, "did you mean ubuntu?")
	})
	t.Run("another process fails or dies after the cases", func(t *testing.T) {
		expectFailure(t, execute(t, inParallel(binary), "SAMPLE_OUTSIDE=fail in process 2"), "broken in process 2")
		expectFailure(t, execute(t, inParallel(binary), "SAMPLE_OUTSIDE=die in process 2"), "did not reach their end")
	})
}

func TestASetUpThatFailsBesideAPackageThatPasses(t *testing.T) {
	t.Parallel()
	passing, own := build(t, "plain"), with(build(t, "own"), "-test.paniconexit0")
	beside := func(command []string, variables ...string) outcome {
		dir := t.TempDir()
		executeIn(t, dir, passing)
		return executeIn(t, dir, command, variables...)
	}
	expectFailure(t, beside(own, "SAMPLE_OUTSIDE=fail first"), "their set-up failed")
	expectFailure(t, beside(own, "SAMPLE_OUTSIDE=die first"), "their set-up failed")
	expectPass(t, beside(own))
	expectPass(t, beside(own, "SAMPLE_DO=list"))
	expectPass(t, beside(with(own, "-test.run=TestOfAnotherPackage")))
}
