package engine

import (
	"slices"

	"github.com/seatrial/seatrial/framework/internal/report"
)

func (t *Trial) controllerSections() []report.Section {
	if t.host == nil {
		return nil
	}
	var sections []report.Section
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
