package tree_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
	"github.com/seatrial/seatrial/clusters/render/configfile/internal/tree"
)

func updateYAML(t *testing.T, text, name, value string) (string, error) {
	t.Helper()
	doc, err := tree.YAML{}.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return doc.Update([]param.Update{{Name: name, Value: &value}}, func([]string) string { return "" })
}

func TestYAMLEditsThatCannotBeWritten(t *testing.T) {
	var aliases strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&aliases, "k%d: *x\n", i)
	}
	for name, c := range map[string]struct{ text, value, want string }{
		"a line separator between entries": {"z: 1\na:\n  b: 1\u2028c: 2\n", "x", "line 3: U+0085, U+2028 or U+2029 ends a line"},
		"a number that YAML reads as text": {"z: 1\na: [1]\n", "[1e999]", `parameter "a": the edited file would give it another value`},
		"a long comment behind many aliases": {
			"a: &x\n  #" + strings.Repeat("c", 100_000) + "\n  b: 1\n" + aliases.String(), "x", "would add more than 64 MiB",
		},
	} {
		t.Run(name, func(t *testing.T) {
			if text, err := updateYAML(t, c.text, "a", c.value); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %.100q, %v; want the error %q", text, err, c.want)
			}
		})
	}
}

func TestYAMLLongKeysAreExplicit(t *testing.T) {
	key := strings.Repeat("k", 2000)
	for text, want := range map[string]string{
		"a: 1\n":   "a: 1\n? " + key + "\n: x\n",
		"{a: 1}\n": "{a: 1, ? " + key + ": x}\n",
	} {
		if got, err := updateYAML(t, text, key, "x"); got != want {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}
