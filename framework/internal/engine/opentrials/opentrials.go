// Package opentrials lets a matcher learn the UIDs and the secrets of the trials that some objects come from.
//
// A Gomega matcher is given nothing but the value to match. So each running Env is in a list that
// the whole process shares, and finds its trials by their names in the objects.
package opentrials

import (
	"fmt"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
)

// Source knows the objects of open trials.
type Source interface {
	// UIDsAround returns the UIDs in the trials that a text names, or in all if it names none.
	UIDsAround(text string) (sets.Set[string], error)
	// SecretsAround returns the secrets of the trials that a text names, or of which it has the UID of an object.
	SecretsAround(text string) ([]string, error)
}

var sources sync.Map

// Add has [UIDs] and [Secrets] ask a source.
func Add(s Source) { sources.Store(s, true) }

// Remove undoes [Add].
func Remove(s Source) { sources.Delete(s) }

// UIDs returns the UIDs in the trials that the objects come from. It makes many requests.
func UIDs(objects []*unstructured.Unstructured) (sets.Set[string], error) {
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

// Secrets returns the secrets of the trials that the objects come from.
func Secrets(objects []*unstructured.Unstructured) ([]string, error) {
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
