package store

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Version is the annotation of a Store that the rewriter puts into each ConfigMap and into the pods' image.
const Version = "bench.seatrial.test/version"

// SetupRewriter adds a controller that writes four ConfigMaps and a StatefulSet on every pass, whether they differ or not.
func SetupRewriter(mgr ctrl.Manager) error { return setup(mgr, rewriter{mgr.GetClient()}) }

type rewriter struct{ client.Client }

func (r rewriter) Reconcile(ctx context.Context, store *Store) (ctrl.Result, error) {
	for _, want := range versioned(store) {
		err := r.Get(ctx, client.ObjectKeyFromObject(want), want.DeepCopyObject().(client.Object))
		if apierrors.IsNotFound(err) {
			err = client.IgnoreAlreadyExists(r.Create(ctx, want))
		} else if err == nil {
			err = r.Update(ctx, want)
		}
		if err != nil {
			return ctrl.Result{}, err
		}
	}
	return ctrl.Result{}, nil
}

func versioned(store *Store) (objects []client.Object) {
	plain, version := children(store), store.Annotations[Version]
	for _, suffix := range []string{"", "-peers", "-scripts", "-users"} {
		configMap := plain[0].(*corev1.ConfigMap).DeepCopy()
		configMap.Name, configMap.Data["VERSION"] = configMap.Name+suffix, version
		objects = append(objects, configMap)
	}
	set := plain[1].(*appsv1.StatefulSet)
	set.Spec.Template.Spec.Containers[0].Image = "example.com/store:" + version
	return append(objects, set)
}
