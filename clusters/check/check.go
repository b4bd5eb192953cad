// Package check finds what is wrong with a bare-metal config, or with an upgrade from one config
// to another, without a network, a cluster or a file system.
//
// It applies the rules that EKS Anywhere enforces, which are errors, and some of its own, which
// are warnings unless the real thing is sure to fail. One pass reports all findings, and leaves
// out those that only follow from another. [Rules] lists the rules.
package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/clusters/internal/abridged"
	"github.com/seatrial/seatrial/clusters/internal/assign"
	"github.com/seatrial/seatrial/clusters/internal/desired"
	"github.com/seatrial/seatrial/clusters/internal/disruption"
	"github.com/seatrial/seatrial/clusters/internal/overrides"
)

// Option gives the rules more to go on.
type Option func(*options)

type options struct {
	management *clusters.Config
	beside     []*clusters.Config
	waived     []string
	released   map[string]bool // the hostnames that other clusters have let go, whatever owner their rows name
	rowsJudged bool            // the review of another cluster has applied the rules about single rows to the whole inventory
}

func optionsOf(opts []Option) (o options) {
	for _, apply := range opts {
		apply(&o)
	}
	return o
}

// ManagedBy gives the config of the management cluster, which the rules for a workload cluster need.
// If that config has an inventory, the two clusters share their machines as with [Beside].
func ManagedBy(management *clusters.Config) Option {
	return func(o *options) { o.management = management }
}

// Beside gives the configs of running clusters that draw on the same pool of machines. Their inventories
// add to the cluster's own, and their machines are not free: those of their Assignments, or else those that they would take.
func Beside(others ...*clusters.Config) Option {
	return func(o *options) { o.beside = append(o.beside, others...) }
}

// Waiving names the rules whose findings the caller is going to disregard. Those findings are still
// returned, and so are the ones that would otherwise be left out for following from them.
// A finding that is [finding.Finding.Blocking] must not be disregarded.
func Waiving(ids ...string) Option {
	return func(o *options) { o.waived = append(o.waived, ids...) }
}

func (o *options) waives(id string) bool { return slices.Contains(o.waived, id) }

// Create checks the config of a cluster that does not exist yet. The findings include those of
// loading it, and are sorted by file and line.
//
// A config with nil Hardware is checked without the hardware rules. One that has nothing but
// hardware, plain manifests or seatrial's own kinds needs no Cluster.
func Create(config *clusters.Config, opts ...Option) finding.List {
	return Upgrade(nil, config, opts...)
}

// Assign says which machine takes which role, and changes nothing. The same arguments give the same result.
// With old nil the cluster is being created; otherwise machines keep the roles that they have there, as
// in [Upgrade]. The findings are dangling refs and shortages, despite which it returns what can be had.
func Assign(old, next *clusters.Config) ([]hardware.Assignment, finding.List) {
	plan, found := assign.Config(old, cmp.Or(next, &clusters.Config{}))
	return plan.Assignments, found
}

// Upgrade checks a config, and the change to it from old, which is taken to be running and is not
// itself checked. The machines of old.Assignments are not free; without those, it is the machines
// that old takes from its own inventory or else from the new one. With old nil or without a Cluster,
// Upgrade is [Create].
func Upgrade(old, next *clusters.Config, opts ...Option) finding.List {
	return Review(old, next, opts...).Findings
}

// Plan says what becomes of a cluster's machines. Its field Assignments gives each machine's role,
// Spares the free machines that each selector could still take, and Rolling the groups that an
// upgrade gives new software.
type Plan = assign.Plan

// Result is the findings about a config, and the plan that the hardware rules judged.
type Result struct {
	Findings finding.List
	// Plan holds what can be had despite a shortage. It leaves out a group whose machine config is
	// missing or has a broken selector, and it is empty if rows of the inventory could not be read.
	Plan Plan
}

// Review is [Upgrade] for a caller that goes on to use the machines: it also returns the plan, so
// that they need not be assigned again. With old nil the cluster is being created.
func Review(old, next *clusters.Config, opts ...Option) Result {
	if next == nil {
		next = &clusters.Config{}
	}
	return applyRules(old, next, next.Findings(), optionsOf(opts))
}

// applyRules takes what was found in reading next.
func applyRules(old, next *clusters.Config, read finding.List, o options) Result {
	p := &pass{options: o, pool: poolOf(old, next, &o), read: asKubernetesReads(asEKSAnywhereReads(next, read))}
	p.unread, p.namespaces = unread(p.read), map[string]desired.Neighbours{}
	if len(p.pool.brought) > 0 {
		p.ownRows = make(map[string]bool, len(next.Hardware))
		for i := range next.Hardware {
			p.ownRows[next.Hardware[i].Hostname] = true
		}
	}
	if next.Cluster != nil {
		next = p.pool.seenBy(next)
	}
	p.view = newView(next)
	if old != nil && old.Cluster != nil {
		if old.Hardware != nil || old.Assignments != nil {
			old = p.pool.seenBy(old)
		}
		p.old = newView(old)
	}
	p.assign()
	p.pool.explain(p.shortages, p.plan.Shortages)

	var found finding.List
	for _, topic := range topics {
		for _, r := range topic.rules {
			if r.run != nil && either(r.needs, topic.needs)(p) {
				found = append(found, p.apply(r)...)
			}
		}
	}
	all := slices.Concat(p.read, next.Locate(found))
	all.Sort()
	return Result{Findings: all, Plan: p.plan}
}

// pass is one run of the rules over a config.
type pass struct {
	*view
	options
	old    *view        // nil unless this is an upgrade
	read   finding.List // what the loader and the CSV reader found
	unread finding.List // those of them that lost some YAML

	pool    pool
	ownRows map[string]bool // the hostnames that the config itself lists, if other clusters bring rows

	plan      Plan
	shortages finding.List    // what making the plan found
	taken     map[string]bool // the hostnames that old runs on

	workflows *workflowRun          // once a rule has needed it
	budgets   *[]*disruption.Budget // likewise
	faults    *[]overrides.Fault    // likewise
	etcds     *[]*etcdCluster       // likewise

	namespaces map[string]desired.Neighbours // those that a rule has needed

	rows  []string // the path of each machine, once one is needed
	notes []*note  // of the rule that is running
}

// note is a finding in the making. An empty severity or fix means the rule's.
type note struct {
	path, text, fix string
	severity        finding.Severity
	complete        bool // the text has its remedy already
	blocking        bool // other rules cannot run on what it is about
}

// report records that the running rule is broken at path.
func (p *pass) report(path, format string, args ...any) *note {
	n := &note{path: path, text: fmt.Sprintf(format, args...)}
	p.notes = append(p.notes, n)
	return n
}

// warn is report for the milder cases of a rule that is otherwise an error.
func (p *pass) warn(path, format string, args ...any) *note {
	n := p.report(path, format, args...)
	n.severity = finding.Warning
	return n
}

// relay reports a finding of package clusters under the running rule.
func (p *pass) relay(f finding.Finding) *note {
	n := &note{path: f.Path, text: f.Message, severity: f.Severity, complete: true}
	p.notes = append(p.notes, n)
	return n
}

func (p *pass) apply(r rule) finding.List {
	p.notes = nil
	r.run(p)
	var found finding.List
	for _, n := range p.notes {
		if p.unreadable(n.path) {
			continue
		}
		if !n.complete {
			n.text += clause(cmp.Or(n.fix, r.fix))
		}
		f := finding.Errorf(r.id, n.path, "%s", n.text)
		f.Severity, f.Blocking = cmp.Or(n.severity, r.severity, finding.Error), n.blocking
		found = append(found, f)
	}
	// Rules range over maps, and roles that share a machine config find the same fault.
	slices.SortFunc(found, func(a, b finding.Finding) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Message, b.Message))
	})
	var kept abridged.Findings
	for _, f := range slices.Compact(found) {
		kept.Add(f)
	}
	return kept.List()
}

// clause turns a sentence of the rules page into the end of a message.
func clause(sentence string) string {
	text := strings.TrimSuffix(strings.ReplaceAll(sentence, "`", ""), ".")
	return "; " + strings.ToLower(text[:1]) + text[1:]
}
