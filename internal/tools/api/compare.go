package api

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Changes are the incompatible changes between two trees, one sentence each, in the order of the names.
type Changes struct {
	// Breaking are the changes to what the older tree's docs promise.
	Breaking []string
	// Unpromised are the changes to its other exported names.
	Unpromised []string
}

// Compare finds the incompatible changes from the module in the directory base to that in head.
func Compare(base, head string) (Changes, error) {
	words, err := shown(base)
	if err != nil {
		return Changes{}, err
	}
	older, err := load(base)
	if err != nil {
		return Changes{}, err
	}
	newer, err := load(head)
	if err != nil {
		return Changes{}, err
	}
	everything := func(string) bool { return true }
	before, after := survey(older, everything), survey(newer, everything)
	promised := survey(older, func(name string) bool { return words[name] })

	var changes Changes
	var removed []string
	for _, key := range slices.Sorted(maps.Keys(before)) {
		isPartOf := func(whole string) bool { return strings.HasPrefix(key, whole+".") || strings.HasPrefix(key, whole+" ") }
		if before[key] == after[key] || slices.ContainsFunc(removed, isPartOf) {
			continue
		}
		change := fmt.Sprintf("%s changed from %s to %s", key, before[key], after[key])
		if after[key] == "" {
			change, removed = key+" is gone", append(removed, key)
		}
		if promised[key] != "" {
			changes.Breaking = append(changes.Breaking, change)
		} else {
			changes.Unpromised = append(changes.Unpromised, change)
		}
	}
	return changes, nil
}
