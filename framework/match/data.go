package match

import (
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/onsi/gomega/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/seatrial/seatrial/framework/internal/object/diff"
	"github.com/seatrial/seatrial/framework/internal/object/redact"
)

// HaveData matches a ConfigMap or Secret whose key has the wanted text. A Secret's value is decoded first.
func HaveData(key string, want any) types.GomegaMatcher {
	return forObjects(fmt.Sprintf("have the wanted %s", key), func(obj object) (mismatches, error) { return matchData(obj, key, want) }).
		unless(possible("key", key, validation.IsConfigMapKey), checkWant("data["+key+"]", want, "")).wanting(want)
}

// HaveFile matches a ConfigMap or Secret that has the file, and whose text all matchers match.
// Package filematch has matchers that parse it:
//
//	match.HaveFile("my.cnf", filematch.INI("mysqld.max_connections", "500"))
func HaveFile(name string, matchers ...types.GomegaMatcher) types.GomegaMatcher {
	looksInside := len(matchers) > 0
	if !looksInside {
		matchers = []types.GomegaMatcher{matcher{check: func(any) (mismatches, error) { return nil, nil }}}
	}
	return forObjects(fmt.Sprintf("have the wanted %s", name), func(obj object) (all mismatches, err error) {
		data, err := dataOf(obj)
		if _, there := data[name]; err == nil && !there && looksInside {
			err = misspelt("file", name, slices.Sorted(maps.Keys(data)))
		}
		if err != nil {
			return nil, err
		}
		for _, m := range matchers {
			found, err := matchData(obj, name, m)
			if err != nil {
				return nil, err
			}
			all = append(all, found...)
		}
		return slices.Compact(all), nil
	}).unless(possible("name of a file", name, validation.IsConfigMapKey), usable(matchers, "")).around(matchers...)
}

// HaveDataKeys matches a ConfigMap or Secret that has these keys and no others.
func HaveDataKeys(keys ...string) types.GomegaMatcher {
	want := slices.Compact(slices.Sorted(slices.Values(keys)))
	var problems []error
	for _, key := range want {
		problems = append(problems, possible("key", key, validation.IsConfigMapKey))
	}
	return forObjects("have just the keys "+strings.Join(want, ", "), func(obj object) (mismatches, error) {
		data, err := dataOf(obj)
		if got := slices.Sorted(maps.Keys(data)); err == nil && !slices.Equal(want, got) {
			return mismatches{{Path: "data", Want: "the keys " + diff.Show(want), Got: diff.Show(append([]string{}, got...))}}, nil
		}
		return nil, err
	}).unless(problems...)
}

func matchData(obj object, key string, want any) (mismatches, error) {
	data, err := dataOf(obj)
	if err != nil {
		return nil, err
	}
	found, err := lookUp("data", data, key, want)
	if obj.kind != "Secret" {
		return found, err
	}
	if err != nil { // whose text may quote the value
		return nil, redact.Reworded(err, fmt.Sprintf("data[%s] cannot be held against a %T", key, want))
	}
	for i, m := range found {
		found[i] = m.Redacted()
	}
	return found, nil
}

func dataOf(obj object) (map[string]any, error) {
	plain, encoded := "data", "binaryData"
	switch obj.kind {
	case "ConfigMap":
	case "Secret":
		plain, encoded = "stringData", "data"
	default:
		return nil, errors.New("only a ConfigMap or a Secret has data")
	}
	data := map[string]any{}
	values, _ := obj.get(encoded).(map[string]any)
	for key, value := range values {
		decoded, err := base64.StdEncoding.DecodeString(text(value))
		if err != nil {
			return nil, fmt.Errorf("%s[%s]: %w", encoded, key, err)
		}
		data[key] = string(decoded)
	}
	values, _ = obj.get(plain).(map[string]any)
	maps.Copy(data, values)
	return data, nil
}
