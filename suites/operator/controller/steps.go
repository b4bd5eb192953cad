package controller

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	cachev1 "github.com/seatrial/seatrial/suites/operator/api/v1"
)

const (
	servesNamespace = "cache.example.com/namespace"
	servesName      = "cache.example.com/name"
	optionsHash     = "cache.example.com/options"
)

func named(m *cachev1.Memcached) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: m.Namespace, Name: m.Name}
}

func podLabels(m *cachev1.Memcached) map[string]string { return map[string]string{servesName: m.Name} }

// own creates or updates an object that m controls.
func (r *MemcachedReconciler) own(ctx context.Context, m *cachev1.Memcached, obj client.Object, shape func()) error {
	_, err := ctrl.CreateOrUpdate(ctx, r.Client, obj, func() error {
		shape()
		return ctrl.SetControllerReference(m, obj, r.Scheme())
	})
	return err
}

func (r *MemcachedReconciler) secret(ctx context.Context, m *cachev1.Memcached) error {
	secret := &corev1.Secret{ObjectMeta: named(m)}
	return r.own(ctx, m, secret, func() {
		if secret.Data["password"] == nil {
			secret.Data = map[string][]byte{"password": []byte(rand.Text())}
		}
	})
}

func (r *MemcachedReconciler) config(ctx context.Context, m *cachev1.Memcached) error {
	config := &corev1.ConfigMap{ObjectMeta: named(m)}
	return r.own(ctx, m, config, func() { config.Data = configData(m) })
}

func configData(m *cachev1.Memcached) map[string]string {
	data := map[string]string{"options": strings.Join(slices.Sorted(maps.Keys(m.Spec.Options)), ",")}
	for name, value := range m.Spec.Options {
		data["option."+name] = value
	}
	return data
}

func (r *MemcachedReconciler) service(ctx context.Context, m *cachev1.Memcached) error {
	service := &corev1.Service{ObjectMeta: named(m)}
	return r.own(ctx, m, service, func() {
		service.Spec.ClusterIP, service.Spec.Selector = corev1.ClusterIPNone, podLabels(m)
		service.Spec.Ports = []corev1.ServicePort{{Name: "cache", Protocol: corev1.ProtocolTCP, Port: 11211, TargetPort: intstr.FromInt32(11211)}}
	})
}

func priorityClass(m *cachev1.Memcached) *schedulingv1.PriorityClass {
	return &schedulingv1.PriorityClass{ObjectMeta: metav1.ObjectMeta{Name: m.Namespace + "-" + m.Name}}
}

func (r *MemcachedReconciler) priority(ctx context.Context, m *cachev1.Memcached) error {
	class := priorityClass(m)
	_, err := ctrl.CreateOrUpdate(ctx, r.Client, class, func() error {
		class.Labels, class.Value = map[string]string{servesNamespace: m.Namespace, servesName: m.Name}, 1000
		return nil
	})
	return err
}

func servedBy(_ context.Context, class client.Object) []ctrl.Request {
	if labels := class.GetLabels(); labels[servesName] != "" {
		return []ctrl.Request{{NamespacedName: client.ObjectKey{Namespace: labels[servesNamespace], Name: labels[servesName]}}}
	}
	return nil
}

// confirm fails if another Memcached has taken m's name, and with it the PriorityClass. The cache may not know that yet.
func (r *MemcachedReconciler) confirm(ctx context.Context, m *cachev1.Memcached) error {
	var now cachev1.Memcached
	if err := r.live.Get(ctx, client.ObjectKeyFromObject(m), &now); err != nil || now.UID == m.UID {
		return err
	}
	return apierrors.NewNotFound(cachev1.GroupVersion.WithResource("memcacheds").GroupResource(), m.Name)
}

func (r *MemcachedReconciler) cleanUp(ctx context.Context, m *cachev1.Memcached) error {
	return client.IgnoreNotFound(r.Delete(ctx, priorityClass(m)))
}

func (r *MemcachedReconciler) servers(ctx context.Context, m *cachev1.Memcached) error {
	set := &appsv1.StatefulSet{ObjectMeta: named(m)}
	return r.own(ctx, m, set, func() { shapeServers(set, m) })
}

func shapeServers(set *appsv1.StatefulSet, m *cachev1.Memcached) {
	set.Spec.Selector, set.Spec.ServiceName = &metav1.LabelSelector{MatchLabels: podLabels(m)}, m.Name
	set.Spec.PodManagementPolicy = appsv1.ParallelPodManagement
	set.Spec.Replicas = new(m.Spec.Size)
	set.Spec.Template.Labels = podLabels(m)
	// The container is changed in place, so that it keeps the defaults that the API server has filled in.
	if len(set.Spec.Template.Spec.Containers) != 1 {
		set.Spec.Template.Spec.Containers = make([]corev1.Container, 1)
	}
	server, ref := &set.Spec.Template.Spec.Containers[0], corev1.LocalObjectReference{Name: m.Name}
	server.Name, server.Image = "memcached", m.Spec.Image
	server.EnvFrom = []corev1.EnvFromSource{
		{ConfigMapRef: &corev1.ConfigMapEnvSource{LocalObjectReference: ref}},
		{SecretRef: &corev1.SecretEnvSource{LocalObjectReference: ref}},
	}
	// The servers read their options once, so a change must roll the pods.
	set.Spec.Template.Annotations = map[string]string{optionsHash: fmt.Sprintf("%.4x", sha256.Sum256(fmt.Append(nil, m.Spec.Options)))}
}

func (r *MemcachedReconciler) budget(ctx context.Context, m *cachev1.Memcached) error {
	budget := &policyv1.PodDisruptionBudget{ObjectMeta: named(m)}
	if m.Spec.Size > 1 {
		return r.own(ctx, m, budget, func() { budget.Spec = budgetSpec(m) })
	}
	if err := r.Get(ctx, client.ObjectKeyFromObject(budget), budget); err != nil {
		return client.IgnoreNotFound(err)
	}
	return client.IgnoreNotFound(r.Delete(ctx, budget, client.Preconditions{UID: &budget.UID}))
}

func budgetSpec(m *cachev1.Memcached) policyv1.PodDisruptionBudgetSpec {
	return policyv1.PodDisruptionBudgetSpec{MaxUnavailable: new(intstr.FromInt32(1)), Selector: &metav1.LabelSelector{MatchLabels: podLabels(m)}}
}

func (r *MemcachedReconciler) status(ctx context.Context, m *cachev1.Memcached) error {
	ready, err := r.readiness(ctx, m)
	if err != nil || !meta.SetStatusCondition(&m.Status.Conditions, ready) {
		return err
	}
	return r.Status().Update(ctx, m)
}

func (r *MemcachedReconciler) readiness(ctx context.Context, m *cachev1.Memcached) (metav1.Condition, error) {
	var set appsv1.StatefulSet
	err := client.IgnoreNotFound(r.Get(ctx, client.ObjectKeyFromObject(m), &set))
	ready := metav1.Condition{Type: "Ready", Status: metav1.ConditionFalse, Reason: "Starting", ObservedGeneration: m.Generation}
	if s := set.Status; s.ObservedGeneration == set.Generation && s.ReadyReplicas == m.Spec.Size && s.UpdatedReplicas == m.Spec.Size {
		ready.Status, ready.Reason = metav1.ConditionTrue, "Serving"
	}
	return ready, err
}
