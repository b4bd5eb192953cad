package conformance

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework"
)

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Name: name} }

func idleContainer(name string) corev1.Container {
	return corev1.Container{Name: name, Image: busybox, Command: []string{"sh", "-c", idles}}
}

// pod returns a pod that idles, as changed by edit.
func pod(name string, edit func(*corev1.PodSpec)) *corev1.Pod {
	p := &corev1.Pod{ObjectMeta: named(name), Spec: webPods().Spec}
	if edit != nil {
		edit(&p.Spec)
	}
	return p
}

var webSelector = &metav1.LabelSelector{MatchLabels: map[string]string{"app": "web"}}

func webPods() corev1.PodTemplateSpec {
	return corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"app": "web"}},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{idleContainer("main")}},
	}
}

func webSet(replicas int32) *appsv1.StatefulSet {
	return &appsv1.StatefulSet{
		ObjectMeta: named("web"),
		Spec:       appsv1.StatefulSetSpec{Replicas: &replicas, ServiceName: "web", Selector: webSelector, Template: webPods()},
	}
}

func withReplicas(n int32) fill.Filler[appsv1.StatefulSet] {
	return fill.Set(func(s *appsv1.StatefulSet) { s.Spec.Replicas = &n })
}

func smallClaim(class *string) corev1.PersistentVolumeClaimSpec {
	return corev1.PersistentVolumeClaimSpec{
		StorageClassName: class,
		AccessModes:      []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
		Resources:        corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("10Mi")}},
	}
}

func withClaim(class *string) fill.Filler[appsv1.StatefulSet] {
	return fill.Set(func(s *appsv1.StatefulSet) {
		s.Spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{{ObjectMeta: named("data"), Spec: smallClaim(class)}}
		s.Spec.Template.Spec.Containers[0].VolumeMounts = []corev1.VolumeMount{{Name: "data", MountPath: "/data"}}
	})
}

func create(trial *framework.Trial, objects ...framework.Object) {
	GinkgoHelper()
	for _, object := range objects {
		Expect(trial.Client().Create(trial.Context(), object)).To(Succeed())
	}
}

func beUnschedulable(why string) types.GomegaMatcher {
	return And(HaveField("Status.Phase", corev1.PodPending), HaveField("Status.Conditions", ContainElement(And(
		HaveField("Type", corev1.PodScheduled),
		HaveField("Reason", corev1.PodReasonUnschedulable),
		HaveField("Message", ContainSubstring(why)),
	))))
}

// beWaiting matches a container's status.
func beWaiting(reason string, message any) types.GomegaMatcher {
	return HaveField("State.Waiting", And(Not(BeNil()), HaveField("Reason", reason), HaveField("Message", message)))
}

func beTerminating() types.GomegaMatcher { return HaveField("DeletionTimestamp", Not(BeNil())) }
