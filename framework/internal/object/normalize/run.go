package normalize

import (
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
