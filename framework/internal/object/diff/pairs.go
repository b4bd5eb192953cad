package diff

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Pair is two values that differ, at the deepest path that both share.
type Pair struct {
	Path      string
	Want, Got Value
	// Reordered means that they are lists of the same entries.
	Reordered bool
}

// Mismatch describes the pair without its secrets.
func (p Pair) Mismatch() Mismatch {
	want, _ := p.Want.Real.([]any)
	if got, _ := p.Got.Real.([]any); p.Reordered && len(names(want)) == len(want) {
		return Mismatch{Path: p.Path, Want: "the order " + strings.Join(names(want), ", "), Got: strings.Join(names(got), ", ")}
	}
	return Between(p.Path, p.Want, p.Got)
}

// Pairs is [Values] for a caller who goes on to judge the values.
func Pairs(want, got map[string]any) []Pair {
	if reflect.DeepEqual(want, got) {
		return nil
	}
	return pairs("", Redacted("", want), Redacted("", got))
}

func pairs(path string, want, got Value) (found []Pair) {
	wantMap, wantIsMap := want.Real.(map[string]any)
	gotMap, gotIsMap := got.Real.(map[string]any)
	if (wantIsMap || want.Real == nil) && (gotIsMap || got.Real == nil) && len(wantMap)+len(gotMap) > 0 {
		keys := slices.AppendSeq(slices.Collect(maps.Keys(wantMap)), maps.Keys(gotMap))
		slices.Sort(keys)
		for _, key := range slices.Compact(keys) {
			found = append(found, pairs(Child(path, key), want.Key(key), got.Key(key))...)
		}
		return found
	}
	if Same(want.Real, got.Real) {
		return nil
	}
	wantList, wantIsList := want.Real.([]any)
	gotList, gotIsList := got.Real.([]any)
	wantNames, gotNames := names(wantList), names(gotList)
	switch {
	case !wantIsList || !gotIsList:
	case slices.Equal(encodedInOrder(wantList), encodedInOrder(gotList)):
		return []Pair{{Path: path, Want: want, Got: got, Reordered: true}}
	case len(wantNames) == len(wantList) && len(gotNames) == len(gotList):
		return namedPairs(path, want, got, wantNames, gotNames)
	case len(wantList) == len(gotList):
		for i := range wantList {
			found = append(found, pairs(fmt.Sprintf("%s[%d]", path, i), want.Index(i), got.Index(i))...)
		}
		return found
	}
	return []Pair{{Path: path, Want: want, Got: got}}
}

func encodedInOrder(list []any) (texts []string) {
	for _, item := range list {
		texts = append(texts, encode(item))
	}
	slices.Sort(texts)
	return texts
}

func namedPairs(path string, want, got Value, wantNames, gotNames []string) (found []Pair) {
	for i, name := range wantNames {
		if j := slices.Index(gotNames, name); j >= 0 {
			found = append(found, pairs(path+"["+name+"]", want.Index(i), got.Index(j))...)
		} else {
			found = append(found, Pair{Path: path + "[" + name + "]", Want: want.Index(i)})
		}
	}
	for j, name := range gotNames {
		if !slices.Contains(wantNames, name) {
			found = append(found, Pair{Path: path + "[" + name + "]", Got: got.Index(j)})
		}
	}
	return found
}

// Steps returns how a path names each entry of a list.
func Steps(list []any) []string {
	steps := names(list)
	if len(steps) < len(list) {
		steps = steps[:0]
		for i := range list {
			steps = append(steps, strconv.Itoa(i))
		}
	}
	return steps
}

// Rewrite copies decoded JSON with each plain value changed, which it is given with its path.
func Rewrite(path string, value any, change func(path string, value any) any) any {
	switch value := value.(type) {
	case map[string]any:
		out := make(map[string]any, len(value))
		for key, item := range value {
			out[key] = Rewrite(Child(path, key), item, change)
		}
		return out
	case []any:
		out := make([]any, len(value))
		for i, step := range Steps(value) {
			out[i] = Rewrite(path+"["+step+"]", value[i], change)
		}
		return out
	}
	return change(path, value)
}
