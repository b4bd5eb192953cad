package engine

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/seatrial/seatrial/framework/internal/object/normalize"
)

// UIDs returns those of the trial's objects, of the deleted ones that its reconciler wrote to or an event
// tells of, and of the cluster's namespaces, nodes and volumes. The trial must be up.
func (o *Objects) UIDs(ctx context.Context) (sets.Set[string], error) {
	ctx, cancel := context.WithTimeout(quiet(ctx), o.Env.Timeout())
	defer cancel()
	objects, err := o.Inventory(ctx)
	if err != nil {
		return nil, fmt.Errorf("list the trial's objects: %w", err)
	}
	for _, w := range o.record.Writes() {
		if w.Object != nil {
			objects = append(objects, w.Object)
		}
	}
	uids := normalize.OwnUIDs(objects)
	for _, obj := range objects {
		if uid, ok, _ := unstructured.NestedString(obj.Object, "involvedObject", "uid"); ok && obj.GetKind() == "Event" {
			uids.Insert(uid)
		}
	}
	for _, kind := range []string{"Namespace", "Node", "PersistentVolume"} {
		list := &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: kind + "List"}}
		if err := o.api.client.List(ctx, list); err != nil && !apierrors.IsForbidden(err) {
			return nil, fmt.Errorf("list the %s objects: %w", kind, err)
		}
		for _, item := range list.Items {
			uids.Insert(string(item.UID))
		}
	}
	return uids, nil
}
