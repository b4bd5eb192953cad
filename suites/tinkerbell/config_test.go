package tinkerbell

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/fillers/fill"
)

// The parts that the axes and the flows build their configs from.
var (
	store = fillers.WithEtcdCluster("store",
		fill.FromEnvOr("E2E_ETCD_IMAGE", "quay.io/coreos/etcd:v3.5.12", fillers.WithEtcdImage),
		fill.FromEnvOr("E2E_ETCD_PROBE_PATH", "/readyz", fillers.WithEtcdProbePath),
	)
	// movableStore keeps no volume that would tie a member to a machine that leaves.
	movableStore = fillers.WithEtcdCluster("store", fillers.WithEtcdEmptyDir(""))
	platform     = fillers.WithComponentSet("platform", fill.FromEnvOr("E2E_BUSYBOX_IMAGE", "busybox:1.37", withController))

	highAvailability = fill.Chain(
		fillers.WithComponentSet("platform", fillers.WithHighAvailability(3)),
		fillers.WithEtcdCluster("store", fillers.WithEtcdAntiAffinity(), fillers.WithEtcdBudget()),
	)
	gpuGroup = fill.Chain(
		fillers.WithCustomTinkerbellMachineConfig("gpu"),
		fillers.WithCustomLabelHardware(3, "gpu"),
		fillers.WithWorkerNodeGroup("gpu", fillers.WithCount(2), fillers.WithTaint(corev1.Taint{Key: "gpu", Effect: "NoSchedule"})),
	)
	autoscaled = fill.Chain(fillers.WithWorkerNodeCount(1), fillers.WithWorkerNodeAutoScalingConfig(1, 4))
)

// machines leaves one spare for each role, which must not become a node.
func machines(controlPlane, workers int) fillers.Filler {
	return fill.Chain(
		fillers.WithControlPlaneCount(controlPlane), fillers.WithControlPlaneHardware(controlPlane+1),
		fillers.WithWorkerNodeCount(workers), fillers.WithWorkerHardware(workers+1),
	)
}

// withImages gives the machines the images of the versions that the config has by now.
func withImages(c testCase) fillers.Filler {
	os := c.Value("os")
	return fill.Func(func(config *clusters.Config) error {
		spec := config.Cluster.Spec
		images := []fillers.Filler{fillers.WithTinkerbellOSImageURL(imageURL(os, spec.KubernetesVersion))}
		if groups := config.Cluster.WorkerGroups(); len(groups) > 0 && *groups[0].KubernetesVersion != spec.KubernetesVersion {
			images = append(images, fillers.WithTinkerbellWorkerMachineConfigOSImageURL(imageURL(os, *groups[0].KubernetesVersion), anywhere.OSFamily(os)))
		}
		for _, template := range config.Templates {
			template.Spec.Template.Tasks[0].Actions[0].Environment["IMG_URL"] = imageURL(os, spec.KubernetesVersion)
		}
		filled, err := fill.Apply(config, images...)
		if err == nil {
			*config = *filled
		}
		return err
	})
}

func imageURL(os string, v anywhere.KubernetesVersion) string {
	return "https://images.example.com/" + os + "-kube-" + string(v) + ".gz"
}

// versionOf returns the version that is so many minor versions after the case's.
func versionOf(c testCase, minors int) anywhere.KubernetesVersion {
	v := version.MustParseMajorMinor(c.Value("version"))
	return anywhere.KubernetesVersion(fmt.Sprintf("%d.%d", v.Major(), int(v.Minor())+minors))
}

func withController(image string) fillers.ComponentSetFiller {
	labels := map[string]string{"app": "controller"}
	return fillers.WithManifests(&appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Name: "controller"},
		Spec: appsv1.DeploymentSpec{
			Selector: &metav1.LabelSelector{MatchLabels: labels},
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: labels},
				Spec: corev1.PodSpec{
					TerminationGracePeriodSeconds: new(int64(1)),
					Containers:                    []corev1.Container{{Name: "controller", Image: image, Command: []string{"sleep", "86400"}}},
				},
			},
		},
	})
}
