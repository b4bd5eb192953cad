package engine

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/backend/simulated/volumes"
	"github.com/seatrial/seatrial/framework/internal/object"
	"github.com/seatrial/seatrial/framework/internal/watch/workloads"
)

// lagging says so if one of Kubernetes' controllers, other than those of workloads, has yet to write the status of one of the objects.
func (o *outlook) lagging(ctx context.Context, objects []*unstructured.Unstructured) string {
	if !o.Env.Has(backend.Pods) {
		return ""
	}
	for _, obj := range objects {
		behind := false
		switch obj.GroupVersionKind() {
		case policyv1.SchemeGroupVersion.WithKind("PodDisruptionBudget"):
			behind = o.budgetLags(ctx, as[policyv1.PodDisruptionBudget](obj))
		case corev1.SchemeGroupVersion.WithKind("PersistentVolumeClaim"):
			behind = o.claimLags(ctx, as[corev1.PersistentVolumeClaim](obj))
		case corev1.SchemeGroupVersion.WithKind("Secret"):
			secret := as[corev1.Secret](obj) // it gets a token, or is deleted for want of its account
			behind = secret.Type == corev1.SecretTypeServiceAccountToken && len(secret.Data[corev1.ServiceAccountTokenKey]) == 0
		case corev1.SchemeGroupVersion.WithKind("ResourceQuota"):
			quota := as[corev1.ResourceQuota](obj)
			behind = !equality.Semantic.DeepEqual(quota.Spec.Hard, quota.Status.Hard)
		}
		if behind {
			return fmt.Sprintf("is as wanted for now, but Kubernetes has yet to bring the status of %s up to date", object.RefOf(obj))
		}
	}
	return ""
}

// as types an object that the API server has sent as that kind.
func as[T any](obj *unstructured.Unstructured) *T {
	typed := new(T)
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, typed)
	return typed
}

func (o *outlook) budgetLags(ctx context.Context, budget *policyv1.PodDisruptionBudget) bool {
	status := budget.Status
	if c := meta.FindStatusCondition(status.Conditions, policyv1.DisruptionAllowedCondition); c != nil && c.Reason == policyv1.SyncFailedReason {
		return false // the controller has given up on the counts
	}
	if status.ObservedGeneration < budget.Generation {
		return true
	}
	selector, err := metav1.LabelSelectorAsSelector(budget.Spec.Selector)
	var pods corev1.PodList
	if budget.Spec.Selector == nil || len(status.DisruptedPods) > 0 || err != nil ||
		o.api.client.List(ctx, &pods, client.InNamespace(budget.Namespace), client.MatchingLabelsSelector{Selector: selector}) != nil {
		return false
	}
	healthy := slices.DeleteFunc(pods.Items, func(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil || !workloads.Ready(&pod) })
	return len(healthy) != int(status.CurrentHealthy)
}

// claimLags knows only the simulated provisioner, which serves every class. A real one may never come.
func (o *outlook) claimLags(ctx context.Context, claim *corev1.PersistentVolumeClaim) bool {
	var class storagev1.StorageClass
	name := ptr.Deref(claim.Spec.StorageClassName, "")
	if o.Env.Has(backend.Containers) || name == "" || o.api.client.Get(ctx, client.ObjectKey{Name: name}, &class) != nil ||
		class.Provisioner == volume.NotSupportedProvisioner {
		return false
	}
	if claim.Status.Phase == corev1.ClaimPending {
		return workloads.ProvidedAtOnce(claim, &class)
	}
	return volumes.Outgrown(claim)
}
