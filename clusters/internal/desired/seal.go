package desired

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/hardware"
)

// sealAnnotation has the same value on a Cluster and on the documents that were declared with it.
const sealAnnotation = "seatrial.test/seal"

// Seal marks a Cluster and its documents as belonging together, if some of its machines keep what they have. The documents
// are written first, and a reconcile between the writes would give those machines the new settings, which they would then keep.
func Seal(objects []Object, machines []hardware.Assignment, waiting []string) {
	if len(waiting) == 0 && !slices.ContainsFunc(machines, func(m hardware.Assignment) bool { return m.Behind }) {
		return
	}
	documents := slices.DeleteFunc(slices.Clone(objects), func(object Object) bool {
		return object.GetObjectKind().GroupVersionKind().Group != anywhere.GroupVersion.Group
	})
	text, _ := json.Marshal(documents) // they are about to be sent as JSON
	for _, document := range documents {
		document.SetAnnotations(labels.Merge(document.GetAnnotations(), labels.Set{sealAnnotation: fmt.Sprintf("%.4x", sha256.Sum256(text))}))
	}
}

// Ahead reports whether a document belongs to an update that has yet to reach its Cluster.
func Ahead(document, cluster metav1.Object) bool {
	seal := document.GetAnnotations()[sealAnnotation]
	return seal != "" && seal != cluster.GetAnnotations()[sealAnnotation]
}
