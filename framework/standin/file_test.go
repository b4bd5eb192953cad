package standin_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/standin"
)

func fromText(t *testing.T, text string) (framework.Option, error) {
	path := filepath.Join(t.TempDir(), "standins.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return standin.FromFile(path)
}

func TestAFileAnswersEveryKindOfCall(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	clean, err := os.ReadFile("testdata/standins.yaml")
	g.Expect(err).NotTo(HaveOccurred())
	standIns, err := fromText(t, strings.ReplaceAll("\ufeff---\n---\n"+string(clean)+"---\n", "\n", "\r\n"))
	g.Expect(err).NotTo(HaveOccurred())
	trial := env.Trial(t, standIns)
	framework.Apply(trial, database(2))
	pod := podOf(t, trial, "db-1")
	ip := pod.Status.PodIP
	g.Expect(pod.Labels).To(HaveKeyWithValue("role", "follower"))
	g.Expect(pod.Annotations).To(HaveKeyWithValue("example.com/version", "1.10"))

	g.Expect(trial.HTTPClient().Get("http://" + ip + ":8080/status?verbose")).To( //nolint:bodyclose // the matcher closes it
		And(HaveHTTPBody(`{"name": "db-1", "leader": false}`), HaveHTTPHeaderWithValue("Content-Type", "application/json")))
	g.Expect(trial.HTTPClient().Get("http://" + ip + ":8080/backups/a/b")).To( //nolint:bodyclose // the matcher closes it
		And(HaveHTTPStatus(503), HaveHTTPBody("busy"), HaveHTTPHeaderWithValue("Retry-After", "5")))
	g.Expect(trial.HTTPClient().Post("http://"+ip+":8080/backups/a", "", nil)).To(And(HaveHTTPStatus(404), HaveHTTPBody(ContainSubstring("has no reply")))) //nolint:bodyclose // the matcher closes it

	conn, err := trial.Dial(t.Context(), "tcp", ip+":6379")
	g.Expect(err).NotTo(HaveOccurred())
	defer conn.Close()
	g.Expect(io.ReadAll(conn)).To(BeEquivalentTo("+READY " + ip + "\r\n"))

	stdout, _, err := execIn(t.Context(), trial.RESTConfig(), spdy, pod, "", "cli", "-p", "6379", "ping")
	g.Expect(stdout, err).To(Equal("PONG"))
	_, stderr, err := execIn(t.Context(), trial.RESTConfig(), spdy, pod, "", "cli", "info")
	g.Expect(stderr).To(Equal("unknown command"))
	g.Expect(err).To(MatchError(ContainSubstring("exit code 2")))
	for _, protocol := range []string{spdy, webSocket} {
		_, _, err = execIn(t.Context(), trial.RESTConfig(), protocol, pod, "", "ls")
		g.Expect(err).To(MatchError(ContainSubstring("pod db-1 has no stand-in for that command")))
	}
}

func TestAFileRunsAProgram(t *testing.T) {
	t.Parallel()
	standIns, err := fromText(t, "standIns: [{selector: app=db, program: {path: "+self(t)+", container: main, args: ['{{ .status.podIP }}:8080']}}]")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	trial := env.Trial(t, standIns, framework.WithObjects(greeting, service("db")))
	framework.Apply(trial, stores(1, "nonsense"))
	trial.Settle()
	wantText(t, answer(trial, "db"), "hello from db-0")
}

func TestATemplateThatFailsNamesItsLine(t *testing.T) {
	t.Parallel()
	standIns, err := fromText(t, "standIns:\n- selector: app=db\n  labels: {role: '{{ .metadata.title }}'}")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	wantText(t, outcomeOf(env, runDatabase, standIns).failure, "standins.yaml:2 has failed for pod db-0", `no entry for key "title"`)
}

func TestABrokenFileIsRefusedWithItsLine(t *testing.T) {
	t.Parallel()
	const entry = "standIns:\n- selector: app=db\n  "
	for text, want := range map[string]string{
		"":                                  "standins.yaml: it has no stand-ins",
		"- selector: app=db":                "yaml:1: the stand-ins must be a list under the key standIns",
		"standins: []":                      `yaml:1: the file has no field "standins", only standIns; did you mean standIns?`,
		"standIns: {selector: a}":           "yaml:1: standIns is a mapping, and must be a list",
		"standIns:\n- 7":                    "yaml:2: a stand-in is",
		"standIns:\n- tcp: {port: 1}":       "yaml:2: a stand-in needs a selector",
		"standIns:\n- [":                    "standins.yaml:",
		"standIns:\n- selector: {app: db}":  "yaml:2: selector is a mapping, and must be text",
		entry:                               "yaml:2: a stand-in needs one of tcp",
		entry + "htpp: {}":                  "yaml:3: a stand-in has no field \"htpp\"",
		entry + "tcp: 6379":                 "yaml:3: tcp is",
		entry + "tcp: {}":                   "yaml:3: tcp needs a port",
		entry + "tcp: {port: web}":          "yaml:3: tcp.port must be a number from 1 to 65535",
		entry + "tcp: {port: 1, port: 2}":   "yaml:3:",
		entry + "http: {port: 1, path: a}":  "yaml:3: http.path must start with /",
		entry + "http: {port: 1, body: {}}": "yaml:3: body is a mapping, and must be text; put it in quotes",
		entry + "exec: {stdout: '{{ x }}'}": `yaml:3: template: stdout:1: function "x" not defined`,
		entry + "exec: {exitCode: 256}":     "yaml:3: exec.exitCode must be a number from 0 to 255",
		entry + "labels: {a b: c}":          `yaml:3: labels cannot have the key "a b"`,
		entry + "program: {path: ./absent}": "/absent",
		entry + "program: {args: a}":        "yaml:3: program.args is",

		"standIns:\n- {selector: a b, tcp: {port: 1}}": `yaml:2: "a b" is no label selector`,
	} {
		if _, err := fromText(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
