package tree

import (
	"math/rand"
	"strings"
	"testing"
	"testing/quick"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

func TestAChangedValueLeavesEveryLineEndingAlone(t *testing.T) {
	for f, text := range map[param.Format]string{
		YAML{}: "# c\nr:\n  a: old\n\n  b: [1,\n    2]\n  z: old",
		JSON{}: "{\n \"r\": {\n  \"a\": \"old\",\n\n  \"z\": \"old\"}}",
		TOML{}: "# c\n[r]\na = \"old\"\n\nb = '''\nx\n'''\nz = \"old\"",
		HCL{}:  "# c\nr {\n  a = \"old\"\n\n  b = <<E\nx\nE\n  z = \"old\"\n}",
		XML{}:  "<!-- c -->\n<r>\n  <a>old</a>\n\n  <z\n>old</z>\n</r>",
	} {
		err := quick.Check(func(seed int64) bool {
			r, value := rand.New(rand.NewSource(seed)), "new"
			base := oneOf(r, "", "\ufeff")
			for line := range strings.Lines(text + oneOf(r, "", "\n")) {
				base += strings.ReplaceAll(line, "\n", oneOf(r, "\n", "\r\n"))
			}
			got, err := parsedAs(t, f, base).Update([]param.Update{{Name: "r.a", Value: &value}, {Name: "r.z", Value: &value}}, noDeclaredType)
			if want := strings.ReplaceAll(base, "old", value); got != want {
				t.Fatalf("got %q, %v; want %q", got, err, want)
			}
			return true
		}, seeded(50))
		if err != nil {
			t.Error(err)
		}
	}
}
