package workloads

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/kubernetes"
	"k8s.io/utils/ptr"
)

// dryRunLimit keeps a webhook that hangs from holding up a Read.
const dryRunLimit = 2 * time.Second

var dry = metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}}

// dryRun makes the requests that a controller would make for its next pod, and returns the first error.
func (s *Snapshot) dryRun(ctx context.Context, api kubernetes.Interface, m maker) error {
	ctx, cancel := context.WithTimeout(ctx, dryRunLimit)
	defer cancel()
	if set, ok := m.Object.(*appsv1.StatefulSet); ok {
		return s.dryRunMember(ctx, api, m, set)
	}
	_, err := api.CoreV1().Pods(m.GetNamespace()).Create(ctx, m.podFrom(m.template), dry)
	return err
}

// dryRunMember is dryRun for a StatefulSet, whose next pod has a name and claims of its own.
func (s *Snapshot) dryRunMember(ctx context.Context, api kubernetes.Interface, m maker, set *appsv1.StatefulSet) error {
	ordinal := s.firstGap(set)
	template, err := templateAt(ctx, api, set, ordinal)
	if err != nil {
		return err
	}
	pod := m.podFrom(template)
	identify(pod, set, ordinal)
	for _, claim := range attachClaims(pod, set) {
		if err := s.dryRunClaim(ctx, api, claim); err != nil {
			return err
		}
	}
	_, err = api.CoreV1().Pods(set.Namespace).Create(ctx, pod, dry)
	return err
}

func (m maker) podFrom(template *corev1.PodTemplateSpec) *corev1.Pod {
	template = template.DeepCopy()
	return &corev1.Pod{Spec: template.Spec, ObjectMeta: metav1.ObjectMeta{
		GenerateName: m.GetName() + "-", Labels: template.Labels, Annotations: template.Annotations,
		OwnerReferences: []metav1.OwnerReference{{APIVersion: m.apiVersion, Kind: m.kind, Name: m.GetName(), UID: m.GetUID(), Controller: new(true)}},
	}}
}

func firstOrdinal(set *appsv1.StatefulSet) int32 {
	return ptr.Deref(set.Spec.Ordinals, appsv1.StatefulSetOrdinals{}).Start
}

func podName(set *appsv1.StatefulSet, ordinal int32) string {
	return fmt.Sprintf("%s-%d", set.Name, ordinal)
}

// firstGap returns the lowest ordinal for which a StatefulSet has no pod.
func (s *Snapshot) firstGap(set *appsv1.StatefulSet) int32 {
	pods, ordinal := s.podsOf(set.UID), firstOrdinal(set)
	for slices.ContainsFunc(pods, func(pod *corev1.Pod) bool { return pod.Name == podName(set, ordinal) }) {
		ordinal++
	}
	return ordinal
}

// templateAt returns the template of a StatefulSet's pod. Below the partition, that is the one from before the update.
func templateAt(ctx context.Context, api kubernetes.Interface, set *appsv1.StatefulSet, ordinal int32) (*corev1.PodTemplateSpec, error) {
	rolling := ptr.Deref(set.Spec.UpdateStrategy.RollingUpdate, appsv1.RollingUpdateStatefulSetStrategy{})
	if ordinal >= firstOrdinal(set)+ptr.Deref(rolling.Partition, 0) || set.Status.CurrentRevision == set.Status.UpdateRevision {
		return &set.Spec.Template, nil
	}
	revision, err := api.AppsV1().ControllerRevisions(set.Namespace).Get(ctx, set.Status.CurrentRevision, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	var old appsv1.StatefulSet
	return &old.Spec.Template, json.Unmarshal(revision.Data.Raw, &old)
}

func identify(pod *corev1.Pod, set *appsv1.StatefulSet, ordinal int32) {
	pod.Name = podName(set, ordinal)
	pod.Spec.Hostname, pod.Spec.Subdomain = pod.Name, set.Spec.ServiceName
	pod.Labels = labels.Merge(pod.Labels, labels.Set{appsv1.StatefulSetPodNameLabel: pod.Name, appsv1.PodIndexLabel: strconv.Itoa(int(ordinal))})
}

// attachClaims gives a pod the volumes of its StatefulSet's claim templates, and returns the claims.
func attachClaims(pod *corev1.Pod, set *appsv1.StatefulSet) (claims []*corev1.PersistentVolumeClaim) {
	for _, template := range set.Spec.VolumeClaimTemplates {
		claim := template.DeepCopy()
		claim.Namespace, claim.Name, claim.Labels = set.Namespace, template.Name+"-"+pod.Name, labels.Merge(claim.Labels, set.Spec.Selector.MatchLabels)
		claims = append(claims, claim)
		pod.Spec.Volumes = append(slices.DeleteFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == template.Name }), corev1.Volume{
			Name: template.Name, VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name}},
		})
	}
	return claims
}

// dryRunClaim returns why a claim cannot be had. The controller takes one that is there, unless that is being deleted.
func (s *Snapshot) dryRunClaim(ctx context.Context, api kubernetes.Interface, claim *corev1.PersistentVolumeClaim) error {
	claims := api.CoreV1().PersistentVolumeClaims(claim.Namespace)
	live, err := claims.Get(ctx, claim.Name, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		_, err = claims.Create(ctx, claim, dry)
	case err == nil && live.DeletionTimestamp != nil && s.isKept(live):
		err = apierrors.NewConflict(corev1.Resource("persistentvolumeclaims"), claim.Name, errors.New("it is being deleted"))
	}
	return err
}

// isKept reports whether a deleted claim stays. Kubernetes takes its own finalizer off once no pod uses the claim.
func (s *Snapshot) isKept(claim *corev1.PersistentVolumeClaim) bool {
	return slices.ContainsFunc(claim.Finalizers, func(finalizer string) bool { return finalizer != "kubernetes.io/pvc-protection" }) ||
		slices.ContainsFunc(s.Pods, func(pod *corev1.Pod) bool {
			return pod.Namespace == claim.Namespace && pod.Spec.NodeName != "" &&
				slices.ContainsFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return ClaimOf(pod, v) == claim.Name })
		})
}
