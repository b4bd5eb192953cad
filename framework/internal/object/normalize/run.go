package normalize

import (
	"fmt"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
)

// clockSlack allows for times that are cut to the second, and for a cluster's own clock.
const clockSlack = 10 * time.Second

var began = time.Now().Add(-clockSlack)

// FromThisRun reports whether a time lies between the start of the process and now.
func FromThisRun(text string) bool {
	at, err := time.Parse(time.RFC3339, text)
	return err == nil && at.After(began) && time.Until(at) < clockSlack
}

// WithinOneRun reports whether two times are no further apart than the process is old.
// That holds for two that were each made by adding the same span to the clock.
func WithinOneRun(a, b string) bool {
	first, errFirst := time.Parse(time.RFC3339, a)
	second, errSecond := time.Parse(time.RFC3339, b)
	return errFirst == nil && errSecond == nil && first.Sub(second).Abs() <= time.Since(began)
}

// OwnUIDs returns the UIDs of objects and of their owners.
func OwnUIDs(objects []*unstructured.Unstructured) sets.Set[string] {
	uids := sets.New[string]()
	for _, obj := range objects {
		uids.Insert(string(obj.GetUID()))
		for _, owner := range obj.GetOwnerReferences() {
			uids.Insert(string(owner.UID))
		}
	}
	return uids
}

// Source knows the objects of open trials.
type Source interface {
	// UIDsAround returns the UIDs in the trials that a text names, or in all if it names none.
	UIDsAround(text string) (sets.Set[string], error)
	// SecretsAround returns the secrets of the trials that a text names, or of which it has the UID of an object.
	SecretsAround(text string) ([]string, error)
}

// sources is process-wide because a Gomega matcher is given nothing but the value to match.
var sources sync.Map

// AddSource has [LiveUIDs] and [LiveSecrets] ask a source.
func AddSource(s Source) { sources.Store(s, true) }

// RemoveSource undoes [AddSource].
func RemoveSource(s Source) { sources.Delete(s) }

// LiveUIDs returns the UIDs in the trials that the objects come from. It makes many requests.
func LiveUIDs(objects []*unstructured.Unstructured) (sets.Set[string], error) {
	all, text := sets.New[string](), textOf(objects)
	for source := range sources.Range {
		uids, err := source.(Source).UIDsAround(text)
		if err != nil {
			return nil, err
		}
		all = all.Union(uids)
	}
	return all, nil
}

// LiveSecrets returns the secrets of the trials that the objects come from.
func LiveSecrets(objects []*unstructured.Unstructured) ([]string, error) {
	var all []string
	text := textOf(objects)
	for source := range sources.Range {
		secrets, err := source.(Source).SecretsAround(text)
		if err != nil {
			return nil, err
		}
		all = append(all, secrets...)
	}
	return all, nil
}

func textOf(objects []*unstructured.Unstructured) string {
	var text []byte
	for _, obj := range objects {
		text = fmt.Append(text, obj.Object)
	}
	return string(text)
}
