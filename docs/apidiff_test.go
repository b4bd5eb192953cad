package docs_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/internal/tools/api"
)

// releasedModule is a small release, which each case of TestTheAPIJudge edits.
var releasedModule = map[string]string{
	"go.mod":    "module example.com/m\n\ngo 1.26\n",
	"README.md": "Call `shop.Open`, `Pay`, `Audit`, `Price` or `Limit`, and use `WithTax`. Spare is only prose.\n",

	"shop/example_test.go":        "package shop_test\n\nfunc Example() { shop.InExample() }\n",
	"cmd/tool/starter/a_test.go":  "package starter\n\nvar _ = shop.InStarter\n",
	"suites/quickstart/a_test.go": "package quickstart\n\nvar _ = shop.InQuickstart\n",

	"fill/fill.go":              "package fill\n\ntype Filler[T any] struct{}\n",
	"internal/engine/engine.go": "package engine\n\ntype Subject struct{ Name string }\n\ntype Narrow interface{ Settle() }\n",
	"shop/shop.go": `package shop

import (
	"io"

	"example.com/m/fill"
	"example.com/m/internal/engine"
)

const Limit = 3

type Shop struct {
	Till Till
	base
}

type base struct{ Street string }

type Till struct{ Cash int }

func (Till) Count() int { return 0 }

type Payer interface{ Card() string }

type Number interface{ ~int | ~int64 }

type Option func(*options)

type options struct{ Loud bool }

type Check func(*engine.Subject) error

type receipt struct{ Total int }

var _ engine.Narrow

func Open(log io.Writer, opts ...Option) *Shop { return nil }
func Pay(Payer) receipt { return receipt{} }
func Audit() Check { return nil }
func Price[N Number](N) {}
func WithTax() fill.Filler[Till] { panic("") }
func InExample() {}
func InStarter() {}
func InQuickstart() {}
func Spare() {}
`,
}

// writeEditedModule writes releasedModule, with pairs of old and new text replaced in it.
func writeEditedModule(t *testing.T, edits ...string) string {
	t.Helper()
	dir := t.TempDir()
	unused := slices.Collect(slices.Chunk(edits, 2))
	for name, text := range releasedModule {
		unused = slices.DeleteFunc(unused, func(edit []string) bool { return strings.Contains(text, edit[0]) })
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(strings.NewReplacer(edits...).Replace(text)), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if len(unused) > 0 {
		t.Fatalf("these edits change nothing: %q", unused)
	}
	return dir
}

func TestTheAPIJudge(t *testing.T) {
	t.Parallel()
	base := writeEditedModule(t)
	for name, c := range map[string]struct {
		edits, breaking, unpromised []string
	}{
		"a documented function goes, and its mention too": {
			edits:    []string{"func Audit()", "func audit()", "`Audit`, ", ""},
			breaking: []string{"shop.Audit is gone"},
		},
		"the functions of the samples go": {
			edits:    []string{"func In", "func in"},
			breaking: []string{"shop.InExample is gone", "shop.InQuickstart is gone", "shop.InStarter is gone"},
		},
		"an undocumented function goes": {
			edits:      []string{"func Spare() {}", ""},
			unpromised: []string{"shop.Spare is gone"},
		},
		"a signature, a type argument and a constant change": {
			edits: []string{"log io.Writer", "log io.Reader", "Filler[Till]", "Filler[Shop]", "Limit = 3", "Limit = 4"},
			breaking: []string{
				"shop.Limit changed from const untyped int = 3 to const untyped int = 4",
				"shop.Open changed from func(io.Writer, ...shop.Option) (*shop.Shop) to func(io.Reader, ...shop.Option) (*shop.Shop)",
				"shop.WithTax changed from func() (fill.Filler[shop.Till]) to func() (fill.Filler[shop.Shop])",
			},
		},
		"fields go that documented functions lead to": {
			edits:    []string{"Cash int", "", "Street string", "", "Total int", ""},
			breaking: []string{"shop.Pay.Total is gone", "shop.Shop.Street is gone", "shop.Till.Cash is gone"},
		},
		"a method goes": {
			edits:    []string{"Count()", "count()"},
			breaking: []string{"shop.Till.Count is gone"},
		},
		"types allow less": {
			edits: []string{"(Till) Count", "(*Till) Count", "Cash int", "Cash int; Notes []int", "~int | ~int64", "~int", "Card() string", "Card() string; PIN()"},
			breaking: []string{
				"shop.Number as a constraint on ~int64 is gone",
				"shop.Payer changed from type interface{Card} to type interface{Card; PIN}",
				"shop.Till as an operand of == is gone",
				"shop.Till.Count on a value is gone",
			},
		},
		"types change that users cannot name": {
			edits: []string{"Loud bool", "quiet []bool", "func(*engine.Subject) error", "func(engine.Narrow) ([]string, error)", "receipt", "bill"},
		},
		"the API grows, and a parameter is renamed": {
			edits: []string{"Cash int", "Cash, Coins int", "~int | ~int64", "~int | ~uint | ~int64", "func Spare() {}", "func Spare() {}; func (Till) Lock() {}", "log io", "w io"},
		},
		"a type moves behind an alias": {
			edits: []string{"type Payer interface{ Card() string }", "type Payer = engine.Payer", "type Narrow", "type Payer interface{ Card() string }; type Narrow"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got, err := api.Compare(base, writeEditedModule(t, c.edits...))
			if err != nil {
				t.Fatal(err)
			}
			if !slices.Equal(got.Breaking, c.breaking) || !slices.Equal(got.Unpromised, c.unpromised) {
				t.Errorf("got the breaking changes %q and the others %q\nwant %q and %q", got.Breaking, got.Unpromised, c.breaking, c.unpromised)
			}
		})
	}
}

func TestTheAPIJudgeRefusesWhatItCannotRead(t *testing.T) {
	t.Parallel()
	sound := writeEditedModule(t)
	for want, trees := range map[string][2]string{
		"shop.go:10:15: undefined: three": {sound, writeEditedModule(t, "Limit = 3", "Limit = three")},
		"promises nothing":                {t.TempDir(), sound},
		"has no public packages":          {sound, t.TempDir()},
	} {
		if _, err := api.Compare(trees[0], trees[1]); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
	}
}
