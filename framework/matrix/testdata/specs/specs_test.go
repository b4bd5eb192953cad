package specs

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"

	"github.com/seatrial/seatrial/framework/matrix"
	"github.com/seatrial/seatrial/framework/matrix/testdata/sample"
	"github.com/seatrial/seatrial/framework/suite"
)

func TestSpecs(t *testing.T) { RunSpecs(t, "sample") }

func body(c matrix.Case[sample.Config]) { sample.Body(GinkgoTB(), c) }

var (
	_ = suite.DescribeMatrix("boots", sample.Machines, body, Label("first"))
	_ = suite.DescribeMatrix("boots", sample.Licences, body)
	_ = Describe("it's (slow) but", func() { suite.DescribeMatrix("boots", sample.Machines, body) })
)

func mishap(place string) func() { return func() { sample.Mishap(GinkgoTB(), place) } }

var (
	_ = BeforeSuite(func() {
		DeferCleanup(mishap("in a cleanup"))
		mishap("first")()
	})
	_ = It("is no case", Label("os:other"), mishap("between"))
	_ = AfterSuite(func() {
		mishap("last")()
		if GinkgoParallelProcess() == 2 {
			mishap("in process 2")()
		}
	})
	_ = ReportAfterEach(func(SpecReport) { mishap("in a reporter")() })
)
