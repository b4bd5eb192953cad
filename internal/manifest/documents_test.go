package manifest_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"github.com/seatrial/seatrial/internal/manifest"
)

// readFile returns each object as its place and kind, such as "m.yaml:3 Role".
func readFile(t *testing.T, content string) ([]string, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	NewWithT(t).Expect(os.WriteFile("m.yaml", []byte(content), 0o600)).To(Succeed())
	objects, err := manifest.ReadFile("m.yaml")
	var found []string
	for _, o := range objects {
		found = append(found, o.Place+" "+o.Kind)
	}
	return found, err
}

func TestAFileGivesTheSameObjectsHoweverItWasSaved(t *testing.T) {
	const plain = "kind: Role\n---\nkind: Secret\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	for name, content := range map[string]string{
		"plain":                plain,
		"CRLF and a BOM":       "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"),
		"CR":                   strings.ReplaceAll(plain, "\n", "\r"),
		"UTF-16":               utf16,
		"joined with cat":      "\ufeffkind: Role\n\ufeff---\nkind: Secret\n",
		"empty documents":      plain + "---\n---\n# nothing\n",
		"a kustomize patch":    plain + "---\n- {op: remove, path: /spec}\n",
		"a merge key":          "kind: Role\n---\n{a: &a {kind: Secret}, <<: *a}\n",
		"a List":               "{kind: List, items: [{kind: Role},\n\n {kind: List, items: [{kind: Secret}]}]}",
		"JSON with a slash":    `{"kind": "List", "items": [{"kind": "Role"},` + "\n\n" + `{"kind": "Secret", "a": "\/ \\/"}]}`,
		"a stream of JSON":     "{\"kind\": \"Role\"\n}\n{\"kind\": \"Secret\"}\n",
		"JSON with surrogates": "{\"kind\": \"List\", \"items\": [{\"kind\": \"Role\"},\n\n{\"kind\": \"Secret\", \"a\": \"\\ud83d\\ude00\"}]}",
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(readFile(t, content)).To(Equal([]string{"m.yaml:1 Role", "m.yaml:3 Secret"}))
		})
	}
}

func TestADirectiveBelongsToTheDocumentBelowIt(t *testing.T) {
	NewWithT(t).Expect(readFile(t, "kind: Role\n...\n\n%YAML 1.1\n---\nkind: Secret\n")).To(Equal([]string{"m.yaml:1 Role", "m.yaml:6 Secret"}))
}

func TestProblemsNameFileAndLine(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%sx]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
	}
	for name, test := range map[string]struct{ second, want string }{
		"a tab":              {"kind: Role\nrules:\n\t- a\n", `^m.yaml:5: the YAML does not parse.*not tabs`},
		"a repeated key":     {"kind: Role\nrules: []\nrules: []\n", `(?s)^m.yaml:3: .*line 5: .*already defined at line 4`},
		"no separator":       {"kind: Role\nmetadata: {}\nkind: Role\nmetadata: {}\n", `^m.yaml:5: this document has a second kind`},
		"a List of nothing":  {"kind: List\n", `^m.yaml:3: the List has no items`},
		"aliases of aliases": {bomb, `^m.yaml:8: with its aliases expanded`},
		"zero bytes":         {"\x00", `^m.yaml: the file is not text`},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := readFile(t, "kind: Secret\n---\n"+test.second)
			NewWithT(t).Expect(err).To(MatchError(MatchRegexp(test.want)))
		})
	}
}

func TestAGeneratedFileMayExceedTheLimitsOfAConfig(t *testing.T) {
	if testing.Short() {
		t.Skip("files of this size are slow to read under the race detector")
	}
	g := NewWithT(t)
	for _, rest := range []string{"a: [" + strings.Repeat("a,", 600_001) + "]", "a: " + strings.Repeat("a", 8<<20)} {
		content := "kind: CustomResourceDefinition\n" + rest
		g.Expect(readFile(t, content)).To(HaveLen(1))

		var classes []manifest.Class
		config := manifest.Reader{Report: func(p manifest.Problem) { classes = append(classes, p.Class) }}
		for range config.Documents(content) {
			t.Error("a config of that size was read")
		}
		g.Expect(classes).To(ConsistOf(manifest.Limit))
	}
}

func TestReadStaysInItsDirectory(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	g.Expect(os.Mkdir(filepath.Join(dir, "patches"), 0o700)).To(Succeed())
	for _, name := range []string{"a.YML", "notes.txt", "patches/b.yaml"} {
		g.Expect(os.WriteFile(filepath.Join(dir, name), []byte("kind: Role"), 0o600)).To(Succeed())
	}
	g.Expect(manifest.Read(dir, "Role")).To(ConsistOf(HaveField("Place", filepath.Join(dir, "a.YML:1"))))
	g.Expect(manifest.FilesBelow(dir)).To(HaveLen(2))
}
