package rendercases

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/clusters/render/configfile"
)

type configInputs struct {
	Constraint configfile.Constraint       `json:"constraint"`
	Policy     configfile.Policy           `json:"policy"`
	Base       map[string]text             `json:"base"`
	Overlay    map[string]text             `json:"overlay"`
	Values     map[string]any              `json:"values"`
	Updates    map[string]map[string]*text `json:"updates"`
	Previous   map[string]text             `json:"previous"`
}

type configExpected struct {
	Files    map[string]text            `json:"files"`
	Parsed   map[string]json.RawMessage `json:"parsed"`
	Contains map[string][]text          `json:"contains"`
	Action   configfile.Action          `json:"action"`
	Error    string                     `json:"error"`
}

var configClasses = map[string]error{
	"render": configfile.ErrRender, "constraint": configfile.ErrConstraint, "policy": configfile.ErrPolicy,
	"parse": configfile.ErrParse, "schema": configfile.ErrSchema, "immutable": configfile.ErrImmutable,
}

func (in configInputs) input() configfile.Input {
	updates := map[string]map[string]*string{}
	for file, parameters := range in.Updates {
		updates[file] = map[string]*string{}
		for name, value := range parameters {
			updates[file][name] = (*string)(value)
		}
	}
	return configfile.Input{
		Constraint: in.Constraint, Policy: in.Policy, Values: in.Values, Updates: updates, Previous: texts(in.Previous),
		Base: configfile.Template{Files: texts(in.Base)}, Overlay: configfile.Template{Files: texts(in.Overlay)},
	}
}

func runConfig(data []byte) error {
	c, err := decode[configInputs, configExpected](data)
	if err != nil {
		return err
	}
	want := c.Expected
	if err := expectsOne(want.Files != nil || len(want.Parsed)+len(want.Contains) > 0 || want.Action != "", want.Error); err != nil {
		return err
	}
	in := c.Inputs.input()
	got, failure := configfile.Render(in)
	fresh, err := decode[configInputs, configExpected](data)
	err = errors.Join(err, checkClass(failure, want.Error, configClasses), same("the inputs were changed", fresh.Inputs.input(), in))
	if err != nil || want.Error != "" {
		return err
	}
	again, err := configfile.Render(in)
	return errors.Join(err, want.check(in.Constraint.Format, got), same("rendering again", got, again))
}

func (want configExpected) check(format configfile.Format, got configfile.Result) error {
	var errs []error
	if want.Action != "" {
		errs = append(errs, same("action", want.Action, got.Action))
	}
	names := slices.Concat(slices.Collect(maps.Keys(want.Files)), slices.Collect(maps.Keys(want.Parsed)), slices.Collect(maps.Keys(want.Contains)))
	slices.Sort(names)
	names = slices.Compact(names)
	if want.Files != nil || want.Parsed != nil {
		errs = append(errs, same("file names", names, slices.Sorted(maps.Keys(got.Files))))
	}
	for _, name := range names {
		content := got.Files[name]
		if exact, ok := want.Files[name]; ok {
			errs = append(errs, same("files: "+name, string(exact), content))
		}
		if value, ok := want.Parsed[name]; ok {
			errs = append(errs, checkParsed("parsed: "+name, format, value, content))
		}
		if parts, ok := want.Contains[name]; ok {
			errs = append(errs, checkContains("contains: "+name, parts, content))
		}
	}
	return errors.Join(errs...)
}

func checkParsed(what string, format configfile.Format, value json.RawMessage, content string) error {
	parse, ok := parsers[format]
	if !ok {
		return fmt.Errorf("%s: %q is no tree format", what, format)
	}
	want, errWant := parseJSON(value)
	got, errGot := parse([]byte(content))
	if err := errors.Join(errWant, errGot); err != nil {
		return fmt.Errorf("%s: %w\n%s", what, err, content)
	}
	return same(what, want, got)
}

func checkContains(what string, parts []text, content string) error {
	if len(parts) == 0 {
		return fmt.Errorf("%s: %w", what, errNothingExpected)
	}
	rest := content
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, string(part)); !found {
			return fmt.Errorf("%s: %q is missing or out of order in\n%s", what, part, content)
		}
	}
	return nil
}
