package verify

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/seatrial/seatrial/framework/internal/object/diff"
	"github.com/seatrial/seatrial/framework/verify/internal/compare"
)

// differences compares the last of a run's stages with that at the same index of some clean runs: the state, and the way there.
func (b *baseline) differences(index int, stages []stage, clean []*run) []compare.Difference {
	got := stages[index]
	found := b.stateDifferences(index, got)
	if index > 0 {
		found = append(found, b.model.Changes(index-1, stages[index-1].state, index, got.state)...)
	}
	clean = slices.DeleteFunc(slices.Clone(clean), func(r *run) bool { return index >= len(r.stages) })
	for _, d := range b.countDifferences(stages, clean) {
		if !slices.ContainsFunc(found, func(whole compare.Difference) bool { return whole.Field == "" && whole.Label() == d.Label() }) {
			found = append(found, d)
		}
	}
	return append(found, b.callDifferences(stages, clean)...)
}

// stateDifferences compares only where a stage has ended.
func (b *baseline) stateDifferences(index int, got stage) []compare.Difference {
	return append(b.between(b.runs[0].stages[index].state, got.state), b.model.Copies(index, got.state)...)
}

// between compares two states. It leaves out what the pods only repeat of their workloads.
func (b *baseline) between(want, got compare.State) []compare.Difference {
	found := b.model.Differences(want, got)
	return slices.DeleteFunc(slices.Clone(found), func(pod compare.Difference) bool {
		return pod.Kind == "Pod" && pod.Origin == compare.Kubernetes && slices.ContainsFunc(found, func(d compare.Difference) bool {
			return pod.Of == compare.Workload{Kind: d.Kind, Name: d.Name} &&
				(d.Field == "" || d.Field == "spec.replicas" && pod.Field == "" || diff.Under(d.Field, "spec.template") && pod.Field != "")
		})
	})
}

// These stand in the place of a field, for what is counted of an object in one step.
const (
	creates = "(creates)"
	deletes = "(deletes)"
	// restarts is how often one and the same field of a workload's pod template has changed. Pods follow each change only if they have the time.
	restarts = "(restarts of its pods)"
	// ends is how many of the pods or claims of that name, which were there before the step, are gone after it.
	ends = "(ends)"
)

func isCount(field string) bool { return strings.HasPrefix(field, "(") }

type counted struct {
	kind, name, what string
	of               compare.Workload
}

// counts are those of the last stage.
func (b *baseline) counts(stages []stage) map[counted]int {
	found, perField := map[counted]int{}, map[counted]int{}
	st := stages[len(stages)-1]
	for _, c := range st.changes {
		of := func(what string) counted {
			return counted{kind: c.Kind.Kind, name: b.model.Name(c.Kind.Kind, c.name), what: what}
		}
		switch {
		case c.Created():
			found[of(creates)]++
		case c.Verb == "delete" && st.step != deletion: // then the garbage collector may be quicker
			found[of(deletes)]++
		}
		for _, d := range c.fields {
			if isWorkload(d.Kind) && diff.Under(d.Field, "spec.template") {
				perField[of(d.Field)]++
				found[of(restarts)] = max(found[of(restarts)], perField[of(d.Field)])
			}
		}
	}
	if len(stages) > 1 {
		for _, item := range ended(stages[len(stages)-2].state, st.state) {
			if item.Origin == compare.Kubernetes {
				found[counted{item.Kind, b.model.Name(item.Kind, item.Name), ends, compare.Workload{Kind: item.Of.Kind, Name: b.model.Name(item.Of.Kind, item.Of.Name)}}]++
			}
		}
	}
	return found
}

// ended returns the items of one state that a later one of the same run no longer has.
func ended(before, after compare.State) []compare.Item {
	return slices.DeleteFunc(before.Own(), func(item compare.Item) bool {
		_, stays := after.Find(item.UID)
		return stays
	})
}

func (b *baseline) countDifferences(stages []stage, clean []*run) (found []compare.Difference) {
	got := b.counts(stages)
	keys, wanted := maps.Clone(got), make([]map[counted]int, len(clean))
	for i, r := range clean {
		wanted[i] = b.counts(r.stages[:len(stages)])
		maps.Copy(keys, wanted[i])
	}
	for _, key := range slices.SortedFunc(maps.Keys(keys), func(a, b counted) int { return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)) }) {
		least, most := wanted[0][key], 0
		for _, want := range wanted {
			least, most = min(least, want[key]), max(most, want[key])
		}
		if key.what == restarts { // a template may go straight to its end, or begin there
			least = min(least, len(stages)-1, 1)
		}
		if least <= got[key] && got[key] <= most {
			continue
		}
		item := compare.Item{Kind: key.kind, Name: key.name, Of: key.of}
		if key.what == ends {
			item.Origin = compare.Kubernetes
		}
		d := compare.About(item, key.what, compare.Value, "")
		d.Mismatch = diff.Mismatch{Path: countPhrases[key.what] + " " + d.Label(), Want: strconv.Itoa(wanted[0][key]), Got: strconv.Itoa(got[key])}
		found = append(found, d)
	}
	return found
}

var countPhrases = map[string]string{
	creates: "creates of", deletes: "deletes of", restarts: "restarts of the pods of", ends: "deletions or restarts of",
}
