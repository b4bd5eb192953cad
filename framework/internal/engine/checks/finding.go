package checks

import (
	"errors"
	"fmt"

	"al.essio.dev/pkg/shellescape"

	"github.com/seatrial/seatrial/framework/internal/report"
	"github.com/seatrial/seatrial/framework/internal/traffic"
)

// Finding is a flaw that a check has found in an operator.
type Finding struct {
	// Check is the name of the check.
	Check string
	// Disturbance is what brought the flaw out. It is nil if the flaw shows without one.
	Disturbance *Disturbance
	// What is amiss, such as an object or a step, and Miss says how, field by field. Both are free of secrets.
	// They are empty when there is only an error to tell of, such as a reconciler's panic.
	What string
	Miss report.Miss
	// Report is all that a person reads of it, with the state of the trial in which it showed.
	Report error
}

// NewFinding takes the particulars of a finding from its report.
func NewFinding(check string, disturbance *Disturbance, explained error) Finding {
	f := Finding{Check: check, Disturbance: disturbance, Report: explained}
	if failure, ok := errors.AsType[*report.Failure](explained); ok {
		f.What, f.Miss = failure.What, failure.Miss
	}
	return f
}

func (f Finding) Unwrap() error { return f.Report }

func (f Finding) Error() string {
	d := f.Disturbance
	if d == nil {
		return fmt.Sprintf("%s: %v", f.Check, f.Report)
	}
	return fmt.Sprintf("%s: when %s write %d of %d, %s: %v\n\nTo replay this run alone, set SEATRIAL_REPLAY=%s",
		f.Check, effectPhrases[d.Effect], d.Number, d.Of, d.Write, f.Report, shellescape.Quote(d.ID))
}

// Disturbance is one effect on one write of a clean run.
type Disturbance struct {
	Effect traffic.Effect
	Write  traffic.Write
	// Number counts the write, from 1, among all Of the clean run.
	Number, Of int
	// ID names the disturbance in every run, for SEATRIAL_REPLAY.
	ID string
}

var effectPhrases = map[traffic.Effect]string{
	traffic.ServerError: "the API server refuses",
	traffic.LostReply:   "the reply is lost to",
	traffic.Restart:     "the reconciler is restarted after",
	traffic.StaleCache:  "the cache lags behind",
}
