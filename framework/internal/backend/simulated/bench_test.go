package simulated_test

import (
	"context"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/backend/simulated"
)

// rollOut is the work of one trial: a ConfigMap and a StatefulSet of three pods that use it, until they are ready.
func rollOut(b *testing.B, api kubernetes.Interface, namespace, name string) {
	ctx := b.Context()
	_, err := api.CoreV1().ConfigMaps(namespace).Create(ctx, &corev1.ConfigMap{ObjectMeta: named(name)}, metav1.CreateOptions{})
	must(b, err)
	set := statefulSet(name, 3)
	set.Spec.Template.Spec.Containers[0].EnvFrom = []corev1.EnvFromSource{{
		ConfigMapRef: &corev1.ConfigMapEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: name}},
	}}
	set, err = api.AppsV1().StatefulSets(namespace).Create(ctx, set, metav1.CreateOptions{})
	must(b, err)
	watcher, err := api.AppsV1().StatefulSets(namespace).Watch(ctx, metav1.SingleObject(set.ObjectMeta))
	must(b, err)
	defer watcher.Stop()
	for event := range watcher.ResultChan() {
		if set, ok := event.Object.(*appsv1.StatefulSet); ok && set.Status.ReadyReplicas == 3 {
			return
		}
	}
	b.Fatal("the watch ended")
}

func oneTrial(b *testing.B, started backend.Started) {
	name := freshName()
	place, err := started.Open(b.Context(), backend.Request{Namespace: name})
	must(b, err)
	rollOut(b, kubernetes.NewForConfigOrDie(place.Config()), name, "db")
	must(b, place.Close(b.Context()))
}

func BenchmarkTrial(b *testing.B) {
	started := sharedBackend(b)
	for b.Loop() {
		oneTrial(b, started)
	}
}

// BenchmarkRollOutAlone is BenchmarkTrial with no namespace or nodes to make and nothing to remove.
func BenchmarkRollOutAlone(b *testing.B) {
	tr := openOn(b, sharedBackend(b), backend.Request{})
	for b.Loop() {
		rollOut(b, tr.api, tr.namespace, freshName())
	}
}

func BenchmarkColdRun(b *testing.B) { benchmarkRun(b, options(crd("Widget"))) }

func BenchmarkWarmRun(b *testing.B) {
	opts := warmOptions(b, crd("Widget"))
	must(b, startBackend(b, opts).Stop(b.Context()))
	benchmarkRun(b, opts)
}

func benchmarkRun(b *testing.B, opts backend.Options) {
	for b.Loop() {
		started, err := simulated.Backend{}.Start(b.Context(), opts)
		must(b, err)
		oneTrial(b, started)
		must(b, started.Stop(context.WithoutCancel(b.Context())))
	}
}
