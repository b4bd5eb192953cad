package filematch_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	"github.com/seatrial/seatrial/clusters/render/configfile/filematch"
)

func TestMessagesHoldNoSecret(t *testing.T) {
	const database = "db:\n  password: LEAK\n  url: postgres://app:LEAK-dsn@db\n  args: [--token, LEAK-arg]\n  env: [{name: DB_PASS, value: LEAK-env}]\n"
	for i, c := range []struct {
		text    string
		matcher types.GomegaMatcher
		want    string
	}{
		{"requirepass LEAK\n", filematch.Redis("requirepass", "LEAK-wanted"), "is [redacted], want [another value]"},
		{"requirepass LEAK\n", Not(filematch.Redis("requirepass", "LEAK")), "is [redacted], which it should not be"},
		{"user bob on >LEAK\n", filematch.Redis("user bob", "off >LEAK-wanted"), `is "on >[redacted]", want "off >[redacted]"`},
		{"sentinel auth-pass shop LEAK\n", filematch.Redis("sentinel auth-pass shop", "LEAK-wanted"), "is [redacted]"},
		{"sentinel auth-pass shop LEAK\n", filematch.Redis("sentinel auth-pass", "shop LEAK-wanted"), "[redacted]"},
		{"sentinel auth-pass shop LEAK\nsentinel sentinel-pass LEAK2\n", filematch.Redis("sentinel", "auth-pass shop LEAK-wanted"), "[redacted]"},
		{"user bob on >LEAK\n", filematch.Redis("user", "bob off >LEAK-wanted"), "[redacted]"},
		{"primaryauth LEAK\n", filematch.Redis("primaryauth", "LEAK-wanted"), "is [redacted]"},
		{"[client]\npassword LEAK\n", filematch.INI("client.password", "x"), "an = must stand between"},
		{"primary_conninfo 'host=a password=LEAK'\n", filematch.PostgreSQL("primary_conninfo", "password=LEAK-wanted"), "password=[redacted]"},
		{"mysqli.default_pw = LEAK\n", filematch.PHPINI("mysqli.default_pw", "LEAK-wanted"), "is [redacted]"},
		{"session.save_path = \"tcp://c?auth=LEAKed2\"\n", filematch.PHPINI("session.save_path", "/tmp"), "auth=[redacted]"},
		{"[client]\nloose-password = LEAK#1\n", filematch.INI("client.password", "LEAK-wanted"), "is [redacted]"},
		{"[client]\npassword = LEAK\n", filematch.INI("client.password", HaveLen(32)), "want a value that satisfies HaveLen"},
		{"[client]\npassword =\n", filematch.INI("client.password", Equal("LEAK-wanted")), `is ""`},
		{"DB_PASS=LEAK\n", filematch.Dotenv("DB_PASS", BeNumerically(">", 1)), "cannot be held against"},
		{database, filematch.YAML("db", BeEmpty()), `"url": "postgres://app:[redacted]@db"`},
		{database, filematch.YAML("db.url", "postgres://app:LEAK-wanted@db"), "want the same with [another value]"},
		{`{"apiKey": "LEAK"}`, filematch.JSON("apiKey", "LEAK-wanted"), "is [redacted]"},
		{"[db]\npassword = 'LEAK'\n", filematch.TOML("db", map[string]any{"password": "LEAK-wanted"}), `{"password": [redacted]}`},
		{`<c><p name="password" value="LEAK"/></c>`, filematch.XML("c.p.@value", "LEAK-wanted"), "is [redacted]"},
		{"token = \"LEAK\"\n", filematch.HCL("token", "LEAK-wanted"), "is [redacted]"},
	} {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			var message string
			NewGomega(func(text string, _ ...int) { message = text }).Expect(c.text).To(c.matcher)
			NewWithT(t).Expect(message).To(And(ContainSubstring(c.want), Not(ContainSubstring("LEAK"))))
		})
	}
}

func TestWrongInputFailsBothWays(t *testing.T) {
	for want, matcher := range map[string]types.GomegaMatcher{
		"the name of the parameter is empty": filematch.YAML("", 1),
		"cannot be compared with a []uint8":  filematch.YAML("net.port", []byte("1")),
		"cannot be compared with a *int":     filematch.YAML("absent", []any{new(1)}),
		"can never equal a int":              filematch.YAML("net.port", Not(Equal(27017))),
	} {
		NewWithT(t).Expect(matcher.Match(yaml)).Error().To(MatchError(ContainSubstring(want)))
	}
}
