package engine

import (
	"slices"
	"time"

	"github.com/seatrial/seatrial/framework/internal/report"
)

// hangsAfter keeps a reconcile that merely happens to be running out of the report.
const hangsAfter = 200 * time.Millisecond

func (t *Trial) controllerSections() []report.Section {
	if t.host == nil {
		return nil
	}
	sections := []report.Section{{Title: "Reconciles that have not returned", Lines: report.First(6, t.host.Running(hangsAfter))}}
	if last, ok := t.host.LastError(); ok {
		title := "Last reconcile error"
		if !last.Current {
			title += " (a later reconcile succeeded)"
		}
		sections = append(sections, report.Section{Title: title, Lines: []string{last.Error()}})
	}
	var writes []string
	for _, w := range t.host.Writes() {
		writes = append(writes, w.String())
	}
	return append(sections, report.Section{Title: "Last writes of the reconciler", Lines: report.Last(6, slices.Compact(writes))})
}
