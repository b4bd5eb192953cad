package simulated_test

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/backend/simulated"
	"github.com/seatrial/seatrial/internal/settings"
)

const patience = 2 * time.Minute

var shared struct {
	once    sync.Once
	started backend.Started
	err     error
}

func TestMain(m *testing.M) {
	logf.SetLogger(logr.Discard())
	status := m.Run()
	if shared.started != nil {
		if err := shared.started.Stop(context.Background()); err != nil {
			fmt.Fprintln(os.Stderr, "stop:", err)
			status = 1
		}
	}
	os.Exit(status)
}

func options(crds ...*apiextensionsv1.CustomResourceDefinition) backend.Options {
	s, err := settings.Load()
	if err != nil {
		panic(err)
	}
	s.Warm = false
	return backend.Options{Settings: s, CRDs: crds, Progress: io.Discard}
}

func sharedBackend(tb testing.TB) backend.Started {
	tb.Helper()
	shared.once.Do(func() { shared.started, shared.err = simulated.Backend{}.Start(tb.Context(), options(crd("Widget"))) })
	must(tb, shared.err)
	return shared.started
}

// startProvider is for a test that needs a control plane to itself.
func startBackend(tb testing.TB, opts backend.Options) backend.Started {
	tb.Helper()
	started, err := simulated.Backend{}.Start(tb.Context(), opts)
	must(tb, err)
	tb.Cleanup(func() { must(tb, started.Stop(context.WithoutCancel(tb.Context()))) })
	return started
}

// skipIfShort leaves a test to the full run. Each start of a control plane costs several seconds of processor time.
func skipIfShort(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("starts a control plane of its own")
	}
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func freshName() string { return "t-" + strings.ToLower(rand.Text()[:8]) }

type trial struct {
	backend.Place
	tb        testing.TB
	ctx       context.Context
	namespace string
	client    client.WithWatch
	api       *kubernetes.Clientset
}

var clients sync.Map // *rest.Config to client.WithWatch

func open(t *testing.T, nodes ...backend.Node) *trial {
	t.Helper()
	t.Parallel()
	return openOn(t, sharedBackend(t), backend.Request{Nodes: nodes})
}

func openOn(tb testing.TB, started backend.Started, req backend.Request) *trial {
	tb.Helper()
	req.Namespace = cmp.Or(req.Namespace, freshName())
	place, err := started.Open(tb.Context(), req)
	must(tb, err)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(tb.Context()), patience)
	tb.Cleanup(func() {
		defer cancel()
		must(tb, place.Close(context.WithoutCancel(ctx)))
	})
	c, ok := clients.Load(place.Config())
	if !ok {
		c, err = client.NewWithWatch(place.Config(), client.Options{})
		must(tb, err)
		clients.Store(place.Config(), c)
	}
	return &trial{place, tb, ctx, req.Namespace, c.(client.WithWatch), kubernetes.NewForConfigOrDie(place.Config())}
}

func (tr *trial) create(objects ...client.Object) {
	tr.tb.Helper()
	for _, object := range objects {
		object.SetNamespace(tr.namespace)
		must(tr.tb, tr.client.Create(tr.ctx, object))
	}
}

func (tr *trial) sync() {
	tr.tb.Helper()
	must(tr.tb, tr.Kubelet().Sync(tr.ctx))
}

func (tr *trial) pod(name string) *corev1.Pod {
	tr.tb.Helper()
	pod, err := tr.api.CoreV1().Pods(tr.namespace).Get(tr.ctx, name, metav1.GetOptions{})
	must(tr.tb, err)
	return pod
}

// follow passes each state of an object to done until that is satisfied. An absent object is nil.
func (tr *trial) follow(like client.Object, name string, done func(*unstructured.Unstructured) bool) {
	tr.tb.Helper()
	gvk, err := tr.client.GroupVersionKindFor(like)
	must(tr.tb, err)
	mapping, err := tr.client.RESTMapper().RESTMapping(gvk.GroupKind(), gvk.Version)
	must(tr.tb, err)
	namespace := tr.namespace
	if mapping.Scope.Name() != "namespace" {
		namespace = ""
	}
	config := rest.CopyConfig(tr.Config())
	config.WarningHandler = rest.NoWarnings{}
	objects := dynamic.NewForConfigOrDie(config).Resource(mapping.Resource).Namespace(namespace)
	only := metav1.ListOptions{FieldSelector: "metadata.name=" + name}
	list, err := objects.List(tr.ctx, only)
	must(tr.tb, err)
	var last *unstructured.Unstructured
	if len(list.Items) > 0 {
		last = &list.Items[0]
	}
	if done(last) {
		return
	}
	only.ResourceVersion = list.GetResourceVersion()
	watcher, err := objects.Watch(tr.ctx, only)
	must(tr.tb, err)
	defer watcher.Stop()
	for event := range watcher.ResultChan() {
		if event.Type == watch.Error {
			break
		}
		if last = event.Object.(*unstructured.Unstructured); event.Type == watch.Deleted {
			last = nil
		}
		if done(last) {
			return
		}
	}
	tr.tb.Fatalf("gave up on %s %s; it was last %v", gvk.Kind, name, last)
}

func await[T any, P interface {
	*T
	client.Object
}](tr *trial, name string, done func(P) bool) P {
	tr.tb.Helper()
	var object P
	tr.follow(P(new(T)), name, func(u *unstructured.Unstructured) bool {
		if u == nil {
			return false
		}
		object = new(T)
		must(tr.tb, runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, object))
		return done(object)
	})
	return object
}

func (tr *trial) awaitGone(object client.Object) {
	tr.tb.Helper()
	tr.follow(object, object.GetName(), func(u *unstructured.Unstructured) bool { return u == nil })
}

func (tr *trial) awaitReplicas(name string, n int32) {
	tr.tb.Helper()
	await(tr, name, func(s *appsv1.StatefulSet) bool { return s.Status.ReadyReplicas == n })
}

func podCondition(pod *corev1.Pod, kind corev1.PodConditionType) corev1.PodCondition {
	for _, c := range pod.Status.Conditions {
		if c.Type == kind {
			return c
		}
	}
	return corev1.PodCondition{}
}

func ready(pod *corev1.Pod) bool {
	return podCondition(pod, corev1.PodReady).Status == corev1.ConditionTrue
}

func scheduled(pod *corev1.Pod) bool { return pod.Spec.NodeName != "" }

func unschedulable(pod *corev1.Pod) bool {
	return podCondition(pod, corev1.PodScheduled).Reason == corev1.PodReasonUnschedulable
}

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Name: name} }

func newPod(name string) *corev1.Pod {
	return &corev1.Pod{ObjectMeta: named(name), Spec: template(name).Spec}
}

func template(app string) corev1.PodTemplateSpec {
	return corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"app": app}},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "app:1"}}},
	}
}

func selector(app string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{"app": app}}
}

func statefulSet(name string, replicas int32, claims ...*corev1.PersistentVolumeClaim) *appsv1.StatefulSet {
	set := &appsv1.StatefulSet{ObjectMeta: named(name), Spec: appsv1.StatefulSetSpec{
		Replicas: &replicas, Selector: selector(name), Template: template(name), PodManagementPolicy: appsv1.ParallelPodManagement,
	}}
	for _, claim := range claims {
		set.Spec.VolumeClaimTemplates = append(set.Spec.VolumeClaimTemplates, *claim)
	}
	return set
}

// newClaim takes the default class for "".
func newClaim(name, class string) *corev1.PersistentVolumeClaim {
	claim := &corev1.PersistentVolumeClaim{ObjectMeta: named(name), Spec: corev1.PersistentVolumeClaimSpec{
		AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
		Resources:   corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}},
	}}
	if class != "" {
		claim.Spec.StorageClassName = &class
	}
	return claim
}

func crd(kind string) *apiextensionsv1.CustomResourceDefinition {
	plural := strings.ToLower(kind) + "s"
	return &apiextensionsv1.CustomResourceDefinition{
		ObjectMeta: named(plural + ".example.test"),
		Spec: apiextensionsv1.CustomResourceDefinitionSpec{
			Group: "example.test",
			Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: kind, Plural: plural},
			Scope: apiextensionsv1.NamespaceScoped,
			Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{
				Name: "v1", Served: true, Storage: true,
				Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: &apiextensionsv1.JSONSchemaProps{Type: "object"}},
			}},
		},
	}
}

func custom(kind, name string) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{"apiVersion": "example.test/v1", "kind": kind, "metadata": map[string]any{"name": name}}}
}
