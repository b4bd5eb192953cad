package verify

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/framework/internal/traffic"
	"github.com/seatrial/seatrial/framework/verify/internal/compare"
)

// target is a write of the clean run that has changed something. It is known by what it does
// and not by its number: operators write from several goroutines, and reconcile more or less often.
type target struct {
	write traffic.Write
	text  string
	// key is its verb and object, and nth counts the changes with that key in the whole run.
	key string
	nth int
	// index is that of its step in the life, and turn says when it comes among the writes of that step with its key.
	index int
	turn  turn
	model *compare.Model
}

// turn counts the different bodies so far, and how often the last has been sent again.
type turn struct{ bodies, repeats int }

type turns struct {
	turn
	body string
}

func (t *turns) next(w traffic.Write) turn {
	body := maps.Clone(w.Sent)
	if metadata, ok := body["metadata"].(map[string]any); ok {
		body["metadata"] = []any{metadata["labels"], metadata["annotations"], metadata["finalizers"], metadata["ownerReferences"]}
	}
	if w.Subresource != "status" {
		delete(body, "status")
	}
	if text := fmt.Sprint(body); text == t.body {
		t.repeats++
	} else {
		t.turn, t.body = turn{bodies: t.bodies + 1}, text
	}
	return t.turn
}

func keyOf(w traffic.Write, name string) string {
	return strings.TrimSuffix(strings.Join([]string{w.Verb, w.Kind.Kind, name, w.Subresource}, ":"), ":")
}

func (l *lab) targets() (targets []target) {
	model, nth := l.baseline().model, map[string]int{}
	for index, st := range l.stages() {
		seen := map[string]*turns{}
		for _, w := range st.writes {
			if !w.Succeeded() {
				continue
			}
			key := keyOf(w, model.Name(w.Kind.Kind, st.state.Text(w.Name)))
			if seen[key] == nil {
				seen[key] = &turns{}
			}
			turn := seen[key].next(w)
			i := slices.IndexFunc(st.changes, func(c change) bool { return c.Number == w.Number })
			if i < 0 {
				continue
			}
			if nth[key]++; !repeats(model, st.changes, i) {
				targets = append(targets, target{write: w, text: st.state.Text(w.String()), key: key, nth: nth[key], index: index, turn: turn, model: model})
			}
		}
	}
	return targets
}

// resembles judges a write that is yet to be sent, of whose object only the name is known.
func (t target) resembles(w traffic.Write) bool {
	if made := t.write.Object; made != nil && made.GetGenerateName() != "" && strings.HasPrefix(compare.Text(w.Name), strings.TrimSuffix(compare.Name(made), "-")) &&
		compare.Name(made) != compare.Text(made.GetName()) {
		return keyOf(w, t.model.Name(w.Kind.Kind, compare.Name(made))) == t.key
	}
	return keyOf(w, t.model.Name(w.Kind.Kind, compare.Timeless(compare.Text(w.Name)))) == t.key
}

// repeats reports whether one of a step's changes is only another turn of a loop. It then does the same as an earlier one, but for
// generated values: to the same object, or to a numbered one that is neither the first nor the last.
func repeats(model *compare.Model, changes []change, i int) bool {
	c := changes[i]
	alike := func(other change) bool {
		return keyOf(c.Write, ordinal.ReplaceAllString(c.name, "")) == keyOf(other.Write, ordinal.ReplaceAllString(other.name, "")) && model.SameEffect(c.fields, other.fields)
	}
	sibling := func(other change) bool {
		return other.name != c.name && ordinal.MatchString(c.name) && ordinal.MatchString(other.name) && alike(other)
	}
	again := func(other change) bool { return other.name == c.name && len(c.fields) > 0 && alike(other) }
	return slices.ContainsFunc(changes[:i], again) || slices.ContainsFunc(changes[:i], sibling) && slices.ContainsFunc(changes[i+1:], sibling)
}
