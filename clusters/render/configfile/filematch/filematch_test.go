package filematch_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	"github.com/seatrial/seatrial/clusters/render/configfile/filematch"
)

const (
	ini   = "top=1\n[mysqld]\nskip-name-resolve\nmode = 'a b' # c\nbinlog-do-db=x\nbinlog-do-db=y\nlog=ON\n[a.b]\nc.d=2\n"
	redis = "SAVE 900  1\nsave 60 5\nuser bob on\nrequirepass \"\"\n"
	yaml  = "net:\n  port: 27017\n  ips: [a, b]\n  tls: null\na.b: {c: \"10\"}\nratio: 0.5\nok: true\n"
	hcl   = "listener \"tcp\" {\n  port = 80\n  host = var.host\n}\n"
	xml   = `<c><s id="7">007</s><n>a&amp;b</n><n>c</n></c>`
)

func TestMatches(t *testing.T) {
	type constructor = func(string, any) types.GomegaMatcher
	for _, c := range []struct {
		matcher     constructor
		text, name  string
		same, other any
	}{
		{filematch.INI, ini, "top", 1, 2},
		{filematch.INI, ini, "mysqld.skip_name_resolve", true, ""},
		{filematch.INI, ini, "mysqld.mode", "a b", "'a b'"},
		{filematch.INI, ini, "mysqld.mode", HavePrefix("a"), HavePrefix("b")},
		{filematch.INI, ini, "mysqld.mode", []string{"a b"}, []string{}},
		{filematch.INI, ini, "mysqld.binlog-do-db", []string{"x", "y"}, "y"},
		{filematch.INI, ini, "mysqld.binlog-do-db", ContainElement("x"), ContainElement("z")},
		{filematch.INI, ini, "mysqld.log", true, false},
		{filematch.INI, ini, "a.b.c.d", 2.0, 2.5},
		{filematch.INI, "[mysqld]\nport=1\n[server]\nloose-PORT=2\n", "mysqld.port", 2, 1},
		{filematch.INI, "[mysqld]\nport=1\nport=2\n", "mysqld.port", []int{1, 2}, []int{2}},
		{filematch.INI, "[mysqld]\nskip-log-bin\n", "mysqld.log_bin", false, true},
		{filematch.INI, "[mysqld]\nskip-log-bin\n", "mysqld.skip-log-bin", true, false},
		{filematch.INI, "[mysqld]\nskip-log-bin\nlog-bin=b\n", "mysqld.skip-log-bin", false, true},
		{filematch.PostgreSQL, "work_mem = 1\nWork_Mem '4MB' # c\n", "work_mem", "4MB", "1"},
		{filematch.PostgreSQL, "work_mem = 4MB\n", "work_mem", 4096, 4},
		{filematch.PostgreSQL, "random_page_cost = 1.1\n", "random_page_cost", 1.1, 1},
		{filematch.PostgreSQL, "fsync = f\n", "fsync", false, true},
		{filematch.PHPINI, "[a]\nexpose_php = On\n[b]\nexpose_php = None\n", "expose_php", false, "None"},
		{filematch.PHPINI, "memory_limit = 1K ; c\n", "memory_limit", 1024, 1},
		{filematch.PHPINI, "error_reporting = E_ALL & ~8\n", "error_reporting", "E_ALL & ~8", "E_ALL"},
		{filematch.Redis, "sentinel monitor shop h 1 2\n", "sentinel monitor shop", "h 1 2", "shop h 1 2"},
		{filematch.Redis, "sentinel monitor shop h 1 2\n", "sentinel", "monitor shop h 1 2", "h 1 2"},
		{filematch.Redis, "maxmemory 1m\n", "maxmemory", 1_000_000, 1 << 20},
		{filematch.INI, "[mysqld]\nkey_buffer_size=1M\n", "mysqld.key_buffer_size", 1 << 20, 1},
		{filematch.INI, "[client]\nport=1\n[client-server]\nport=2\n", "client.port", 2, 1},
		{filematch.INI, "[paths]\ndata=C:\\temp#1 ; c\n", "paths.data", `C:\temp#1`, "C:\temp"},
		{filematch.Redis, "slave-read-only no\nreplica-read-only yes\n", "slave-read-only", true, "no"},
		{filematch.Properties, "a.b : x\\\n  y\n", "a.b", "xy", "x"},
		{filematch.Dotenv, "\ufeffexport A=\"$B\" # c\r\n", "A", "$B", ""},
		{filematch.Redis, redis, "save", []string{"900 1", "60 5"}, []string{"60 5", "900 1"}},
		{filematch.Redis, redis, "user bob", "on", "off"},
		{filematch.Redis, redis, "requirepass", "", nil},
		{filematch.YAML, yaml, "net.port", 27017, uint(1)},
		{filematch.YAML, yaml, "net.port", "27017", "1"},
		{filematch.YAML, yaml, "net.port", BeNumerically(">", 1024), BeZero()},
		{filematch.YAML, yaml, "net.tls", nil, ""},
		{filematch.YAML, yaml, "a.b.c", "10", 10},
		{filematch.YAML, yaml, "a.b", map[string]any{"c": HaveLen(2)}, map[string]any{"d": "10"}},
		{filematch.YAML, yaml, "net.ips", []any{"a", Equal("b")}, []string{"a"}},
		{filematch.YAML, yaml, "ratio", float32(0.5), 0},
		{filematch.YAML, yaml, "ok", true, 1},
		{filematch.JSON, `{"id": 9007199254740993}`, "id", 9007199254740993, 9007199254740992},
		{filematch.TOML, "[a]\nsize = 1_000\n", "a.size", 1000, 1},
		{filematch.TOML, "day = 2024-01-02\n", "day", "2024-01-02", "2024"},
		{filematch.HCL, hcl, "listener.tcp.port", 80, 81},
		{filematch.HCL, hcl, "listener.tcp.host", "var.host", "host"},
		{filematch.XML, xml, "c.s", "007", "7"},
		{filematch.XML, xml, "c.s.@id", 7, 8},
		{filematch.XML, xml, "c.n", []string{"a&b", "c"}, "c"},
	} {
		t.Run(c.name, func(t *testing.T) {
			g := NewWithT(t)
			g.Expect(c.text).To(c.matcher(c.name, c.same))
			g.Expect([]byte(c.text)).NotTo(c.matcher(c.name, c.other))
			g.Expect(c.text).NotTo(c.matcher(c.name+"x", c.same))
		})
	}
}

func TestMessages(t *testing.T) {
	for got, want := range map[string]string{
		filematch.YAML("a.b.c", 10).FailureMessage(yaml):                           `parameter "a.b.c" (line 5) is "10", want 10`,
		filematch.INI("mysqld.binlog-do-db", "y").FailureMessage(ini):              `parameter "mysqld.binlog-do-db" (line 5) is ["x", "y"], want "y"`,
		filematch.INI("mysqld.skip-name-resolve", "").FailureMessage(ini):          `parameter "mysqld.skip-name-resolve" (line 3) is set without a value, want ""`,
		filematch.YAML("port", 1).FailureMessage(yaml):                             `there is no parameter "port"; did you mean "net.port"?`,
		filematch.Redis("dir", 1).FailureMessage(redis):                            `there is no parameter "dir"; the file has "SAVE", "user bob", "requirepass"`,
		filematch.JSON("a", 1).FailureMessage("{}"):                                `there is no parameter "a"; the file has none`,
		filematch.YAML("ok", true).NegatedFailureMessage(yaml):                     `parameter "ok" (line 7) is true, which it should not be`,
		filematch.YAML("ok", BeFalse()).FailureMessage(yaml):                       "parameter \"ok\" (line 7):\nExpected\n    <bool>: true\nto be false",
		filematch.YAML("ratio", BeNumerically("<", 1)).NegatedFailureMessage(yaml): "parameter \"ratio\" (line 6):\nExpected\n    <float64>: 0.5\nnot to be <\n    <int>: 1",
	} {
		if got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestErrors(t *testing.T) {
	for _, c := range []struct {
		matcher types.GomegaMatcher
		actual  any
		want    string
	}{
		{filematch.INI("a", 1), "a=1\n[b\n", "does not parse as ini: line 2"},
		{filematch.INI("a", 1), 5, "not int"},
		{filematch.INI("a", struct{}{}), "a=1", "cannot be compared with a struct {}"},
		{filematch.INI("a", BeNumerically(">", 0)), "a=1", `parameter "a" (line 1)`},
	} {
		if _, err := c.matcher.Match(c.actual); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want an error with %q", err, c.want)
		}
	}
}
