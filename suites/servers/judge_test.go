package servers_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/clusters/render/configfile"
)

// errVoid is an edit that proves nothing, such as one whose base the server refuses. It is not counted.
var errVoid = errors.New("the edit is void")

// A check is one of the questions that are asked about every edit.
type check string

const (
	checkRenders   check = "seatrial takes what the server takes"
	checkAccepted  check = "the server takes the result"
	checkValues    check = "both read the same values"
	checkEffect    check = "the edit changes what it names, and nothing else"
	checkImmutable check = "both see the same changes"
	checkNumbers   check = "both read the same numbers"
)

// A disagreement is a check that failed.
type disagreement struct {
	check  check
	detail string
}

func (d *disagreement) Error() string { return fmt.Sprintf("want that %s, but %s", d.check, d.detail) }

func disagree(c check, format string, args ...any) error {
	return &disagreement{c, fmt.Sprintf(format, args...)}
}

// A judge checks edits against one server.
type judge struct {
	server
	empty    reading // of a file that sets nothing
	lastBase string
	before   *reading // of lastBase
}

func newJudge(ctx context.Context, s server) (*judge, error) {
	empty, err := s.readPart(ctx, "")
	return &judge{server: s, empty: empty}, err
}

// judge renders an edit and runs every check. It reports whether the server saw a change.
func (j *judge) judge(ctx context.Context, e edit) (changed bool, err error) {
	before, change, err := j.readInputs(ctx, e)
	if err != nil {
		return false, err
	}
	result, err := e.render(j.constraint)
	if err != nil {
		return false, disagree(checkRenders, "it says: %v", err)
	}
	after, err := j.read(ctx, result)
	if errors.Is(err, errRefused) {
		return false, disagree(checkAccepted, "%v", err)
	} else if err != nil {
		return false, err
	}
	if err := j.compare(ctx, result, after); err != nil {
		return false, err
	}
	if err := j.checkEffect(e, before, change, after); err != nil {
		return false, err
	}
	if err := j.checkImmutable(e, result, before, change, after); err != nil {
		return false, err
	}
	return !maps.Equal(before.values, after.values), j.checkNumbers(result, change, after)
}

// readInputs has the server read the base, and the change by itself.
func (j *judge) readInputs(ctx context.Context, e edit) (before, change reading, err error) {
	defer func() {
		if errors.Is(err, errRefused) {
			err = fmt.Errorf("%w: %w", errVoid, err)
		}
	}()
	if j.before == nil || j.lastBase != e.base {
		if before, err = j.read(ctx, e.base); err != nil {
			return before, change, err
		}
		j.lastBase, j.before = e.base, new(before)
	}
	before = *j.before
	if e.sort() == "removal" {
		if len(e.updates) == 0 || slices.ContainsFunc(e.updates, func(u update) bool { return !before.states(u.parameter) }) {
			return before, change, fmt.Errorf("%w: there is nothing to remove", errVoid)
		}
		return before, j.empty, nil
	}
	change, err = j.readPart(ctx, e.change())
	return before, change, err
}

// checkEffect compares every parameter that the server shows with the reading that should decide it.
func (j *judge) checkEffect(e edit, before, change, after reading) error {
	for _, name := range names(before, change, after) {
		source, from := before, "the base"
		k := named(j.parameters, name).kind
		switch {
		case before.states(name) && change.states(name) && appends(e.policy, k):
			if got, want := items(after.values[name]), items(before.values[name]+"\n"+change.values[name]); !slices.Equal(got, want) {
				return disagree(checkEffect, "the server has %s as %q, and from the base and the overlay as %q", name, got, want)
			}
			continue
		case e.removes(name):
			source, from = j.empty, "an empty file"
		case change.states(name) && (e.policy != configfile.PolicyAdd || !before.states(name)):
			source, from = change, "the change by itself"
		}
		if got, want := after.show(name), source.show(name); got != want {
			return disagree(checkEffect, "the server has %s as %s, and from %s as %s", name, got, from, want)
		}
	}
	return nil
}

// appends is true if a policy keeps the items of the base and adds those of the overlay.
func appends(policy configfile.Policy, k kind) bool {
	return policy == configfile.PolicyAdd && k == list || policy != "" && k == loads
}

// items returns the distinct items of a list, sorted.
func items(list string) []string {
	return slices.Compact(slices.Sorted(strings.FieldsFuncSeq(list, func(r rune) bool { return r == '\n' })))
}

// checkImmutable makes each parameter immutable in turn. A change that the server sees must be refused,
// and a parameter that the edit does not name must not stand in its way.
func (j *judge) checkImmutable(e edit, result string, before, change, after reading) error {
	var untouched []string
	for _, p := range j.parameters {
		if !change.states(p.name) && !e.removes(p.name) {
			// To list an absent name is an error if a similar one is present.
			if before.states(p.name) {
				untouched = append(untouched, p.name)
			}
		} else if was, is := before.show(p.name), after.show(p.name); was != is {
			if err := j.classify(e.base, result, p.name); !errors.Is(err, configfile.ErrImmutable) {
				return disagree(checkImmutable, "%s goes from %s to %s on the server, and as an immutable parameter gives the error %v", p.name, was, is, err)
			}
		}
	}
	if err := j.classify(e.base, result, untouched...); err != nil {
		return disagree(checkImmutable, "with only other parameters immutable, seatrial says: %v", err)
	}
	return nil
}

func (j *judge) classify(previous, next string, immutable ...string) error {
	c := j.constraint
	c.Immutable = immutable
	_, err := configfile.Classify(c, files(previous), files(next))
	return err
}

// checkNumbers pins each number that the edit names by a schema, first to the server's value and then to the next higher one.
func (j *judge) checkNumbers(result string, change, after reading) error {
	for _, p := range j.parameters {
		n, ok := after.numbers[p.name]
		if !ok || !change.states(p.name) || len(after.stated[p.name]) > 1 && schemaJudgesEveryLine(j.constraint.Format) {
			continue
		}
		if err := j.validate(result, p, n); err != nil {
			return disagree(checkNumbers, "%s is %d on the server, and a schema that wants just that gives: %v", p.name, n, err)
		}
		if err := j.validate(result, p, n+1); !errors.Is(err, configfile.ErrSchema) {
			return disagree(checkNumbers, "%s is %d on the server, and a schema that wants %d gives the error %v", p.name, n, n+1, err)
		}
	}
	return nil
}

// schemaJudgesEveryLine is true if a line that a later one overrides must satisfy the schema too.
func schemaJudgesEveryLine(f configfile.Format) bool {
	return f == configfile.INI || f == configfile.Redis
}

func (j *judge) validate(file string, p parameter, want int64) error {
	format := map[kind]string{storage: `"format": "storage", `, duration: `"format": "duration", `}[p.kind]
	c := j.constraint
	c.Schema = fmt.Appendf(nil, `{"properties": {%q: {"type": "integer", %s"minimum": %d, "maximum": %[3]d}}}`, p.name, format, want)
	_, err := configfile.Render(configfile.Input{Constraint: c, Base: template(file)})
	return err
}

// names lists the parameters of several readings in order.
func names(readings ...reading) []string {
	all := map[string]string{}
	for _, r := range readings {
		maps.Copy(all, r.values)
	}
	return slices.Sorted(maps.Keys(all))
}

// show quotes a parameter's value.
func (r reading) show(name string) string {
	value, ok := r.values[name]
	if !ok {
		return "unset"
	}
	return fmt.Sprintf("%q", value)
}
