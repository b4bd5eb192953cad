package tree

import (
	"math/rand"
	"strconv"
	"strings"
	"testing"
	"testing/quick"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

// seeded returns the settings of a property test that draws the same inputs on every run.
func seeded(count int) *quick.Config {
	return &quick.Config{MaxCount: count, Rand: rand.New(rand.NewSource(1))}
}

func oneOf(r *rand.Rand, choices ...string) string { return choices[r.Intn(len(choices))] }

func parsedAs(t *testing.T, f param.Format, text string) param.Document {
	t.Helper()
	d, err := f.Parse(text)
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return d
}

func noDeclaredType([]string) string { return "" }

func TestFoldTakesQuotesOff(t *testing.T) {
	for name, want := range map[string]string{
		"a.b":              "a.b",
		`a."b.c".d`:        "a.b.c.d",
		` a . 'b\n' . c d`: `a.b\n.c d`,
		`"\u00e9\"".it's`:  `é".it's`,
		`a."b`:             `a."b`,
	} {
		if got := (TOML{}).Fold(name); got != want {
			t.Errorf("Fold(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestAQuotedSegmentMakesExactlyThatKey(t *testing.T) {
	for _, f := range []param.Format{YAML{}, JSON{}, TOML{}, HCL{}} {
		err := quick.Check(func(seed int64) bool {
			r, key, value := rand.New(rand.NewSource(seed)), "", "v"
			for range r.Intn(5) {
				key += oneOf(r, "a", ".", " ", `"`, "'", `\`, "[0]", "é", "#", "1")
			}
			name := "top." + strconv.Quote(key)
			text, err := parsedAs(t, f, "").Update([]param.Update{{Name: name, Value: &value}}, noDeclaredType)
			if err != nil {
				t.Fatalf("%T: %v", f, err)
			}
			d := parsedAs(t, f, text)
			return d.Find(name) != nil && d.Find(name) == d.Root().Get("top").Get(key)
		}, seeded(300))
		if err != nil {
			t.Errorf("%T: %v", f, err)
		}
	}
}

func TestReachSaysWhyNot(t *testing.T) {
	const (
		server = "<server id='1'>\n<tmp/>\n<log><level/></log>\n<h/><h/></server>"
		hadoop = "<configuration><property name='a' value='1'/><property name='b' value='2'/></configuration>"
	)
	for _, c := range []struct {
		format           param.Format
		text, name, want string
	}{
		{YAML{}, "a: [1]", "a", ""},
		{YAML{}, "a: [1]", "b.0.c", ""},
		{YAML{}, "a: [1]", "a.0.b", "line 1: parameter \"a.0.b\": a is a list"},
		{YAML{}, "a: []", "a.0", "a is a list"},
		{YAML{}, "", "x.a[0].b", "name x.a as a whole"},
		{YAML{}, "a[0]: 1", "a[0]", ""},
		{JSON{}, "{}", "a..b", "a part of the name is empty"},
		{JSON{}, "{}", "", "a part of the name is empty"},
		{TOML{}, "", `a."b`, "a quote is not closed"},
		{TOML{}, "", `a."\q"`, `\q is not a valid escape`},
		{HCL{}, "a = x", "a/b", "HCL 2 cannot spell"},
		{HCL{}, "a = 1", "a/b", "quote it in the name if the file is HCL 1"},
		{HCL{}, "a = 1,", "a/b", ""},
		{HCL{}, "s \"a\" {}", "s.0.p", "cannot lead into a list"},
		{XML{}, server, "tmp", "did you mean server.tmp?"},
		{XML{}, server, "client.tmp", "did you mean server.tmp?"},
		{XML{}, server, "level", "did you mean server.log.level?"},
		{XML{}, server, "server.h.x", "line 4: parameter \"server.h.x\": server.h is a list"},
		{XML{}, server, "server.tmp.0", "name server.tmp as a whole"},
		{XML{}, server, "server.id.x", "server.@id is text"},
		{XML{}, server, "server.a b", "not the name of an XML element"},
		{XML{}, server, "server.absent.@x", ""},
		{XML{}, hadoop, "dfs.absent", ""},
		{XML{}, hadoop, "dfs..absent", "a part of the name is empty"},
		{XML{}, hadoop, "configuration.property[0].value", "cannot lead into a list"},
		{XML{}, hadoop, "configuration.property.value", `as in property."a".value`},
	} {
		err := parsedAs(t, c.format, c.text).(interface{ Reach(string) error }).Reach(c.name)
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q in %q: got %v, want %q", c.name, c.text, err, c.want)
		}
	}
}
