package fillers_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/internal/madeup"
)

func expectInventory(t *testing.T, config *clusters.Config, want ...string) {
	t.Helper()
	var got []string
	for _, m := range config.Hardware {
		got = append(got, m.Hostname+" "+labels.Set(m.Labels).String())
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	expectValid(t, config)
}

// poolFile writes a pool of lab-1 to lab-4, at 10.128.1.1 and on. Only lab-3 has a type.
func poolFile(t *testing.T) string {
	t.Helper()
	machines := madeup.Machines(nil, "lab", 4)
	for i := range machines {
		machines[i].Labels, machines[i].MACAddress = map[string]string{"rack": "a"}, "06"+machines[i].MACAddress[2:]
	}
	machines[2].Labels["type"] = "worker"
	path := filepath.Join(t.TempDir(), "pool.csv")
	if err := hardware.WriteFile(path, machines); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestHardwareIsMadeUpToFitTheSelector(t *testing.T) {
	expectInventory(t, apply(t, fillers.WithWorkerHardware(5), fillers.WithWorkerHardware(2), fillers.WithExternalEtcdHardware(1)),
		"control-plane-1 type=control-plane", "etcd-1 type=etcd", "worker-1 type=worker", "worker-2 type=worker")
	expectInventory(t, apply(t,
		fillers.WithControlPlaneHardware(0), fillers.WithWorkerHardware(0),
		fillers.WithControlPlaneMachineConfig(fillers.WithHardwareSelector("node", "cp")),
		fillers.WithWorkerMachineConfig("md-0", fillers.WithHardwareAffinity("a,!a", "rack in (b,c),ssd,!node")),
		fillers.WithControlPlaneHardware(1), fillers.WithWorkerHardware(1), fillers.WithLabeledHardware(1, map[string]string{"rack": "c"})),
		"control-plane-1 node=cp", "machine-1 rack=c", "worker-1 rack=b,ssd=true")
}

func TestSparesGoFirstAndAssignedNamesAreNotReused(t *testing.T) {
	running := fill.Chain(fillers.WithWorkerHardware(3), edit(func(c *clusters.Config) {
		c.Assignments = []hardware.Assignment{{Machine: c.Hardware[3]}}
	}))
	expectInventory(t, apply(t, running, fillers.WithWorkerHardware(1)), "control-plane-1 type=control-plane", "worker-3 type=worker")
	expectInventory(t, apply(t, running, fillers.RemoveHardware("worker-3"), fillers.WithWorkerHardware(3)),
		"control-plane-1 type=control-plane", "worker-1 type=worker", "worker-2 type=worker", "worker-4 type=worker")
}

func TestPool(t *testing.T) {
	pool, two := fillers.WithHardwarePool(poolFile(t)), fillers.WithWorkerHardware(2)
	for _, fs := range [][]fillers.Filler{{pool, two}, {two, pool}, {pool, two, pool}, {pool, fillers.WithWorkerHardware(3), two}} {
		config := apply(t, fs...)
		expectInventory(t, config, "lab-1 rack=a,type=control-plane", "lab-2 rack=a,type=worker", "lab-3 rack=a,type=worker")
		if len(config.HardwarePool) != 1 {
			t.Errorf("the pool has %d left, want 1", len(config.HardwarePool))
		}
	}
	expectInventory(t, apply(t, pool, fillers.WithWorkerHardware(0),
		fillers.WithWorkerMachineConfig("md-0", fillers.WithHardwareAffinity("ssd,!rack")), fillers.WithWorkerHardware(1)),
		"lab-1 rack=a,type=control-plane", "lab-2 ssd=true")
	refuse(t, "needs 3 more with type=worker, and the pool has 2 unclaimed", pool, fillers.WithWorkerHardware(4))
	refuse(t, "the pool has 0 unclaimed", fillers.WithWorkerHardware(3), pool, fillers.WithCustomLabelHardware(1, "gpu"))
	refuse(t, "takes 5 machines", fillers.WithWorkerHardware(4), pool)

	broken := filepath.Join(t.TempDir(), "broken.csv")
	if err := os.WriteFile(broken, []byte("hostname,mac\na,b\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	refuse(t, "broken.csv:1", fillers.WithHardwarePool(broken))
	refuse(t, "cluster.yaml", fillers.WithHardwarePool("../clusters/testdata/cluster.yaml"))
}

func TestAPoolOfHardwareObjectsGivesOnlyThoseWithNoOwner(t *testing.T) {
	const owner = hardware.OwnerLabel
	machines := madeup.Machines(nil, "lab", 4)
	for i := range machines {
		machines[i].Labels, machines[i].MACAddress = map[string]string{}, "06"+machines[i].MACAddress[2:]
	}
	machines[0].Labels = map[string]string{owner: "other-1"}
	machines[3].Labels = map[string]string{owner: "other-2", "type": "worker"}
	export, err := yaml.Marshal(map[string]any{"apiVersion": "v1", "kind": "List", "items": hardware.Objects(machines)})
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "export.yaml")
	if err := os.WriteFile(path, export, 0o600); err != nil {
		t.Fatal(err)
	}
	pool := fillers.WithHardwarePool(path)
	expectInventory(t, apply(t, pool), "lab-2 type=control-plane", "lab-3 type=worker")
	refuse(t, "the pool has 0 unclaimed", pool, fillers.WithWorkerHardware(2))
	refuse(t, "takes 3 machines", fillers.WithWorkerHardware(2), pool)

	if config := apply(t, fillers.WithHardwareLabel("worker-1", owner, "prod-md-0-1"), pool); config.Hardware[1].Hostname != "worker-1" {
		t.Errorf("a machine in use was exchanged for %s", config.Hardware[1].Hostname)
	}
}

// noLab hides any real lab from a test.
func noLab(t *testing.T) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "T_") {
			t.Setenv(name, "")
		}
	}
}

func TestTinkerbellEnvNamesAllThatIsMissing(t *testing.T) {
	noLab(t)
	_, err := fill.Apply(clusters.New("prod"), fillers.WithHookIsoBoot(), fillers.WithWorkerKubernetesVersion("md-0", "1.33"),
		fillers.FromTinkerbellEnv(fillers.Ubuntu2404+"_RTOS"))
	want := []string{
		"T_TINKERBELL_INVENTORY_CSV", "T_TINKERBELL_SSH_AUTHORIZED_KEY", "T_TINKERBELL_HOOK_ISO_URL",
		"T_TINKERBELL_IMAGE_UBUNTU_2404_1_34_RTOS", "T_TINKERBELL_IMAGE_UBUNTU_2404_1_33_RTOS", "T_TINKERBELL_CP_NETWORK_CIDR",
	}
	if missing, ok := errors.AsType[*fill.MissingEnvError](err); !ok || !slices.Equal(missing.Names, want) {
		t.Errorf("got %v", err)
	}
	if _, trace, err := fill.Trace(clusters.New("prod"), fillers.FromTinkerbellEnvIfSet(fillers.Ubuntu2204)); err != nil || len(trace) > 0 {
		t.Errorf("with nothing set: %v, %v", trace, err)
	}
	refuse(t, "neither UBUNTU nor REDHAT", fillers.FromTinkerbellEnvIfSet("ubuntu"))
	refuse(t, "T_KEY, T_IP are unset",
		fillers.WithAllMachineConfigs(fillers.WithStringFromEnvVarTinkerbellMachineFiller("T_KEY", fillers.WithSSHAuthorizedKeyForTinkerbellMachineConfig)),
		fillers.WithStringFromEnvVarTinkerbell("T_IP", fillers.WithTinkerbellServer))
}

func TestTinkerbellEnv(t *testing.T) {
	const key = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
	noLab(t)
	lab := fillers.FromTinkerbellEnv(fillers.RedHat9)
	t.Setenv("T_TINKERBELL_INVENTORY_CSV", poolFile(t))
	t.Setenv("T_TINKERBELL_SSH_AUTHORIZED_KEY", key)
	t.Setenv("T_TINKERBELL_CP_NETWORK_CIDR", "10.128.1.0/29")
	t.Setenv("T_TINKERBELL_HOOK_ISO_URL", "http://lab/hook.iso")
	t.Setenv("T_TINKERBELL_IMAGE_REDHAT_9_1_34", "http://lab/1-34.gz")
	t.Setenv("T_TINKERBELL_IMAGE_REDHAT_9_1_33", "http://lab/1-33.gz")
	expect := func(config *clusters.Config, want ...string) {
		t.Helper()
		expectInventory(t, config, "lab-1 rack=a,type=control-plane", "lab-3 rack=a,type=worker")
		dc, worker := config.Datacenter.Spec, config.MachineConfig("prod").Spec
		got := []string{dc.TinkerbellIP, config.Cluster.EndpointHost(), dc.HookIsoURL, dc.OSImageURL, worker.OSImageURL}
		if !slices.Equal(got, want) || worker.OSFamily != anywhere.RedHat || worker.Users[0].SSHAuthorizedKeys[0] != key {
			t.Errorf("got %q and %+v, want %q", got, worker, want)
		}
	}
	expect(apply(t, lab), "10.128.1.5", "10.128.1.6", "", "http://lab/1-34.gz", "")
	t.Setenv("T_CLUSTER_IP_POOL", "10.128.1.5")
	expect(apply(t, fillers.WithHookIsoBoot(), lab), "10.128.1.5", "10.128.1.6", "http://lab/hook.iso", "http://lab/1-34.gz", "")
	t.Setenv("T_TINKERBELL_CP_NETWORK_CIDR", "10.128.1.0/30")
	refuse(t, "T_TINKERBELL_CP_NETWORK_CIDR: 10.128.1.0/30 has too few", lab)
	t.Setenv("T_TINKERBELL_CP_NETWORK_CIDR", "lab")
	refuse(t, "not in CIDR form", lab)
	t.Setenv("T_CLUSTER_IP_POOL", "10.0.0.1,10.0.0.2,10.0.0.3")
	expect(apply(t, fillers.WithWorkerKubernetesVersion("md-0", "1.33"), lab), "10.0.0.3", "10.0.0.2", "", "", "http://lab/1-33.gz")

	t.Setenv("T_IP", "10.0.0.9")
	if got := apply(t, fillers.WithStringFromEnvVarTinkerbell("T_IP", fillers.WithTinkerbellServer)).Datacenter.Spec.TinkerbellIP; got != "10.0.0.9" {
		t.Errorf("tinkerbellIP is %s", got)
	}
}

func BenchmarkTrace(b *testing.B) {
	for _, n := range []int{10, 1_000, 10_000} {
		b.Run(fmt.Sprintf("machines=%d", n), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				_, _, err := fill.Trace(clusters.New("prod"), fillers.WithWorkerHardware(n), fillers.WithWorkerNodeCount(n),
					fillers.WithControlPlaneCount(3), fillers.WithControlPlaneHardware(3), fillers.WithHookIsoBoot())
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
