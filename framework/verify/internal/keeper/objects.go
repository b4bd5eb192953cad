package keeper

import (
	"context"
	"crypto/rand"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func named(store client.Object) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: store.GetNamespace(), Name: store.GetName()}
}

func (k *keeper) own(ctx context.Context, store, obj client.Object, shape func()) error {
	_, err := ctrl.CreateOrUpdate(ctx, k, obj, func() error {
		shape()
		return ctrl.SetControllerReference(store, obj, k.Scheme())
	})
	return err
}

// note is applied on the server, so no conflict keeps an old one from being written.
func (k *keeper) note(ctx context.Context, store *unstructured.Unstructured) error {
	text, _, _ := unstructured.NestedString(store.Object, "spec", "note")
	note := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "ConfigMap", "data": map[string]any{"note": text}}}
	note.SetNamespace(store.GetNamespace())
	if note.SetName(store.GetName()); k.has("other-note") {
		note.SetName(store.GetName() + "-note")
	}
	if err := ctrl.SetControllerReference(store, note, k.Scheme()); err != nil {
		return err
	}
	return k.Apply(ctx, client.ApplyConfigurationFromUnstructured(note), client.FieldOwner("keeper"), client.ForceOwnership)
}

func (k *keeper) password(ctx context.Context, store client.Object) error {
	secret := &corev1.Secret{ObjectMeta: named(store)}
	return k.own(ctx, store, secret, func() {
		if secret.Labels = map[string]string{"store": store.GetName()}; k.has("unlabelled") {
			secret.Labels = nil
		}
		if secret.Data["password"] == nil {
			secret.Data = map[string][]byte{"password": []byte(rand.Text())}
		}
	})
}

func (k *keeper) servers(ctx context.Context, store client.Object) error {
	set := &appsv1.StatefulSet{ObjectMeta: named(store)}
	return k.own(ctx, store, set, func() {
		selected := map[string]string{"store": store.GetName()}
		if k.has("other-selector") {
			selected["tier"] = "storage"
		}
		set.Spec.Selector, set.Spec.Template.Labels, set.Spec.Template.Annotations = &metav1.LabelSelector{MatchLabels: selected}, selected, nil
		if k.has("signs-pods") {
			set.Spec.Template.Annotations = map[string]string{"made-by": "keeper 1.0"}
		}
		if set.CreationTimestamp.IsZero() {
			set.Spec.Template.Spec.Containers = []corev1.Container{{Name: "server", Image: "server"}}
		}
	})
}

func newClaim(store client.Object, i int64) *corev1.PersistentVolumeClaim {
	return &corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{Namespace: store.GetNamespace(), Name: claimName(store.GetName(), i), Labels: map[string]string{"store": store.GetName()}},
		Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			Resources:   corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}},
		},
	}
}
