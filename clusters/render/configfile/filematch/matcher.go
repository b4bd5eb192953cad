package filematch

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/onsi/gomega/types"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/formats"
	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
	"github.com/seatrial/seatrial/internal/secret"
	"github.com/seatrial/seatrial/internal/suggest"
	"github.com/seatrial/seatrial/internal/wanted"
)

// matcher keeps nothing from one match to the next, so it can be shared.
type matcher struct {
	format, name string
	want         any
}

func newMatcher(format, name string, want any) types.GomegaMatcher {
	return matcher{format: format, name: name, want: want}
}

func (m matcher) parse(actual any) (param.Document, comparer, error) {
	var text string
	switch a := actual.(type) {
	case string:
		text = a
	case []byte:
		text = string(a)
	default:
		return nil, comparer{}, fmt.Errorf("filematch needs the text of a file as a string or []byte, not %T", actual)
	}
	format, err := formats.Named(m.format, "", text)
	if err != nil {
		return nil, comparer{}, err
	}
	doc, err := format.Parse(text)
	if err != nil {
		return nil, comparer{}, fmt.Errorf("the file does not parse as %s: %s", m.format, secretsOf(actual).Text(err.Error()))
	}
	return doc, comparer{m.name, formats.Scalars(format)}, nil
}

func (m matcher) Match(actual any) (bool, error) {
	if strings.TrimSpace(m.name) == "" {
		return false, errors.New("the name of the parameter is empty")
	}
	if err := checkWant(m.want); err != nil {
		return false, fmt.Errorf("parameter %q: %w", m.name, err)
	}
	doc, c, err := m.parse(actual)
	if err != nil {
		return false, err
	}
	found := doc.Find(m.name)
	if found == nil {
		return false, nil
	}
	ok, err := c.matches(found, m.want)
	if err == nil {
		return ok, nil
	}
	if _, want, hidden := m.redacted(actual, found); hidden {
		return false, fmt.Errorf("parameter %q (line %d) cannot be held against %s", m.name, found.Line, show(want))
	}
	return false, fmt.Errorf("parameter %q (line %d): %w", m.name, found.Line, err)
}

// checkWant refuses a wanted value that no parameter could have, also where the file lacks the parameter.
func checkWant(want any) error {
	if inner, ok := want.(types.GomegaMatcher); ok {
		return wanted.Check(inner, nil)
	}
	switch w := reflect.ValueOf(want); {
	case want == nil, w.Kind() == reflect.String, w.Kind() == reflect.Bool, w.CanInt(), w.CanUint(), w.CanFloat():
		return nil
	case w.Kind() == reflect.Slice && w.Type().Elem().Kind() == reflect.Uint8:
	case w.Kind() == reflect.Slice, w.Kind() == reflect.Array, w.Kind() == reflect.Map && w.Type().Key().Kind() == reflect.String:
		for _, item := range w.Seq2() {
			if err := checkWant(item.Interface()); err != nil {
				return err
			}
		}
		return nil
	}
	return fmt.Errorf("a parameter cannot be compared with a %T", want)
}

func (m matcher) FailureMessage(actual any) string        { return m.explain(actual, false) }
func (m matcher) NegatedFailureMessage(actual any) string { return m.explain(actual, true) }

func (m matcher) explain(actual any, negated bool) string {
	doc, _, err := m.parse(actual)
	if err != nil {
		return err.Error()
	}
	found := doc.Find(m.name)
	if found == nil {
		return fmt.Sprintf("there is no parameter %q; %s", m.name, m.alternatives(names(doc.Root())))
	}
	where := fmt.Sprintf("parameter %q (line %d)", m.name, found.Line)
	inner, isMatcher := m.want.(types.GomegaMatcher)
	got, want, hidden := m.redacted(actual, found)
	switch {
	case hidden && negated:
		return fmt.Sprintf("%s is %s, which it should not be", where, show(got))
	case hidden && show(got) == show(want):
		return fmt.Sprintf("%s is %s, want the same with %s", where, show(got), secret.Other)
	case hidden:
		return fmt.Sprintf("%s is %s, want %s", where, show(got), show(want))
	case isMatcher && negated:
		return where + ":\n" + secretsOf(actual).Text(inner.NegatedFailureMessage(found.Value()))
	case isMatcher:
		return where + ":\n" + secretsOf(actual).Text(inner.FailureMessage(found.Value()))
	case negated:
		return fmt.Sprintf("%s is %s, which it should not be", where, describe(found))
	}
	return fmt.Sprintf("%s is %s, want %s", where, describe(found), show(m.want))
}

func (m matcher) alternatives(all []string) string {
	const most = 8
	lead, near := "did you mean", suggest.Near(m.name, all)
	if len(all) == 0 {
		return "the file has none"
	}
	if len(near) == 0 {
		lead, near = "the file has", all
	}
	text := fmt.Sprintf("%s %s", lead, strings.Trim(show(near[:min(len(near), most)]), "[]"))
	if len(near) > most {
		text += fmt.Sprintf(" and %d more", len(near)-most)
	}
	if strings.HasPrefix(lead, "did") {
		text += "?"
	}
	return text
}

func names(root *param.Node) []string {
	var all []string
	for _, path := range root.Paths() {
		all = append(all, strings.Join(path, "."))
	}
	return all
}

func describe(n *param.Node) string {
	switch n = n.Plain(); n.Kind {
	case param.Valueless:
		return "set without a value"
	case param.Int, param.Float:
		return n.Text
	}
	return show(n.Value())
}

func show(value any) string {
	if word, ok := value.(bare); ok {
		return string(word)
	}
	var parts []string
	switch v := reflect.ValueOf(value); v.Kind() {
	case reflect.Invalid:
		return "null"
	case reflect.String:
		return strconv.Quote(v.String())
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			parts = append(parts, show(v.Index(i).Interface()))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case reflect.Map:
		for key, item := range v.Seq2() {
			parts = append(parts, show(key.Interface())+": "+show(item.Interface()))
		}
		slices.Sort(parts)
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return fmt.Sprintf("%+v", value)
}
