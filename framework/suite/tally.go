package suite

import (
	"encoding/json"

	"github.com/onsi/ginkgo/v2"

	"github.com/seatrial/seatrial/framework/internal/cases/tally"
)

// A run in which no trial ran must fail as a whole. Under ginkgo -p only the suite's report knows all processes, so
// each spec carries its counts there. The nodes are added on import, because Start is called too late to add any.

const tallyEntry = "seatrial trials"

var sinceLastSpec = tally.Watch()

var _ = ginkgo.ReportAfterEach(func(ginkgo.SpecReport) {
	counts := sinceLastSpec()
	sinceLastSpec = tally.Watch()
	if counts.Begun+counts.Skipped+counts.Replayed > 0 {
		text, _ := json.Marshal(counts) // numbers always encode
		ginkgo.AddReportEntry(tallyEntry, string(text), ginkgo.ReportEntryVisibilityNever)
	}
})

var _ = ginkgo.ReportAfterSuite("seatrial has run a trial", func(report ginkgo.Report) {
	var total tally.Counts
	for _, spec := range report.SpecReports {
		for _, entry := range spec.ReportEntries {
			if entry.Name != tallyEntry {
				continue
			}
			var counts tally.Counts
			if err := json.Unmarshal([]byte(entry.StringRepresentation()), &counts); err != nil {
				ginkgo.Fail(err.Error())
			}
			total.Add(counts)
		}
	}
	if err := total.Verdict(); err != nil && report.SuiteSucceeded {
		ginkgo.Fail(err.Error())
	}
})
