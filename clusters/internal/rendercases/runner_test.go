package rendercases

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func directory(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func runOne(t *testing.T, body string) error {
	t.Helper()
	cases, err := Load(directory(t, map[string]string{"any": "cases:\n- {name: one, " + body + "}"}))
	if err != nil {
		t.Fatal(err)
	}
	return cases[0].Run(t.Context(), server(t))
}

// Each case passes as it is written, and must fail with the given words after each single edit.
func TestWrongCasesFail(t *testing.T) {
	type edit struct{ old, new, want string }
	for body, edits := range map[string][]edit{
		`inputs: {base: {spec: {template: {spec: {containers: [{name: a}]}}}}, override: {spec: {replicas: 0, template: {spec: {containers: [{name: b}]}}}}},
		expected: {result: {metadata: {labels: {}}, spec: {template: {spec: {containers: [{name: a}, {name: b}]}}, replicas: 0}}}`: {
			{", replicas: 0}}}", "}}}", "result (-expected +got)"},
			{"[{name: a}, {name: b}]", "[{name: b}, {name: a}]", "result (-expected +got)"},
			{"[{name: b}]", "[{name: b}, {name: b}]", "unexpected error"},
			{"[{name: b}]", "[{name: b, imag: x}]", `unknown field "inputs.override.spec.template.spec.containers[0].imag"`},
			{"labels", "Labels", "unknown field"},
			{"expected: {", "expected: {error: selector, ", "both a result and an error"},
			{"expected:", "expect:", `unknown field "expect"`},
			{"inputs:", "name: two, inputs:", "already defined"},
		},
		`inputs: {override: {spec: {selector: {matchLabels: {a: b}}}}}, expected: {error: selector}`: {
			{"error: selector", "error: duplicate", "expected the error duplicate, got: "},
			{"error: selector", "error: selektor", "is none of [duplicate selector]"},
			{"{a: b}", "{}", "expected the error selector, got none"},
			{"error: selector", "", "expects nothing"},
			{"override", "patch", "fit none of the four formats"},
		},
		`inputs: {replicas: 2, workloads: [{name: a, resources: [{container: c, limits: {cpu: 0.5}}]}], manifests: [{kind: Deployment, metadata: {name: a}, spec: {template: {spec: {containers: [{name: c}]}}}}]},
		expected: {manifests: [{kind: Deployment, metadata: {name: a}, spec: {replicas: 2, template: {spec: {containers: [{name: c, resources: {limits: {cpu: "0.5"}}}]}}}}]}`: {
			{"spec: {replicas: 2", "spec: {replicas: 3", "manifests (-expected +got)"},
			{"spec: {replicas: 2", `spec: {replicas: "2"`, "manifests (-expected +got)"},
			{`"0.5"`, "501m", "manifests (-expected +got)"},
			{"container: c", "contaner: c", "unknown field"},
		},
		`inputs: {constraint: {format: json}, base: {a: '{"n": 9007199254740993, "f": 1.0}', b: '{}'}, previous: {}},
		expected: {files: {b: "{}"}, parsed: {a: {n: 9007199254740993, f: 1.0}}, contains: {a: ['"n"', '"f"']}, action: restart}`: {
			{"{n: 9007199254740993", "{n: 9007199254740992", "parsed: a"},
			{"f: 1.0}}", "f: 1}}", "parsed: a"},
			{"f: 1.0}}", `f: "1.0"}}`, "parsed: a"},
			{`b: "{}"`, `b: "{ }"`, "files: b"},
			{`b: "{}"`, "", "file names"},
			{`['"n"', '"f"']`, `['"f"', '"n"']`, "missing or out of order"},
			{`['"n"', '"f"']`, "[]", "expects nothing"},
			{"restart", "reload", "action"},
			{"format", "fromat", "unknown field"},
		},
		`inputs: {cluster: {name: demo, budget: {}}, steps: [{}, {readyReplicas: 3}]},
		expected: {states: [new, existing], configMap: {name: demo-cluster-state}, serviceName: demo, minAvailable: 2,
		lastArgs: [--quota-backend-bytes=1891483648], objects: [{kind: Service, metadata: {name: demo}, spec: {clusterIP: None}}]}`: {
			{"[new, existing]", "[new, new]", "states"},
			{"demo-cluster-state", "demo-state", "configMap.name"},
			{"name: demo-cluster-state", "data: {ETCD_INITIAL_CLUSTER_STATE: existing}", "configMap.data"},
			{"serviceName: demo", "serviceName: other", "serviceName"},
			{"minAvailable: 2", "minAvailable: null", "minAvailable"},
			{"1891483648", "1891483649", "lastArgs"},
			{"clusterIP: None", "clusterIP: null", "Service demo"},
			{"kind: Service", "kind: Secret", "there is no Secret"},
			{"states:", "error: invalid, states:", "got none"},
			{"steps: [{}", "steps: [{replicas: 0}", "step 1: invalid"},
			{"readyReplicas", "ready", "unknown field"},
		},
		`inputs: {cluster: {name: demo}, steps: [{}]}, expected: {states: [new]}`: {
			{"states: [new]", "", "expects nothing"},
			{"steps: [{}]", "steps: []", "no steps"},
		},
	} {
		body = strings.ReplaceAll(body, "\n\t\t", " ")
		if err := runOne(t, body); err != nil {
			t.Errorf("the right case fails: %v", err)
		}
		for _, e := range edits {
			err := runOne(t, strings.Replace(body, e.old, e.new, 1))
			if err == nil || !strings.Contains(err.Error(), e.want) || !strings.HasPrefix(err.Error(), "any:2: ") {
				t.Errorf("with %q for %q: got %v, want an error at any:2 with %q", e.new, e.old, err, e.want)
			}
		}
	}
}

func TestTreeFormatsAreParsed(t *testing.T) {
	for _, c := range []struct{ format, text, value string }{
		{"yaml", `a: &x {b: "1", c: 1e3}\nd: {<<: *x, e: [null, 123456789012345678901234567890]}`, `{a: {b: "1", c: 1000.0}, d: {b: "1", c: 1000.0, e: [null, 123456789012345678901234567890]}}`},
		{"toml", `a = 0x10\nb = 1979-05-27\nc = 1979-05-27T07:32:00Z\nd = inf\n[[e]]\nf = 2.0`, `{a: 16, b: 1979-05-27, c: 1979-05-27T07:32:00Z, d: .inf, e: [{f: 2.0}]}`},
		{"hcl", `a = [1, true]\nb = var.x\nlistener "tcp" {\nport = 80\n}\n`, `{a: [1, true], b: var.x, listener: {tcp: {port: 80}}}`},
		{"xml", `<r v="1"><a>007</a><a k="x">&amp;</a></r>`, `{r: {"@v": "1", a: ["007", {"@k": x, "#text": "&"}]}}`},
	} {
		inputs := `inputs: {constraint: {format: ` + c.format + `}, base: {f: "` + strings.ReplaceAll(c.text, `"`, `\"`) + `"}}`
		if err := runOne(t, inputs+", expected: {parsed: {f: "+c.value+"}}"); err != nil {
			t.Errorf("%s: %v", c.format, err)
		}
		if runOne(t, inputs+", expected: {parsed: {f: {}}}") == nil {
			t.Errorf("%s: a wrong value passes", c.format)
		}
	}
}

func TestDirectoriesThatDoNotLoad(t *testing.T) {
	const good = "cases: [{name: a}]"
	for want, files := range map[string]map[string]string{
		"has no files of cases":                            {".keep": ""},
		"notes.md: not a file of cases":                    {"a.yaml": good, "notes.md": "Some notes."},
		"empty.yaml: not a file of cases":                  {"a.yaml": good, "empty.yaml": "cases: []"},
		"line 2: field tests not found":                    {"a.yaml": good + "\ntests: []"},
		"deep/b.yaml: not a file of cases: yaml: line 1: ": {"deep/b.yaml": "cases: ["},
	} {
		if _, err := Load(directory(t, files)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	if _, err := Load("absent"); err == nil || !strings.Contains(err.Error(), "absent") {
		t.Errorf("got %v for a directory that is not there", err)
	}
}

func TestFilesAsWindowsSavesThem(t *testing.T) {
	cases, err := Load(directory(t, map[string]string{"a.txt": "\ufeff" + strings.ReplaceAll(`cases:
- name: a
  inputs:
    base:
      f: |
        x=1
  expected: {files: {f: "x=1\n"}}
`, "\n", "\r\n")}))
	if err != nil {
		t.Fatal(err)
	}
	if err := cases[0].Run(t.Context(), nil); err != nil {
		t.Error(err)
	}
}
