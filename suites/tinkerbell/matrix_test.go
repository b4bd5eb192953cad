package tinkerbell

import (
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/matrix"
)

type (
	testCase = matrix.Case[clusters.Config]
	state    = matrix.State[clusters.Config]
)

// clusterMatrix varies a cluster that runs the etcd cluster "store" and the component set "platform", and takes it through the flows.
var clusterMatrix = matrix.New("tinkerbell",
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
		matrix.Value("worker-groups", machines(3, 3), gpuGroup),
		matrix.Value("external-etcd", machines(3, 3),
			fillers.WithExternalEtcdTopology(3),
			fillers.WithExternalEtcdHardware(4),
		).Options(framework.WaiveRules("etcd-external")),
	),
	matrix.Axis("boot",
		matrix.Value("netboot", fillers.WithHookNetboot()),
		matrix.Value("iso", fillers.WithHookIsoURLPath("https://images.example.com/hook.iso")),
	),
	matrix.Axis("ha",
		matrix.Value[clusters.Config]("off"),
		matrix.Value("on", highAvailability),
	),
	matrix.Axis("settings",
		matrix.Value[clusters.Config]("default"),
		matrix.Value("air-gapped", airGapped),
		matrix.Value("sign-in", signIn),
		matrix.Value("tuned", tuned),
	),
	flows,
).
	Base(clusters.New("prod"), store, platform).
	Last(withImages).
	Exclude(matrix.Where{"settings": "air-gapped,sign-in,tuned", "ha": "on"}). // the one is about machines, the other about pods
	Exclude(matrix.Where{"settings": "tuned", "os": "bottlerocket"}).          // it ignores a KubeletConfiguration
	Exclude(matrix.Where{"topology": "single-node", "ha": "on"}).
	ExcludeFunc(func(c testCase) bool { // bare metal has no Bottlerocket after 1.28
		v, err := version.ParseGeneric(c.Value("version"))
		return c.Value("os") == "bottlerocket" && err == nil && v.Minor() > 28
	}).
	ExcludeFunc(outOfScope)
