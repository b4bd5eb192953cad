package configfile_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/clusters/render/configfile"
)

// syntaxes gives, for each format, what opens a file, a parameter's line, and what closes the file.
var syntaxes = []struct {
	format            configfile.Format
	open, line, close string
	prefix            string // of a parameter's name
}{
	{configfile.INI, "# c\n[mysqld]\n", "%s = %d\n", "", "mysqld."},
	{configfile.Properties, "# c\n", "%s=%d\n", "", ""},
	{configfile.PostgreSQL, "# c\n", "%s = %d\n", "", ""},
	{configfile.PHPINI, "; c\n[s]\n", "%s = %d\n", "", ""},
	{configfile.Dotenv, "# c\n", "%s=%d\n", "", ""},
	{configfile.Redis, "# c\n", "%s %d\n", "", ""},
	{configfile.YAML, "# c\ns:\n", "  %s: %d\n", "", "s."},
	{configfile.JSON, "{\n", "  \"%s\": %d,\n", "  \"z\": 0\n}\n", ""},
	{configfile.TOML, "# c\n[s]\n", "%s = %d\n", "", "s."},
	{configfile.HCL, "# c\ns {\n", "  %s = %d\n", "}\n", "s."},
	{configfile.XML, "<s>\n", "  <%[1]s>%[2]d</%[1]s>\n", "</s>\n", "s."},
}

// workload patches half of n parameters, adds as many, updates a quarter, validates and classifies.
func workload(syntax, n int) configfile.Input {
	s := syntaxes[syntax]
	text := func(from, value int) string {
		var b strings.Builder
		for i := range n {
			fmt.Fprintf(&b, s.line, fmt.Sprint("p", from+i), value)
		}
		return s.open + b.String() + s.close
	}
	updates, value := map[string]*string{}, "3"
	for i := 0; i < n/4; i += 2 {
		updates[fmt.Sprint(s.prefix, "p", i)], updates[fmt.Sprint(s.prefix, "p", i+1)] = nil, &value
	}
	return configfile.Input{
		Constraint: configfile.Constraint{Format: s.format, Schema: []byte(`{"type": "object"}`)},
		Policy:     configfile.PolicyPatch,
		Base:       file(text(0, 1)), Overlay: file(text(n/2, 2)),
		Updates:  map[string]map[string]*string{"f": updates},
		Previous: map[string]string{"f": text(0, 1)},
	}
}

func BenchmarkRender(b *testing.B) {
	for i, s := range syntaxes {
		for _, n := range []int{1_000, 10_000} {
			b.Run(fmt.Sprintf("%s/%d", s.format, n), func(b *testing.B) {
				in := workload(i, n)
				b.ReportAllocs()
				for b.Loop() {
					if _, err := configfile.Render(in); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

func TestWindowsFiles(t *testing.T) {
	windows := func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }
	for i, s := range syntaxes {
		t.Run(string(s.format), func(t *testing.T) {
			render := func(in configfile.Input) string {
				result, err := configfile.Render(in)
				if err != nil {
					t.Fatal(err)
				}
				return result.Files["f"]
			}
			clean := render(workload(i, 8))
			in := workload(i, 8)
			in.Base = file(windows(in.Base.Files["f"]))
			want := windows(clean)
			if slices.Contains([]configfile.Format{configfile.INI, configfile.PostgreSQL, configfile.Redis}, s.format) {
				want = strings.TrimPrefix(want, "\ufeff") // these servers refuse the mark
			}
			if got := render(in); got != want {
				t.Errorf("with such a base: got %q, want %q", got, want)
			}
			in = workload(i, 8)
			in.Overlay = file(windows(in.Overlay.Files["f"]))
			if got := render(in); got != clean {
				t.Errorf("with such an overlay: got %q, want %q", got, clean)
			}
			action, err := configfile.Classify(in.Constraint, map[string]string{"f": clean}, map[string]string{"f": windows(clean)})
			if action != configfile.ActionNone {
				t.Errorf("saving the file so: got %q, %v", action, err)
			}
		})
	}
}

func TestErrorsSayWhere(t *testing.T) {
	const base = `ConfigMap default/base: file "f": `
	for _, c := range []struct {
		format       configfile.Format
		text, schema string
		class        error
		want         string
	}{
		{configfile.INI, "a=1\n[b\n", "", configfile.ErrParse, base + "line 2: the section header has no closing ]"},
		{configfile.INI, "a=1\rb=2\r", "", configfile.ErrParse, base + "line 1: a carriage return stands alone"},
		{configfile.INI, "a\x00=\x001\x00", "", configfile.ErrParse, base + "line 1: the text is not UTF-8"},
		{configfile.Dotenv, "A=1\nB=\"x\ny\"\n", "", configfile.ErrParse, base + `line 2: parameter "B": the quote is not closed`},
		{configfile.Redis, "\ndir \"a\n", "", configfile.ErrParse, base + `line 2: parameter "dir": the quote is not closed`},
		{configfile.YAML, "a:\n  b: 1\n  b: 2\n", "", configfile.ErrParse, base + `line 3: parameter "a.b": it is already set on line 2`},
		{configfile.YAML, "a: 1\nb: c: d\n", "", configfile.ErrParse, base + "line 2: mapping values"},
		{configfile.YAML, "```yaml\n", "", configfile.ErrParse, base + "line 1: found character"},
		{configfile.JSON, "{\n\"a\": 1,\n}", "", configfile.ErrParse, base + "line 3: invalid character"},
		{configfile.TOML, "a = 1\nb = ?\nc = 1\n", "", configfile.ErrParse, base + "line 2: "},
		{configfile.HCL, "a = var.x\na = 2\n", "", configfile.ErrParse, base + "line 2: Attribute redefined"},
		{configfile.XML, "<a>\n<b>\n</a>", "", configfile.ErrParse, base + "line 3: </a> does not close"},
		{
			configfile.Properties, "a=1\\\n1\nb=x\nport=1\n", `{"properties": {"a": {"type": "integer", "maximum": 5}, "b": {"type": "boolean"}, "ports": {}}, "additionalProperties": false}`,
			configfile.ErrSchema,
			base + `line 1: parameter "a": should be less than or equal to 5; line 3: parameter "b": "x" is not of type boolean; ` +
				`line 4: parameter "port": the schema does not allow it (did you mean ports?)`,
		},
		{
			configfile.Redis, "requirepass hunter2\n", `{"properties": {"requirepass": {"type": "integer"}}}`,
			configfile.ErrSchema, base + `line 1: parameter "requirepass": the value is not of type integer`,
		},
		{
			configfile.YAML, "a:\n  b:\n  - 1\n  - x\n", `{"properties": {"a": {"required": ["c"], "properties": {"b": {"items": {"type": "integer"}}}}}}`,
			configfile.ErrSchema, base + `parameter "a.c": is required; line 4: parameter "a.b[1]": must be of type integer`,
		},
	} {
		in := configfile.Input{Constraint: configfile.Constraint{Format: c.format, Schema: []byte(c.schema)}, Base: file(c.text)}
		in.Base.Name = "ConfigMap default/base"
		result, err := configfile.Render(in)
		if !errors.Is(err, c.class) || !strings.Contains(err.Error(), c.want) || result.Files != nil {
			t.Errorf("%q:\ngot  %v, %v\nwant %s", c.text, result.Files, err, c.want)
		}
	}
}

func TestSizeLimit(t *testing.T) {
	half := "a=" + strings.Repeat("x", 1<<19-2)
	in := configfile.Input{
		Constraint: configfile.Constraint{Format: configfile.Dotenv}, Policy: configfile.PolicyPatch,
		Base: file(half), Overlay: configfile.Template{Files: map[string]string{"g": half}},
	}
	if _, err := configfile.Render(in); err != nil {
		t.Errorf("exactly 1 MiB: %v", err)
	}
	in.Overlay.Files["g"] += "x"
	if _, err := configfile.Render(in); !errors.Is(err, configfile.ErrRender) || !strings.Contains(err.Error(), "1 MiB") {
		t.Errorf("one byte more: got %v", err)
	}
}

func TestDeepFilesAreRefused(t *testing.T) {
	deep := func(s string) string { return strings.Repeat(s, 20_000) }
	aliases := "a0: &a0 [x]\n"
	for i := range 40 {
		aliases += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for format, texts := range map[configfile.Format][]string{
		configfile.YAML: {"a: " + deep("[") + deep("]"), aliases},
		configfile.JSON: {deep(`{"a":`) + "1" + deep("} ")},
		configfile.TOML: {"a = " + deep("[") + deep("]"), deep("a.") + "a = 1", "[" + deep("a.") + "a]"},
		configfile.HCL:  {"a = " + deep("(") + "1" + deep(")"), "a = " + deep("!") + "b", deep("a {\n") + deep("}\n")},
		configfile.XML:  {deep("<a>") + deep("</a>")},
	} {
		for _, text := range texts {
			_, err := configfile.Render(configfile.Input{Constraint: configfile.Constraint{Format: format}, Base: file(text)})
			if !errors.Is(err, configfile.ErrParse) {
				t.Errorf("%s %.20q: got %v", format, text, err)
			}
		}
	}
}
