// Package crdwait waits until CRDs can be used. When [Until] returns, any client can find and
// write their objects, and a garbage collector that starts then knows their kinds.
//
// It polls each CRD until the API server has established it, and then polls discovery,
// which is what clients go by and which lags behind, until it agrees with the CRDs.
package crdwait

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"

	"github.com/seatrial/seatrial/framework/internal/backend/discover"
)

type crd = apiextensionsv1.CustomResourceDefinition

// Until waits for the CRDs of these names, and returns them as the cluster has them. It looks
// at the given interval. A CRD that is missing, or whose names clash with another's, is an error at once.
func Until(ctx context.Context, client clientset.Interface, interval time.Duration, names []string) ([]*crd, error) {
	if len(names) == 0 {
		return nil, nil
	}
	live := make([]*crd, len(names))
	for i, name := range names {
		err := wait.PollUntilContextCancel(ctx, interval, true, func(ctx context.Context) (done bool, err error) {
			if live[i], err = client.ApiextensionsV1().CustomResourceDefinitions().Get(ctx, name, metav1.GetOptions{}); err != nil {
				return false, err
			}
			return established(live[i])
		})
		if err != nil {
			return nil, fmt.Errorf("establish CRD %s: %w", name, cmp.Or(context.Cause(ctx), err))
		}
	}

	pending := slices.Clone(live)
	err := wait.PollUntilContextCancel(ctx, interval, true, func(ctx context.Context) (bool, error) {
		// An aggregated API that is down makes the answer incomplete, but has no bearing on CRDs.
		lists, err := discover.All(ctx, client.Discovery())
		if err != nil && !discovery.IsGroupDiscoveryFailedError(err) {
			return false, err
		}
		pending = slices.DeleteFunc(pending, func(def *crd) bool { return discovered(def, lists) })
		return len(pending) == 0, nil
	})
	if err != nil {
		return nil, fmt.Errorf("wait for CRD %s to appear in discovery: %w", pending[0].Name, cmp.Or(context.Cause(ctx), err))
	}
	return live, nil
}

func established(def *crd) (bool, error) {
	if apihelpers.IsCRDConditionFalse(def, apiextensionsv1.NamesAccepted) {
		return false, fmt.Errorf("its names are not accepted: %s", apihelpers.FindCRDCondition(def, apiextensionsv1.NamesAccepted).Message)
	}
	return apihelpers.IsCRDConditionTrue(def, apiextensionsv1.Established), nil
}

// discovered reports whether discovery lists just the versions that a CRD serves, with its scope.
// After a change to the CRD, discovery may still describe the old one.
func discovered(def *crd, lists []*metav1.APIResourceList) bool {
	isResource := func(r metav1.APIResource) bool {
		return r.Name == def.Spec.Names.Plural && r.Namespaced == (def.Spec.Scope == apiextensionsv1.NamespaceScoped)
	}
	for _, version := range def.Spec.Versions {
		listed := slices.ContainsFunc(lists, func(list *metav1.APIResourceList) bool {
			return list.GroupVersion == def.Spec.Group+"/"+version.Name && slices.ContainsFunc(list.APIResources, isResource)
		})
		if listed != version.Served {
			return false
		}
	}
	return true
}
