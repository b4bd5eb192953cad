package ownership

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/framework/internal/traffic"
)

// adoptees are, for each kind of workload, what it takes over if that matches its selector and has no controller.
var adoptees = map[schema.GroupKind]schema.GroupVersionResource{
	{Group: "apps", Kind: "Deployment"}:  {Group: "apps", Version: "v1", Resource: "replicasets"},
	{Group: "apps", Kind: "ReplicaSet"}:  {Version: "v1", Resource: "pods"},
	{Group: "apps", Kind: "StatefulSet"}: {Version: "v1", Resource: "pods"},
	{Group: "apps", Kind: "DaemonSet"}:   {Version: "v1", Resource: "pods"},
}

// examineNew objects to a new object in another trial's namespace, and to
// a workload that would adopt objects of others. Those would be deleted with it.
func (s *Set) examineNew(ctx context.Context, r traffic.Request, kind schema.GroupKind) (string, error) {
	objection, err := s.examineNamespace(ctx, r.Namespace)
	resource, adopts := adoptees[kind]
	if objection != "" || err != nil || !adopts || r.Body == nil {
		return objection, err
	}
	selector := selectorOf(r.Body)
	if selector == "" {
		return "", nil // the API server will refuse it
	}
	list, err := s.api.Resource(resource).Namespace(r.Namespace).List(ctx, metav1.ListOptions{LabelSelector: selector})
	if apierrors.IsForbidden(err) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	for _, live := range list.Items {
		if metav1.GetControllerOf(&live) != nil || live.GetDeletionTimestamp() != nil {
			continue
		}
		if ours, err := s.Owns(ctx, live.GroupVersionKind().GroupKind(), &live); !ours {
			return fmt.Sprintf("its selector takes in %s %q, and the trial did not create it", live.GetKind(), live.GetName()), err
		}
	}
	return "", nil
}

// selectorOf returns "" for a workload without a valid selector.
func selectorOf(workload *unstructured.Unstructured) string {
	content, _, _ := unstructured.NestedMap(workload.Object, "spec", "selector")
	var written metav1.LabelSelector
	if runtime.DefaultUnstructuredConverter.FromUnstructured(content, &written) != nil {
		return ""
	}
	selector, err := metav1.LabelSelectorAsSelector(&written)
	if err != nil {
		return ""
	}
	return selector.String()
}

// examineOwn objects to the deletion of one of the trial's CRDs, if objects of others would go with it.
func (s *Set) examineOwn(ctx context.Context, r traffic.Request, live *unstructured.Unstructured) (string, error) {
	if r.Verb != "delete" && r.Verb != "deletecollection" {
		return "", nil
	}
	used, err := s.UsedByOthers(ctx, Object{Kind: live.GroupVersionKind(), Name: live.GetName()})
	if !used {
		return "", err
	}
	return fmt.Sprintf("others have made objects of %s, which would go with it", live.GetName()), err
}
