package workloads

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/component-helpers/storage/ephemeral"
	"k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// ClaimOf returns the name of the claim behind a pod's volume, or "".
func ClaimOf(pod *corev1.Pod, v corev1.Volume) string {
	switch {
	case v.PersistentVolumeClaim != nil:
		return v.PersistentVolumeClaim.ClaimName
	case v.Ephemeral != nil:
		return ephemeral.VolumeClaimName(pod, &v)
	}
	return ""
}

// claimsAreComing reports whether each claim of a pod is bound, waits for the pod, or is about to get a volume.
func (s *Snapshot) claimsAreComing(ctx context.Context, api kubernetes.Interface, pod *corev1.Pod) (bool, error) {
	for _, v := range pod.Spec.Volumes {
		name := ClaimOf(pod, v)
		if name == "" {
			continue
		}
		if len(rest.IsValidPathSegmentName(name)) > 0 {
			return false, nil
		}
		claim, err := api.CoreV1().PersistentVolumeClaims(pod.Namespace).Get(ctx, name, metav1.GetOptions{})
		switch {
		case apierrors.IsNotFound(err) && v.Ephemeral != nil && !isOld(pod):
			continue
		case err != nil || claim.DeletionTimestamp != nil || claim.Status.Phase == corev1.ClaimLost:
			return false, client.IgnoreNotFound(err)
		case claim.Status.Phase == corev1.ClaimBound:
			continue
		}
		coming, err := s.classServes(ctx, api, claim)
		if !coming && err == nil {
			coming, err = someVolumeFits(ctx, api, claim)
		}
		if !coming {
			return false, err
		}
	}
	return true, nil
}

// classServes reports whether the class of a pending claim waits for a pod, or is about to provide a volume.
func (s *Snapshot) classServes(ctx context.Context, api kubernetes.Interface, claim *corev1.PersistentVolumeClaim) (bool, error) {
	name := volume.GetPersistentVolumeClaimClass(claim)
	if name == "" {
		return false, nil
	}
	class, err := api.StorageV1().StorageClasses().Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return false, client.IgnoreNotFound(err)
	}
	waits := claim.Spec.VolumeName == "" && ptr.Deref(class.VolumeBindingMode, "") == storagev1.VolumeBindingWaitForFirstConsumer
	// The simulated provisioner serves every class. A real one may never come.
	return waits || ProvidedAtOnce(claim, class) && (s.Simulated || !isOld(claim) || !isOld(class)), nil
}

// ProvidedAtOnce reports whether a pending claim is one that its class's provisioner serves without waiting for a pod.
func ProvidedAtOnce(claim *corev1.PersistentVolumeClaim, class *storagev1.StorageClass) bool {
	provided := claim.Spec.VolumeName == "" || claim.Annotations[volume.AnnBoundByController] != ""
	// The binder hands a claim to no provisioner if the class names a built-in one that Kubernetes has dropped.
	handedOn := claim.Annotations[volume.AnnStorageProvisioner] != "" || !isOld(claim) || !isOld(class)
	return provided && handedOn && claim.Spec.Selector == nil && class.Provisioner != volume.NotSupportedProvisioner &&
		ptr.Deref(class.VolumeBindingMode, "") == storagev1.VolumeBindingImmediate
}

// someVolumeFits reports whether the binder will find a pending claim one of the volumes that are there.
func someVolumeFits(ctx context.Context, api kubernetes.Interface, claim *corev1.PersistentVolumeClaim) (bool, error) {
	list, err := api.CoreV1().PersistentVolumes().List(ctx, metav1.ListOptions{})
	if err != nil {
		return false, err
	}
	var candidates []*corev1.PersistentVolume
	for _, pv := range list.Items {
		if pv.Status.Phase == corev1.VolumePending { // which it is until the binder has seen it
			pv.Status.Phase = corev1.VolumeAvailable
		}
		if (claim.Spec.VolumeName == "" || claim.Spec.VolumeName == pv.Name) && volume.CheckAccessModes(claim, &pv) {
			candidates = append(candidates, &pv)
		}
	}
	found, _ := volume.FindMatchingVolume(claim, candidates, nil, nil, false, true) // it fails only on a selector that the API server refuses
	return found != nil, nil
}
