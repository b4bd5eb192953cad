package tree

import (
	"math/rand"
	"strings"
	"testing"
	"testing/quick"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

func randomInlineTable(r *rand.Rand, depth int) string {
	gap := func() string { return oneOf(r, "", " ", " ", "\n  ", " # c,}\n") }
	var members []string
	for _, i := range r.Perm(5)[:r.Intn(5)] {
		value := oneOf(r, "1", "'#,}'", "[\n1,\n]")
		if depth > 0 && r.Intn(3) == 0 {
			value = randomInlineTable(r, depth-1)
		}
		members = append(members, gap()+[]string{"a", `"b"`, "c.a", "c . b", "c.c.a"}[i]+oneOf(r, "=", " = ")+value+gap())
	}
	if len(members) > 0 && r.Intn(4) == 0 {
		members = append(members, gap())
	}
	return "{" + strings.Join(members, ",") + "}"
}

func TestEditedInlineTablesSayWhatWasEdited(t *testing.T) {
	err := quick.Check(func(seed int64) bool {
		r := rand.New(rand.NewSource(seed))
		base, value := "t = "+randomInlineTable(r, 2)+oneOf(r, "", " # c\n"), "v"
		overlay := "t = " + randomInlineTable(r, 2)
		var updates []param.Update
		for range 1 + r.Intn(4) {
			name := "t" + oneOf(r, ".a", ".b", ".c", ".c") + oneOf(r, "", ".a", ".b", ".c", ".c.a")
			updates = append(updates, param.Update{Name: name, Value: []*string{nil, &value}[r.Intn(2)]})
		}
		for _, edit := range []func(param.Document) (string, error){
			func(d param.Document) (string, error) { return d.Merge(parsedAs(t, TOML{}, overlay), false) },
			func(d param.Document) (string, error) { return d.Update(updates, noDeclaredType) },
		} {
			d := parsedAs(t, TOML{}, base)
			text, err := edit(d)
			if err != nil && strings.Contains(err.Error(), "is a list") {
				continue
			}
			if !param.Equal(d.Root(), parsedAs(t, TOML{}, text).Root()) {
				t.Fatalf("%q with %q or %v: got %q, %v", base, overlay, updates, text, err)
			}
		}
		return true
	}, seeded(3000))
	if err != nil {
		t.Error(err)
	}
}
