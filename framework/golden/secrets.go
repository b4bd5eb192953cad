package golden

import (
	"encoding/json"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/seatrial/seatrial/framework/internal/engine/opentrials"
	"github.com/seatrial/seatrial/framework/internal/object/normalize"
	"github.com/seatrial/seatrial/framework/internal/object/redact"
	"github.com/seatrial/seatrial/framework/internal/object/trialname"
)

// secrets puts a digest in place of each secret, so that a file does not hold it and yet a change shows.
type secrets struct {
	// tagged holds the places that only the Go type shows to be secret. A stored object has no Go type.
	tagged sets.Set[string]
	// known holds the secrets to look for in other fields, and the names that stay readable.
	known *redact.Redactor
}

// learn finds the secrets of the given objects, and of the trials that they come from. Of names it keeps
// readable only those of the given objects, since the others that a trial has differ from moment to moment.
func (s secrets) learn(given []runtime.Object, untyped objects) error {
	found, err := opentrials.Secrets(untyped)
	if err != nil {
		return err
	}
	var own redact.Redactor
	for i, obj := range untyped {
		own.LearnObject(obj.Object, given[i])
	}
	for _, secret := range append(found, own.Secrets()...) {
		s.known.Add(trialname.Strip(secret))
	}
	for _, obj := range untyped {
		s.known.KeepNames(normalize.Value(obj.Object, normalize.Nothing))
	}
	return nil
}

func (s secrets) findTagged(typed runtime.Object, obj *unstructured.Unstructured) error {
	const mark = "\x00secret"
	hide := func(string) string { return mark }
	byType, err := redact.RewriteTyped(typed, hide)
	if err != nil {
		return err
	}
	merge(obj.GetKind(), byType, redact.Rewrite(obj.Object, hide), func(place string, byType, byName any) any {
		if byType == mark && byName != mark {
			s.tagged.Insert(place)
		}
		return nil
	})
	return nil
}

// digest returns the objects as a file has them.
func (s secrets) digest(all objects) objects {
	out := make(objects, len(all))
	for i, obj := range all {
		out[i] = s.rewrite(obj, func(string) bool { return false })
	}
	return out
}

// digestStored is digest for the objects of a file, which may hold a secret or its digest.
func (s secrets) digestStored(stored, given objects) objects {
	own := sets.New(textsOf(given)...)
	out := spelt(stored, sets.List(own))
	for i, obj := range out {
		out[i] = s.rewrite(obj, func(text string) bool { return hasDigest(text) && !own.Has(text) })
	}
	return out
}

// rewrite leaves as they are the texts that are done.
func (s secrets) rewrite(obj *unstructured.Unstructured, done func(text string) bool) *unstructured.Unstructured {
	replace := func(secret string) string {
		if done(secret) {
			return secret
		}
		return digestOf(secret)
	}
	fields := merge(obj.GetKind(), obj.Object, s.known.Rewrite(obj.Object, replace), func(place string, plain, rewritten any) any {
		text, isText := plain.(string)
		switch {
		case isText && done(text):
			return plain
		case s.tagged.Has(place):
			if !isText {
				encoded, _ := json.Marshal(plain) // decoded JSON always encodes
				text = string(encoded)
			}
			return digestOf(text)
		case isContainer(plain):
			return nil
		}
		return rewritten
	})
	return &unstructured.Unstructured{Object: fields.(map[string]any)}
}

func isContainer(v any) bool {
	switch v.(type) {
	case map[string]any, []any:
		return true
	}
	return false
}

// merge walks two versions of decoded JSON, and builds a third in the shape of the first. It takes what choose
// returns, and looks inside where that is nil. All entries of a list have the same place.
func merge(place string, first, second any, choose func(place string, first, second any) any) any {
	if chosen := choose(place, first, second); chosen != nil {
		return chosen
	}
	switch first := first.(type) {
	case map[string]any:
		fields, ok := second.(map[string]any)
		if !ok {
			return second
		}
		out := make(map[string]any, len(first))
		for key, item := range first {
			out[key] = merge(place+"."+key, item, fields[key], choose)
		}
		return out
	case []any:
		items, _ := second.([]any)
		if len(items) != len(first) {
			return second
		}
		out := make([]any, len(first))
		for i, item := range first {
			out[i] = merge(place+"[]", item, items[i], choose)
		}
		return out
	}
	return first
}
