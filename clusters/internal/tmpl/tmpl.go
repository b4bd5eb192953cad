// Package tmpl runs Go templates that see nothing but their data and do a bounded amount of work.
// They have the functions of Sprig whose result follows from their arguments, and a missing key is an error.
//
// Work is counted, not timed, so a template is refused on every machine or on none, and on the
// caller's goroutine.
package tmpl

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"
)

// ErrTooLarge is for a template that prints more than it may.
var ErrTooLarge = errors.New("the template prints too much")

// Options says how the templates of an [Engine] differ from the default.
type Options struct {
	// Functions are added to Sprig's, and are metered as those are.
	Functions template.FuncMap
	// Budget bounds the work, in units of about one byte handled. The default is 128 Mi.
	Budget int
	// PrintsNil has a nil value printed as "<no value>", as text/template does. By default that is an error.
	PrintsNil bool
}

// Engine parses templates, which share its budget. Neither it nor they may be used by two goroutines at once.
type Engine struct {
	meter         meter
	extra, probes template.FuncMap
}

// New returns an Engine with its whole budget.
func New(o Options) *Engine {
	e := &Engine{meter: meter{limit: float64(cmp.Or(o.Budget, budget))}}
	e.extra, e.probes = o.Functions, e.meter.probes(o.PrintsNil)
	return e
}

// Refill gives the Engine its whole budget again.
func (e *Engine) Refill() { e.meter = meter{limit: e.meter.limit} }

// Charge counts work that a function does beyond reading its arguments and making its result.
// It fails once the budget is spent.
func (e *Engine) Charge(units int) error { return e.meter.charge(float64(units)) }

// Nested runs a function that expands a template from within another, and counts that as a level of nesting.
func (e *Engine) Nested(run func() (string, error)) (string, error) {
	outer := e.meter.depth
	defer func() { e.meter.depth = outer }()
	if e.meter.depth++; e.meter.depth > maxNesting {
		return "", errNesting
	}
	return run()
}

// Functions returns the names of the functions, other than those that text/template has built in.
func (e *Engine) Functions() []string {
	funcs := maps.Clone(library())
	maps.Copy(funcs, e.extra)
	return slices.Sorted(maps.Keys(funcs))
}

// Template is a parsed template.
type Template struct{ parsed *template.Template }

// Parse parses a template. A fault in it is an [*Error].
func (e *Engine) Parse(source string) (*Template, error) {
	t, err := template.New("file").Option("missingkey=error").Funcs(e.meter.functions(source, e.extra)).Parse(source)
	if err != nil {
		return nil, explain(err)
	}
	for _, defined := range t.Templates() {
		instrument(defined.Root, 0)
	}
	return &Template{t.Funcs(e.probes)}, nil
}

// Execute expands the template, which may change the data. It fails with an [*Error], or with
// [ErrTooLarge] if the text would have more than limit bytes.
func (t *Template) Execute(data any, limit int) (string, error) {
	if t.parsed.Tree == nil {
		return "", nil
	}
	out := output{limit: limit}
	if err := t.parsed.Execute(&out, data); err != nil {
		return "", explain(err)
	}
	return out.text.String(), nil
}

type output struct {
	text  strings.Builder
	limit int
}

func (o *output) Write(p []byte) (int, error) {
	if o.text.Len()+len(p) > o.limit {
		return 0, ErrTooLarge
	}
	return o.text.Write(p)
}

// Error is a fault at a line of a template.
type Error struct {
	Line    int
	Message string
	// Undefined is the name of the function, if the fault is that it does not exist.
	Undefined string
	// Missing is the key that a map lacks, if that is the fault. Field is the expression that asked
	// for it, such as .cluster.spec or $port.name.
	Missing, Field string
	// Exhausted says that the template ran out of its budget.
	Exhausted bool
}

// Path returns the keys of Field, joined by dots, if it starts with a dot or with $ and a dot.
func (e *Error) Path() (path string, fromRoot bool) {
	return strings.CutPrefix(strings.TrimPrefix(e.Field, "$"), ".")
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Message) }

var (
	position  = regexp.MustCompile(`^template: file:(\d+)(?::\d+)?: (?:executing ".*?" )?`)
	probeCall = regexp.MustCompile(`(?s)^at <.*>: error calling _\w+: `)
	probeName = regexp.MustCompile(` \| _(?:use|print|range)\b`)
	undefined = regexp.MustCompile(`^function "([^"]+)" not defined`)
	missing   = regexp.MustCompile(`^at <(.*)>: map has no entry for key "(.*)"$`)
)

// explain rewrites an error of text/template with a line number and without the probes.
func explain(err error) error {
	m := position.FindStringSubmatch(err.Error())
	if m == nil {
		return err
	}
	e := &Error{Exhausted: errors.Is(err, errBudget) || errors.Is(err, errNesting)}
	e.Line, _ = strconv.Atoi(m[1])
	message := strings.TrimPrefix(err.Error(), m[0])
	message = probeName.ReplaceAllString(probeCall.ReplaceAllString(message, ""), "")
	if name := undefined.FindStringSubmatch(message); name != nil {
		if e.Undefined = name[1]; Withheld(e.Undefined) {
			message += ": templates cannot read the environment, the network, the clock or randomness"
		}
	}
	if key := missing.FindStringSubmatch(message); key != nil && !strings.Contains(message, "error calling") {
		e.Field, e.Missing = key[1], key[2]
	}
	e.Message = fmt.Sprintf("%.1000s", message)
	return e
}
