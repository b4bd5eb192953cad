package workflow

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"text/template/parse"

	"go.yaml.in/yaml/v3"

	"github.com/seatrial/seatrial/clusters/internal/tmpl"
	"github.com/seatrial/seatrial/internal/secret"
	"github.com/seatrial/seatrial/internal/suggest"
)

// Kind is a sort of [Fault].
type Kind int

// The kinds of fault.
const (
	Syntax     Kind = iota // an expression does not parse
	Expression             // an expression is wrong for every machine, as with an unknown function or field
	Excess                 // the template does too much work, or prints too much
	Key                    // an expression needs a key that this machine lacks, such as a label
	Data                   // a function refuses what it gets from the machine's row, or the result is not YAML
	Disk                   // an expression asks for a disk that the machine lacks
	Netmask                // an expression cannot use the machine's netmask
	NoTasks                // the result has no task
	Invalid                // a name, a worker or an image of the result is missing or wrong
)

// Fault is a reason for which Tinkerbell would refuse a workflow. It holds no password.
type Fault struct {
	Kind    Kind
	Place   Place
	Message string
	// Meant is the function or field that was probably meant, if any.
	Meant string
}

func newFault(kind Kind, at Place, format string, args ...any) Fault {
	return Fault{Kind: kind, Place: at, Message: secret.Value("", fmt.Sprintf(format, args...))}
}

// quoting is newFault for a message of text/template, which quotes parts of the value.
func quoting(kind Kind, at Place, what, message string) Fault {
	if secret.Name(at.Key) {
		return newFault(kind, at, "%s in the value of %s", what, at.Key)
	}
	return newFault(kind, at, "%s: %s", what, message)
}

func (f Fault) meaning(name string, choices []string) Fault {
	near := slices.DeleteFunc(suggest.Near(name, choices), func(choice string) bool { return choice == name })
	if len(near) > 0 && !secret.Name(f.Place.Key) {
		f.Meant = near[0]
	}
	return f
}

// parseFaults finds all the values that keep the template from being parsed, of which err is about the first.
func (t *Template) parseFaults(err error) []Fault {
	if whole := checkSyntax(t.source); whole != nil {
		return t.syntaxFaults(whole)
	}
	// The parser stops at the first unknown function, so each is defined in turn to get to the next.
	const most = 20
	var faults []Fault
	known := maps.Clone(functions())
	for e, ok := errors.AsType[*tmpl.Error](err); ok && e.Undefined != "" && len(faults) < most; e, ok = errors.AsType[*tmpl.Error](err) {
		fault := quoting(Expression, placeOf(t.values(), e.Line), "a function is unknown", e.Message)
		if !tmpl.Withheld(e.Undefined) {
			fault = fault.meaning(e.Undefined, t.engine.Functions())
		}
		faults, known[e.Undefined] = append(faults, fault), fmt.Sprint
		_, err = tmpl.New(tmpl.Options{Functions: known}).Parse(t.source)
	}
	if len(faults) == 0 {
		return []Fault{newFault(Syntax, Whole, "%v", err)}
	}
	return faults
}

var syntaxPosition = regexp.MustCompile(`^template: value:(\d+): | started at value:\d+`)

func checkSyntax(text string) error {
	tree := parse.New("value")
	tree.Mode = parse.SkipFuncCheck
	_, err := tree.Parse(text, "", "", map[string]*parse.Tree{})
	return err
}

// syntaxFaults blames the values that do not parse on their own. The parser notices an
// unclosed expression or block only further down, so its own line is the second choice.
func (t *Template) syntaxFaults(whole error) []Fault {
	const what = "an expression does not parse"
	var faults []Fault
	for _, v := range t.values() {
		if err := checkSyntax(v.text); err != nil && !strings.Contains(err.Error(), "undefined variable") { // another value may define it
			faults = append(faults, quoting(Syntax, v.Place, what, syntaxPosition.ReplaceAllString(err.Error(), "")))
		}
	}
	if len(faults) > 0 {
		return faults
	}
	line := 0
	if m := syntaxPosition.FindStringSubmatch(whole.Error()); m != nil {
		line, _ = strconv.Atoi(m[1])
	}
	at, message := placeOf(t.values(), line), syntaxPosition.ReplaceAllString(whole.Error(), "")
	if strings.HasPrefix(message, "undefined variable") {
		return []Fault{quoting(Syntax, at, what, message+" (the keys of the workflow are expanded in alphabetical order)")}
	}
	return []Fault{quoting(Syntax, at, what+" once EKS Anywhere has written the workflow as YAML, which escapes quotes and folds long lines", message)}
}

var (
	missingDisk  = regexp.MustCompile(`(?s)^at <(.*\.[Dd]isks\b.*)>: error calling (?:index|slice): .*index out of range`)
	missingField = regexp.MustCompile(`(?s)^at <(.*)>: (?:can't evaluate field (\S+) in type .*|map has no entry for key "(.*)")$`)
	nothingFound = regexp.MustCompile(`invalid value; expected|got interface \{\}|nil pointer evaluating|of untyped nil`)
	// optionalData are the parts of the data that one machine has and another lacks.
	optionalData = regexp.MustCompile(`\b(?:labels|annotations|vlan_id|bmcRef)\b|^\$\w+\.[a-z]`)
	// inSpec is on the way to a field of the Hardware object's spec, also from within a range over its interfaces.
	inSpec = regexp.MustCompile(`\.(?:hardware\.spec|dhcp|netboot)\.`)
)

// runFault describes an error of executing the template.
func (t *Template) runFault(err error) Fault {
	e, ok := errors.AsType[*tmpl.Error](err)
	switch {
	case errors.Is(err, tmpl.ErrTooLarge):
		return newFault(Excess, Whole, "the expanded workflow exceeds Tinkerbell's limit of %d KiB", maxSize>>10)
	case !ok:
		return newFault(Expression, Whole, "%v", err)
	}
	at := placeOf(t.values(), e.Line)
	disk, field := missingDisk.FindStringSubmatch(e.Message), missingField.FindStringSubmatch(e.Message)
	names, optional := fieldNames()
	switch {
	case e.Exhausted:
		return quoting(Excess, at, "an expression is stopped", e.Message)
	case disk != nil:
		return quoting(Disk, at, "an expression asks for a disk that is not in the inventory", disk[1])
	case strings.HasSuffix(e.Message, notANetmask) && strings.Contains(strings.ToLower(e.Message), ".netmask"):
		return quoting(Netmask, at, "an expression fails", e.Message)
	case field != nil && field[3] != "" && (optionalData.MatchString(field[1]) || optional[field[3]] && inSpec.MatchString(field[1])):
		return quoting(Key, at, "a key is missing", fmt.Sprintf("there is no %q for %s", field[3], field[1]))
	case field != nil:
		name := field[2] + field[3]
		return quoting(Expression, at, "a field is unknown", fmt.Sprintf("there is no %q for %s", name, field[1])).meaning(name, names)
	case nothingFound.MatchString(e.Message):
		return quoting(Key, at, "an expression finds nothing to work on", e.Message)
	case strings.Contains(e.Message, "error calling"):
		return quoting(Data, at, "an expression fails", e.Message)
	}
	return quoting(Expression, at, "an expression fails", e.Message)
}

var yamlPosition = regexp.MustCompile(`(?s)^.*?line \d+: `)

// yamlFault describes an expanded text that cannot be read. The line in the error is often that of the map
// around the fault. So this looks for the first value with an expression after which the text no longer reads.
func (t *Template) yamlFault(text string, err error) Fault {
	expanded, source := strings.Split(text, "\n"), strings.Split(t.source, "\n")
	type suspect struct {
		Place
		end int // the number of lines up to the next value
	}
	var suspects []suspect
	next, follows := 0, false
	for _, v := range t.values() {
		// The value starts on the next line that begins as it does in the source.
		start, _, _ := strings.Cut(source[min(v.line, len(source))-1], "{{")
		start = strings.TrimRight(start, " ")
		found := slices.IndexFunc(expanded[next:], func(line string) bool { return strings.HasPrefix(line, start) })
		if found < 0 {
			break
		}
		if follows {
			suspects[len(suspects)-1].end = next + found
		}
		if next, follows = next+found+1, strings.Contains(v.text, "{{"); follows {
			suspects = append(suspects, suspect{v.Place, len(expanded)})
		}
	}
	at := Whole
	if i := sort.Search(len(suspects), func(i int) bool {
		return yaml.Unmarshal([]byte(lines(expanded[:suspects[i].end]...)), new(document)) != nil
	}); i < len(suspects) {
		at = suspects[i].Place
	}
	return quoting(Data, at, "what an expression prints breaks the YAML of the workflow", yamlPosition.ReplaceAllString(err.Error(), ""))
}
