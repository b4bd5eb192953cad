package verdict_test

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/check"
	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/cmd/seatrial/internal/verdict"
	"github.com/seatrial/seatrial/internal/madeup"
)

func written(t *testing.T, v *verdict.Verdict, format string) string {
	t.Helper()
	var text strings.Builder
	NewWithT(t).Expect(verdict.Formats[format](v, &text)).To(Succeed())
	return text.String()
}

func about(found ...finding.Finding) *verdict.Verdict {
	return verdict.New([]check.Member{{Next: &clusters.Config{}, Result: check.Result{Findings: found}}}, nil)
}

func TestUsersTextStaysText(t *testing.T) {
	v := about(
		finding.Warnf("b-rule", "", "piped").At("-", 4),
		finding.Errorf("a-rule", "", "100%% of\n::error::\x1b[31m").At("./a,b:c\n.yaml", 3),
		finding.Warnf("c-rule", "", "whole").At("c.csv", 0),
	)
	g := NewWithT(t)
	g.Expect(written(t, v, "github")).To(Equal(`::error file=a%2Cb%3Ac%0A.yaml,line=3,title=a-rule::100%25 of%0A::error::\x1b[31m (./a,b:c%0A.yaml:3) [a-rule]
::warning title=b-rule::piped (-:4) [b-rule]
::warning file=c.csv,title=c-rule::whole (c.csv) [c-rule]
`))
	g.Expect(written(t, v, "text")).To(Equal(`-:4: warning: piped [b-rule]
./a,b:c\n.yaml:3: error: 100% of\n::error::\x1b[31m [a-rule]
c.csv: warning: whole [c-rule]
1 error, 2 warnings
`))
}

func TestUsersTextStaysTextInMarkdown(t *testing.T) {
	for text, want := range map[string]string{
		"a|b":                          `a\|b`,
		`a\|b`:                         `a&#92;\|b`,
		"`a` ```":                      "\\`a\\` \\`\\`\\`",
		"<img src=x> &lt; <!--":        "&lt;img src=x&gt; &amp;lt; &lt;!--",
		"@octocat #1":                  "@&#8203;octocat #&#8203;1",
		"a\n\n# b\r":                   "a&#92;n&#92;n#&#8203; b&#92;r",
		"![a](b) **c** _d_ ~e~ $f$":    `!\[a\](b) \*\*c\*\* \_d\_ \~e\~ \$f\$`,
		"https://example.com www.a.io": `https\://example.com www\.a.io`,
	} {
		got := written(t, about(finding.Errorf("a-rule", "", "%s", text).At(text, 0)), "markdown")
		NewWithT(t).Expect(got).To(HaveSuffix("|\n| error | " + want + " | `a-rule` | " + want + " |\n"))
	}
}

func TestMarkdownFitsIntoAComment(t *testing.T) {
	g := NewWithT(t)
	member := check.Member{Old: clusters.New("prod")} // whose machines all stay, as it has no new config
	for i := range 10_000 {
		member.Plan.Assignments = append(member.Plan.Assignments, hardware.Assignment{Machine: hardware.Machine{Hostname: fmt.Sprint("m-", i)}, Role: hardware.Worker})
	}
	for range 100 {
		member.Findings = append(member.Findings, finding.Warnf("a-rule", "", "%s", strings.Repeat("<", 2000)))
	}
	member.Findings = append(member.Findings, finding.Errorf("b-rule", "", "the last"))
	v := verdict.New([]check.Member{member}, nil)
	v.Changes[9_999].Fate = "leaves"

	got := written(t, v, "markdown")
	g.Expect(len(got)).To(BeNumerically("<", 61_000))
	g.Expect(got).To(HavePrefix("### seatrial check failed: 1 error, 100 warnings\n"))
	g.Expect(got).To(ContainSubstring("\n1 machine leaves, 9999 stay.\n"))
	g.Expect(got).To(ContainSubstring("| the last |"), "errors come before warnings")
	g.Expect(got).To(ContainSubstring("| `m-9999` | worker |  | leaves |"), "machines that move come before those that stay")
	g.Expect(got).To(ContainSubstring("leaves out %d findings of 101.", 100-strings.Count(got, "| warning |")))
	g.Expect(got).To(ContainSubstring("leaves out %d machines of 10000.", 10_000-strings.Count(got, "| worker |")))
}

func TestNoticesGrowWithTheCausesAndNotWithTheMachines(t *testing.T) {
	v := about()
	count := check.Cause{Path: "cluster.spec.workerNodeGroupConfigurations[md-0].count", File: "cluster.yaml", Line: 23}
	for i := range 10_000 {
		v.Changes = append(v.Changes, verdict.Change{
			Hostname: fmt.Sprint("m-", i), Part: verdict.Part{Role: hardware.Worker, Group: "md-0"}, Fate: "joins", Causes: []check.Cause{count},
		})
	}
	NewWithT(t).Expect(written(t, v, "github")).To(Equal("::notice file=cluster.yaml,line=23,title=change::" +
		"worker group md-0 grows because of workerNodeGroupConfigurations[md-0].count (cluster.yaml:23): " +
		"m-0, m-1, m-2, m-3, m-4, m-5, m-6, m-7, m-8, m-9 and 9990 more join [change]\n"))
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
					v := verdict.New([]check.Member{{Old: old, Next: config, Result: check.Review(old, config)}}, nil)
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
