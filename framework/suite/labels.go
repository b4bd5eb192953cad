package suite

import (
	"slices"

	"github.com/onsi/ginkgo/v2"

	"github.com/seatrial/seatrial/framework/internal/cases"
	"github.com/seatrial/seatrial/internal/settings"
)

// Ginkgo passes when a misspelt label leaves cases out. Only the suite's report has the labels of all specs.
var _ = ginkgo.ReportAfterSuite("seatrial knows the filter's labels", func(report ginkgo.Report) {
	if report.SuiteConfig.LabelFilter == "" || !report.SuiteSucceeded || !describesMatrix {
		return
	}
	labels := slices.Clone(report.SuiteLabels)
	for _, spec := range report.SpecReports {
		labels = append(labels, spec.Labels()...)
	}
	s, _ := settings.Load() // the selection has reported that error
	if err := cases.Matrices.CheckLabels(report.SuiteConfig.LabelFilter, labels, s.Axes); err != nil {
		ginkgo.Fail(err.Error())
	}
})

// describesMatrix is set while Ginkgo builds its tree.
var describesMatrix bool
