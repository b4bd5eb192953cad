package compare

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/framework/internal/object/diff"
	"github.com/seatrial/seatrial/framework/internal/object/normalize"
	"github.com/seatrial/seatrial/framework/verify/internal/configtext"
	"github.com/seatrial/seatrial/framework/verify/internal/generated"
	"github.com/seatrial/seatrial/internal/secret"
)

// Nature says how something differs.
type Nature string

// The natures.
const (
	Value   Nature = "value"
	Order   Nature = "order"
	Missing Nature = "missing"
	Extra   Nature = "extra"
)

// Difference is one field, or one whole object, that differs.
type Difference struct {
	Kind, Name string
	Origin     Origin
	Of         Workload
	// Field is empty for the whole object. An entry of a config file is one more step: data[my.cnf][mysqld.port].
	Field  string
	Nature Nature
	// Mismatch is ready to print, and shows no secret. Its path starts with the object.
	Mismatch diff.Mismatch

	want, got any
}

// Label names the object as a report does.
func (d Difference) Label() string { return fmt.Sprintf("%s %q", d.Kind, d.Name) }

// IsStamp reports whether only one side has an annotation, which tells when something was done.
func (d Difference) IsStamp() bool {
	return strings.Contains(d.Field, "metadata.annotations[") && (d.want == nil && d.got == normalize.Time || d.got == nil && d.want == normalize.Time)
}

// About returns a difference of an item that a note describes.
func About(item Item, field string, nature Nature, note string) Difference {
	return differenceOf(item, nature, diff.Mismatch{Path: field, Note: note})
}

func differenceOf(item Item, nature Nature, m diff.Mismatch) Difference {
	d := Difference{Kind: item.Kind, Name: item.Name, Origin: item.Origin, Of: item.Of, Field: m.Path, Nature: nature, Mismatch: m}
	d.Mismatch.Path = strings.TrimSpace(d.Label() + " " + d.Field)
	return d
}

// embeddedType matches what the API server has in its JSON and not in its protocol buffers.
var embeddedType = regexp.MustCompile(`^spec\.volumeClaimTemplates\[\d+\]\.(apiVersion|kind)$`)

// Versions compares two versions of one object as they are, with nothing excused.
func Versions(before, after *unstructured.Unstructured) []Difference {
	was, is := withoutManagedFields(before), withoutManagedFields(after)
	was.SetAPIVersion(after.GetAPIVersion())
	item := Item{Kind: after.GetKind(), Name: Name(after)}
	return slices.DeleteFunc(fieldDifferences(item, Decoded(was).Object, Decoded(is).Object), func(d Difference) bool {
		return diff.Bookkeeping(d.Field) || embeddedType.MatchString(d.Field)
	})
}

// withoutManagedFields leaves out the largest part of most objects. Only the two upper levels are copied.
func withoutManagedFields(obj *unstructured.Unstructured) *unstructured.Unstructured {
	fields := maps.Clone(obj.Object)
	metadata, _ := fields["metadata"].(map[string]any)
	metadata = maps.Clone(metadata)
	delete(metadata, "managedFields")
	fields["metadata"] = metadata
	return &unstructured.Unstructured{Object: fields}
}

func fieldDifferences(item Item, want, got map[string]any) (found []Difference) {
	for _, pair := range diff.Pairs(want, got) {
		if entries := entryDifferences(item, pair); len(entries) > 0 {
			found = append(found, entries...)
			continue
		}
		d := differenceOf(item, natureOf(pair), pair.Mismatch())
		d.want, d.got = pair.Want.Real, pair.Got.Real
		found = append(found, d)
	}
	return found
}

func natureOf(pair diff.Pair) Nature {
	want, _ := pair.Want.Real.(string)
	got, _ := pair.Got.Real.(string)
	switch {
	case pair.Want.Real == nil:
		return Extra
	case pair.Got.Real == nil:
		return Missing
	case pair.Reordered || generated.Reordered(want, got):
		return Order
	}
	return Value
}

var dataKey = regexp.MustCompile(`^data\[(.+)\]$`)

// Entries returns those of a config file at a path of an object, or nil.
func Entries(kind, path string, value any) configtext.Entries {
	text, isText := value.(string)
	file := dataKey.FindStringSubmatch(path)
	if !isText || file == nil || kind != "ConfigMap" && kind != "Secret" {
		return nil
	}
	return configtext.Split(file[1], text, kind == "Secret")
}

// entryDifferences returns nothing unless both values are config files, whose entries differ.
func entryDifferences(item Item, pair diff.Pair) (found []Difference) {
	want, got := Entries(item.Kind, pair.Path, pair.Want.Real), Entries(item.Kind, pair.Path, pair.Got.Real)
	if want == nil || got == nil {
		return nil
	}
	wantShown, gotShown := Entries(item.Kind, pair.Path, pair.Want.Shown), Entries(item.Kind, pair.Path, pair.Got.Shown)
	all := maps.Clone(want)
	maps.Copy(all, got)
	for _, key := range slices.Sorted(maps.Keys(all)) {
		entry := diff.Pair{Path: strings.TrimSuffix(pair.Path+"["+key+"]", "[]"), Want: entryValue(key, want, wantShown), Got: entryValue(key, got, gotShown)}
		if !diff.Same(entry.Want.Real, entry.Got.Real) {
			d := differenceOf(item, natureOf(entry), entry.Mismatch())
			d.want, d.got = entry.Want.Real, entry.Got.Real
			found = append(found, d)
		}
	}
	return found
}

func entryValue(key string, entries, shown configtext.Entries) diff.Value {
	switch {
	case entries[key] == nil:
		return diff.Value{}
	case shown[key] == nil:
		return diff.Value{Real: strings.Join(entries[key], "\n"), Shown: secret.Mark}
	}
	return diff.Value{Real: strings.Join(entries[key], "\n"), Shown: strings.Join(shown[key], "\n")}
}
