package verify_test

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/framework/verify"
	"github.com/seatrial/seatrial/internal/output"
)

func printed(t *testing.T, r verify.Result, format string) string {
	t.Helper()
	var out strings.Builder
	NewWithT(t).Expect(r.Print(&out, format)).To(Succeed())
	return out.String()
}

func TestEveryFormatHasAllPartsOfAFinding(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	var r verify.Result
	g.Expect(copier{marks: true}.apply(t, env).TryVerify(t.Context(), verify.CrashSafe(verify.Into(&r)))).NotTo(Succeed())
	f := r.Findings[0]
	g.Expect(f.Command).To(MatchRegexp(`SEATRIAL_REPLAY=\S+ go test \S+/framework/verify .*-run '\^TestEveryFormatHasAllPartsOfAFinding\$'$`))
	parts := append([]string{"CrashSafe", f.ID, f.Write, f.Command, "in 5 of 5 runs"}, f.Differences...)
	g.Expect(parts).To(And(HaveEach(Not(BeEmpty())), HaveLen(6)))

	var document output.JUnit
	g.Expect(xml.Unmarshal([]byte(printed(t, r, "junit")), &document)).To(Succeed())
	var object struct{ Findings []verify.Finding }
	g.Expect(json.Unmarshal([]byte(printed(t, r, "json")), &object)).To(Succeed())
	for _, part := range parts {
		g.Expect([]string{printed(t, r, "text"), printed(t, r, "github"), document.Suites[0].Cases[0].Failure.Text}).To(HaveEach(ContainSubstring(part)))
	}
	f.Check, f.Step, f.Message = "", 0, strings.TrimPrefix(f.Message, "CrashSafe: ") // the check is the rule, and the step the place
	f.Also = []string{}
	g.Expect(object.Findings[0]).To(Equal(f))
}

const awkward = "100%0A ]]> <a>\x1b[2J\x00\r\n::error::b ##[error]"

var mixed = verify.Result{
	Findings: []verify.Finding{{ID: "crashsafe-000001", Check: "CrashSafe", Message: "CrashSafe: " + awkward}},
	Known:    []verify.Finding{{ID: "idempotent-000002", Check: "Idempotent", Message: "Idempotent: it drifts", Reason: awkward}},
	Checks: []verify.Outcome{
		{Name: "Idempotent", Verdict: verify.Passed},
		{Name: "PathIndependent", Verdict: verify.Skipped, Reason: awkward},
		{Name: "StaleSafe", Verdict: verify.Failed},
		{Name: "CrashSafe", Verdict: verify.Failed},
		{Name: "SelfHealing", Verdict: verify.Inconclusive, Reason: "it was not run"},
	},
	Err: errors.Join(errors.New("SelfHealing: it was not run"), errors.New(awkward)),
}

func TestTextStaysTextInEveryFormat(t *testing.T) {
	g := NewWithT(t)
	for _, format := range []string{"text", "json", "junit", "github"} {
		g.Expect(printed(t, mixed, format)).NotTo(MatchRegexp(`[\x00-\x09\x0b-\x1f]|(?m)^\s*::error::`), format)
	}
	g.Expect(printed(t, mixed, "text")).To(And(ContainSubstring(`100%0A ]]> <a>\x1b[2J\x00\r [CrashSafe crashsafe-000001]`), Not(ContainSubstring("##["))))

	var object struct{ Known []verify.Finding }
	g.Expect(json.Unmarshal([]byte(printed(t, mixed, "json")), &object)).To(Succeed())
	g.Expect(object.Known).To(ConsistOf(HaveField("Reason", awkward)))
}

func TestJUnitFailsForEachFindingAndEachDoubt(t *testing.T) {
	g := NewWithT(t)
	var document output.JUnit
	g.Expect(xml.Unmarshal([]byte(printed(t, mixed, "junit")), &document)).To(Succeed())
	g.Expect(document.Counts).To(Equal(output.Counts{Tests: 7, Failures: 2, Errors: 2, Skipped: 2}))
	g.Expect(document.Suites[0].Cases).To(ContainElement(And(HaveField("Name", "crashsafe-000001"), HaveField("Failure.Text", HavePrefix("100%0A ]]> <a>")))))
}

func TestAnAnnotationIsAtTheCallInTheRepository(t *testing.T) {
	g := NewWithT(t)
	here, err := os.Getwd()
	g.Expect(err).NotTo(HaveOccurred())
	t.Setenv("GITHUB_WORKSPACE", strings.TrimSuffix(here, "verify"))
	g.Expect(strings.Split(printed(t, mixed, "github"), "\n")).To(HaveExactElements(
		MatchRegexp(`^::error file=verify/print_test.go,line=\d+,title=CrashSafe::verify/print_test.go:\d+: 100%250A `),
		"::error title=SelfHealing::SelfHealing could not tell: it was not run",
		HavePrefix("::error title=seatrial::100%250A"),
		HavePrefix("::notice file="),
		"1 finding and 1 known, but not every check could tell", "",
	))
}

func TestAnUnknownFormatIsRefused(t *testing.T) {
	NewWithT(t).Expect(mixed.Print(new(strings.Builder), "yaml")).To(MatchError(ContainSubstring("use text, json, junit or github")))
}
