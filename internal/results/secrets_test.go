package results

import (
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

const (
	tokenCase  = "token=jwt,os=ubuntu"
	tokenRerun = `SEATRIAL_AXIS_TOKEN=jwt SEATRIAL_AXIS_OS=ubuntu go test ./a -count=1 -run '^TestA$/^m$/^token=jwt,os=ubuntu$'`
)

func newLog(t *testing.T) (log *Log, dir string) {
	t.Helper()
	dir = t.TempDir()
	log, err := Create(dir, Plan{Matrix: "m", Cases: []Planned{{Name: tokenCase, Rerun: tokenRerun}}})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return log, dir
}

func TestNoRecordHoldsASecret(t *testing.T) {
	g := NewWithT(t)
	log, _ := newLog(t)
	const message = "Expected\n    <map[string]string | len:1>: {\"redis.conf\": \"port 1\\nrequirepass LEAK\\n\"}\nto be empty"
	g.Expect(log.End(tokenCase, Fail, 0, message)).To(Succeed())
	g.Expect(log.EndRetried(tokenCase, Pass, 0, message)).To(Succeed())
	g.Expect(log.Problem("Expected\n    <string>: password: LEAK\nto be empty")).To(Succeed())
	// Only the @, which lies beyond the cut, shows this one to be a password.
	g.Expect(log.Problem(strings.Repeat("\n", maxMessage-100) + "postgres://app:" + strings.Repeat("LEAK", 50) + "@db")).To(Succeed())
	content, err := os.ReadFile(log.path)
	g.Expect(strings.Count(string(content), "LEAK"), err).To(BeZero())
	g.Expect(strings.Count(string(content), "requirepass [redacted]")).To(Equal(2))
}

func TestSeatrialsOwnWordsAreRecordedAsTheyAre(t *testing.T) {
	for _, message := range []string{
		"rerun this case alone:\n" + tokenRerun,
		"SEATRIAL_AXIS_TOKEN=opaque go test ./a -run '^TestB$/^token=opaque$'",
		"matrix m: -run and -skip leave none of its 2 cases, which have names like " + tokenCase,
		"SEATRIAL_AXIS_TOKEN=usb: the choices are jwt, opaque",
		"required variables are not set: DB_PASSWORD, API_TOKEN (a failure, and not a skip, because CI is set)",
		"Secret \"db-password\" does not match\n  data[password]: wanted [redacted], got [another value]\n    see spec.password = [redacted] by withLogin (a_test.go:4)",
	} {
		log, dir := newLog(t)
		NewWithT(t).Expect(log.End(tokenCase, Fail, 0, message)).To(Succeed())
		NewWithT(t).Expect(merge(t, dir).Suites[0].Cases).To(ConsistOf(And(HaveField("Message", message), HaveField("Rerun", tokenRerun))))
	}
}
