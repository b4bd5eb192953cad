package compare

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/framework/internal/object/diff"
)

// keysAt is the place of a map's keys, or of the names of a list's entries.
func (item Item) keysAt(path string) place { return item.at(path + "[*]") }

// keysIn returns the keys at each place of an item, as the lines of a text.
func keysIn(item Item) map[place]string {
	keys := map[place]string{}
	rewriteKeys("", item.Fields, func(path, key string) string {
		keys[item.keysAt(path)] += key + "\n"
		return key
	})
	return keys
}

// rewriteKeys copies decoded JSON with each key, and the name of each entry of a list, changed.
func rewriteKeys(path string, value any, change func(path, key string) string) any {
	switch value := value.(type) {
	case map[string]any:
		keys, changed := slices.Sorted(maps.Keys(value)), map[string]string{}
		for _, key := range keys {
			changed[key] = change(path, key)
		}
		// Keys that have become the same are told apart by the order of their values.
		slices.SortStableFunc(keys, func(a, b string) int {
			if changed[a] != changed[b] {
				return strings.Compare(changed[a], changed[b])
			}
			return strings.Compare(fmt.Sprint(value[a]), fmt.Sprint(value[b]))
		})
		out, count := make(map[string]any, len(value)), map[string]int{}
		for _, key := range keys {
			name := changed[key]
			if count[name]++; count[name] > 1 {
				name = fmt.Sprintf("%s#%d", name, count[name])
			}
			out[name] = rewriteKeys(diff.Child(path, name), value[key], change)
		}
		return out
	case []any:
		out := slices.Clone(value)
		for i, step := range diff.Steps(value) {
			if entry, _ := value[i].(map[string]any); entry["name"] == step {
				entry, step = maps.Clone(entry), change(path, step)
				entry["name"], out[i] = step, entry
			}
			out[i] = rewriteKeys(path+"["+step+"]", out[i], change)
		}
		return out
	}
	return value
}
