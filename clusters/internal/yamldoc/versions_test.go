package yamldoc

import (
	"flag"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/seatrial/seatrial/internal/served"
)

var record = flag.Bool("record", false, "write "+commonFile+" anew, which is right only with the versions of go.mod")

const commonFile = "testdata/common-fields.txt"

// commonFields returns, by type, the fields that a manifest can have and that neither list names.
func commonFields() map[string]sets.Set[string] {
	common := map[string]sets.Set[string]{}
	var walk func(reflect.Type)
	walk = func(t reflect.Type) {
		name := strings.TrimPrefix(t.PkgPath(), "k8s.io/api/") + "." + t.Name()
		switch kind := t.Kind(); {
		case kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map:
			walk(t.Elem())
		case kind == reflect.Struct && common[name] == nil && !decodesItself(t):
			common[name] = sets.KeySet(fieldsOf(t)).Delete("status").Delete(fieldsOfSomeVersions(t)...)
			for field := range common[name] {
				walk(fieldsOf(t)[field].Type)
			}
		}
	}
	walk(reflect.TypeFor[apiextensionsv1.CustomResourceDefinition]())
	for _, kind := range served.BuiltIn() {
		if t := scheme.Scheme.AllKnownTypes()[kind]; t != nil {
			walk(t)
		}
	}
	return common
}

// With the versions of go.mod this holds by construction. It is make test-newest that finds a field which the lists lack.
func TestEveryVersionOfTheGoTypesGivesTheSameFields(t *testing.T) {
	now := commonFields()
	if *record {
		var text strings.Builder
		for _, name := range slices.Sorted(maps.Keys(now)) {
			text.WriteString(strings.Join(append([]string{name}, sets.List(now[name])...), " ") + "\n")
		}
		if err := os.WriteFile(commonFile, []byte(text.String()), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	text, err := os.ReadFile(commonFile)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		words := strings.Fields(line)
		name, recorded := words[0], sets.New(words[1:]...)
		if now[name] == nil { // a version of a kind that is served no more
			continue
		}
		if added := now[name].Difference(recorded); len(added) > 0 {
			t.Errorf("%s has gained %v; add that to newerFields", name, sets.List(added))
		}
		if lost := recorded.Difference(now[name]); len(lost) > 0 {
			t.Errorf("%s has lost %v; add that to formerFields, and run this test with -record", name, sets.List(lost))
		}
	}
}
