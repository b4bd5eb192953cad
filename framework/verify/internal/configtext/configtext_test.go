package configtext_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/framework/verify/internal/configtext"
)

func TestAnEntryGoesByItsKeyAndWhatItIsIn(t *testing.T) {
	for file, c := range map[string]struct{ text, key, line string }{
		"my.cnf":      {"[client]\nport=1\n[mysqld]\nport = 2\n", "mysqld.port", "port = 2"},
		"config.yaml": {"server:\n  tls:\n    enabled: true\n  port: 2\n", "server.port", "port: 2"},
		"redis.conf":  {"# made by the operator\nmaxmemory 2gb\n", "maxmemory", "maxmemory 2gb"},
		"app.json":    {`{"server": {"ports": [{"http": 2}]}}`, "server.ports.0.http", "2"},
		"app.env":     {"export PORT=2", "PORT", "export PORT=2"},
		"site.xml":    {"<server>\n  <port>2</port>\n</server>\n", "server.port", "<port>2</port>"},
	} {
		for _, text := range []string{c.text, strings.ReplaceAll(c.text, "\n", "\r\n"), "\ufeff" + c.text} {
			NewWithT(t).Expect(configtext.Split(file, text, false)).To(HaveKeyWithValue(c.key, ConsistOf(c.line)), "%s: %q", file, text)
		}
	}
}

func TestASecretNeverBecomesAKey(t *testing.T) {
	g := NewWithT(t)
	g.Expect(configtext.Split("password", "correct horse", true)).To(BeNil())
	g.Expect(configtext.Split("keys", "c2VjcmV0=\nc2VjcmV0Mg==\ncorrect horse\nuser:hunter2\n", true)).To(And(HaveLen(1), HaveKey("")))
	g.Expect(configtext.Split("password", "hunter=2\n", true)).To(BeNil())
}
