package machinematch_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/render/machinematch"
)

func TestAWantedPassword(t *testing.T) {
	g := NewWithT(t)
	rendered := anywhere.Action{Environment: map[string]string{"HTTP_PROXY": "http://me:[redacted]@squid.lab:80", "API_TOKEN": "[redacted]"}}

	// These can never match, so they must not pass when negated.
	for name, want := range map[string]string{"HTTP_PROXY": "http://me:hunter2@squid.lab:80", "API_TOKEN": "hunter2"} {
		_, err := machinematch.HaveEnv(name, want).Match(rendered)
		g.Expect(err).To(MatchError(And(ContainSubstring("cannot be compared"), Not(ContainSubstring("hunter2")))))
	}

	unhidden := anywhere.Action{Environment: map[string]string{"API_TOKEN": "hunter3"}}
	g.Expect(machinematch.HaveEnv("API_TOKEN", "hunter2").FailureMessage(unhidden)).To(ContainSubstring("API_TOKEN is [redacted], want [another value]"))

	other := machinematch.HaveEnv("HTTP_PROXY", `http://me:a"hunter2@other.lab:80`)
	g.Expect(other.Match(rendered)).To(BeFalse())
	g.Expect(other.FailureMessage(rendered)).To(And(ContainSubstring("other.lab"), Not(ContainSubstring("hunter2"))))
}
