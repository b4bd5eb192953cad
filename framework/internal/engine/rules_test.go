package engine_test

import (
	"errors"
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/framework/internal/engine"
)

type broken string

func (b broken) Error() string  { return string(b) + " is broken" }
func (b broken) RuleID() string { return string(b) }
func (b broken) Waivable() bool { return b != "basic" }

func TestAWaiverLiftsOnlyItsOwnRule(t *testing.T) {
	for name, c := range map[string]struct {
		refusal error
		waived  []string
		want    string // in the error; empty for none
	}{
		"no error":              {},
		"a waived rule":         {refusal: broken("size"), waived: []string{"size"}},
		"one of two, wrapped":   {refusal: fmt.Errorf("check: %w", errors.Join(broken("size"), broken("name"))), waived: []string{"size"}, want: "name is broken"},
		"a misspelt waiver":     {refusal: broken("replicas"), waived: []string{"replicsa"}, want: "did you mean replicas?"},
		"a rule none can waive": {refusal: broken("basic"), waived: []string{"basic"}, want: "cannot be waived"},
		"an error of no rule":   {refusal: errors.New("out of paint"), waived: []string{"size"}, want: "out of paint"},
	} {
		t.Run(name, func(t *testing.T) {
			revision := paint("red", "a")
			err := open(t, engine.Options{Waived: c.waived}).Rules.Judge(revision.Config, revision.Plan, nil, c.refusal, nil)
			if c.want == "" {
				NewWithT(t).Expect(err).NotTo(HaveOccurred())
			} else {
				NewWithT(t).Expect(err).To(MatchError(And(ContainSubstring(c.want), Not(ContainSubstring("size is broken")))))
			}
		})
	}
}

func TestARuleThatIsExpectedInVainFailsTheTrial(t *testing.T) {
	g, trial := NewWithT(t), open(t, engine.Options{Expected: []string{"size", "name"}})
	revision := paint("red", "a")
	g.Expect(trial.Rules.Judge(revision.Config, revision.Plan, nil, broken("size"), nil)).To(Succeed())
	g.Expect(trial.Finish(t.Context(), engine.Passed)).To(MatchError("rule name was expected, but no config of the trial broke it"))
}
