package engine

import (
	"context"
	"errors"
	"strings"

	"github.com/seatrial/seatrial/framework/internal/operator"
	"github.com/seatrial/seatrial/framework/internal/operator/subprocess/logs"
	"github.com/seatrial/seatrial/framework/internal/report"
)

// Review is Explain for a failure that the trial knows nothing of. So it adds the end of the output of any process, and looks there for a panic.
func (r *Reporter) Review(cause error) error {
	failure := &report.Failure{Cause: cause}
	if r.runsProgram() && r.runner != nil {
		failure.Sections = []report.Section{{Title: "Recovered panic", Lines: r.recovered()}}
		if inferrer, ok := r.runner.(operator.Inferrer); !ok || !inferrer.Infers() { // or else every report has it
			failure.Sections = append(failure.Sections, report.Section{Title: "Last output of the operator", Lines: logs.Ending(r.runner.Log())})
		}
	}
	return r.Explain(failure)
}

// Overlooked returns a recovered panic of the operator's process, and the stand-ins that have had no pod. It does not let the trial settle.
func (r *Reporter) Overlooked() error {
	if r.runner == nil || !r.reachable() {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), lookLimit)
	defer cancel()
	if lines := append(r.recovered(), r.unmatched(ctx)...); len(lines) > 0 {
		return r.Redact(errors.New(strings.Join(lines, "\n")))
	}
	return nil
}

func (r *Reporter) recovered() []string {
	if text, found := logs.Panic(r.runner.Log()); found {
		return []string{"the operator panicked: " + text}
	}
	return nil
}
