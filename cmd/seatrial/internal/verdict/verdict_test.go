package verdict_test

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/check"
	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/cmd/seatrial/internal/verdict"
	"github.com/seatrial/seatrial/internal/madeup"
)

func TestUsersTextStaysText(t *testing.T) {
	v := verdict.New(&clusters.Config{}, check.Result{Findings: finding.List{
		finding.Errorf("a-rule", "", "100%% of\n::error::\x1b[31m").At("./a,b:c\n.yaml", 3),
		finding.Warnf("b-rule", "", "piped").At("-", 4),
		finding.Warnf("c-rule", "", "whole").At("c.csv", 0),
	}})
	for format, want := range map[string]string{
		"github": `::error file=a%2Cb%3Ac%0A.yaml,line=3,title=a-rule::100%25 of%0A::error::\x1b[31m
::warning title=b-rule::piped
::warning file=c.csv,title=c-rule::whole
`,
		"text": `./a,b:c\n.yaml:3: error: 100% of\n::error::\x1b[31m [a-rule]
-:4: warning: piped [b-rule]
c.csv: warning: whole [c-rule]
1 error, 2 warnings
`,
	} {
		var got strings.Builder
		if err := verdict.Formats[format](v, &got); err != nil || got.String() != want {
			t.Errorf("%s: %v, got\n%s", format, err, &got)
		}
	}
}

// BenchmarkCheck does all that the check command does: it loads a cluster file and a CSV, applies
// the rules, assigns the machines and writes the result. Ten groups take nine in ten of the workers.
func BenchmarkCheck(b *testing.B) {
	for _, upgrade := range []bool{false, true} {
		for _, machines := range []int{1_000, 10_000} {
			b.Run(fmt.Sprintf("upgrade=%t/machines=%d", upgrade, machines), func(b *testing.B) {
				oldYAML, _ := fleet(b, machines)
				yaml, csv := fleet(b, machines)
				if upgrade {
					yaml = []byte(strings.NewReplacer("1.34", "1.35", "1-34", "1-35").Replace(string(yaml)))
				}
				b.ReportAllocs()
				for b.Loop() {
					var old *clusters.Config
					if upgrade {
						old = load(b, clusters.Source{Name: "old.yaml", Reader: bytes.NewReader(oldYAML)})
					}
					config := load(b,
						clusters.Source{Name: "cluster.yaml", Reader: bytes.NewReader(yaml)},
						clusters.Source{Name: "hardware.csv", Reader: bytes.NewReader(csv)})
					v := verdict.New(config, check.Review(old, config))
					if err := verdict.Formats["json"](v, io.Discard); err != nil || len(v.Findings) > 0 || len(v.Machines) != machines {
						b.Fatal(err, v.Findings, len(v.Machines))
					}
				}
			})
		}
	}
}

func load(b *testing.B, sources ...clusters.Source) *clusters.Config {
	config := new(clusters.Config)
	if err := (clusters.Loader{}).Load(config, sources...); err != nil {
		b.Fatal(err)
	}
	return config
}

func fleet(b *testing.B, machines int) (yaml, csv []byte) {
	const groups = 10
	c := clusters.New("fleet")
	spec := &c.Cluster.Spec
	spec.ControlPlaneConfiguration.Count = 3
	c.Hardware = madeup.Machines(nil, hardware.ControlPlane, groups)
	group, config := spec.WorkerNodeGroupConfigurations[0], c.MachineConfigs[1]
	spec.WorkerNodeGroupConfigurations, c.MachineConfigs = nil, c.MachineConfigs[:1]
	for i := range groups {
		name, size := fmt.Sprint("pool", i), machines/groups-1
		group, config := group.DeepCopy(), config.DeepCopy()
		group.Name, group.Count, group.MachineGroupRef.Name = name, new(size*9/10), name
		config.Name, config.Spec.HardwareSelector[hardware.TypeLabel] = name, name
		spec.WorkerNodeGroupConfigurations, c.MachineConfigs = append(spec.WorkerNodeGroupConfigurations, *group), append(c.MachineConfigs, config)
		c.Hardware = append(c.Hardware, madeup.Machines(c.Hardware, name, size)...)
	}
	for i, m := range c.Hardware {
		m.Labels["rack"], m.Labels["serial"] = fmt.Sprint(i/40), fmt.Sprint(i)
	}
	var rows bytes.Buffer
	if err := hardware.Write(&rows, c.Hardware); err != nil {
		b.Fatal(err)
	}
	yaml, err := clusters.Marshal(c)
	if err != nil {
		b.Fatal(err)
	}
	return yaml, rows.Bytes()
}
