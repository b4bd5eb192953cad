// Package compare lists the ways in which two runs of an operator have ended differently. What is
// new in each run is no difference, and that excuses nothing else: not the rest of its line, nor that it changes within a run.
//
// [NewState] replaces what is known to belong to one run, such as its namespace, UIDs and allocated addresses.
// [Learn] finds from clean runs what the operator generates. The [Model] then compares another run with those.
package compare

import (
	"cmp"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
)

// Origin says who has made an object.
type Origin int

// The origins.
const (
	Operator   Origin = iota
	Test              // the subject itself
	Kubernetes        // a pod or a claim of a workload
	Elsewhere         // what the operator has found, and has perhaps changed
)

// Workload names the one for which Kubernetes has made a pod or a claim.
type Workload struct{ Kind, Name string }

// Item is an object as it is in every run.
type Item struct {
	Kind, Name string
	Origin     Origin
	Of         Workload
	UID        types.UID
	// Live is the object as it was read. Fields is what is compared of it, with a Secret's data decoded.
	Live   *unstructured.Unstructured
	Fields map[string]any
	// Bystander marks one that counts only if the other run has it among its own.
	Bystander bool
}

// State is a trial at rest.
type State struct {
	Items []Item
	// Generation is the subject's.
	Generation int64
	// Text takes what belongs to this run out of any text.
	Text func(string) string

	firstVersion, lastVersion uint64
}

// Found is an object of a trial.
type Found struct {
	Object    *unstructured.Unstructured
	Origin    Origin
	Of        Workload
	Bystander bool
}

// NewState takes what a trial has now, and the earlier versions of its objects. The trial began at the resource version since.
func NewState(found []Found, earlier []*unstructured.Unstructured, since string) State {
	all := slices.Clone(earlier)
	for _, f := range found {
		all = append(all, f.Object)
	}
	s := State{Text: newScrubber(all).text}
	s.firstVersion, _ = strconv.ParseUint(since, 10, 64) // without one, nothing is taken for a version
	for _, obj := range all {
		version, _ := strconv.ParseUint(obj.GetResourceVersion(), 10, 64)
		s.lastVersion = max(s.lastVersion, version)
	}
	for _, f := range found {
		if f.Origin == Test {
			s.Generation = max(s.Generation, f.Object.GetGeneration())
		}
		s.Items = append(s.Items, Item{
			Kind: f.Object.GetKind(), Name: s.Text(f.Object.GetName()), Origin: f.Origin, Of: Workload{f.Of.Kind, s.Text(f.Of.Name)}, UID: f.Object.GetUID(),
			Live: f.Object, Fields: comparedFields(f, s.Text), Bystander: f.Bystander,
		})
	}
	slices.SortStableFunc(s.Items, func(a, b Item) int { return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name)) })
	return s
}

func (s State) isVersion(text string) bool {
	version, err := strconv.ParseUint(text, 10, 64)
	return err == nil && s.firstVersion > 0 && s.firstVersion <= version && version <= s.lastVersion
}

// Where returns the state with only some of its items.
func (s State) Where(keep func(Item) bool) State {
	s.Items = slices.DeleteFunc(slices.Clone(s.Items), func(item Item) bool { return !keep(item) })
	return s
}

// Own returns the items that are no bystanders.
func (s State) Own() []Item { return s.Where(func(item Item) bool { return !item.Bystander }).Items }

// Find returns the item with a UID.
func (s State) Find(uid types.UID) (Item, bool) {
	if i := slices.IndexFunc(s.Items, func(item Item) bool { return item.UID == uid }); i >= 0 {
		return s.Items[i], true
	}
	return Item{}, false
}
