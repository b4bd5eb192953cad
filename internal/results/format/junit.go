package format

import (
	"io"
	"strings"

	"github.com/seatrial/seatrial/internal/output"
	"github.com/seatrial/seatrial/internal/results"
)

// writeJUnit writes a test suite for each job. What fails the run and is no case becomes a
// failed test too, as the readers of JUnit see nothing else.
func writeJUnit(w io.Writer, report *results.Report) error {
	var root output.JUnit
	byJob := map[results.Place][]output.Case{}
	for _, suite := range report.Suites {
		for _, c := range suite.Cases {
			byJob[c.Place] = append(byJob[c.Place], newJUnitCase(suite, c))
		}
	}
	for _, job := range report.Jobs {
		cases := byJob[job.Place]
		if len(job.Problems) > 0 {
			cases = append(cases, junitProblem(job.Name, strings.Join(job.Problems, "\n")))
		}
		root.Add(job.Name, output.Seconds(job.Seconds), cases)
	}
	if report.Status == results.Fail && root.Failures == 0 {
		root.Add("seatrial", 0, []output.Case{junitProblem("seatrial", "No case ran.")})
	}
	if len(root.Suites) > 0 {
		root.Suites[0].Notes = strings.Join(report.Notes, "\n")
	}
	return root.Write(w)
}

func newJUnitCase(suite results.Suite, c results.Case) output.Case {
	// The job is part of the class, as many readers tell tests apart by class and name alone.
	out := output.Case{Name: title(suite) + " / " + c.Name, Class: c.Job + " " + suite.Package, Time: output.Seconds(c.Seconds)}
	failure := func() *output.Message {
		return output.NewMessage(explanation(c) + "\n\nRerun this case alone:\n" + c.Rerun)
	}
	if c.Status == results.Fail {
		out.Failure = failure()
	} else if c.Flaky {
		out.Flaky = failure()
	}
	if c.Status == results.Skip {
		out.Skipped = &output.Message{Summary: c.Message}
	}
	return out
}

func junitProblem(job, text string) output.Case {
	return output.Case{Name: "the job as a whole", Class: job, Failure: output.NewMessage(text)}
}
