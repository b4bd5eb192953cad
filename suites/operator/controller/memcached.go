// Package controller is a sample operator, laid out as kubebuilder would. It knows nothing of seatrial.
package controller

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	cachev1 "github.com/seatrial/seatrial/suites/operator/api/v1"
)

// Finalizer holds a Memcached until its PriorityClass, which a namespaced object cannot own, is deleted.
const Finalizer = "cache.example.com/priority-class"

// +kubebuilder:rbac:groups=cache.example.com,resources=memcacheds,verbs=get;list;watch;update
// +kubebuilder:rbac:groups=cache.example.com,resources=memcacheds/status,verbs=update
// +kubebuilder:rbac:groups=core,resources=configmaps;secrets;services,verbs=list;watch;create;update
// +kubebuilder:rbac:groups=apps,resources=statefulsets,verbs=list;watch;create;update
// +kubebuilder:rbac:groups=policy,resources=poddisruptionbudgets,verbs=list;watch;create;update;delete
// +kubebuilder:rbac:groups=scheduling.k8s.io,resources=priorityclasses,verbs=list;watch;create;update;delete

// MemcachedReconciler runs the servers of each Memcached.
type MemcachedReconciler struct {
	client.Client
	// Bug plants one of [Bugs]. Empty, the reconciler is sound.
	Bug string

	live client.Reader // reads past the cache
	plan plan
}

// step brings one thing into line with a Memcached.
type step func(context.Context, *cachev1.Memcached) error

// plan is the reconciler in parts, so that a planted bug can replace one.
type plan struct {
	owns                                                                         []client.Object
	secret, config, service, priority, servers, budget, status, confirm, cleanUp step
}

// SetupWithManager adds the controller.
func (r *MemcachedReconciler) SetupWithManager(mgr ctrl.Manager) error {
	r.live = mgr.GetAPIReader()
	r.plan = plan{
		owns:   []client.Object{&corev1.Service{}, &corev1.Secret{}, &corev1.ConfigMap{}, &appsv1.StatefulSet{}, &policyv1.PodDisruptionBudget{}},
		secret: r.secret, config: r.config, service: r.service, priority: r.priority,
		servers: r.servers, budget: r.budget, status: r.status, confirm: r.confirm, cleanUp: r.cleanUp,
	}
	if err := r.plant(); err != nil {
		return err
	}
	b := ctrl.NewControllerManagedBy(mgr).For(&cachev1.Memcached{}).
		Watches(&schedulingv1.PriorityClass{}, handler.EnqueueRequestsFromMapFunc(servedBy))
	for _, kind := range r.plan.owns {
		b = b.Owns(kind)
	}
	return b.Complete(r)
}

// Reconcile handles one Memcached.
func (r *MemcachedReconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	m := &cachev1.Memcached{}
	if err := r.Get(ctx, req.NamespacedName, m); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if m.DeletionTimestamp != nil {
		if err := r.plan.confirm(ctx, m); err != nil {
			return ctrl.Result{}, client.IgnoreNotFound(err)
		}
		if err := r.plan.cleanUp(ctx, m); err != nil || !controllerutil.RemoveFinalizer(m, Finalizer) {
			return ctrl.Result{}, err
		}
		return ctrl.Result{}, client.IgnoreNotFound(r.Update(ctx, m))
	}
	if controllerutil.AddFinalizer(m, Finalizer) {
		if err := r.Update(ctx, m); err != nil {
			return ctrl.Result{}, err
		}
	}
	for _, step := range []step{r.plan.secret, r.plan.config, r.plan.service, r.plan.priority, r.plan.servers, r.plan.budget, r.plan.status} {
		if err := step(ctx, m); err != nil {
			return ctrl.Result{}, err
		}
	}
	return ctrl.Result{}, nil
}
