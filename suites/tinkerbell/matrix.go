// Package tinkerbell is seatrial's own matrix of bare-metal clusters, and the targets of its nightly run.
package tinkerbell

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework/matrix"
)

// Matrix varies a cluster that runs the etcd cluster "store" and the component set "platform".
var Matrix = matrix.New("tinkerbell",
	matrix.Axis("os",
		matrix.Value("ubuntu", fillers.WithOsFamilyForAllTinkerbellMachines(anywhere.Ubuntu)),
		matrix.Value("redhat", fillers.WithOsFamilyForAllTinkerbellMachines(anywhere.RedHat)),
		matrix.Value("bottlerocket", fillers.WithOsFamilyForAllTinkerbellMachines(anywhere.Bottlerocket)),
	),
	matrix.OpenAxis("version", fillers.WithKubernetesVersion, "1.28", "1.32", "1.33", "1.34"),
	matrix.Axis("topology",
		matrix.Value("single-node",
			fillers.RemoveAllWorkerNodeGroups(),
			fillers.WithEtcdCluster("store", fillers.WithEtcdReplicas(1)),
		),
		matrix.Value("small", machines(1, 3)),
		matrix.Value("worker-groups", machines(3, 3),
			fillers.WithCustomTinkerbellMachineConfig("gpu"),
			fillers.WithCustomLabelHardware(2, "gpu"),
			fillers.WithWorkerNodeGroup("gpu", fillers.WithCount(2), fillers.WithTaint(corev1.Taint{Key: "gpu", Effect: "NoSchedule"})),
		),
		matrix.Value("external-etcd", machines(3, 3),
			fillers.WithExternalEtcdTopology(3),
			fillers.WithExternalEtcdHardware(3),
		),
	),
	matrix.Axis("boot",
		matrix.Value("netboot", fillers.WithHookNetboot()),
		matrix.Value("iso", fillers.WithHookIsoURLPath("https://images.example.com/hook.iso")),
	),
	matrix.Axis("ha",
		matrix.Value[clusters.Config]("off"),
		matrix.Value("on",
			fillers.WithComponentSet("platform", fillers.WithHighAvailability(3)),
			fillers.WithEtcdCluster("store", fillers.WithEtcdAntiAffinity(), fillers.WithEtcdBudget()),
		),
	),
	matrix.Axis("settings",
		matrix.Value[clusters.Config]("default"),
		matrix.Value("air-gapped", airGapped),
		matrix.Value("sign-in", signIn),
		matrix.Value("tuned", tuned),
	),
).
	Exclude(matrix.Where{"settings": "air-gapped,sign-in,tuned", "ha": "on"}). // the one is about machines, the other about pods
	Exclude(matrix.Where{"settings": "tuned", "os": "bottlerocket"}).          // it ignores a KubeletConfiguration
	Exclude(matrix.Where{"topology": "single-node", "ha": "on"}).
	ExcludeFunc(func(c matrix.Case[clusters.Config]) bool { // bare metal has no Bottlerocket after 1.28
		v, err := version.ParseGeneric(c.Value("version"))
		return c.Value("os") == "bottlerocket" && err == nil && v.Minor() > 28
	}).
	Extra("older-workers", matrix.Where{"version": "1.34", "topology": "small"},
		fillers.WithWorkerKubernetesVersion("md-0", "1.33"),
		fillers.WithTinkerbellWorkerMachineConfigOSImageURL(imageURL("ubuntu", "1.33"), anywhere.Ubuntu),
	).
	Extra("autoscaled", matrix.Where{"version": "1.34", "topology": "small"},
		fillers.WithWorkerNodeCount(1), fillers.WithWorkerNodeAutoScalingConfig(1, 4), fillers.WithAutoscaledSize("md-0", 3),
	)

// Nightly lists where the nightly run takes the matrix. On kind, each count of machines costs a cluster.
var Nightly = []matrix.Target{
	{Backend: "envtest", K8sVersion: "1.32", Shards: 2},
	{Backend: "envtest", K8sVersion: "1.33", Shards: 2},
	{Backend: "envtest", K8sVersion: "1.34", Shards: 2},
	{Backend: "kind", K8sVersion: "1.34", Only: matrix.Where{"version": "1.34", "topology": "single-node,small", "settings": "default"}},
}

// machines leaves one spare for each role, which must not become a node.
func machines(controlPlane, workers int) fillers.Filler {
	return fill.Chain(
		fillers.WithControlPlaneCount(controlPlane), fillers.WithControlPlaneHardware(controlPlane+1),
		fillers.WithWorkerNodeCount(workers), fillers.WithWorkerHardware(workers+1),
	)
}

func imageURL(os, version string) string {
	return "https://images.example.com/" + os + "-kube-" + version + ".gz"
}
