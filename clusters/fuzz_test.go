package clusters_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/internal/assign"
)

var typos = flag.Int("typos", 200, "how many mistyped files to try")

// survives demands that a text is either refused, or written again with the same meaning.
func survives(t *testing.T, text string) {
	c := clusters.New("fuzz")
	err := clusters.Loader{}.Load(c, clusters.Source{Name: "f.yaml", Reader: strings.NewReader(text)})
	assign.Config(c, c)
	for _, f := range c.Findings() {
		c.Position(f.Path)
	}
	if err != nil {
		return
	}
	written := marshal(t, c)
	again := &clusters.Config{Hardware: c.Hardware, MadeUp: c.MadeUp}
	if err := (clusters.Loader{}).Load(again, clusters.Source{Name: "f.yaml", Reader: strings.NewReader(written)}); err != nil {
		t.Fatalf("%v\n%s", err, written)
	}
	if diff := cmp.Diff(c, again, ignoreOrigin, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("%s\n%s", diff, written)
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(sample(f, "cluster.yaml"))
	f.Add(sample(f, "extras.yaml"))
	f.Add("a: &a {b: [1, ~]} # c\nkind: ConfigMap\napiVersion: v1\ndata: {<<: {x: y}, z: 1.10}\nc: *a\n")
	f.Fuzz(survives)
}

var word = regexp.MustCompile(`[^\s:]+`)

// mistype puts YAML's own syntax in the place of words, which random bytes seldom do.
func mistype(random *rand.Rand, text string) string {
	pieces := []string{
		"", "~", "null", "[]", "{}", "[~]", "[{}]", "{a: }", "- ", "-1", "0x1F", "1e3", ".inf", "2026-01-02", "yes", `""`, `"\n x"`, "|\n", ">+\n", "&a ", "*a",
		"<<", "? ", ": ", "# c", "\n", "\n# c\n", "!!binary AA==", "!!str ", "!!int x", "!!map ", "!x ", "name", "kind", "Kind", "metadata", "List", "items", "\u2028", "\n---\n",
	}
	for range 1 + random.IntN(3) {
		words := word.FindAllStringIndex(text, -1)
		at := words[random.IntN(len(words))]
		text = text[:at[0]] + pieces[random.IntN(len(pieces))] + text[at[min(random.IntN(4), 1)]:]
	}
	return text
}

func TestMistypedFiles(t *testing.T) {
	documents := strings.Split(sample(t, "cluster.yaml")+"---\n"+sample(t, "extras.yaml"), "---\n")
	random := rand.New(rand.NewPCG(1, 1))
	for range *typos {
		text := mistype(random, documents[random.IntN(len(documents))])
		if !t.Run("", func(t *testing.T) { survives(t, text) }) {
			t.Log(text)
		}
	}
}

func TestAMistypedFleetShowsNoSecret(t *testing.T) {
	clean := cluster("a") + cluster("b") + parts("") + rufio("bmc-cp-1", "10.20.1.1", "shared") + login("shared") + sample(t, "exports/hardware.yaml")
	random := rand.New(rand.NewPCG(1, 1))
	for range *typos / 2 {
		text := mistype(random, clean)
		fleet, _ := clusters.Loader{}.LoadFleet(source("f.yaml", text))
		for _, c := range fleet {
			if found := fmt.Sprint(c.Findings()); strings.Contains(found, "hush") || strings.Contains(found, "aHVzaC1") {
				t.Fatalf("%s\n%s", found, text)
			}
			marshal(t, c)
		}
	}
}
