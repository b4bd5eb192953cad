// Package finding describes what is wrong with a config.
//
// A [Finding] is one broken rule at one place, and is an error or a warning. The loader, the hardware
// reader and package check all report a [List] of them. [List.Err] turns its errors into one Go error.
package finding

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/internal/secret"
)

// Severity says whether a finding makes the config unusable.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Finding is one broken rule at one place.
type Finding struct {
	// Rule is the rule's id, such as cp-count.
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	// File and Line are zero for a value that no file set. Line alone is zero for a whole file.
	File string `json:"file"`
	Line int    `json:"line"`
	// Path is the field at fault, such as cluster.spec.workerNodeGroupConfigurations[md-0].count.
	Path string `json:"-"`
	// Message says what is wrong and how to mend it. It never holds a password or a token.
	Message string `json:"message"`
	// Blocking says that other rules cannot be checked while this one is broken, so no waiver lifts the finding.
	Blocking bool `json:"-"`
}

// Errorf returns an error finding about the field at path. It hides the password of a URL in the message.
func Errorf(rule, path, format string, args ...any) Finding {
	return Finding{Rule: rule, Severity: Error, Path: path, Message: secret.URLPasswords(fmt.Sprintf(format, args...))}
}

// Warnf is [Errorf] for a warning.
func Warnf(rule, path, format string, args ...any) Finding {
	f := Errorf(rule, path, format, args...)
	f.Severity = Warning
	return f
}

// At returns the finding with its place set.
func (f Finding) At(file string, line int) Finding {
	f.File, f.Line = file, line
	return f
}

// Error returns "place: severity: message [rule]". The place is the file and line, or else the path.
func (f Finding) Error() string {
	text := fmt.Sprintf("%s: %s [%s]", f.Severity, f.Message, f.Rule)
	switch place := cmp.Or(f.File, secret.URLPasswords(f.Path)); {
	case f.File != "" && f.Line > 0:
		return fmt.Sprintf("%s:%d: %s", f.File, f.Line, text)
	case place != "":
		return place + ": " + text
	}
	return text
}

// RuleID returns Rule, by which a trial waives or expects the finding.
func (f Finding) RuleID() string { return f.Rule }

// Waivable returns the opposite of Blocking, by which a trial knows whether a waiver may lift the finding.
func (f Finding) Waivable() bool { return !f.Blocking }

// FieldPath returns Path, by which a trial finds the filler that set the field.
func (f Finding) FieldPath() string { return f.Path }

// List is the findings of one pass.
type List []Finding

// Errors returns the findings of severity Error.
func (l List) Errors() List { return l.with(Error) }

// Warnings returns the findings of severity Warning.
func (l List) Warnings() List { return l.with(Warning) }

func (l List) with(severity Severity) List {
	var kept List
	for _, f := range l {
		if f.Severity == severity {
			kept = append(kept, f)
		}
	}
	return kept
}

// Err joins the findings of severity Error, and returns nil if there are none.
func (l List) Err() error {
	var errs []error
	for _, f := range l.Errors() {
		errs = append(errs, f)
	}
	return errors.Join(errs...)
}

// Sort orders the findings by file and line, and keeps the order of those at the same place.
func (l List) Sort() {
	slices.SortStableFunc(l, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
}
