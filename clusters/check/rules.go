package check

import (
	"cmp"
	"slices"

	"github.com/seatrial/seatrial/clusters/finding"
)

//go:generate go run ../../internal/tools/rulesdoc ../../docs/reference/rules.md

// Rule describes a rule. Its texts are Markdown.
type Rule struct {
	// ID is what findings carry, and what a trial waives or expects.
	ID    string
	Topic string
	// Severity is that of the rule's findings, except for the milder cases that Holds names.
	Severity finding.Severity
	// Holds says what a good config is like, and Fix how to get there.
	Holds, Fix string
}

// Rules lists every rule by topic, including those that the loader and the CSV reader apply.
func Rules() []Rule {
	var all []Rule
	for _, topic := range topics {
		for _, r := range topic.rules {
			all = append(all, Rule{r.id, topic.title, cmp.Or(r.severity, finding.Error), r.holds, r.fix})
		}
	}
	return all
}

type rule struct {
	id         string
	severity   finding.Severity // Error if empty
	holds, fix string
	// run is nil for a rule that is applied while reading.
	run func(*pass)
	// needs says whether there is anything to run on. If nil, the topic's counts.
	needs condition
}

type condition func(*pass) bool

func either(own, inherited condition) condition {
	if own != nil {
		return own
	}
	return inherited
}

func always(*pass) bool           { return true }
func hasCluster(p *pass) bool     { return p.Cluster != nil && !p.otherProvider() }
func hasDatacenter(p *pass) bool  { return hasCluster(p) && p.Datacenter != nil }
func hasPlan(p *pass) bool        { return hasCluster(p) && p.Hardware != nil && p.allRowsRead() }
func hasRowsToJudge(p *pass) bool { return !p.rowsJudged }
func isUpgrade(p *pass) bool      { return hasCluster(p) && p.old != nil }

var topics = []struct {
	title string
	needs condition
	rules []rule
}{
	{"YAML files", always, documentRules},
	{"hardware.csv", hasRowsToJudge, csvRules},
	{"Names and metadata", hasCluster, nameRules},
	{"Cluster", hasCluster, clusterRules},
	{"Labels and taints of nodes", hasCluster, nodeRules},
	{"Versions", hasCluster, versionRules},
	{"Network", hasCluster, networkRules},
	{"Proxy", hasCluster, proxyRules},
	{"Registry mirror", hasCluster, mirrorRules},
	{"Upgrade strategy", hasCluster, rolloutRules},
	{"Other blocks", hasCluster, extraRules},
	{"Kubelet", hasCluster, kubeletRules},
	{"Identity and GitOps", hasCluster, identityRules},
	{"References", hasCluster, refRules},
	{"Datacenter", hasCluster, datacenterRules},
	{"Machine configs", hasCluster, machineRules},
	{"Host OS", hasCluster, hostOSRules},
	{"Values that reach Cluster API as text", hasCluster, slices.Concat(pastedRules, unquotedRules)},
	{"Images", hasCluster, imageRules},
	{"Templates", hasCluster, templateRules},
	{"Hardware", hasPlan, hardwareRules},
	{"Overlapping selectors", hasPlan, overlapRules},
	{"Several clusters", hasNeighbours, fleetRules},
	{"Overrides", hasFaultyOverrides, overrideRules},
	{"etcd clusters", hasEtcdClusters, etcdRules},
	{"Disruption budgets", hasBudgets, budgetRules},
	{"Upgrades", isUpgrade, upgradeRules},
	{"What an upgrade may not change", isUpgrade, immutableRules},
}
