package existing

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/internal/backend/remote/remotetest"
)

func volume(name string) *corev1.PersistentVolume {
	return &corev1.PersistentVolume{ObjectMeta: at("", name), Spec: corev1.PersistentVolumeSpec{
		Capacity:               corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")},
		AccessModes:            []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
		PersistentVolumeSource: corev1.PersistentVolumeSource{CSI: &corev1.CSIPersistentVolumeSource{Driver: "disk.example.com", VolumeHandle: name}},
	}}
}

func TestTeardownLeavesTheClustersControllersTheirFinalizers(t *testing.T) {
	t.Parallel()
	const (
		ours      = "example.com/ours"
		disk      = "external-provisioner.volume.kubernetes.io/finalizer"
		balancer  = "service.kubernetes.io/load-balancer-cleanup"
		inCluster = "example.com/bucket"
	)
	g, ctx, name := NewWithT(t), t.Context(), unique()
	trial, mgr := operate(t, newEnv(t))
	pv := volume(name)
	pv.Finalizers = []string{ours, disk}
	g.Expect(trial.Client().Create(ctx, pv)).To(Succeed())
	service := &corev1.Service{ObjectMeta: at("default", name), Spec: corev1.ServiceSpec{Ports: []corev1.ServicePort{{Port: 80}}}}
	service.Finalizers = []string{ours, balancer}
	g.Expect(mgr.GetClient().Create(ctx, service)).To(Succeed())
	stays := map[client.Object]string{pv: disk, service: balancer}
	for _, namespace := range []string{"default", "kube-public", trial.Namespace()} {
		bucket := &corev1.ConfigMap{ObjectMeta: at(namespace, name)}
		if namespace != "kube-public" { // there it is created empty, and so never gets managedFields
			bucket.Data = map[string]string{"size": "1"}
		}
		operator := client.WithFieldOwner(mgr.GetClient(), "our-operator")
		g.Expect(operator.Create(ctx, bucket)).To(Succeed())
		g.Expect(operator.Patch(ctx, bucket, client.RawPatch(types.JSONPatchType, []byte(`[{"op":"add","path":"/metadata/finalizers","value":["`+ours+namespace+`"]}]`)))).To(Succeed())
		bucket.Finalizers = append(bucket.Finalizers, inCluster)
		g.Expect(admin.Update(ctx, bucket, client.FieldOwner("bucket-controller"))).To(Succeed())
		g.Expect(operator.Update(ctx, bucket)).To(Succeed())
		stays[bucket] = inCluster
	}

	closed := make(chan error, 1)
	go func() { closed <- trial.Close(ctx) }()
	for object, finalizer := range stays {
		g.Eventually(func() []string { return live(t, object).GetFinalizers() }, time.Minute).Should(ConsistOf(finalizer))
		g.Expect(live(t, object).GetDeletionTimestamp()).NotTo(BeNil())
	}
	for object := range stays {
		g.Expect(admin.Patch(ctx, object, client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`)))).To(Succeed())
	}
	g.Expect(<-closed).To(Succeed())
}

func TestTeardownTakesTheReconcilersFinalizerOffACustomResource(t *testing.T) {
	t.Parallel()
	g, ctx := NewWithT(t), t.Context()
	crd := remotetest.WidgetCRD("v1")
	crd.Name, crd.Spec.Group = "widgets.finalizers.example.com", "finalizers.example.com"
	trial, mgr := operate(t, newEnv(t, framework.WithCRDs(crd)))
	widget := remotetest.Widget("v1", "stuck")
	widget.SetAPIVersion(crd.Spec.Group + "/v1")
	g.Expect(trial.Client().Create(ctx, widget)).To(Succeed())
	namespace := live(t, namespaceNamed(trial.Namespace()))
	for _, object := range []client.Object{widget, namespace} {
		object.SetFinalizers([]string{"example.com/ours"})
		g.Expect(mgr.GetClient().Update(ctx, object)).To(Succeed())
	}
	g.Expect(trial.Close(ctx)).To(Succeed())
	g.Expect(exists(t, widget)).To(BeFalse())
	g.Expect(exists(t, namespace)).To(BeFalse())
}
