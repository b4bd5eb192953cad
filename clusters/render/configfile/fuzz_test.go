package configfile

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/pelletier/go-toml/v2"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/formats"
	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

// samples are small files that use most of each format's syntax.
var samples = map[Format][]string{
	INI: {
		"# top\ng=1\n[s]\nflag\na = 1  # c\nb=\"x;y\" ; c\nr=1\nr=2\ne= # c\n\n[t]\na=2\n!include /x\n",
		"[s]\na=#3\nflag=1\nr=3\ne=5\nn-1\n[u] # c\nk.k='v'\n!includedir /y",
	},
	PostgreSQL: {"# c\na = 1 # c\nB 'x''\\101'\na=2MB\ninclude 'x'\nd.e = .5\n", "b = on\ninclude y\nA = -1"},
	PHPINI: {
		"; c\n[s]\na = On ; c\nb = \"x\ny\" 'z'\nextension=x\nr[] = 1\ne = ; c\n[PATH=/p]\na = E_ALL & ~(1)\n",
		"a=${x}/y\nflag\nextension=y.so\nr[] = 2\ne = \"c:\\\"\n[HOST=h]\nb=",
	},
	Properties: {"# c\\\na = 1\nb:x\\\n  y\nc d\nflag\nk\\ k=\\u00e9\n! c\n", "a=2\\\n3\nb\nc==\nz=\\"},
	Dotenv:     {"# c\nexport a=1 # c\nb=\"$a x\"\nflag\n", "a='x y'\nb=\nc=p#w"},
	Redis: {"# c\na 1\nsave 1 2\nSAVE 3 4\nuser x on \"a\\x41\"\nflag\n", "save \"\"\nuser y off\na 'it\\'s'",
		"sentinel monitor m h 1 2\ninclude /x\nslaveof h 1\nclient-output-buffer-limit normal 0 0 0 pubsub 1 1 1",
		"client-output-buffer-limit pubsub 2 2 2\ninclude /y\nsave 5 6\n"},
	YAML: {
		"# top\n\na: &x\n  b: 1 # c\n  c: [1, {d: ~}]\ne: *x\nf:\n  <<: *x\n  g: |\n    t\nh.i: \"on\"\nj: >\n  u\n  v\nk:\n",
		"---\na: {b: null, z: 0755}\ne: # c\n  c:\n  - 2\nf: {c: null}\nn: &y !t v\nk: *y\n",
		"a: # c\n  # d\n  b: 1\n  # e\ne: [] # f\nf: {} # g\nk: |+\n  x\n\n",
		"{a: {b: , c: 1}, # c\n e: [x, # d\n  y], k: ~}\n...\n",
		"a:\n  b: null\ne:\n  - |\n    x\n     y\n  - # c\n    m: >-\n      p\n\n      q\nf: &f\n  <<: [{u: 1}, {v: 2}]\nk: \" x\\n\"\n",
		"a: !t # c\n  z: |2\n     x\n    y\n? k\n: - 1\nf:\n  g:\n",
	},
	JSON: {`{"a": {"b": 1, "c": [1, {"d": null}]}, "e": "\u00e9", "f": 1e3}`, "{\n\t\"a\": {\"b\": null, \"z\": {\"y\": null}},\n\t\"e\": [true]\n}\n"},
	TOML: {
		"# top\nv = 1 # c\nd.e = 'x'\ni = {j = 1, k.l = 2}\n[a]\nb = 1.0\n[[t]]\nn = 1\n[t.s]\nm = 2\n[p.q]\nr = [1,\n 2]\n",
		"t = 1\nd.f = 1979-05-27\n[i]\nz = \"\"\"\nx\"\"\"\n[a.b] # c\nc = 1\n[p]\n\"x.y\" = 1\n[[v]]\n[d.g]",
		"[[t]]\n[a]\n[[t]]\n[t.s.u]\n[d]\ne.f.g = 1\n[d.e.h]\n[i.k]\nz = 1\n",
		"a = {b = {c = 1}}\np.q.z = 1\nd.e.y = []\n[[t]] # c\nx.y = 1\n[[t.w]]\n[v.w]\n",
	},
	HCL: {
		"# top\nv = 1 # c\no = { k = 1, \"l\" = [x] }\na {\n  b = \"${x}\"\n}\ns \"l\" { p = -1 }\nr {}\nr {}\n",
		"v = <<E\nx\nE\na { b = null }\ns \"l\" {\n  // c\n  q = f(1) /* c */\n  p {}\n}\no {}\nr = true",
		"v = [\n  1, # c\n]\na { z = 1 }\no = {\n  k = <<E\nx\nE\n  m = (1), n = 2\n}\n/* c */ r { x = 1 } // d\n",
		"a {\n  b = <<-E\n  x\n  E\n  z {}\n}\ns \"l\" {\np = <<E\nx\nE\n}\nv {}\no = {}\n",
	},
	XML: {
		"<?xml version=\"1.0\"?>\n<a x='1'>\n  <!-- c -->\n  <b>&amp;</b>\n  <c/>\n  <r>1</r>\n  <r>2</r>\n  <d><e y=\"2\"/></d>\n</a>\n",
		"<a z=\"&lt;\"><b><f>1</f></b><c k='v'><![CDATA[<]]></c><r/><d>t</d><n:m>u<i/>v</n:m></a>",
		"<!-- c --><a\n  x = \"2\" >t<b>1<!-- c -->2</b>u<d /><c> </c></a><!-- d -->",
		"<a/>",
	},
}

// optionFiles are samples of INI to which MySQL's own rules apply.
var optionFiles = []string{
	"[mysqld]\na=1#c\nskip-b\nplugin-load-add=x\n[Server]\nloose-A='\\s#'\n[mysqld-8.0]\nb=2\n",
	"[mariadb]\na=3\n[mysqld]\nenable-b=0\nplugin_load_add=y",
}

func FuzzMySQL(f *testing.F)      { fuzzSamples(f, INI, "mysqld", optionFiles) }
func FuzzINI(f *testing.F)        { fuzzFormat(f, INI) }
func FuzzProperties(f *testing.F) { fuzzFormat(f, Properties) }
func FuzzPostgreSQL(f *testing.F) { fuzzFormat(f, PostgreSQL) }
func FuzzPHPINI(f *testing.F)     { fuzzFormat(f, PHPINI) }
func FuzzDotenv(f *testing.F)     { fuzzFormat(f, Dotenv) }
func FuzzRedis(f *testing.F)      { fuzzFormat(f, Redis) }
func FuzzYAML(f *testing.F)       { fuzzFormat(f, YAML) }
func FuzzJSON(f *testing.F)       { fuzzFormat(f, JSON) }
func FuzzTOML(f *testing.F)       { fuzzFormat(f, TOML) }
func FuzzHCL(f *testing.F)        { fuzzFormat(f, HCL) }
func FuzzXML(f *testing.F)        { fuzzFormat(f, XML) }

func fuzzFormat(f *testing.F, name Format) { fuzzSamples(f, name, "s", samples[name]) }

func fuzzSamples(f *testing.F, name Format, section string, samples []string) {
	texts := append([]string{"", "\ufeff" + strings.ReplaceAll(samples[0], "\n", "\r\n")}, samples...)
	names := []string{"a", "a.b", "a.c.@k", "d.e", "e.b", "f.b", "i.k.l", "o.k", "p.q", "s.l.z", "x.y.z"}
	for _, base := range texts {
		for _, overlay := range texts {
			f.Add(base, overlay, "a", "2")
		}
		for _, parameter := range names {
			f.Add(base, "", parameter, "[1]")
		}
	}
	format, err := formats.Named(string(name), section)
	if err != nil {
		f.Fatal(err)
	}
	for _, text := range texts {
		if _, err := format.Parse(text); err != nil {
			f.Fatalf("the sample %q does not parse: %v", text, err)
		}
	}
	f.Fuzz(func(t *testing.T, base, overlay, parameter, value string) {
		c := invariants{t, name, format}
		if !c.parses(base) || !c.parses(overlay) {
			return
		}
		c.merge(base, overlay, false)
		c.merge(base, overlay, true)
		c.update(base, param.Update{Name: parameter, Value: &value})
		c.update(base, param.Update{Name: parameter})
	})
}

type invariants struct {
	*testing.T
	name   Format
	format param.Format
}

func (c invariants) parses(text string) bool {
	_, err := c.format.Parse(text)
	if _, ok := errors.AsType[*param.Error](err); err != nil && !ok {
		c.Fatalf("%q: the error has no position: %v", text, err)
	}
	if plain := strings.TrimPrefix(text, "\ufeff"); c.name == TOML && err == nil {
		if err := toml.Unmarshal([]byte(plain), new(any)); err != nil {
			c.Fatalf("%q is accepted, but go-toml says: %v", text, err)
		}
	}
	return err == nil
}

func (c invariants) parse(text string) param.Document {
	c.Helper()
	doc, err := c.format.Parse(text)
	if !c.parses(text) {
		c.Fatalf("the result does not parse: %v\n%s", err, text)
	}
	return doc
}

// written checks that the text of a tree format says what the edited tree does.
func (c invariants) written(edited param.Document, text string) {
	c.Helper()
	got := c.parse(text).Root()
	if changes := param.Diff(edited.Root(), got); edited.Root().Edited && len(changes) > 0 && c.name != XML {
		c.Fatalf("%q is written wrongly in\n%s", changes[0].Name, text)
	}
}

func (c invariants) merge(base, overlay string, onlyMissing bool) {
	if same, _ := c.parse(base).Merge(c.parse(""), onlyMissing); same != base {
		c.Fatalf("an empty overlay turns %q into %q", base, same)
	}
	doc := c.parse(base)
	once, err := doc.Merge(c.parse(overlay), onlyMissing)
	if err != nil && (c.name == XML || c.name == HCL) { // the roots or the versions differ
		return
	} else if err != nil {
		c.Fatal(err)
	}
	c.written(doc, once)
	if twice, err := c.parse(once).Merge(c.parse(overlay), onlyMissing); twice != once && !c.changesVersion(base, overlay, once) {
		c.Fatalf("onlyMissing %t: merging once gives %q, and twice %q, %v", onlyMissing, once, twice, err)
	}
	// Adding changes none of the base's values, and patching leaves none of the overlay's out.
	kept := c.parse(overlay).Root()
	if onlyMissing {
		kept = c.parse(base).Root()
	}
	for _, change := range param.Diff(kept, c.parse(once).Root()) {
		n, now := kept, c.parse(once).Root()
		for _, key := range change.Path {
			n, now = n.Get(key), now.Get(key)
		}
		if n != nil && n.Kind != param.Map && (onlyMissing || n.Kind != param.Null) && !holdsAll(now, n) {
			c.Fatalf("onlyMissing %t: %q is lost in %q", onlyMissing, change.Name, once)
		}
	}
}

// changesVersion reports whether a merge took the last of HCL 1 out of a file, which then reads as HCL 2.
func (c invariants) changesVersion(base, overlay, merged string) bool {
	isHCL2 := func(text string) bool {
		_, faults := hclsyntax.ParseConfig([]byte(text), "", hcl.InitialPos)
		return !faults.HasErrors()
	}
	return c.name == HCL && isHCL2(merged) && (!isHCL2(base) || !isHCL2(overlay))
}

// holdsAll reports whether the lines of a key that adds up have every one of some values.
func holdsAll(lines, values *param.Node) bool {
	return lines != nil && lines.Kind == param.Repeated && !slices.ContainsFunc(values.Each(), func(value *param.Node) bool {
		return !slices.ContainsFunc(lines.Items, func(item *param.Node) bool { return param.Equal(item, value) })
	})
}

func (c invariants) update(base string, u param.Update) {
	doc := c.parse(base)
	if text, err := doc.Update([]param.Update{u}, func([]string) string { return "" }); err == nil {
		c.written(doc, text)
		if u.Value != nil && c.name != Redis && c.parse(text).Find(u.Name) == nil {
			c.Fatalf("%q is not set in %q", u.Name, text)
		}
	}
}

func FuzzTemplate(f *testing.F) {
	f.Add(`{{ range $i, $v := .list }}{{ printf "%3d=%s" $i $v | upper }}{{ end }}`)
	f.Add(`{{ define "t" }}{{ if lt . 3 }}{{ template "t" (add1 .) }}{{ else }}{{ . }}{{ end }}{{ end }}{{ template "t" 0 }}`)
	f.Add(`{{ $d := dict "a" 1 }}{{ $_ := set $d "b" (until 3) }}{{ merge $d . | toJson | repeat 2 }}{{ index .list 0 | eq "a" }}`)
	f.Fuzz(func(t *testing.T, source string) {
		in := Input{Base: Template{Files: map[string]string{"f": source}}, Values: map[string]any{"list": []string{"a", "b"}}}
		first, err := Render(in)
		if err != nil && !errors.Is(err, ErrRender) {
			t.Fatal(err)
		}
		if second, again := Render(in); first.Files["f"] != second.Files["f"] || (err == nil) != (again == nil) {
			t.Fatalf("first %q, %v; then %q, %v", first.Files["f"], err, second.Files["f"], again)
		}
	})
}
