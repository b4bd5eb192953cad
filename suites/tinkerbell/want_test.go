package tinkerbell

import (
	"maps"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/framework/matrix"
)

// want is what a cluster must be after a step. It comes from the case's values and the flow, never from the config under test.
type want struct {
	counts map[string]int // of machines, by their label type=
	// minors and workerMinors say how many minor versions the machines are ahead of the case's.
	minors, workerMinors int
	ha                   bool
	// These compare the machines with those before the latest update.
	noneLeft, noneJoined, someLeft bool
}

// pool is what the machines of one label type= are.
type pool struct{ role, group, taint string }

var pools = map[string]pool{
	"control-plane": {"control-plane", "", "node-role.kubernetes.io/control-plane"},
	"worker":        {"worker", "md-0", ""},
	"gpu":           {"worker", "gpu", "gpu"},
	"etcd":          {"etcd", "", "node-role.kubernetes.io/etcd"},
}

var counts = map[string]map[string]int{
	"single-node":   {"control-plane": 1},
	"small":         {"control-plane": 1, "worker": 3},
	"worker-groups": {"control-plane": 3, "worker": 3, "gpu": 2},
	"external-etcd": {"control-plane": 3, "worker": 3, "etcd": 3},
}

// expect returns a step that wants the cluster that the case describes, with some differences.
func expect(name string, differences ...func(*want)) matrix.Step[clusters.Config] {
	return matrix.Expect(name, func(cluster state) {
		w := want{counts: maps.Clone(counts[cluster.Case.Value("topology")]), ha: cluster.Case.Value("ha") == "on"}
		for _, differ := range differences {
			differ(&w)
		}
		maps.DeleteFunc(w.counts, func(_ string, n int) bool { return n == 0 })
		expectMachines(cluster, w)
		expectMoves(cluster, w)
		expectWorkloads(cluster, w)
	})
}

func count(label string, n int) func(*want) { return func(w *want) { w.counts[label] = n } }

func allAt(minors int) func(*want) {
	return func(w *want) { w.minors, w.workerMinors = minors, minors }
}

func workersAt(minors int) func(*want) { return func(w *want) { w.workerMinors = minors } }

func highlyAvailable(w *want) { w.ha = true }
func noneLeft(w *want)        { w.noneLeft = true }
func noneJoined(w *want)      { w.noneJoined = true }
func someLeft(w *want)        { w.someLeft = true }
