package check_test

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/check"
	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/fillers/fill"
)

// ruleCase is a change to a config that has no findings at all.
type ruleCase struct {
	rule    string
	says    string // part of the message; empty if the rule must hold
	warning bool   // although the rule is an error
	others  []string
	change  fillers.Filler
	old     *fillers.Filler // for an upgrade, the change that both configs have
	manager *clusters.Config
	beside  []*clusters.Config
	edit    func(yaml, csv string) (string, string)
	third   string // a further YAML file, with which the files are loaded as a directory
}

// trips is a case with a finding of that rule, and of no other.
func trips(rule, says string, fs ...fillers.Filler) ruleCase {
	return ruleCase{rule: rule, says: says, change: fill.Chain(fs...)}
}

// holds is a case that comes close to breaking the rule, and has no findings.
func holds(rule string, fs ...fillers.Filler) ruleCase { return trips(rule, "", fs...) }

func (c ruleCase) mildly() ruleCase { c.warning = true; return c }

func (c ruleCase) besides(rules ...string) ruleCase { c.others = rules; return c }

func (c ruleCase) from(fs ...fillers.Filler) ruleCase { c.old = new(fill.Chain(fs...)); return c }

func (c ruleCase) managedBy(manager *clusters.Config) ruleCase { c.manager = manager; return c }

func (c ruleCase) nextTo(others ...*clusters.Config) ruleCase { c.beside = others; return c }

// inYAML has the config written out, the first old replaced, and read again. So does inCSV.
func (c ruleCase) inYAML(old, with string) ruleCase {
	c.edit = func(yaml, csv string) (string, string) { return strings.Replace(yaml, old, with, 1), csv }
	return c
}

func (c ruleCase) inCSV(old, with string) ruleCase {
	c.edit = func(yaml, csv string) (string, string) { return yaml, strings.Replace(csv, old, with, 1) }
	return c
}

func spec(change func(*anywhere.ClusterSpec)) fillers.Filler {
	return fill.Set(func(c *clusters.Config) { change(&c.Cluster.Spec) })
}

func datacenter(change func(*anywhere.TinkerbellDatacenterConfigSpec)) fillers.Filler {
	return fill.Set(func(c *clusters.Config) { change(&c.Datacenter.Spec) })
}

func workerConfig(change func(*anywhere.TinkerbellMachineConfigSpec)) fillers.Filler {
	return fill.Set(func(c *clusters.Config) { change(&c.MachineConfig("prod").Spec) })
}

func firstRow(change func(*hardware.Machine)) fillers.Filler {
	return fill.Set(func(c *clusters.Config) { change(&c.Hardware[0]) })
}

func md0(fs ...fillers.GroupFiller) fillers.Filler { return fillers.WithWorkerNodeGroup("md-0", fs...) }

func image(version string) string { return "https://images.example.com/ubuntu-" + version + ".gz" }

// version moves the whole cluster to a Kubernetes version, with an image to match.
func version(v anywhere.KubernetesVersion) fillers.Filler {
	return fill.Chain(fillers.WithKubernetesVersion(v), fillers.WithTinkerbellOSImageURL(image(string(v))))
}

// versions gives the control plane and md-0 a version and an image each.
func versions(cp, workers anywhere.KubernetesVersion) fillers.Filler {
	return fill.Chain(version(cp), fillers.WithWorkerKubernetesVersion("md-0", workers),
		fillers.WithTinkerbellWorkerMachineConfigOSImageURL(image(string(workers)), anywhere.Ubuntu))
}

func build(tb testing.TB, fs ...fillers.Filler) *clusters.Config {
	tb.Helper()
	sound := fill.Chain(fillers.WithControlPlaneCount(3), fillers.WithControlPlaneHardware(4), fillers.WithWorkerHardware(2))
	config, err := fill.Apply(clusters.New("prod"), sound, fill.Chain(fs...))
	if err != nil {
		tb.Fatal(err)
	}
	return config
}

func files(tb testing.TB, config *clusters.Config) (yaml, csv string) {
	tb.Helper()
	documents, err := clusters.Marshal(config)
	if err != nil {
		tb.Fatal(err)
	}
	var rows bytes.Buffer
	if err := hardware.Write(&rows, config.Hardware); err != nil {
		tb.Fatal(err)
	}
	return string(documents), rows.String()
}

// load leaves it to the rules to report what does not load.
func load(yaml, csv string) *clusters.Config {
	config := new(clusters.Config)
	_ = clusters.Loader{}.Load(config,
		clusters.Source{Name: "cluster.yaml", Reader: strings.NewReader(yaml)},
		clusters.Source{Name: "hardware.csv", Reader: strings.NewReader(csv)})
	return config
}

func ids(found finding.List) []string {
	var rules []string
	for _, f := range found {
		rules = append(rules, f.Rule)
	}
	slices.Sort(rules)
	return slices.Compact(rules)
}

func allCases() []ruleCase {
	return slices.Concat(
		documentCases,
		directoryCases,
		csvCases,
		nameCases,
		clusterCases,
		consumerCases,
		unquotedCases,
		networkCases,
		machineCases,
		blockCases,
		templateCases,
		hardwareCases,
		upgradeCases,
		fleetCases,
		spareCases,
		immutableCases,
		budgetCases,
		overrideCases,
		componentOverrideCases,
		etcdCases,
	)
}

func TestRules(t *testing.T) {
	severities := map[string]finding.Severity{}
	for _, r := range check.Rules() {
		severities[r.ID] = r.Severity
	}
	for _, c := range allCases() {
		t.Run(c.rule+"/"+cmp.Or(c.says, "holds"), func(t *testing.T) {
			var old, next *clusters.Config
			if c.old == nil {
				next = build(t, c.change)
			} else {
				old, next = build(t, *c.old), build(t, *c.old, c.change)
			}
			yaml, csv := files(t, next)
			if c.edit == nil {
				c.verify(t, severities[c.rule], check.Upgrade(old, next, check.ManagedBy(c.manager), check.Beside(c.beside...)))
			} else if editedYAML, editedCSV := c.edit(yaml, csv); editedYAML+editedCSV == yaml+csv {
				t.Fatalf("the edit changes nothing in\n%s%s", yaml, csv)
			} else {
				yaml, csv = editedYAML, editedCSV
			}
			// From files the verdict is the same, and each finding has its place.
			loaded := c.load(t, yaml, csv)
			loaded.AutoscaledSizes = next.AutoscaledSizes // no file holds them
			found := check.Upgrade(old, loaded, check.ManagedBy(c.manager), check.Beside(c.beside...))
			c.verify(t, severities[c.rule], found)
			for _, f := range found {
				if (f.File == "" || f.Line == 0 && c.edit == nil) && !strings.HasPrefix(f.Path, "autoscaledSizes") {
					t.Errorf("no file and line: %v", f)
				}
			}
		})
	}
}

func (c ruleCase) verify(t *testing.T, severity finding.Severity, found finding.List) {
	t.Helper()
	want := slices.Clone(c.others)
	if c.says != "" {
		want = append(want, c.rule)
	}
	if slices.Sort(want); !slices.Equal(ids(found), want) {
		t.Fatalf("want findings of %q, got %q", want, found)
	}
	if c.warning {
		severity = finding.Warning
	}
	if c.says != "" && !slices.ContainsFunc(found, func(f finding.Finding) bool {
		return f.Rule == c.rule && f.Severity == severity && strings.Contains(f.Message, c.says) && strings.Contains(f.Message, "; ")
	}) {
		t.Errorf("want a %s that says %q and how to mend it, got %q", severity, c.says, found)
	}
}

func TestEveryRuleHasCases(t *testing.T) {
	tripped, held := map[string]bool{}, map[string]bool{}
	for _, c := range allCases() {
		tripped[c.rule] = tripped[c.rule] || c.says != "" && !c.warning
		held[c.rule] = held[c.rule] || c.says == ""
	}
	for _, r := range check.Rules() {
		if !tripped[r.ID] || !held[r.ID] {
			t.Errorf("%s is listed twice, or lacks a case that trips it or one that does not", r.ID)
		}
		if !strings.HasSuffix(r.Holds, ".") || !strings.HasSuffix(r.Fix, ".") {
			t.Errorf("%s lacks its sentences", r.ID)
		}
		delete(tripped, r.ID)
	}
	for id := range tripped {
		t.Errorf("%s has cases, and is not in the table", id)
	}
}
