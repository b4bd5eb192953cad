package operators

import (
	"context"
	"errors"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	appv1 "github.com/seatrial/seatrial/suites/planted/api/v1"
)

// write creates or updates an object that the App controls, unless it already has the shape.
func (k kit) write(ctx context.Context, app *appv1.App, obj client.Object, shape func()) (controllerutil.OperationResult, error) {
	return ctrl.CreateOrUpdate(ctx, k.Client, obj, func() error {
		shape()
		return k.adopt(app, obj)
	})
}

// own is write for a caller that does not ask what was done.
func (k kit) own(ctx context.Context, app *appv1.App, obj client.Object, shape func()) error {
	_, err := k.write(ctx, app, obj, shape)
	return err
}

// adopt gives an object the App's labels, and the App as its controller.
func (k kit) adopt(app *appv1.App, obj client.Object) error {
	obj.SetLabels(labels.Merge(obj.GetLabels(), labelsOf(app)))
	return ctrl.SetControllerReference(app, obj, k.Scheme())
}

func (k kit) ownService(ctx context.Context, app *appv1.App) error {
	service := &corev1.Service{ObjectMeta: named(app, "")}
	return k.own(ctx, app, service, func() { shapeService(service, app) })
}

// find reads an object by the name that it has, and says whether it exists.
func find(ctx context.Context, from client.Reader, obj client.Object) (bool, error) {
	err := from.Get(ctx, client.ObjectKeyFromObject(obj), obj)
	return err == nil, client.IgnoreNotFound(err)
}

// remove deletes the very object that was read, and no later one of its name.
func (k kit) remove(ctx context.Context, obj client.Object, opts ...client.DeleteOption) error {
	return client.IgnoreNotFound(k.Delete(ctx, obj, append(opts, client.Preconditions{UID: new(obj.GetUID())})...))
}

// current says whether the API server still has this App with this spec. It guards what cannot be
// undone. If the cache is behind, another reconcile follows when it catches up.
func (k kit) current(ctx context.Context, app *appv1.App) (bool, error) {
	now := &appv1.App{ObjectMeta: named(app, "")}
	found, err := find(ctx, k.live, now)
	return found && now.UID == app.UID && now.Generation == app.Generation, err
}

// report writes the App's status, if the changes make a difference.
func (k kit) report(ctx context.Context, app *appv1.App, changes ...func(*appv1.App)) error {
	before := app.Status.DeepCopy()
	for _, change := range changes {
		change(app)
	}
	if equality.Semantic.DeepEqual(before, &app.Status) {
		return nil
	}
	return client.IgnoreNotFound(k.Status().Update(ctx, app))
}

// readyIf sets the condition Ready.
func readyIf(ready bool) func(*appv1.App) {
	return func(app *appv1.App) {
		c := metav1.Condition{Type: "Ready", Status: metav1.ConditionFalse, Reason: "Starting", ObservedGeneration: app.Generation}
		if ready {
			c.Status, c.Reason, c.Message = metav1.ConditionTrue, "Serving", fmt.Sprintf("version %s is ready", app.Spec.Version)
		}
		meta.SetStatusCondition(&app.Status.Conditions, c)
	}
}

func setIsReady(set *appsv1.StatefulSet) bool {
	s, want := set.Status, *set.Spec.Replicas
	return s.ObservedGeneration == set.Generation && s.Replicas == want && s.ReadyReplicas == want && s.UpdatedReplicas == want
}

func deploymentIsReady(d *appsv1.Deployment) bool {
	s, want := d.Status, *d.Spec.Replicas
	return s.ObservedGeneration == d.Generation && s.Replicas == want && s.ReadyReplicas == want && s.UpdatedReplicas == want
}

// claims lists the claims of the App's servers. Kubernetes gives them the labels that the StatefulSet selects.
func (k kit) claims(ctx context.Context, app *appv1.App) ([]corev1.PersistentVolumeClaim, error) {
	var list corev1.PersistentVolumeClaimList
	err := k.live.List(ctx, &list, client.InNamespace(app.Namespace), client.MatchingLabels(labelsOf(app)))
	return list.Items, err
}

func (k kit) deleteClaims(ctx context.Context, app *appv1.App, chosen func(name string) bool) error {
	claims, err := k.claims(ctx, app)
	for _, claim := range claims {
		if claim.DeletionTimestamp == nil && chosen(claim.Name) {
			err = errors.Join(err, k.remove(ctx, &claim))
		}
	}
	return err
}
