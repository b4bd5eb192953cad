// Package volumes simulates a storage provisioner. A claim gets a volume when a real provisioner would make one,
// and a volume of the default class ties its pod to one node, as a local disk does.
//
// The package only makes and grows PersistentVolumes, when the simulated kubelet asks it to. The real binder
// in the controller manager binds them to their claims.
package volumes

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/component-helpers/storage/volume"

	"github.com/seatrial/seatrial/framework/internal/object/trialname"
)

// The built-in storage classes. Both bind when the first pod is scheduled.
const (
	DefaultClass = "standard" // its volumes stay on their node
	SharedClass  = "shared"   // its volumes can be used from any node
)

const (
	localProvisioner  = "seatrial.test/local"
	sharedProvisioner = "seatrial.test/shared"
)

// InstallClasses creates the built-in storage classes, unless they are there.
func InstallClasses(ctx context.Context, client kubernetes.Interface) error {
	for name, provisioner := range map[string]string{DefaultClass: localProvisioner, SharedClass: sharedProvisioner} {
		class := &storagev1.StorageClass{
			ObjectMeta:        metav1.ObjectMeta{Name: name},
			Provisioner:       provisioner,
			VolumeBindingMode: new(storagev1.VolumeBindingWaitForFirstConsumer),
		}
		if name == DefaultClass {
			class.Annotations = map[string]string{"storageclass.kubernetes.io/is-default-class": "true"}
		}
		if _, err := client.StorageV1().StorageClasses().Create(ctx, class, metav1.CreateOptions{}); err != nil && !apierrors.IsAlreadyExists(err) {
			return fmt.Errorf("create storage class %s: %w", name, err)
		}
	}
	return nil
}

// UnavailableError says why a claim cannot have a volume.
type UnavailableError struct{ Reason string }

func (e *UnavailableError) Error() string { return e.Reason }

// Provisioner serves one trial. It stands in for whichever provisioner a class names.
type Provisioner struct {
	Client kubernetes.Interface
	Trial  string
	// Volumes lists the PersistentVolumes from a cache, which may lag.
	Volumes func() []*corev1.PersistentVolume
}

// Requested reports whether the binder has handed an unbound claim to a provisioner, as it does for an Immediate class.
func Requested(claim *corev1.PersistentVolumeClaim) bool {
	return claim.Spec.VolumeName == "" && claim.DeletionTimestamp == nil && claim.Annotations[volume.AnnStorageProvisioner] != ""
}

// Released reports whether a volume that was provisioned has lost its claim, and is to be deleted.
func Released(pv *corev1.PersistentVolume) bool {
	return pv.Status.Phase == corev1.VolumeReleased && pv.DeletionTimestamp == nil &&
		pv.Spec.PersistentVolumeReclaimPolicy == corev1.PersistentVolumeReclaimDelete && pv.Annotations[volume.AnnDynamicallyProvisioned] != ""
}

// Outgrown reports whether a bound claim asks for more than it has. Admission allows that only if its class does.
func Outgrown(claim *corev1.PersistentVolumeClaim) bool {
	return claim.Status.Phase == corev1.ClaimBound && claim.Spec.Resources.Requests.Storage().Cmp(*claim.Status.Capacity.Storage()) > 0
}

// Expand grows a claim's volume to what the claim asks for.
func (p Provisioner) Expand(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	core, size := p.Client.CoreV1(), claim.Spec.Resources.Requests.Storage()
	patch := fmt.Appendf(nil, `{"spec":{"capacity":{"storage":%q}}}`, size)
	if _, err := core.PersistentVolumes().Patch(ctx, claim.Spec.VolumeName, types.MergePatchType, patch, metav1.PatchOptions{}); err != nil {
		return err
	}
	claim = claim.DeepCopy()
	claim.Status.Capacity = corev1.ResourceList{corev1.ResourceStorage: *size}
	_, err := core.PersistentVolumeClaims(claim.Namespace).UpdateStatus(ctx, claim, metav1.UpdateOptions{})
	return err
}

// Provide reserves a volume for an unbound claim: one that is there and fits, or else a new one.
// The node is that of the claim's first pod, or nil for an Immediate class. Calling it again is harmless.
func (p Provisioner) Provide(ctx context.Context, claim *corev1.PersistentVolumeClaim, node *corev1.Node) error {
	name := volume.GetPersistentVolumeClaimClass(claim)
	if name == "" {
		return &UnavailableError{"it has no storage class, and no volume is bound to it"}
	}
	class, err := p.Client.StorageV1().StorageClasses().Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return &UnavailableError{err.Error()}
	}
	if err != nil {
		return err
	}
	static := class.Provisioner == volume.NotSupportedProvisioner
	if class.VolumeBindingMode == nil || *class.VolumeBindingMode == storagev1.VolumeBindingImmediate {
		node = nil
	}
	if node != nil && (static || slices.ContainsFunc(p.Volumes(), func(pv *corev1.PersistentVolume) bool {
		return pv.Spec.StorageClassName == name && pv.Annotations[volume.AnnDynamicallyProvisioned] == ""
	})) {
		if done, err := p.reserve(ctx, claim, node); done || err != nil {
			return err
		}
	}
	if static || claim.Spec.Selector != nil {
		return &UnavailableError{fmt.Sprintf("no available volume of class %q fits it", name)}
	}
	_, err = p.Client.CoreV1().PersistentVolumes().Create(ctx, p.volumeFor(claim, class, node), metav1.CreateOptions{})
	if apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}

// reserve points a volume that somebody made beforehand at the claim, as the scheduler would.
func (p Provisioner) reserve(ctx context.Context, claim *corev1.PersistentVolumeClaim, node *corev1.Node) (bool, error) {
	list, err := p.Client.CoreV1().PersistentVolumes().List(ctx, metav1.ListOptions{})
	if err != nil {
		return false, err
	}
	var all []*corev1.PersistentVolume
	for i := range list.Items {
		all = append(all, &list.Items[i])
	}
	match, err := volume.FindMatchingVolume(claim, all, node, nil, true, true)
	if match == nil || err != nil {
		return false, err
	}
	if match.Spec.ClaimRef == nil {
		match.Spec.ClaimRef = reference(claim)
		metav1.SetMetaDataAnnotation(&match.ObjectMeta, volume.AnnBoundByController, "yes")
		_, err = p.Client.CoreV1().PersistentVolumes().Update(ctx, match, metav1.UpdateOptions{})
	}
	return true, err
}

func (p Provisioner) volumeFor(claim *corev1.PersistentVolumeClaim, class *storagev1.StorageClass, node *corev1.Node) *corev1.PersistentVolume {
	name := "pvc-" + string(claim.UID)
	pv := &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{
			Name:        name,
			Labels:      map[string]string{trialname.Label: p.Trial},
			Annotations: map[string]string{volume.AnnDynamicallyProvisioned: class.Provisioner},
		},
		Spec: corev1.PersistentVolumeSpec{
			Capacity:                      corev1.ResourceList{corev1.ResourceStorage: claim.Spec.Resources.Requests[corev1.ResourceStorage]},
			AccessModes:                   claim.Spec.AccessModes,
			VolumeMode:                    claim.Spec.VolumeMode,
			VolumeAttributesClassName:     claim.Spec.VolumeAttributesClassName,
			StorageClassName:              class.Name,
			MountOptions:                  class.MountOptions,
			PersistentVolumeReclaimPolicy: *cmp.Or(class.ReclaimPolicy, new(corev1.PersistentVolumeReclaimDelete)),
			ClaimRef:                      reference(claim),
			PersistentVolumeSource: corev1.PersistentVolumeSource{
				CSI: &corev1.CSIPersistentVolumeSource{Driver: "volumes.seatrial.test", VolumeHandle: name},
			},
		},
	}
	manyNodes := slices.Contains(claim.Spec.AccessModes, corev1.ReadWriteMany) || slices.Contains(claim.Spec.AccessModes, corev1.ReadOnlyMany)
	if node != nil && class.Provisioner != sharedProvisioner && !manyNodes {
		pv.Spec.NodeAffinity = &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{
			NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{{
				Key: corev1.LabelHostname, Operator: corev1.NodeSelectorOpIn, Values: []string{node.Labels[corev1.LabelHostname]},
			}}}},
		}}
	}
	return pv
}

func reference(claim *corev1.PersistentVolumeClaim) *corev1.ObjectReference {
	return &corev1.ObjectReference{APIVersion: "v1", Kind: "PersistentVolumeClaim", Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID}
}
