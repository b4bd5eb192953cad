package docs_test

import (
	"go/ast"
	"go/doc"
	"slices"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/internal/tools/api"
)

// TestTheManualMentionsEveryExportedName keeps the public packages from exporting what no user is told of.
//
// A page of the manual mentions a name if it has the name in a code span or a code block, and has
// the name of its package in one too. For a method, the name of its type will do for that of the package.
//
// These need no mention:
//   - fields, and the methods of interfaces, which go with their type;
//   - DeepCopy, DeepCopyInto, DeepCopyObject, Error, String and MarshalJSON, which are conventions of Go;
//   - under clusters/api, the list of a kind and the types of its fields, which mirror the YAML.
func TestTheManualMentionsEveryExportedName(t *testing.T) {
	manual, err := api.Manual("..")
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range publicPackages(t) {
		if missing := p.unmentioned(manual); len(missing) > 0 {
			t.Errorf("no page of the manual has `%s` and these names in code; document or unexport them: %s",
				p.Name, strings.Join(missing, ", "))
		}
	}
}

func TestUnmentionedNamesAreFound(t *testing.T) {
	p := parsePackage(t, "clusters/api/shop", map[string]string{"shop.go": `package shop
		const Open, Closed = 1, 2
		type Shop struct{ Spec *Spec }
		type ShopList struct{}
		type Spec struct{}
		type Till struct{}
		func New() *Shop
		func (Shop) Sell()
		func (Shop) Buy()
		func (Shop) String() string
		func (hidden) Match()`})
	manual := []api.Words{{"shop": true, "Shop": true, "Open": true}, {"Shop": true, "Sell": true, "New": true}}
	if got, want := p.unmentioned(manual), []string{"Closed", "New", "Shop.Buy", "Till"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

var conventionalMethods = []string{"DeepCopy", "DeepCopyInto", "DeepCopyObject", "Error", "String", "MarshalJSON"}

func (p publicPackage) unmentioned(manual []api.Words) []string {
	var missing []string
	parts := p.partsOfKinds()
	for _, d := range p.declarations() {
		for _, name := range d.names {
			mentions := func(page api.Words) bool { return page[name] && (page[p.Name] || page[d.receiver]) }
			exempt := parts[name]
			if d.receiver != "" {
				exempt = slices.Contains(conventionalMethods, name)
			}
			if ast.IsExported(name) && !exempt && !slices.ContainsFunc(manual, mentions) {
				missing = append(missing, strings.TrimPrefix(d.receiver+"."+name, "."))
			}
		}
	}
	slices.Sort(missing)
	return missing
}

// partsOfKinds returns, for a package under clusters/api, the names of its lists and of the types
// that other types are made of. A kind is not a part of its list.
func (p publicPackage) partsOfKinds() map[string]bool {
	parts := map[string]bool{}
	if !strings.HasPrefix(p.dir, "clusters/api/") {
		return parts
	}
	for _, typ := range p.Types {
		if strings.HasSuffix(typ.Name, "List") {
			parts[typ.Name] = true
			continue
		}
		for node := range ast.Preorder(typ.Decl) {
			if field, ok := node.(*ast.Field); ok {
				for used := range ast.Preorder(field.Type) {
					if name, ok := used.(*ast.Ident); ok && p.declaresType(name.Name) {
						parts[name.Name] = true
					}
				}
			}
		}
	}
	return parts
}

func (p publicPackage) declaresType(name string) bool {
	return slices.ContainsFunc(p.Types, func(typ *doc.Type) bool { return typ.Name == name })
}
