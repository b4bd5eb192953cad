package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework/internal/object/redact"
	"github.com/seatrial/seatrial/internal/suggest"
)

// Rules applies a trial's waivers and expectations to the rules that its configs break.
type Rules struct {
	*scope

	mu     sync.Mutex
	fired  []string // the expected rules that have been broken
	warned sets.Set[string]
}

type ruleError interface{ RuleID() string }

// Excused returns the ids of the rules that the trial waives or expects.
func (o Options) Excused() []string { return slices.Concat(o.Waived, o.Expected) }

// knowsRules refuses an id that no planner has. If one has not declared its rules, any id may be among them.
func (e *Env) knowsRules(opts Options) error {
	var known []string
	for _, planner := range e.Setup.Planners {
		if planner.Rules == nil {
			return nil
		}
		known = append(known, planner.Rules...)
	}
	var errs []error
	for i, id := range opts.Excused() {
		verb, hint := "waives", suggest.Hint(id, known)
		if i >= len(opts.Waived) {
			verb = "expects"
		}
		if len(known) == 0 {
			hint = "; no planner of the Env has rules"
		}
		if !slices.Contains(known, id) {
			errs = append(errs, fmt.Errorf("the trial %s %q, and there is no rule of that name%s", verb, id, hint))
		}
	}
	return errors.Join(errs...)
}

// Judge takes a planner's error and warnings, drops those of rules that the trial waives
// or expects, logs the other warnings, and returns the other errors with the fillers behind them.
func (rs *Rules) Judge(config any, plan Plan, writes fill.Writes, refusal error, warnings []error) error {
	redactor := sync.OnceValue(func() *redact.Redactor {
		r := &redact.Redactor{}
		r.Learn(rs.Options.Objects)
		r.Learn(config)
		r.Learn(plan.Objects)
		return r
	})
	for _, warning := range warnings {
		if !rs.excuses(warning) {
			rs.warn(redactor().Text(blame(warning, writes).Error()))
		}
	}
	var standing, excused []error
	for _, err := range flatten(refusal) {
		var rule interface{ Waivable() bool }
		switch {
		case !rs.excuses(err):
			standing = append(standing, rs.doubtWaivers(blame(err, writes), refusal))
		case errors.As(err, &rule) && !rule.Waivable():
			standing = append(standing, fmt.Errorf("%w\n  this cannot be waived, because it keeps other rules from being checked", blame(err, writes)))
		default:
			excused = append(excused, err)
		}
	}
	switch {
	case len(standing) > 0:
		return &refusedError{"the config is refused", standing}
	case len(plan.Objects) == 0 && len(excused) > 0:
		return &refusedError{"the config cannot be run, although these rules are waived", excused}
	}
	return nil
}

// warn logs a warning once, however many updates bring it again.
func (rs *Rules) warn(text string) {
	if !strings.Contains(text, "warning: ") {
		text = "warning: " + text
	}
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if !rs.warned.Has(text) {
		rs.warned.Insert(text)
		rs.Options.Logf("%s", text)
	}
}

func (rs *Rules) excuses(err error) bool {
	var rule ruleError
	if !errors.As(err, &rule) {
		return false
	}
	if slices.Contains(rs.Options.Expected, rule.RuleID()) {
		rs.mu.Lock()
		defer rs.mu.Unlock()
		rs.fired = append(rs.fired, rule.RuleID())
		return true
	}
	return slices.Contains(rs.Options.Waived, rule.RuleID())
}

// expectedInVain returns an error for each expected rule that no config has broken.
func (rs *Rules) expectedInVain() (errs []error) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	for _, id := range rs.Options.Expected {
		if !slices.Contains(rs.fired, id) {
			errs = append(errs, fmt.Errorf("rule %s was expected, but no config of the trial broke it", id))
		}
	}
	return errs
}

// doubtWaivers points out a waived id that resembles that of a broken rule. That is all
// that can be done about a misspelt id when a planner has not declared its rules.
func (rs *Rules) doubtWaivers(err, refusal error) error {
	var rule ruleError
	if !errors.As(err, &rule) {
		return err
	}
	for _, id := range suggest.Near(rule.RuleID(), rs.Options.Excused()) {
		if !slices.Contains(BrokenRules(refusal), id) {
			return fmt.Errorf("%w\n  the trial waives %s; did you mean %s?", err, id, rule.RuleID())
		}
	}
	return err
}

// flatten takes joined errors apart, also from under a wrapper: one waiver must not excuse them all.
func flatten(err error) []error {
	if err == nil {
		return nil
	}
	var joined interface{ Unwrap() []error }
	if !errors.As(err, &joined) {
		return []error{err}
	}
	var leaves []error
	for _, part := range joined.Unwrap() {
		leaves = append(leaves, flatten(part)...)
	}
	if !slices.ContainsFunc(leaves, func(leaf error) bool { return errors.As(leaf, new(ruleError)) }) {
		return []error{err} // no rules, so the wrapper's words are worth more than the parts
	}
	return leaves
}

func blame(err error, writes fill.Writes) error {
	var located interface{ FieldPath() string }
	if errors.As(err, &located) && located.FieldPath() != "" {
		if w, ok := writes.Last(located.FieldPath()); ok {
			return fmt.Errorf("%w\n  set by %s", err, w.By)
		}
	}
	return err
}

type refusedError struct {
	headline string
	reasons  []error
}

func (e *refusedError) Unwrap() []error { return e.reasons }

func (e *refusedError) Error() string {
	return e.headline + ":\n  " + strings.ReplaceAll(errors.Join(e.reasons...).Error(), "\n", "\n  ")
}

// BrokenRules returns the ids of the rules in an error, sorted.
func BrokenRules(err error) []string {
	var ids []string
	for _, leaf := range flatten(err) {
		var rule ruleError
		if errors.As(leaf, &rule) {
			ids = append(ids, rule.RuleID())
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
