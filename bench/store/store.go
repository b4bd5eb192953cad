// Package store is the small operator that every side of every benchmark runs.
package store

import (
	"context"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// Replicas is the number of pods of a Store.
const Replicas = 3

// Store is the custom resource. Its reconciler makes a ConfigMap and a StatefulSet that reads it.
type Store struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
}

// StoreList is a list of Stores.
type StoreList struct { //nolint:revive // the scheme takes the kind from this name
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`
	Items           []Store `json:"items"`
}

// DeepCopy returns a copy that shares no memory.
func (s *Store) DeepCopy() *Store {
	return &Store{TypeMeta: s.TypeMeta, ObjectMeta: *s.ObjectMeta.DeepCopy()}
}

// DeepCopyObject implements runtime.Object.
func (s *Store) DeepCopyObject() runtime.Object { return s.DeepCopy() }

// DeepCopyObject implements runtime.Object.
func (l *StoreList) DeepCopyObject() runtime.Object {
	items := slices.Clone(l.Items)
	for i := range items {
		items[i] = *items[i].DeepCopy()
	}
	return &StoreList{TypeMeta: l.TypeMeta, ListMeta: *l.DeepCopy(), Items: items}
}

var groupVersion = schema.GroupVersion{Group: "bench.seatrial.test", Version: "v1"}

// AddToScheme registers the kinds.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(groupVersion, &Store{}, &StoreList{})
	metav1.AddToGroupVersion(scheme, groupVersion)
	return nil
}

// CRD defines the kind Store.
func CRD() *apiextensionsv1.CustomResourceDefinition {
	return &apiextensionsv1.CustomResourceDefinition{
		ObjectMeta: metav1.ObjectMeta{Name: "stores." + groupVersion.Group},
		Spec: apiextensionsv1.CustomResourceDefinitionSpec{
			Group: groupVersion.Group,
			Scope: apiextensionsv1.NamespaceScoped,
			Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: "Store", Plural: "stores"},
			Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{
				Name: groupVersion.Version, Served: true, Storage: true,
				Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: &apiextensionsv1.JSONSchemaProps{Type: "object"}},
			}},
		},
	}
}

// SetupWithManager adds the controller.
func SetupWithManager(mgr ctrl.Manager) error { return setup(mgr, reconciler{mgr.GetClient()}) }

func setup(mgr ctrl.Manager, r reconcile.ObjectReconciler[*Store]) error {
	return ctrl.NewControllerManagedBy(mgr).
		For(&Store{}).Owns(&corev1.ConfigMap{}).Owns(&appsv1.StatefulSet{}).
		Complete(reconcile.AsReconciler(mgr.GetClient(), r))
}

type reconciler struct{ client.Client }

func (r reconciler) Reconcile(ctx context.Context, store *Store) (ctrl.Result, error) {
	for _, want := range children(store) {
		err := r.Get(ctx, client.ObjectKeyFromObject(want), want.DeepCopyObject().(client.Object))
		if apierrors.IsNotFound(err) {
			err = client.IgnoreAlreadyExists(r.Create(ctx, want))
		}
		if err != nil {
			return ctrl.Result{}, err
		}
	}
	return ctrl.Result{}, nil
}

func children(store *Store) []client.Object {
	podLabels := labels.Merge(store.Labels, labels.Set{"app": store.Name})
	meta := metav1.ObjectMeta{
		Name: store.Name, Namespace: store.Namespace, Labels: podLabels,
		OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(store, groupVersion.WithKind("Store"))},
	}
	return []client.Object{
		&corev1.ConfigMap{ObjectMeta: *meta.DeepCopy(), Data: map[string]string{"MODE": "cluster"}},
		&appsv1.StatefulSet{ObjectMeta: meta, Spec: appsv1.StatefulSetSpec{
			Replicas:            new(int32(Replicas)),
			PodManagementPolicy: appsv1.ParallelPodManagement,
			Selector:            &metav1.LabelSelector{MatchLabels: podLabels},
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: podLabels},
				Spec: corev1.PodSpec{Containers: []corev1.Container{{
					Name: "store", Image: "example.com/store:1",
					EnvFrom: []corev1.EnvFromSource{{ConfigMapRef: &corev1.ConfigMapEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: store.Name}}}},
				}}},
			},
		}},
	}
}
