package suite_test

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestTheCommandOfAFindingRunsThatOneRunOfThatOneTest(t *testing.T) {
	if testing.Short() {
		t.Skip("each command links a test binary")
	}
	t.Parallel()
	g := NewWithT(t)
	fails := func(line string, variables ...string) string {
		shell := exec.CommandContext(t.Context(), "sh", "-c", line)
		shell.Env = append(append(os.Environ(), "SEATRIAL_RESULTS=", "SEATRIAL_ARTIFACTS=", "SEATRIAL_KEEP="), variables...)
		said, err := shell.CombinedOutput()
		g.Expect(err).To(MatchError("exit status 1"), "%s", said)
		return string(said)
	}
	finding := regexp.MustCompile(`Its id is (\S+)\.\s+To replay this run alone: (.*)`)
	sweeps := regexp.MustCompile(`CrashSafe: \d+ runs\n`)
	whole := fails("go test ./testdata/replayed -count=1 -ginkgo.no-color")
	g.Expect(sweeps.FindAllString(whole, -1)).To(HaveLen(2), whole)
	found := finding.FindAllStringSubmatch(whole, -1)
	g.Expect(found).To(HaveLen(2), whole)

	for i, name := range []string{`"TestPlain/it's_`, `"a marker it's `} {
		again := fails(found[i][2], "GINKGO_NO_COLOR=true")
		g.Expect(strings.Count(again, "BEGAN ")).To(Equal(1), again)
		g.Expect(again).To(ContainSubstring("BEGAN " + name))
		g.Expect(sweeps.MatchString(again)).To(BeFalse(), again)
		g.Expect(finding.FindAllStringSubmatch(again, -1)).To(ConsistOf(HaveExactElements(Not(BeEmpty()), found[i][1], found[i][2])), again)
	}
}
