package report_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework/internal/object/diff"
	"github.com/seatrial/seatrial/framework/internal/report"
)

func TestWhatIsMissingIsBlamedOnTheFillerThatRemovedIt(t *testing.T) {
	writes := fill.Writes{
		{Path: "spec.options[quota].quota", Value: `"8"`, By: fill.Origin{Name: "WithOption"}},
		{Path: "spec.options[quota]", Value: "(removed)", By: fill.Origin{Name: "RemoveOption"}},
		{Path: "spec.options[other]", Value: "(removed)", By: fill.Origin{Name: "RemoveOther"}},
	}
	missing := diff.Mismatch{Path: "data[quota]", Want: `"8"`, Got: diff.Absent + "; there are: size"}
	NewWithT(t).Expect(report.Origins(writes, "settings", false, missing)).To(ConsistOf("see spec.options[quota] = (removed) by RemoveOption"))
}
