package conformance

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/match"
)

const configError = "CreateContainerConfigError"

var settingsRef = corev1.LocalObjectReference{Name: "settings"}

func settings() *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: named("settings"), Data: map[string]string{"MODE": "fast"}}
}

func needsSettings(p *corev1.PodSpec) {
	p.Containers[0].EnvFrom = []corev1.EnvFromSource{{ConfigMapRef: &corev1.ConfigMapEnvSource{LocalObjectReference: settingsRef}}}
}

var _ = Describe("A missing ConfigMap", func() {
	It("stops the pods that need it until it appears", func() {
		trial := env.Trial(GinkgoTB())
		create(trial,
			pod("variables", needsSettings),
			pod("files", func(p *corev1.PodSpec) {
				source := corev1.VolumeSource{ConfigMap: &corev1.ConfigMapVolumeSource{LocalObjectReference: settingsRef}}
				p.Volumes = []corev1.Volume{{Name: "settings", VolumeSource: source}}
				p.Containers[0].VolumeMounts = []corev1.VolumeMount{{Name: "settings", MountPath: "/settings"}}
			}),
			pod("optional", func(p *corev1.PodSpec) {
				needsSettings(p)
				p.Containers[0].EnvFrom[0].ConfigMapRef.Optional = new(true)
			}),
		)
		trial.Pod("optional").Should(match.BeReady())
		trial.Pod("variables").Should(
			HaveField("Status.Phase", corev1.PodPending),
			HaveField("Status.ContainerStatuses", ConsistOf(beWaiting(configError, `configmap "settings" not found`))),
		)
		trial.Pod("files").Should(
			HaveField("Status.PodIP", BeEmpty()),
			HaveField("Status.ContainerStatuses", ConsistOf(HaveField("State.Waiting.Reason", "ContainerCreating"))),
		)
		framework.List[*corev1.Event](trial, "").Should(ContainElement(And(
			HaveField("InvolvedObject.Name", "files"), HaveField("Reason", "FailedMount"), HaveField("Message", HaveSuffix(`configmap "settings" not found`)),
		)))

		create(trial, settings())
		Expect(trial.Pod("variables").Should()).To(match.BeReady())
		Expect(trial.Pod("files").Should()).To(match.BeReady())
	})

	It("stops only the container that needs it, and those behind an init container", func() {
		trial := env.Trial(GinkgoTB())
		create(trial,
			pod("pair", func(p *corev1.PodSpec) {
				needsSettings(p)
				p.Containers = append(p.Containers, idleContainer("other"))
			}),
			pod("behind", func(p *corev1.PodSpec) {
				needsSettings(p)
				p.InitContainers, p.Containers = p.Containers, []corev1.Container{idleContainer("other")}
			}),
		)
		trial.Pod("pair").Should(HaveField("Status.Phase", corev1.PodPending), HaveField("Status.ContainerStatuses", ConsistOf(
			And(HaveField("Name", "main"), beWaiting(configError, ContainSubstring("settings"))),
			And(HaveField("Name", "other"), HaveField("Ready", true)),
		)))
		trial.Pod("behind").Should(
			HaveField("Status.InitContainerStatuses", ConsistOf(beWaiting(configError, ContainSubstring("settings")))),
			HaveField("Status.ContainerStatuses", ConsistOf(beWaiting("PodInitializing", BeEmpty()))),
		)
	})

	It("is told apart from a missing key", func() {
		trial := env.Trial(GinkgoTB(), framework.WithObjects(settings()))
		create(trial, pod("typo", func(p *corev1.PodSpec) {
			key := &corev1.ConfigMapKeySelector{LocalObjectReference: settingsRef, Key: "MOOD"}
			p.Containers[0].Env = []corev1.EnvVar{{Name: "MODE", ValueFrom: &corev1.EnvVarSource{ConfigMapKeyRef: key}}}
		}))
		message := fmt.Sprintf("couldn't find key MOOD in ConfigMap %s/settings", trial.Namespace())
		trial.Pod("typo").Should(HaveField("Status.ContainerStatuses", ConsistOf(beWaiting(configError, message))))
	})
})
