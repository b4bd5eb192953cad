package tinkerbell

import (
	"maps"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/matrix"
)

// flows is what a cluster goes through. Each expect checks the whole cluster: it is as the case's
// other values say, but for the differences that the step lists.
var flows = matrix.Axis("flow",
	matrix.Value[clusters.Config]("create").Then(created),
	matrix.Value("create-older-workers", fillers.WithWorkerKubernetesVersion("md-0", "1.33")).Then(
		expect("only the workers are a version behind", workersAt(-1)),
	),
	matrix.Value("create-autoscaled", autoscaled, fillers.WithAutoscaledSize("md-0", 3)).Then(
		expect("the autoscaler's size wins over the count", count("worker", 3)),
	),
	matrix.Value[clusters.Config]("enable-ha").Then(
		created,
		matrix.Update("turn high availability on", highAvailability),
		expect("the workloads spread over the same machines", highlyAvailable, noneLeft),
	),

	changing("upgrade", movableStore).Then(
		created,
		upgrade,
		expect("every machine runs the next version", allAt(+1), someLeft),
	),
	changing("upgrade-in-place", fillers.WithInPlaceUpgradeStrategy()).Then(
		created,
		upgrade,
		expect("the same machines run the next version", allAt(+1), noneLeft),
	),
	changing("upgrade-workers-later", movableStore).Then(
		created,
		matrix.UpdateFunc("hold the workers at their version", func(c testCase) fillers.Filler {
			return fillers.WithWorkerKubernetesVersion("md-0", versionOf(c, 0))
		}),
		upgrade,
		expect("only the control plane runs the next version", allAt(+1), workersAt(0), someLeft),
		matrix.Update("let the workers follow", fillers.WithWorkerKubernetesVersion("md-0", "")),
		expect("every machine runs the next version", allAt(+1), someLeft),
	),

	changing("scale-up").Then(
		created,
		matrix.Update("add a worker", fillers.WithWorkerNodeCount(4)),
		expect("the spare joins the three", count("worker", 4), noneLeft),
	),
	changing("scale-down", movableStore).Then(
		created,
		matrix.Update("remove a worker", fillers.WithWorkerNodeCount(2)),
		expect("two of the three stay", count("worker", 2), noneJoined),
	),
	changing("scale-control-plane").Then(
		created,
		matrix.Update("grow the control plane", fillers.WithControlPlaneCount(3), fillers.WithControlPlaneHardware(3)),
		expect("two machines join the first", count("control-plane", 3), noneLeft),
		matrix.Update("shrink it again", fillers.WithControlPlaneCount(1)),
		expect("one of the three stays", noneJoined),
	),
	changing("autoscale", movableStore, autoscaled).Then(
		expect("the group starts at its minimum", count("worker", 1)),
		matrix.Update("grow to the maximum", fillers.WithAutoscaledSize("md-0", 4)),
		expect("three workers join the first", count("worker", 4), noneLeft),
		matrix.Update("shrink to two", fillers.WithAutoscaledSize("md-0", 2)),
		expect("two of the four stay", count("worker", 2), noneJoined),
	),

	changing("add-group").Then(
		created,
		matrix.Update("add a tainted group", gpuGroup),
		expect("its machines join, and take no workload", count("gpu", 2), noneLeft),
	),
	changing("remove-group").Then(
		created,
		matrix.Update("remove the tainted group", fillers.RemoveWorkerNodeGroup("gpu")),
		expect("only its machines leave", count("gpu", 0), noneJoined),
	),

	changing("delete").Then(
		created,
		matrix.Delete("delete the cluster, which frees its hardware", allIsFree),
	),
)

// A flow runs with every OS and version, and with the usual value of each other axis, unless scopes says otherwise.
// The upgrades leave out Bottlerocket, of which bare metal has no later version.
var (
	usual  = matrix.Where{"topology": "small", "boot": "netboot", "ha": "off", "settings": "default"}
	scopes = map[string]matrix.Where{
		"create":                {"topology": every, "boot": every, "ha": every, "settings": every},
		"create-older-workers":  {"version": "1.34"},
		"create-autoscaled":     {"version": "1.34"},
		"upgrade":               {"os": "ubuntu,redhat", "topology": "small,worker-groups,external-etcd", "ha": every},
		"upgrade-in-place":      {"os": "ubuntu,redhat", "topology": "single-node,small"},
		"upgrade-workers-later": {"os": "ubuntu,redhat"},
		"remove-group":          {"topology": "worker-groups"},
		"delete":                {"topology": every},
	}
)

const every = "*"

func outOfScope(c testCase) bool {
	scope := maps.Clone(usual)
	maps.Copy(scope, scopes[c.Value("flow")])
	for _, axis := range slices.Sorted(maps.Keys(scope)) {
		if scope[axis] != every && !slices.Contains(strings.Split(scope[axis], ","), c.Value(axis)) {
			return true
		}
	}
	return false
}

var (
	created = expect("the cluster is as described")
	upgrade = matrix.UpdateFunc("upgrade to the next version", func(c testCase) fillers.Filler {
		return fillers.WithKubernetesVersion(versionOf(c, +1))
	})
)

// changing returns a flow in which Nodes change. A backend that cannot do that skips it before it starts.
func changing(name string, first ...fillers.Filler) matrix.Choice[clusters.Config] {
	return matrix.Value(name, first...).Options(framework.Needs(framework.NodeChanges))
}
