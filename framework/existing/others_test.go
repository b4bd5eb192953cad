package existing

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/internal/backend/remote/remotetest"
)

func newEnv(t *testing.T, opts ...framework.EnvOption) *framework.Env {
	env := framework.NewEnv(append(opts, Backend())...)
	t.Cleanup(func() { NewWithT(t).Expect(env.Stop(context.WithoutCancel(t.Context()))).To(Succeed()) })
	return env
}

// operate opens a trial that the test closes, and returns its reconciler's manager.
func operate(t *testing.T, env *framework.Env) (trial *framework.Trial, mgr ctrl.Manager) {
	trial, err := env.Open(t.Context(), framework.OnlyControllers(func(m ctrl.Manager) error { mgr = m; return nil }))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	trial.Client()
	return trial, mgr
}

func clusterRole(name string) *rbacv1.ClusterRole {
	return &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: name}}
}

func at(namespace, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: name}
}

func deployment(meta metav1.ObjectMeta, replicas int32) *appsv1.Deployment {
	labels := map[string]string{"app": meta.Name}
	return &appsv1.Deployment{ObjectMeta: meta, Spec: appsv1.DeploymentSpec{
		Replicas: &replicas, Selector: &metav1.LabelSelector{MatchLabels: labels},
		Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: podSpec()},
	}}
}

func podSpec() corev1.PodSpec {
	return corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "app:1"}}}
}

func live[T client.Object](t *testing.T, object T) T {
	t.Helper()
	now := object.DeepCopyObject().(T)
	NewWithT(t).Expect(admin.Get(t.Context(), client.ObjectKeyFromObject(object), now)).To(Succeed())
	return now
}

func protobufClient(mgr ctrl.Manager) *kubernetes.Clientset {
	config := rest.CopyConfig(mgr.GetConfig())
	config.ContentType, config.AcceptContentTypes = runtime.ContentTypeProtobuf, runtime.ContentTypeProtobuf
	return kubernetes.NewForConfigOrDie(config)
}

var mark = client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"annotations":{"marked":"yes"}}}`))

func TestTheReconcilerIsToldOnlyOfTheTrialsObjects(t *testing.T) {
	t.Parallel()
	g, ctx := NewWithT(t), t.Context()
	class := func(name string) *storagev1.StorageClass {
		return &storagev1.StorageClass{ObjectMeta: at("", name), Provisioner: "example.com/disk"}
	}
	older := unique()
	create(t, clusterRole(older), class(older), &corev1.ConfigMap{ObjectMeta: at("default", older)})
	var mgr ctrl.Manager
	var reconciled sync.Map
	trial := newEnv(t).Trial(t, framework.OnlyControllers(func(m ctrl.Manager) error {
		mgr = m
		each := &handler.EnqueueRequestForObject{}
		return ctrl.NewControllerManagedBy(m).For(&rbacv1.ClusterRole{}).
			Watches(&storagev1.StorageClass{}, each).Watches(&corev1.Node{}, each).WatchesMetadata(&corev1.Namespace{}, each).
			Complete(reconcile.Func(func(_ context.Context, req ctrl.Request) (ctrl.Result, error) {
				reconciled.Store(req.Name, true)
				return ctrl.Result{}, nil
			}))
	}))
	trial.Settle()
	watching, err := protobufClient(mgr).RbacV1().ClusterRoles().Watch(ctx, metav1.ListOptions{})
	g.Expect(err).NotTo(HaveOccurred())
	defer watching.Stop()
	meanwhile, ownRole, ownClass := unique(), unique(), unique()
	create(t, clusterRole(meanwhile), class(meanwhile))
	g.Expect(mgr.GetClient().Create(ctx, clusterRole(ownRole))).To(Succeed())
	framework.Apply(trial, class(ownClass)).Settle()

	var names []string
	for name := range reconciled.Range {
		names = append(names, name.(string))
	}
	g.Expect(names).To(ConsistOf(trial.Namespace(), ownRole, ownClass))
	g.Expect((<-watching.ResultChan()).Object).To(HaveField("Name", ownRole))
	for _, reader := range []client.Reader{mgr.GetClient(), mgr.GetAPIReader()} {
		var roles rbacv1.ClusterRoleList
		g.Expect(reader.List(ctx, &roles, client.Limit(1))).To(Succeed())
		g.Expect(roles.Items).To(ConsistOf(HaveField("Name", ownRole)))
		var everywhere, settings corev1.ConfigMapList
		g.Expect(reader.List(ctx, &everywhere)).To(Succeed())
		g.Expect(everywhere.Items).To(ConsistOf(And(HaveField("Namespace", trial.Namespace()), HaveField("Name", "kube-root-ca.crt"))))

		// This is what a sound operator reads.
		g.Expect(reader.List(ctx, &settings, client.InNamespace("default"))).To(Succeed())
		g.Expect(settings.Items).To(ContainElement(HaveField("Name", older)))
		var nodes corev1.NodeList
		g.Expect(reader.List(ctx, &nodes)).To(Succeed())
		g.Expect(nodes.Items).NotTo(BeEmpty())
		var classes storagev1.StorageClassList
		g.Expect(reader.List(ctx, &classes)).To(Succeed())
		g.Expect(classes.Items).To(ContainElement(HaveField("Name", older)))
		g.Expect(reader.Get(ctx, client.ObjectKey{Name: older}, &rbacv1.ClusterRole{})).To(Succeed())
		g.Expect(reader.Get(ctx, client.ObjectKey{Name: trial.Namespace()}, &corev1.Namespace{})).To(Succeed())
	}
}

func TestAWriteToAnObjectOfOthersIsRefusedAndFailsTheTest(t *testing.T) {
	t.Parallel()
	env, ctx, name := newEnv(t), t.Context(), unique()
	labelled := clusterRole(name)
	labelled.Labels = map[string]string{"set": name}
	settings, web := &corev1.ConfigMap{ObjectMeta: at("default", name)}, deployment(at("default", name), 0)
	pod := &corev1.Pod{ObjectMeta: at("default", name), Spec: podSpec()}
	pod.Spec.SchedulerName = "none"
	create(t, labelled, settings, web, pod)
	neighbour := env.Trial(t)
	neighbour.Client()
	// The object is unstructured, because controller-runtime v0.24 drops the server's message from the error of a typed Apply.
	apply := func(c client.Client) error {
		role := &unstructured.Unstructured{}
		role.SetGroupVersionKind(rbacv1.SchemeGroupVersion.WithKind("ClusterRole"))
		role.SetName(name)
		role.SetAnnotations(map[string]string{"marked": "yes"})
		return c.Apply(ctx, client.ApplyConfigurationFromUnstructured(role), client.FieldOwner("us"))
	}

	type write = func(*framework.Trial, ctrl.Manager) error
	for want, write := range map[string]write{
		`reconciler tried to update ClusterRole "%s"`: func(_ *framework.Trial, m ctrl.Manager) error {
			changed := labelled.DeepCopy()
			changed.Finalizers = []string{"example.com/tenant"}
			return m.GetClient().Update(ctx, changed)
		},
		`reconciler tried to patch ClusterRole "%s"`: func(_ *framework.Trial, m ctrl.Manager) error { return apply(m.GetClient()) },
		`test tried to patch ClusterRole "%s"`:       func(trial *framework.Trial, _ ctrl.Manager) error { return apply(trial.Client()) },
		`test tried to delete ClusterRole "%s"`: func(trial *framework.Trial, _ ctrl.Manager) error {
			return trial.Client().Delete(ctx, clusterRole(name))
		},
		`delete ConfigMap "%s" in namespace default`: func(_ *framework.Trial, m ctrl.Manager) error {
			return protobufClient(m).CoreV1().ConfigMaps("default").Delete(ctx, name, metav1.DeleteOptions{})
		},
		`collection of clusterroles, which was refused: that includes "%s"`: func(_ *framework.Trial, m ctrl.Manager) error {
			return m.GetClient().DeleteAllOf(ctx, &rbacv1.ClusterRole{}, client.MatchingLabels(labelled.Labels))
		},
		`patch the status of Pod "%s"`: func(_ *framework.Trial, m ctrl.Manager) error {
			return m.GetClient().Status().Patch(ctx, pod.DeepCopy(), mark)
		},
		`patch the scale of Deployment "%s"`: func(_ *framework.Trial, m ctrl.Manager) error {
			return m.GetClient().SubResource("scale").Patch(ctx, web.DeepCopy(), client.RawPatch(types.MergePatchType, []byte(`{"spec":{"replicas":1}}`)))
		},
		`create the eviction of Pod "%s"`: func(_ *framework.Trial, m ctrl.Manager) error {
			return m.GetClient().SubResource("eviction").Create(ctx, pod.DeepCopy(), &policyv1.Eviction{})
		},
		`create Secret "%s" in namespace ` + neighbour.Namespace() + `, which was refused: that namespace belongs to another trial`: func(_ *framework.Trial, m ctrl.Manager) error {
			return m.GetClient().Create(ctx, &corev1.Secret{ObjectMeta: at(neighbour.Namespace(), name)})
		},
	} {
		g := NewWithT(t)
		trial, mgr := operate(t, env)
		refusal := MatchError(ContainSubstring(want, name))
		g.Expect(write(trial, mgr)).To(refusal)
		g.Expect(trial.Close(ctx)).To(refusal, "even if the error is ignored")
	}
	g := NewWithT(t)
	for _, object := range []client.Object{labelled, settings, pod} {
		g.Expect(live(t, object).GetResourceVersion()).To(Equal(object.GetResourceVersion()), "%T has changed", object)
	}
	g.Expect(live(t, web).Generation).To(Equal(web.Generation))
}

func TestWhatTheTrialMadeElsewhereIsItsOwn(t *testing.T) {
	t.Parallel()
	g, ctx, name := NewWithT(t), t.Context(), unique()
	older := clusterRole(unique())
	create(t, older)
	trial, mgr := operate(t, newEnv(t))
	c := mgr.GetClient()
	own := []client.Object{clusterRole(name), deployment(at("default", name), 1)}
	for _, object := range own {
		object.SetFinalizers([]string{"example.com/ours"})
		g.Expect(c.Create(ctx, object)).To(Succeed())
	}
	var pods corev1.PodList
	g.Eventually(func() ([]corev1.Pod, error) {
		err := admin.List(ctx, &pods, client.MatchingLabels{"app": name})
		return pods.Items, err
	}, time.Minute).ShouldNot(BeEmpty())
	provisioned := volume(unique())
	provisioned.Spec.ClaimRef = &corev1.ObjectReference{Namespace: trial.Namespace(), Name: "data"}
	create(t, provisioned)

	for _, object := range slices.Concat(own, []client.Object{&pods.Items[0], provisioned, namespaceNamed(trial.Namespace())}) {
		g.Expect(c.Patch(ctx, object, mark)).To(Succeed())
	}
	g.Expect(c.Delete(ctx, older, client.DryRunAll)).To(Succeed())
	g.Expect(c.Create(ctx, clusterRole(older.Name))).To(MatchError(ContainSubstring("already exists")))
	g.Expect(c.DeleteAllOf(ctx, &corev1.Pod{}, client.InNamespace("default"), client.MatchingLabels{"app": name})).To(Succeed())
	g.Expect(trial.Close(ctx)).To(Succeed())
	for _, object := range own {
		g.Expect(exists(t, object)).To(BeFalse(), "%T is left", object)
	}
	g.Expect(exists(t, older)).To(BeTrue())
}

func TestTheClaimsOfAStatefulSetElsewhereGoWithTheTrial(t *testing.T) {
	t.Parallel()
	g, ctx, name := NewWithT(t), t.Context(), unique()
	labels := map[string]string{"app": name}
	claim := func(name string) *corev1.PersistentVolumeClaim {
		return &corev1.PersistentVolumeClaim{
			ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name, Labels: labels},
			Spec: corev1.PersistentVolumeClaimSpec{
				AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
				Resources:   corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}},
			},
		}
	}
	trial, mgr := operate(t, newEnv(t))
	older, made, alike := claim("data-"+name+"-0"), claim("data-"+name+"-1"), claim("data-their-"+name+"-0")
	create(t, older)
	like := deployment(at("default", name), 2)
	set := &appsv1.StatefulSet{ObjectMeta: like.ObjectMeta, Spec: appsv1.StatefulSetSpec{
		Replicas: like.Spec.Replicas, Selector: like.Spec.Selector, Template: like.Spec.Template, PodManagementPolicy: appsv1.ParallelPodManagement,
		VolumeClaimTemplates: []corev1.PersistentVolumeClaim{{ObjectMeta: at("", "data"), Spec: made.Spec}},
	}}
	g.Expect(mgr.GetClient().Create(ctx, set)).To(Succeed())
	create(t, alike)
	g.Eventually(func() bool { return exists(t, made) }, time.Minute).Should(BeTrue())

	var seen corev1.PersistentVolumeClaimList
	g.Expect(mgr.GetAPIReader().List(ctx, &seen)).To(Succeed())
	g.Expect(seen.Items).To(ConsistOf(HaveField("Name", made.Name)))
	g.Expect(mgr.GetClient().Delete(ctx, set)).To(Succeed())
	g.Expect(trial.Close(ctx)).To(Succeed())
	g.Eventually(func() bool { return exists(t, made) }, time.Minute).Should(BeFalse())
	g.Expect(live(t, older).DeletionTimestamp).To(BeNil())
	g.Expect(live(t, alike).DeletionTimestamp).To(BeNil())
}

func TestASuccessorOfTheSameNameIsNotTheTrials(t *testing.T) {
	t.Parallel()
	env, ctx := newEnv(t), t.Context()
	for verb, step := range map[string]func(*framework.Subject[rbacv1.ClusterRole]) error{
		"patch": func(s *framework.Subject[rbacv1.ClusterRole]) error {
			return s.TryUpdate(ctx, fill.Set(func(r *rbacv1.ClusterRole) { r.Annotations = map[string]string{"marked": "yes"} }))
		},
		"delete": func(s *framework.Subject[rbacv1.ClusterRole]) error { return s.TryDelete(ctx) },
	} {
		g, name := NewWithT(t), unique()
		trial, err := env.Open(ctx)
		g.Expect(err).NotTo(HaveOccurred())
		subject, err := framework.TryApply(ctx, trial, clusterRole(name))
		g.Expect(err).NotTo(HaveOccurred())
		successor := clusterRole(name)
		successor.Labels = live(t, successor).Labels
		g.Expect(admin.Delete(ctx, clusterRole(name))).To(Succeed())
		create(t, successor)

		g.Expect(step(subject)).To(MatchError(ContainSubstring(fmt.Sprintf("test tried to %s ClusterRole %q", verb, name))))
		g.Expect(trial.Close(ctx)).To(Succeed())
		g.Expect(live(t, successor).ResourceVersion).To(Equal(successor.ResourceVersion))
	}
}

func TestACRDOfTheTrialStaysOnlyIfOthersUseIt(t *testing.T) {
	t.Parallel()
	env, ctx := newEnv(t), t.Context()
	for _, shared := range []bool{false, true} {
		g := NewWithT(t)
		trial, mgr := operate(t, env)
		crd, widget := remotetest.WidgetCRD("v1"), remotetest.Widget("v1", "w")
		crd.Spec.Group = unique() + ".example.com"
		crd.Name = "widgets." + crd.Spec.Group
		widget.SetAPIVersion(crd.Spec.Group + "/v1")
		widget.SetNamespace(trial.Namespace())
		if shared {
			widget.SetNamespace("default")
		}
		g.Expect(mgr.GetClient().Create(ctx, crd)).To(Succeed())
		g.Eventually(func() error { return admin.Create(ctx, widget) }, time.Minute).Should(Succeed())
		g.Expect(trial.Close(ctx)).To(Succeed())
		g.Expect(exists(t, crd)).To(Equal(shared))
		g.Expect(exists(t, widget)).To(Equal(shared))
	}
}
