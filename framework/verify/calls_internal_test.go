package verify

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/framework/verify/internal/compare"
)

func TestAUsualCallToAPodThatGoesNeedNotComeAgain(t *testing.T) {
	const stays, goes, farewell = "POST /ping to db-0", "POST /ping to db-1", "POST /leave to db-1"
	first, second := compare.Item{Kind: "Pod", Name: "db-0"}, compare.Item{Kind: "Pod", Name: "db-1"}
	scaledDown := func(calls ...string) []stage {
		return []stage{
			{state: compare.State{Items: []compare.Item{first, second}}, calls: []string{stays, goes}},
			{step: 1, state: compare.State{Items: []compare.Item{first}}, calls: calls},
		}
	}
	clean := &run{stages: scaledDown(stays, goes, farewell)}
	judge := func(calls ...string) []compare.Difference {
		return (&baseline{model: &compare.Model{}}).callDifferences(scaledDown(calls...), []*run{clean, clean})
	}
	g := NewWithT(t)
	g.Expect(judge(stays, farewell)).To(BeEmpty())
	g.Expect(judge(stays, goes)).To(ConsistOf(HaveField("Mismatch.Note", farewell)))
	g.Expect(judge(goes, farewell)).To(ConsistOf(HaveField("Mismatch.Note", stays)))
}
