// Package keeper is the operator on which RewindSafe, MissedEventSafe and UpgradeSafe are tested, in the test process and as a program.
// For each Store it keeps a password, a note, a StatefulSet, and claims that only its finalizer deletes.
package keeper

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/handler"
)

// NewStore returns one with no name and no spec.
func NewStore() *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{"apiVersion": "stores.example.com/v1", "kind": "Store"}}
}

type keeper struct {
	client.Client
	live   client.Reader
	quirks []string
	done   sync.Map // the generation that each name has been brought to
}

func (k *keeper) has(quirk string) bool { return slices.Contains(k.quirks, quirk) }

func (k *keeper) finalizer() string {
	if k.has("other-finalizer") {
		return "stores.example.com/volumes"
	}
	return "stores.example.com/claims"
}

// Setup returns the controller with some quirks, which spaces separate. With none it is sound.
func Setup(quirks string) func(ctrl.Manager) error {
	return func(mgr ctrl.Manager) error {
		k := &keeper{Client: mgr.GetClient(), live: mgr.GetAPIReader(), quirks: strings.Fields(quirks)}
		return ctrl.NewControllerManagedBy(mgr).For(NewStore()).Owns(&corev1.Secret{}).Owns(&corev1.ConfigMap{}).Owns(&appsv1.StatefulSet{}).
			Watches(&corev1.PersistentVolumeClaim{}, handler.EnqueueRequestsFromMapFunc(k.storeOf)).Complete(k)
	}
}

func (k *keeper) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	store := NewStore()
	if err := k.Get(ctx, req.NamespacedName, store); err != nil {
		if k.done.Delete(req); k.has("cleans-up-when-gone") {
			return ctrl.Result{}, k.prune(ctx, req.NamespacedName, 0)
		}
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if k.has("asks-first") {
		now := NewStore()
		if err := k.live.Get(ctx, req.NamespacedName, now); err != nil || now.GetUID() != store.GetUID() || now.GetGeneration() != store.GetGeneration() {
			return ctrl.Result{}, client.IgnoreNotFound(err)
		}
	}
	if store.GetDeletionTimestamp() != nil {
		if err := k.cleanUp(ctx, store); err != nil || !controllerutil.RemoveFinalizer(store, k.finalizer()) {
			return ctrl.Result{}, err
		}
		return ctrl.Result{}, client.IgnoreNotFound(k.Update(ctx, store))
	}
	observed, _, _ := unstructured.NestedInt64(store.Object, "status", "observedGeneration")
	if done, _ := k.done.Load(req); k.has("remembers") && done == store.GetGeneration() || k.has("trusts-status") && observed == store.GetGeneration() {
		return ctrl.Result{}, nil
	}
	if err := k.keep(ctx, store); err != nil {
		return ctrl.Result{}, err
	}
	if observed != store.GetGeneration() {
		store.Object["status"] = map[string]any{"observedGeneration": store.GetGeneration()}
		if err := k.Status().Update(ctx, store); err != nil {
			return ctrl.Result{}, client.IgnoreNotFound(err)
		}
	}
	k.done.Store(req, store.GetGeneration())
	return ctrl.Result{}, nil
}

func (k *keeper) keep(ctx context.Context, store *unstructured.Unstructured) error {
	size, _, _ := unstructured.NestedInt64(store.Object, "spec", "claims")
	if !k.has("no-finalizer") && controllerutil.AddFinalizer(store, k.finalizer()) {
		if err := k.Update(ctx, store); err != nil {
			return err
		}
	}
	errs := []error{k.note(ctx, store), k.password(ctx, store), k.servers(ctx, store), k.prune(ctx, client.ObjectKeyFromObject(store), size)}
	for i := range size {
		errs = append(errs, client.IgnoreAlreadyExists(k.Create(ctx, newClaim(store, i))))
	}
	return errors.Join(errs...)
}

func (k *keeper) cleanUp(ctx context.Context, store *unstructured.Unstructured) (err error) {
	if !k.has("cleans-up-by-spec") {
		return k.prune(ctx, client.ObjectKeyFromObject(store), 0)
	}
	size, _, _ := unstructured.NestedInt64(store.Object, "spec", "claims")
	for i := range size {
		err = errors.Join(err, client.IgnoreNotFound(k.Delete(ctx, newClaim(store, i))))
	}
	return err
}

func claimName(store string, i int64) string { return fmt.Sprint(store, "-", i) }

// prune deletes a Store's claims but the first few.
func (k *keeper) prune(ctx context.Context, store client.ObjectKey, keep int64) error {
	var claims corev1.PersistentVolumeClaimList
	err := k.List(ctx, &claims, client.InNamespace(store.Namespace), client.MatchingLabels{"store": store.Name})
	for _, claim := range claims.Items {
		if claim.Name < claimName(store.Name, keep) || claim.DeletionTimestamp != nil {
			continue
		}
		only := metav1.Preconditions{UID: &claim.UID}
		if k.has("by-name") {
			only.UID = nil
		}
		err = errors.Join(err, client.IgnoreNotFound(k.Delete(ctx, &claim, client.Preconditions(only))))
	}
	return err
}

// storeOf leads to a Store only if that exists, so a claim that is left over causes no reconcile.
func (k *keeper) storeOf(ctx context.Context, claim client.Object) []ctrl.Request {
	key := client.ObjectKey{Namespace: claim.GetNamespace(), Name: claim.GetLabels()["store"]}
	if k.Get(ctx, key, NewStore()) != nil {
		return nil
	}
	return []ctrl.Request{{NamespacedName: key}}
}

// Options make the manager's client read Stores from its cache too.
func Options(string) ctrl.Options {
	return ctrl.Options{Client: client.Options{Cache: &client.CacheOptions{Unstructured: true}}}
}
