package verify

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/seatrial/seatrial/framework/internal/engine/checks"
	"github.com/seatrial/seatrial/framework/internal/object/normalize"
	"github.com/seatrial/seatrial/framework/internal/report"
)

// Result is an error of a trial as data.
type Result struct {
	Findings []Finding
	// Skipped says why a check does not apply: the backend lacks something, or the operator creates nothing.
	Skipped error
	// Err is all that kept the trial from telling, such as a refused object or a control plane that has died.
	Err error
}

// Finding is a flaw of the operator: one that a check has found, or that it exits, panics,
// loops, keeps failing, lacks a right or does not let its resource go.
type Finding struct {
	// ID is the same in every run that shows the same flaw.
	ID string
	// Object is the first that is amiss, as "Kind/name". It is empty if the flaw is in none.
	Object string
	// Message is the whole report, without secrets.
	Message string
	// Replay is the value of SEATRIAL_REPLAY that repeats the one run of a sweep. It is empty for other findings.
	Replay string
}

// ResultOf takes apart an error of TryVerify, or of any other call on a trial. The Result of nil is zero.
func ResultOf(err error) (r Result) {
	for _, part := range joined(err) {
		found, isFinding := errors.AsType[checks.Finding](part)
		switch cause := report.CauseOf(part); {
		case isFinding || cause != "":
			r.Findings = append(r.Findings, describe(found, cause, part.Error()))
		case errors.Is(part, errors.ErrUnsupported), errors.Is(part, errNoneMade) && !errors.As(part, new(unmatchedError)):
			r.Skipped = errors.Join(r.Skipped, part)
		default:
			r.Err = errors.Join(r.Err, part)
		}
	}
	return r
}

// joined returns the parts of an error. It does not look into a wrapper, whose text may be the only one that is redacted.
func joined(err error) (parts []error) {
	switch err := err.(type) { //nolint:errorlint // see above
	case nil:
		return nil
	case interface{ Unwrap() []error }:
		for _, part := range err.Unwrap() {
			parts = append(parts, joined(part)...)
		}
		return parts
	}
	return []error{err}
}

// label matches the way in which a report names an object.
var label = regexp.MustCompile(`\b([A-Z]\w*) "([^"]+)"`)

// describe makes the id of what is amiss, and not of the disturbance: which write shows a flaw first can depend on timing.
func describe(found checks.Finding, cause, message string) Finding {
	f, field := Finding{Message: message}, ""
	if len(found.Miss.Mismatches) > 0 {
		field = found.Miss.Mismatches[0].Path
	}
	if d := found.Disturbance; d != nil {
		f.Object, f.Replay = d.Write.Kind.Kind+"/"+stableName(d.Write), d.ID
	}
	headline, _, _ := strings.Cut(message, "\n")
	if named := label.FindStringSubmatch(field + " " + cmp.Or(found.What, headline)); named != nil {
		f.Object = named[1] + "/" + normalize.Text(named[2])
	}
	flaw := cmp.Or(cause, fmt.Sprint(found.Check, "\n", found.What, "\n", found.Miss.Summary, "\n", field))
	f.ID = fmt.Sprintf("%.6x", sha256.Sum256([]byte(normalize.Text(flaw))))
	return f
}
