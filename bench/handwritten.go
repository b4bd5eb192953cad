package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/e2e-framework/klient"
	"sigs.k8s.io/e2e-framework/klient/k8s"
	e2ewait "sigs.k8s.io/e2e-framework/klient/wait"
	"sigs.k8s.io/e2e-framework/klient/wait/conditions"

	"github.com/seatrial/seatrial/bench/store"
)

const specTimeout = 2 * time.Minute

// baselineLabels keep the baseline's nodes and manager apart from seatrial's trials on the same control plane.
var baselineLabels = labels.Set{"bench.seatrial.test/side": "baseline"}

// handwritten is a suite without seatrial: three nodes and one manager for all specs, and no teardown.
type handwritten struct {
	client client.WithWatch
	e2e    klient.Client
	stop   func() error
}

func startHandwritten(ctx context.Context, restConfig *rest.Config) (*handwritten, error) {
	scheme := runtime.NewScheme()
	if err := errors.Join(clientgoscheme.AddToScheme(scheme), store.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	h := &handwritten{}
	var err error
	if h.client, err = client.NewWithWatch(restConfig, client.Options{Scheme: scheme}); err != nil {
		return nil, err
	}
	if h.e2e, err = klient.New(restConfig); err != nil {
		return nil, err
	}
	for i := range store.Replicas {
		if err := h.addNode(ctx, fmt.Sprintf("baseline-%d", i)); err != nil {
			return nil, err
		}
	}
	mgr, err := ctrl.NewManager(restConfig, ctrl.Options{
		Scheme:     scheme,
		Cache:      cache.Options{DefaultLabelSelector: baselineLabels.AsSelector()},
		Metrics:    metricsserver.Options{BindAddress: "0"},
		Controller: config.Controller{SkipNameValidation: new(true)},
	})
	if err != nil {
		return nil, err
	}
	if err := errors.Join(store.SetupWithManager(mgr), setupKubelet(mgr)); err != nil {
		return nil, err
	}
	running, cancel := context.WithCancel(ctx)
	stopped := make(chan error, 1)
	go func() { stopped <- mgr.Start(running) }()
	h.stop = func() error {
		cancel()
		return <-stopped
	}
	return h, nil
}

func (h *handwritten) addNode(ctx context.Context, name string) error {
	room := corev1.ResourceList{corev1.ResourcePods: resource.MustParse("100k")}
	node := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: baselineLabels},
		Status: corev1.NodeStatus{
			Capacity: room, Allocatable: room,
			Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}},
		},
	}
	if err := h.client.Create(ctx, node); err != nil {
		return err
	}
	node.Spec.Taints = nil // a stock API server taints new nodes
	return h.client.Update(ctx, node)
}

// setupKubelet adds the least that makes pods ready. Unlike seatrial's kubelet it checks nothing.
func setupKubelet(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).For(&corev1.Pod{}).
		WithOptions(controller.Options{MaxConcurrentReconciles: store.Replicas}).
		Complete(reconcile.AsReconciler(mgr.GetClient(), kubelet{mgr.GetClient()}))
}

type kubelet struct{ client.Client }

func (k kubelet) Reconcile(ctx context.Context, pod *corev1.Pod) (ctrl.Result, error) {
	if pod.Spec.NodeName == "" || pod.Status.Phase == corev1.PodRunning {
		return ctrl.Result{}, nil
	}
	pod.Status.Phase = corev1.PodRunning
	pod.Status.Conditions = append(pod.Status.Conditions,
		corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionTrue, LastTransitionTime: metav1.Now()})
	return ctrl.Result{}, k.Status().Update(ctx, pod)
}

// waiter returns when the StatefulSet, of which only the name and namespace are set, is ready.
type waiter func(ctx context.Context, set *appsv1.StatefulSet) error

func (h *handwritten) spec(wait waiter) func(context.Context) error {
	return func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, specTimeout)
		defer cancel()
		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
			GenerateName: "baseline-",
			Annotations:  map[string]string{"scheduler.alpha.kubernetes.io/node-selector": baselineLabels.String()},
		}}
		if err := h.client.Create(ctx, namespace); err != nil {
			return err
		}
		meta := metav1.ObjectMeta{Name: storeName, Namespace: namespace.Name, Labels: baselineLabels}
		if err := h.client.Create(ctx, &store.Store{ObjectMeta: *meta.DeepCopy()}); err != nil {
			return err
		}
		return wait(ctx, &appsv1.StatefulSet{ObjectMeta: *meta.DeepCopy()})
	}
}

func (h *handwritten) watch(ctx context.Context, set *appsv1.StatefulSet) error {
	watch, err := h.client.Watch(ctx, &appsv1.StatefulSetList{}, client.InNamespace(set.Namespace),
		&client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: "0"}}) // spares the wait for a fresh watch cache
	if err != nil {
		return err
	}
	defer watch.Stop()
	for event := range watch.ResultChan() {
		if live, ok := event.Object.(*appsv1.StatefulSet); ok && live.Status.ReadyReplicas == store.Replicas {
			return nil
		}
	}
	return errors.New("the watch ended before the StatefulSet was ready")
}

func (h *handwritten) gomega(interval time.Duration) waiter {
	return func(ctx context.Context, set *appsv1.StatefulSet) (err error) {
		g := gomega.NewGomega(func(message string, _ ...int) { err = errors.New(message) })
		g.Eventually(ctx, func() (int32, error) {
			err := h.client.Get(ctx, client.ObjectKeyFromObject(set), set)
			return set.Status.ReadyReplicas, err
		}).WithPolling(interval).Should(gomega.BeEquivalentTo(store.Replicas))
		return err
	}
}

func (h *handwritten) e2eFramework(opts ...e2ewait.Option) waiter {
	return func(ctx context.Context, set *appsv1.StatefulSet) error {
		ready := conditions.New(h.e2e.Resources()).ResourceScaled(set, func(o k8s.Object) int32 {
			return o.(*appsv1.StatefulSet).Status.ReadyReplicas
		}, store.Replicas)
		return e2ewait.For(ready, append(opts, e2ewait.WithContext(ctx))...)
	}
}
