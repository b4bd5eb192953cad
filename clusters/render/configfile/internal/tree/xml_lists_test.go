package tree

import (
	"encoding/xml"
	"fmt"
	"maps"
	"math/rand"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/quick"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

var hadoopNames = []string{"dfs", "dfs.a", "dfs.a.max", "dfs.a.value", "fs.s3a.b-1", "name", "x.0"}

func randomHadoopFile(r *rand.Rand) string {
	gap, text := oneOf(r, "", "\n  ", "\n\t<!-- c -->\n\t"), ""
	for range r.Intn(6) {
		text += gap + fmt.Sprintf(oneOf(r,
			"<property><name>%s</name><value>%d</value></property>",
			"<property>\n<value>%[2]d</value>\n<name>\n%[1]s </name><description>d</description></property>",
			"<property><name>%s</name><value><![CDATA[%d]]></value><final>true</final></property>",
			"<property name='%s' value='%d'/>",
			"<property name='%s'><value>%d</value></property>",
		), oneOf(r, hadoopNames...), r.Intn(3))
	}
	return "<configuration>" + text + "</configuration>"
}

// asHadoopReads returns the value of each property: the last, unless an earlier one is final.
func asHadoopReads(t *testing.T, text string) map[string]string {
	t.Helper()
	var file struct {
		Properties []struct {
			Name       string `xml:"name"`
			Value      string `xml:"value"`
			Final      bool   `xml:"final"`
			ShortName  string `xml:"name,attr"`
			ShortValue string `xml:"value,attr"`
		} `xml:"property"`
	}
	if err := xml.Unmarshal([]byte(text), &file); err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	values, final := map[string]string{}, map[string]bool{}
	for _, p := range file.Properties {
		if name := strings.TrimSpace(p.Name) + p.ShortName; !final[name] {
			values[name], final[name] = p.Value+p.ShortValue, p.Final
		}
	}
	return values
}

func TestHadoopReadsWhatWasMergedAndUpdated(t *testing.T) {
	err := quick.Check(func(seed int64, onlyMissing bool) bool {
		r := rand.New(rand.NewSource(seed))
		base, overlay := randomHadoopFile(r), randomHadoopFile(r)
		want := asHadoopReads(t, base)
		for name, value := range asHadoopReads(t, overlay) {
			if want[name] == "" || !onlyMissing {
				want[name] = value
			}
		}
		merged, err := parsedAs(t, XML{}, base).Merge(parsedAs(t, XML{}, overlay), onlyMissing)
		if err != nil {
			t.Fatal(err)
		}
		var updates []param.Update
		for range r.Intn(4) {
			name, value := oneOf(r, hadoopNames...), "<u>"
			u := param.Update{Name: fmt.Sprintf(oneOf(r, "%s", "%q", "configuration.%s", "configuration.property.%q"), name)}
			if delete(want, name); r.Intn(2) == 0 {
				u.Value, want[name] = &value, value
			}
			updates = append(updates, u)
		}
		text, err := parsedAs(t, XML{}, merged).Update(updates, noDeclaredType)
		if err != nil {
			t.Fatal(err)
		}
		d, found := parsedAs(t, XML{}, text), map[string]string{}
		for _, name := range hadoopNames {
			if n := d.Find(name); n != nil {
				found[name] = n.Text
			}
		}
		if got := asHadoopReads(t, text); !maps.Equal(got, want) || !maps.Equal(found, want) {
			t.Fatalf("%s\nwith %s\nand %v\ngives %s\nHadoop reads %v and Find %v, want %v", base, overlay, updates, text, got, found, want)
		}
		return true
	}, seeded(2000))
	if err != nil {
		t.Error(err)
	}
}

func TestFindNamesAMemberOrTheList(t *testing.T) {
	d := parsedAs(t, XML{}, `<configuration>
		<property><name>a.b</name><value>1</value><final>true</final></property>
		<property name="c"/>
	</configuration>`)
	for name, want := range map[string]any{
		"a.b":                              "1",
		"configuration.a.b":                "1",
		`"a.b".final`:                      "true",
		"configuration.property.a.b.value": "1",
		"c":                                "",
		"configuration.property":           []any{map[string]any{"name": "a.b", "value": "1", "final": "true"}, map[string]any{"@name": "c"}},
	} {
		if n := d.Find(name); n == nil || !reflect.DeepEqual(n.Value(), want) {
			t.Errorf("Find(%q) = %+v, want %v", name, n, want)
		}
	}
}

func TestAChangeIsCalledByThePropertysName(t *testing.T) {
	file := func(value string) *param.Node {
		return parsedAs(t, XML{}, "<configuration><property><name>a.b</name>\n<value>"+value+"</value></property></configuration>").Root()
	}
	if got := param.Diff(file("1"), file("2")); len(got) != 1 || got[0].Name != "a.b" || got[0].Line != 2 {
		t.Errorf("got %+v, want a.b on line 2", got)
	}
}

// FuzzKeyedXML checks that edits to keyed lists give a file that parses and has what was set.
func FuzzKeyedXML(f *testing.F) {
	files := []string{
		"<configuration><property><name>a.b</name><value>1</value><final>true</final></property><property name='a.b' value=''/><property/></configuration>",
		"<configuration><x:include href='h'/><property name='c'>t</property><property><value>2</value></property></configuration>",
		"<properties><entry key='a.b'>1</entry><entry key='c'/><entry/></properties>",
		"<c><p><name>a</name><value>1</value></p><p><name>a</name><value><v/></value></p><property name='c'><b/></property></c>",
		"<c><p><name>b</name></p><init-param><param-name>a</param-name></init-param></c>",
		"<settings><servers><server><id>a</id><b>1</b></server></servers></settings>",
	}
	names := []string{"a.b", `"c".final`, "configuration.property.value", "c.p.a", "c.p.b.value", `c.property."d"`, "settings.servers.server.b", "settings.servers.server.z.b"}
	for _, base := range files {
		for i, name := range names {
			f.Add(base, files[i%len(files)], name)
		}
	}
	f.Fuzz(func(t *testing.T, base, overlay, name string) {
		for _, text := range []string{base, overlay} {
			if _, err := (XML{}).Parse(text); err != nil {
				return
			}
		}
		for _, onlyMissing := range []bool{false, true} {
			if text, err := parsedAs(t, XML{}, base).Merge(parsedAs(t, XML{}, overlay), onlyMissing); err == nil {
				d := parsedAs(t, XML{}, text)
				if d.Subject(func(string) bool { return onlyMissing }) == nil || len(param.Diff(d.Root(), d.Root())) > 0 {
					t.Fatalf("%q cannot be judged", text)
				}
			}
		}
		value := "v"
		for _, u := range []param.Update{{Name: name}, {Name: name, Value: &value}} {
			text, err := parsedAs(t, XML{}, base).Update([]param.Update{u}, noDeclaredType)
			if err == nil && parsedAs(t, XML{}, text).Find(name) == nil && u.Value != nil && !mayRename(name) {
				t.Fatalf("%q is not set in %q", name, text)
			}
		}
	})
}

// mayRename reports whether setting name could change the key by which name finds its member.
func mayRename(name string) bool {
	return slices.ContainsFunc([]string{"name", "key", "id", "href"}, func(key string) bool { return strings.Contains(name, key) })
}
