package clusters_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/clusters/internal/assign"
	"github.com/seatrial/seatrial/internal/madeup"
)

func roles(assignments []hardware.Assignment) string {
	var all []string
	for _, a := range assignments {
		all = append(all, fmt.Sprintf("%s:%s@%s", a.Hostname, a.Group, a.KubernetesVersion))
	}
	return strings.Join(all, " ")
}

func TestNewHasItsHardware(t *testing.T) {
	c := clusters.New("small")
	plan, found := assign.Config(nil, c)
	expectFindings(t, append(found, c.Findings()...))
	if got := roles(plan.Assignments); got != "control-plane-1:@1.34 worker-1:md-0@1.34" {
		t.Error(got)
	}
}

func TestAssignOnCreation(t *testing.T) {
	for name, test := range map[string]struct{ from, to, want string }{
		"shortage":      {"count: 3", "count: 5", "12 error hw-count: the control plane needs 5 machines with type=cp, and the inventory has 3; add 2"},
		"demands add":   {"count: 0", "count: 2", "27 error hw-count: competes with worker group md-0"},
		"dangling name": {"      name: harbour-cp", "      name: harbor-cp", "20 error ref-machine: did you mean harbour-cp?"},
		"wrong kind":    {"Config\n      name: harbour-cp", "\n      name: harbour-cp", `19 error ref-machine: kind "TinkerbellMachine"`},
		"no name":       {"      name: harbour-cp\n", "", "18 error ref-machine: the control plane names no machine config"},
	} {
		t.Run(name, func(t *testing.T) {
			c, _ := read(t, "c.yaml", strings.Replace(sample(t, "cluster.yaml"), test.from, test.to, 1))
			if err := c.Load("testdata/hardware.csv"); err != nil {
				t.Fatal(err)
			}
			_, found := assign.Config(nil, c)
			expectFindings(t, found, test.want)
		})
	}
}

func TestNoHardwareIsNoShortage(t *testing.T) {
	c := load(t, "testdata/cluster.yaml")
	_, found := assign.Config(nil, c)
	expectFindings(t, found)
	c.Hardware = []hardware.Machine{}
	_, found = assign.Config(nil, c.DeepCopy())
	expectFindings(t, found, "12 error hw-count: has 0", "22 error hw-count: has 0")
}

func TestAssignOnUpdate(t *testing.T) {
	const surge = "0 error up-surge: the control plane needs 1 spare machine with type=cp to roll, and the inventory has 0 free"
	version := func(c *clusters.Config) { c.Cluster.Spec.KubernetesVersion = "1.31" }
	for name, test := range map[string]struct {
		change  func(*clusters.Config)
		rolling string
		want    []string
	}{
		"nothing":          {func(*clusters.Config) {}, "[]", nil},
		"version":          {version, "[the control plane worker group md-0]", []string{surge}},
		"datacenter image": {func(c *clusters.Config) { c.Datacenter.Spec.OSImageURL += "2" }, "[the control plane worker group md-0]", []string{surge}},
		"release stated":   {func(c *clusters.Config) { c.Cluster.Spec.EksaVersion = new("v0.23.0") }, "[]", nil},
		"worker image":     {func(c *clusters.Config) { c.MachineConfigs[1].Spec.OSImageURL = "x" }, "[worker group md-0]", nil},
		"pinned group": {func(c *clusters.Config) {
			version(c)
			c.Cluster.Spec.WorkerNodeGroupConfigurations[0].KubernetesVersion = new(anywhere.KubernetesVersion("1.30"))
			c.Cluster.Spec.ControlPlaneConfiguration.UpgradeRolloutStrategy = &anywhere.ControlPlaneUpgradeRolloutStrategy{Type: anywhere.InPlace}
		}, "[the control plane]", nil},
		"scale": {func(c *clusters.Config) { c.Cluster.Spec.WorkerNodeGroupConfigurations[1].Count = new(2) }, "[]",
			[]string{"0 error up-scale-count: storage needs 2 more machines with type=worker, and the inventory has 1 free"}},
		"inventory of spares alone": {func(c *clusters.Config) { version(c); c.Hardware = c.Hardware[3:] }, "[the control plane worker group md-0]",
			[]string{"12 warning hw-count: only 0 of the 3", surge}},
	} {
		t.Run(name, func(t *testing.T) {
			next := load(t, "testdata/cluster.yaml", "testdata/hardware.csv")
			test.change(next)
			plan, found := assign.Config(load(t, "testdata/cluster.yaml"), next)
			expectFindings(t, found, test.want...)
			if got := fmt.Sprint(plan.Rolling); got != test.rolling {
				t.Errorf("rolling %s, want %s", got, test.rolling)
			}
		})
	}
}

func TestAnUpdateStartsFromTheStoredAssignments(t *testing.T) {
	first := clusters.New("small")
	plan, _ := assign.Config(nil, first)
	first.Assignments = plan.Assignments
	next := first.DeepCopy()
	next.Hardware = madeup.Machines(first.Hardware, hardware.Worker, 1)
	next.Cluster.Spec.WorkerNodeGroupConfigurations[0].Count = new(2)
	plan, found := assign.Config(first, next)
	expectFindings(t, found)
	if got := roles(plan.Assignments); got != "control-plane-1:@1.34 worker-1:md-0@1.34 worker-2:md-0@1.34" {
		t.Error(got)
	}
}
