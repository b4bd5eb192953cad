package format

import (
	"cmp"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"

	"github.com/seatrial/seatrial/internal/plural"
	"github.com/seatrial/seatrial/internal/results"
)

var (
	//go:embed page.html.tmpl
	pageSource string
	//go:embed page.css
	pageStyle string
)

// maxOpen is the length of the longest list that the page shows unfolded.
const maxOpen = 12

// writeHTML takes a report whose paths start at dir.
func writeHTML(w io.Writer, dir string, report *results.Report) error {
	outputs := map[string]string{}
	for _, job := range report.Jobs {
		outputs[job.Name] = job.Output
	}
	page, err := template.New("page").Funcs(template.FuncMap{
		"style":      func() template.CSS { return template.CSS(pageStyle) },
		"verdict":    verdict,
		"totals":     totals,
		"counts":     counts,
		"share":      share,
		"plural":     plural.Of,
		"duration":   duration,
		"title":      title,
		"failures":   failures,
		"retried":    retried,
		"explain":    explanation,
		"skips":      skips,
		"notRun":     func(s results.Suite) []*group { return groups(s, func(c results.Case) bool { return c.NotRun }) },
		"pivot":      newPivot,
		"tallies":    func(s results.Suite) [][]results.Tally { return s.Tallies() },
		"rows":       func(s results.Suite, rows []pivotRow) suiteRows { return suiteRows{s, rows} },
		"suspect":    suspect,
		"anchor":     anchor,
		"mark":       mark,
		"state":      state,
		"changes":    changes,
		"since":      since,
		"marked":     marked,
		"changeName": func(change results.Change) string { return changeNames[change] },
		"trail":      trail,
		"short":      func(n int) bool { return n <= maxOpen },
		"output":     func(job string) string { return href(outputs[job]) },
		"folders":    func(paths []string) []folder { return folders(dir, paths) },
	}).Parse(pageSource)
	if err != nil {
		return err
	}
	return page.Execute(w, report)
}

// suiteRows is the one argument that a nested template can take.
type suiteRows struct {
	Suite results.Suite
	Rows  []pivotRow
}

func suspect(suite results.Suite, axis, value string) bool {
	return slices.ContainsFunc(suite.Suspects, func(t results.Tally) bool { return t.Axis == axis && t.Value == value })
}

func anchor(suite results.Suite, c results.Case) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", []string{suite.Package, title(suite), c.Job, c.Name}))
	return fmt.Sprintf("case-%x", sum[:6])
}

// state is the class of a case's square.
func state(c results.Case) string {
	if c.NotRun {
		return "lost"
	}
	if c.Flaky && c.Status != results.Fail {
		return "retried"
	}
	return string(c.Status)
}

func mark(state string) string {
	return cmp.Or(map[string]string{"pass": "✓", "fail": "✕", "skip": "–", "retried": "↻"}[state], "?")
}
