package operators

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	appv1 "github.com/seatrial/seatrial/suites/planted/api/v1"
)

// The shape functions set every field that an operator cares for, in a new object or a live one.
// They spell out or keep the API server's defaults, so a live object that is right stays as it is.

const (
	appLabel   = "app"
	configFile = "app.conf"
	configHash = "planted.example.com/config"
)

func named(app *appv1.App, suffix string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: app.Namespace, Name: app.Name + suffix}
}

func labelsOf(app *appv1.App) map[string]string { return map[string]string{appLabel: app.Name} }

func imageOf(app *appv1.App) string { return "example.com/server:" + app.Spec.Version }

func render(settings map[string]string) string {
	var file strings.Builder
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		fmt.Fprintf(&file, "%s = %s\n", name, settings[name])
	}
	return file.String()
}

func parse(file string) map[string]string {
	settings := map[string]string{}
	for line := range strings.Lines(file) {
		if name, value, ok := strings.Cut(strings.TrimSpace(line), " = "); ok {
			settings[name] = value
		}
	}
	return settings
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

// shapePod returns the pod's one container.
func shapePod(pod *corev1.PodTemplateSpec, app *appv1.App) *corev1.Container {
	pod.Labels = labelsOf(app)
	if len(pod.Spec.Containers) != 1 {
		pod.Spec.Containers = make([]corev1.Container, 1)
	}
	server := &pod.Spec.Containers[0]
	server.Name, server.Image = "server", imageOf(app)
	return server
}

// mount gives a shaped pod its one volume.
func mount(pod *corev1.PodTemplateSpec, source corev1.VolumeSource) {
	pod.Spec.Volumes = []corev1.Volume{{Name: "config", VolumeSource: source}}
	pod.Spec.Containers[0].VolumeMounts = []corev1.VolumeMount{{Name: "config", MountPath: "/etc/server"}}
}

func fromConfigMap(name string) corev1.VolumeSource {
	ref := corev1.LocalObjectReference{Name: name}
	return corev1.VolumeSource{ConfigMap: &corev1.ConfigMapVolumeSource{LocalObjectReference: ref, DefaultMode: new(int32(0o644))}}
}

func shapeDeployment(d *appsv1.Deployment, app *appv1.App) *corev1.Container {
	d.Spec.Replicas, d.Spec.Selector = new(app.Spec.Replicas), &metav1.LabelSelector{MatchLabels: labelsOf(app)}
	return shapePod(&d.Spec.Template, app)
}

func shapeSet(set *appsv1.StatefulSet, app *appv1.App) *corev1.Container {
	set.Spec.Replicas, set.Spec.Selector = new(app.Spec.Replicas), &metav1.LabelSelector{MatchLabels: labelsOf(app)}
	set.Spec.ServiceName, set.Spec.PodManagementPolicy = app.Name, appsv1.ParallelPodManagement
	return shapePod(&set.Spec.Template, app)
}

// shapeSetWithClaims gives each server a volume. The claim template of a live StatefulSet cannot change.
func shapeSetWithClaims(set *appsv1.StatefulSet, app *appv1.App, class string) {
	shapeSet(set, app).VolumeMounts = []corev1.VolumeMount{{Name: "data", MountPath: "/data"}}
	if len(set.Spec.VolumeClaimTemplates) > 0 {
		return
	}
	set.Spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{{
		ObjectMeta: metav1.ObjectMeta{Name: "data"},
		Spec: corev1.PersistentVolumeClaimSpec{
			StorageClassName: &class,
			AccessModes:      []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			Resources:        corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: storageOf(app)}},
		},
	}}
}

func storageOf(app *appv1.App) resource.Quantity {
	return *resource.NewQuantity(int64(app.Spec.StorageGiB)<<30, resource.BinarySI)
}

func claimName(app *appv1.App, ordinal int32) string {
	return fmt.Sprintf("data-%s-%d", app.Name, ordinal)
}

func shapeService(service *corev1.Service, app *appv1.App) {
	service.Spec.Selector = labelsOf(app)
	service.Spec.Ports = []corev1.ServicePort{{Name: "main", Protocol: corev1.ProtocolTCP, Port: app.Spec.Port, TargetPort: intstr.FromInt32(app.Spec.Port)}}
}
