package tree

import (
	"math/rand"
	"strings"
	"testing"
	"testing/quick"

	"github.com/seatrial/seatrial/clusters/render/configfile/internal/param"
)

// randomHCL1 returns the items of a body. With tidy, most results are HCL 2 as well.
func randomHCL1(r *rand.Rand, depth int, tidy bool) string {
	text := ""
	for range r.Intn(4) {
		key := oneOf(r, "a", "b", "c", "d-e")
		if !tidy && r.Intn(4) == 0 {
			key = `"` + key + `"`
		}
		if depth > 0 && r.Intn(2) == 0 {
			text += key + oneOf(r, " {", " {", " = {", ` "l" {`) + oneOf(r, "\n", "\n", " ", "", " # c\n") + randomHCL1(r, depth-1, tidy) + "}"
		} else {
			text += key + oneOf(r, " = ", "=") + oneOf(r, "1", "-2.5", "true", `"x\n"`, `"y"`, "[1, [2],]", `"${f("z")}"`, "<<E\nx\nE\n")
		}
		if tidy {
			text += oneOf(r, "\n", "\n\n", " // c\n")
		} else {
			text += oneOf(r, "\n", " ", ",", ", ", ",\n  ", "\n, ", " /* , */, ", ", # ,\n", " # c\n,")
		}
	}
	return text
}

func randomHCLUpdates(r *rand.Rand) []param.Update {
	var updates []param.Update
	for range r.Intn(4) {
		u := param.Update{Name: oneOf(r, "", "", "a.", "b.", "a.l.", "b.c.") + oneOf(r, "a", "b", "c", "d-e")}
		if value := oneOf(r, "7", "false", "x\"y", "[1]"); r.Intn(2) == 0 {
			u.Value = &value
		}
		updates = append(updates, u)
	}
	return updates
}

func TestEditedHCLSaysWhatWasEdited(t *testing.T) {
	err := quick.Check(func(seed int64, tidyBase, tidyOverlay, onlyMissing bool) bool {
		r := rand.New(rand.NewSource(seed))
		base, overlay, updates := randomHCL1(r, 2, tidyBase), randomHCL1(r, 2, tidyOverlay), randomHCLUpdates(r)
		check := func(d param.Document, text string) {
			if changes := param.Diff(d.Root(), parsedAs(t, HCL{}, text).Root()); len(changes) > 0 {
				t.Fatalf("%q with %q or %v: %s is wrong in %q", base, overlay, updates, changes[0].Name, text)
			}
		}
		d := parsedAs(t, HCL{}, base)
		merged, err := d.Merge(parsedAs(t, HCL{}, overlay), onlyMissing)
		if err != nil {
			t.Fatal(err)
		}
		check(d, merged)
		d = parsedAs(t, HCL{}, base)
		if updated, err := d.Update(updates, noDeclaredType); err == nil {
			check(d, updated)
		} else if !strings.Contains(err.Error(), "is a list") && !strings.Contains(err.Error(), "labels of the block") {
			t.Fatalf("%q with %v: %v", base, updates, err)
		}
		return true
	}, seeded(2000))
	if err != nil {
		t.Error(err)
	}
}

// FuzzCommonHCL checks that a file is kept from the HCL 2 parser only if that would read it alike.
func FuzzCommonHCL(f *testing.F) {
	r := rand.New(rand.NewSource(1))
	for range 200 {
		f.Add(randomHCL1(r, 2, true))
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, _, err := param.Open(text); err != nil || strings.ContainsAny(text, "\r\ufeff") {
			return
		}
		text = terminated(text)
		root1, common, _ := readHCL1(text)
		if !common {
			return
		}
		if root2, err := readHCL2(text); err != nil || !param.Equal(root1, root2) {
			t.Fatalf("HCL 2 reads %q in another way: %v", text, err)
		}
	})
}

func TestHCLErrorsComeFromTheVersionThatGotFurther(t *testing.T) {
	for text, want := range map[string]string{
		"a = 1,\nb = \"x\n":                          "line 2: a string is not closed",
		"a = 1,\nb {\nc = 1\n":                       "line 3: the brace on line 2 is not closed",
		"a = 1,\nb = <<E\nx\n":                       "line 2: no line closes the heredoc",
		"a = 1,\nb = 1 /* c\n":                       "line 2: a comment is not closed",
		"a = 1,\nb = \"C:\\data\"\n":                 "line 2: a string has an unknown escape",
		"a = 1,\nb: 2\n":                             "line 2: ':' stands where =, a label or { should",
		"a = 1,\nb = [1 2]\n":                        "line 2: '2' stands where a comma or ] should",
		"a = 1,\nb =":                                "line 2: the file ends where",
		"a = x\nb = 1, c = 2\n":                      "line 2: Unexpected comma",
		`{"a": 1}`:                                   "line 1: the file starts like JSON",
		"a = 1,\nb = " + strings.Repeat("[", 10_000): "line 2: values nest more than",
	} {
		if _, err := (HCL{}).Parse(text); (err == nil) != (want == "") || err != nil && !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}
