package check_test

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/randfill"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/clusters/check"
	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/internal/madeup"
)

func TestWhatNeedsACluster(t *testing.T) {
	rows := madeup.Machines(nil, "a", 1)
	for name, c := range map[string]struct {
		config *clusters.Config
		want   []string
	}{
		"nil":       {nil, []string{"doc-one-cluster"}},
		"empty":     {&clusters.Config{}, []string{"doc-one-cluster"}},
		"template":  {&clusters.Config{Templates: build(t, template()).Templates}, []string{"doc-one-cluster"}},
		"others":    {&clusters.Config{Others: build(t, others(object("GitOpsConfig", "a", nil))).Others, Hardware: rows}, []string{"doc-one-cluster"}},
		"hardware":  {&clusters.Config{Hardware: rows}, nil},
		"workloads": {&clusters.Config{Workloads: []*v1alpha1.Workload{{}}}, nil},
	} {
		if got := check.Create(c.config); !slices.Equal(ids(got), c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
	if got := check.Upgrade(build(t), &clusters.Config{Hardware: rows}); !slices.Equal(ids(got), []string{"doc-one-cluster"}) {
		t.Errorf("dropping the Cluster: got %v", got)
	}
}

func TestNoHardwareLeavesItsRulesOut(t *testing.T) {
	old, next := build(t), build(t, version("1.35"))
	old.Hardware, next.Hardware = nil, nil
	if got := slices.Concat(check.Create(next), check.Upgrade(old, next)); len(got) > 0 {
		t.Errorf("got %v", got)
	}
	next.Hardware = []hardware.Machine{}
	if got := check.Create(next); !slices.Equal(ids(got), []string{"hw-count"}) {
		t.Errorf("an empty inventory: got %v", got)
	}
}

func TestOldConfigTakesItsMachinesFromTheNewInventory(t *testing.T) {
	old := build(t)
	old.Hardware = nil
	if got := check.Upgrade(old, build(t, version("1.35"), noSpareWorker)); !slices.Equal(ids(got), []string{"up-surge"}) {
		t.Errorf("got %v", got)
	}
	if got := check.Upgrade(old, build(t)); len(got) != 1 || !strings.Contains(got[0].Message, "will not use control-plane-4, worker-2") {
		t.Errorf("got %v", got)
	}
}

func TestOnePassIsSortedAndRepeatable(t *testing.T) {
	config := load(files(t, build(t, fillers.WithTinkerbellServer("x"), fillers.WithControlPlaneCount(2), named("1"),
		md0(fillers.WithLabel("a", "-"), fillers.WithLabel("b", "-"), fillers.WithLabel("c", "-")),
		firstRow(func(m *hardware.Machine) { m.Disk, m.Netmask = "sda", "24" }))))
	first := check.Create(config)
	if len(first) != 8 || !slices.IsSortedFunc(first, func(a, b finding.Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	}) {
		t.Fatalf("got %q", first)
	}
	for range 10 {
		if again := check.Create(config); !slices.Equal(first, again) {
			t.Fatalf("got %q, then %q", first, again)
		}
	}
}

func TestPathsLeadToTheFiller(t *testing.T) {
	old := build(t, noSpareWorker, groupNames(""), fillers.RemoveWorkerNodeGroup("md-1"))
	for rule, f := range map[string]fillers.Filler{
		"up-surge":        fillers.WithKubernetesVersion("1.35"),
		"up-scale-count":  fillers.WithWorkerNodeCount(2),
		"mc-ssh-key":      key("x"),
		"node-labels":     fillers.WithControlPlaneLabel("example.com/a", "-"),
		"csv-bmc":         firstRow(func(m *hardware.Machine) { m.BMCIPAddress = "x" }),
		"template-syntax": template("{{"),
	} {
		next, writes, err := fill.Trace(old, f, fillers.WithLicenseToken("later"))
		found := check.Upgrade(old, next)
		i := slices.IndexFunc(found, func(f finding.Finding) bool { return f.Rule == rule })
		if err != nil || i < 0 {
			t.Fatalf("%s: got %v, %v", rule, found, err)
		}
		if write, _ := writes.Last(found[i].Path); write.By.Name != f.Origin().Name {
			t.Errorf("%s at %s leads to %v, not to %v", rule, found[i].Path, write, f.Origin())
		}
	}
}

func TestFindingsHoldNoSecrets(t *testing.T) {
	const secret = "S3cret!"
	next := build(t, fillers.WithLicenseToken(secret), key(secret), fillers.WithHookIsoURLPath("http://u:"+secret+"@a/b?"+secret),
		fillers.WithProxyConfig("http://u:"+secret+"@p", secret, nil), fillers.WithTinkerbellOSImageURL("http://u:"+secret+"@a/b?"+secret),
		fillers.WithServiceCidr("10.128.1.0/24"), fillers.WithTinkerbellServer("https://u:"+secret+"@a"), fillers.WithControlPlaneEndpointIP("u:"+secret+"@a"),
		firstRow(func(m *hardware.Machine) { m.Hostname, m.Netmask, m.BMCPassword = secret, secret, secret }))
	found := check.Upgrade(build(t), next)
	if text := fmt.Sprintf("%#v", found); len(found) < 10 || strings.Contains(text, secret) {
		t.Errorf("got %s", text)
	}
}

func TestAnyConfigIsCheckedWithoutPanicOrChange(t *testing.T) {
	seeds := int64(300)
	if testing.Short() {
		seeds = 50
	}
	for seed := range seeds {
		random := randfill.NewWithSeed(seed).NilChance(0.3).NumElements(0, 3).Funcs(
			func(s *string, c randfill.Continue) {
				*s = []string{"", "prod", "prod-cp", "1.34", "10.0.0.1", "10.0.0.0/8", "{{", anywhere.TinkerbellMachineConfigKind}[c.Intn(8)]
			},
			func(r *runtime.RawExtension, _ randfill.Continue) { r.Raw = []byte("{}") },
		)
		var configs [2]*clusters.Config
		for i := range configs {
			c := build(t, template())
			random.Fill([]any{&c.Cluster.Spec, &c.Datacenter.Spec, &c.MachineConfigs[1].Spec, &c.Hardware, &c.Templates[0].Spec}[seed%5])
			configs[i] = c
		}
		before := [2]*clusters.Config{configs[0].DeepCopy(), configs[1].DeepCopy()}
		check.Create(configs[1])
		check.Upgrade(configs[0], configs[1])
		if !reflect.DeepEqual(before, configs) {
			t.Fatalf("seed %d: the config was changed", seed)
		}
	}
}

// BenchmarkNew is what every Apply of a small trial pays.
func BenchmarkNew(b *testing.B) {
	config := build(b)
	b.ReportAllocs()
	for b.Loop() {
		if found := check.Create(config); len(found) > 0 {
			b.Fatal(found)
		}
	}
}

func BenchmarkCheck(b *testing.B) {
	for _, n := range []int{1_000, 10_000} {
		size := fill.Chain(fillers.WithWorkerHardware(n-4), fillers.WithWorkerNodeCount(n-5))
		old, next := load(files(b, build(b, size))), load(files(b, build(b, size, version("1.35"))))
		for _, c := range []struct {
			name string
			old  *clusters.Config
		}{{"create", nil}, {"upgrade", old}} {
			b.Run(fmt.Sprintf("%s/machines=%d", c.name, n), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					if found := check.Upgrade(c.old, next); len(found) > 0 {
						b.Fatal(found)
					}
				}
			})
		}
	}
}
