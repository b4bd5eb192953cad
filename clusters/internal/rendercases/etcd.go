package rendercases

import (
	"context"
	"errors"
	"fmt"

	"github.com/google/go-cmp/cmp/cmpopts"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/clusters/internal/reconcilers"
	"github.com/seatrial/seatrial/clusters/render/etcd"
)

var etcdClasses = map[string]error{"invalid": etcd.ErrInvalid}

// runEtcd uses the namespace and names that the case gives, so etcd cases must not run in parallel.
func runEtcd(ctx context.Context, data []byte, server Server) (err error) {
	c, err := decode[etcdInputs, etcdExpected](data)
	switch {
	case err != nil:
		return err
	case c.Expected.isEmpty():
		return errNothingExpected
	case len(c.Inputs.Steps) == 0:
		return errors.New("the case has no steps")
	}
	run := etcdRun{cluster: c.Inputs.Cluster.cluster()}
	if run.client, err = server(ctx); err != nil {
		return err
	}
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: run.cluster.Namespace}}
	if err := client.IgnoreAlreadyExists(run.client.Create(ctx, namespace)); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, run.clear(ctx)) }()

	var states []string
	var failure error
	for i, step := range c.Inputs.Steps {
		if failure = run.step(ctx, step); failure == nil {
			states = append(states, run.live.state())
		} else if i < len(c.Inputs.Steps)-1 {
			return fmt.Errorf("step %d: %w", i+1, failure)
		}
	}
	err = errors.Join(checkClass(failure, c.Expected.Error, etcdClasses), run.live.check(c.Expected))
	if c.Expected.States != nil {
		err = errors.Join(err, same("states", c.Expected.States, states, cmpopts.EquateEmpty()))
	}
	if failure == nil {
		err = errors.Join(err, run.checkAtRest(ctx))
	}
	return err
}

type etcdRun struct {
	client  client.Client
	cluster *v1alpha1.EtcdCluster
	live    liveObjects // as the last reconcile left them
}

// step prepares one reconcile and runs it. A refusal is an error that wraps etcd.ErrInvalid.
func (r *etcdRun) step(ctx context.Context, step etcdStep) error {
	if err := r.describe(ctx, step.Replicas); apierrors.IsInvalid(err) {
		return fmt.Errorf("%w: %w", etcd.ErrInvalid, err)
	} else if err != nil {
		return err
	}
	if step.ReadyReplicas != nil {
		if err := r.setReady(ctx, *step.ReadyReplicas); err != nil {
			return fmt.Errorf("readyReplicas: %w", err)
		}
	}
	if step.DeleteConfigMap {
		state := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: r.cluster.Namespace, Name: etcd.ConfigMapName(r.cluster.Name)}}
		if err := r.client.Delete(ctx, state); err != nil {
			return fmt.Errorf("deleteConfigMap: %w", err)
		}
	}
	before, err := r.reconcile(ctx)
	if err != nil {
		return err
	}
	if ready := meta.FindStatusCondition(r.cluster.Status.Conditions, v1alpha1.ConditionReady); ready != nil {
		switch ready.Reason {
		case v1alpha1.ReasonInvalid:
			if err := same("a refused step wrote objects", before.versions(), r.live.versions()); err != nil {
				return err
			}
			return fmt.Errorf("%w: %s", etcd.ErrInvalid, ready.Message)
		case v1alpha1.ReasonRefused:
			return errors.New(ready.Message)
		}
	}
	if template := before.field("StatefulSet", "spec", "template"); template != nil {
		return same("the pod template changed", template, r.live.field("StatefulSet", "spec", "template"))
	}
	return nil
}

// describe creates the EtcdCluster, or changes its size.
func (r *etcdRun) describe(ctx context.Context, replicas *int32) error {
	if replicas != nil {
		r.cluster.Spec.Replicas = replicas
	}
	if r.cluster.UID == "" {
		return r.client.Create(ctx, r.cluster)
	}
	return r.client.Update(ctx, r.cluster)
}

func (r *etcdRun) setReady(ctx context.Context, ready int32) error {
	var set appsv1.StatefulSet
	if err := r.client.Get(ctx, client.ObjectKeyFromObject(r.cluster), &set); err != nil {
		return err
	}
	pods := max(*set.Spec.Replicas, ready)
	set.Status = appsv1.StatefulSetStatus{
		ObservedGeneration: set.Generation,
		Replicas:           pods, CurrentReplicas: pods, UpdatedReplicas: pods,
		ReadyReplicas: ready, AvailableReplicas: ready,
	}
	return r.client.Status().Update(ctx, &set)
}

// reconcile runs the reconciler once, reads what it left, and returns what was there before.
func (r *etcdRun) reconcile(ctx context.Context) (before liveObjects, err error) {
	key := client.ObjectKeyFromObject(r.cluster)
	if before, err = readLive(ctx, r.client, key.Namespace); err != nil {
		return nil, err
	}
	if _, err := reconcilers.EtcdClusters(r.client).Reconcile(ctx, reconcile.Request{NamespacedName: key}); err != nil {
		return nil, err
	}
	if r.live, err = readLive(ctx, r.client, key.Namespace); err != nil {
		return nil, err
	}
	return before, r.client.Get(ctx, key, r.cluster)
}

// checkAtRest checks that every object has the one right owner, and that one more reconcile writes nothing.
func (r *etcdRun) checkAtRest(ctx context.Context) error {
	version := r.cluster.ResourceVersion
	before, err := r.reconcile(ctx)
	if err != nil {
		return err
	}
	errs := []error{
		same("reconciling again wrote objects", before.versions(), r.live.versions()),
		same("reconciling again wrote the EtcdCluster", version, r.cluster.ResourceVersion),
	}
	owner := []metav1.OwnerReference{*metav1.NewControllerRef(r.cluster, v1alpha1.GroupVersion.WithKind(v1alpha1.EtcdClusterKind))}
	for _, u := range r.live {
		errs = append(errs, same("owners of "+u.GetKind()+" "+u.GetName(), owner, u.GetOwnerReferences()))
	}
	return errors.Join(errs...)
}

// clear deletes what the case made, as a bare API server collects no garbage.
func (r *etcdRun) clear(ctx context.Context) error {
	if r.cluster.UID == "" {
		return nil
	}
	live, err := readLive(ctx, r.client, r.cluster.Namespace)
	errs := []error{err, r.client.Delete(ctx, r.cluster)}
	for _, u := range live {
		errs = append(errs, r.client.Delete(ctx, &u))
	}
	return errors.Join(errs...)
}
