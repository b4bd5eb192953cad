package check

import (
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/finding"
)

var unquotedRules = []rule{
	{
		id: "capi-unquoted", run: unquoted,
		holds: "The Cluster's name and the labels in selectors stay the same when EKS Anywhere writes them into YAML without quotes. " +
			"`1.10`, `01`, `yes` and `null` do not: they become `1.1`, `1`, `true` and nothing. " +
			"In a taint, a user's name, a preferred term, one of several alternatives or the selector of a group without machines, such a change is a warning.",
		fix: "Use text that is neither a number nor a word for true, false or null. Quotes in your file do not help.",
	},
}

const maxUserName = 256 // in Cluster API

// nodes adds the values that say how a node joins, except those that their own rule refuses.
func (l *pastedList) nodes(p *pass) {
	if host := p.Cluster.EndpointHost(); validEndpoint(host) {
		l.add(endpointPath, "endpoint.host", host, pasting{around: bare.around, remedy: "Write the address with a digit at its end."}, 0)
	}
	pods, services := p.blocks()
	for _, b := range []block{pods, services} {
		// The block goes into a list in brackets, where a colon may not come first.
		if len(p.prefixes(b)) == 1 && strings.HasPrefix(b.cidrs[0], ":") {
			l.add(b.path(), "the block of "+b.name, b.cidrs[0], pasting{around: "[%s]", remedy: "Write it with a digit at its start."}, 0)
		}
	}
	for _, r := range p.roles {
		own := p.spec.ControlPlaneConfiguration.KubeletConfiguration
		if r.group != nil {
			own = r.group.KubeletConfiguration
		}
		// With a kubeletConfiguration the path goes into that file, and is escaped there.
		if resolver := p.spec.ClusterNetwork.DNS.ResolvConf; resolver != nil && (own == nil || r.runs(anywhere.Bottlerocket)) {
			l.add(networkPath+".dns.resolvConf.path", "the path of resolvConf", resolver.Path, quoted, maxArgValue)
		}
		valid := maps.Clone(r.labels)
		maps.DeleteFunc(valid, func(key, value string) bool { return !validLabelKey(key) || !validLabelValue(value) })
		l.add(r.path+".labels", "the kubelet argument with the labels of "+r.name, labels.Set(valid).String(), quoted, maxArgValue)
	}
	for _, m := range p.machines {
		if user, _, _ := m.login(); user != "" {
			l.add(m.userPaths()[0]+".name", "the name of the first user of "+m.String(), user, pasting{around: bare.around, remedy: "Use a name like `ec2-user`."}, maxUserName)
		}
	}
}

// reread returns what becomes of text that is pasted into YAML without quotes. Text that breaks
// the YAML counts as unchanged, since other rules report it.
func reread(text string) string {
	if got, ok := (pasted{value: text, pasting: bare}).read(); ok {
		return got
	}
	return text
}

// trimmed warns of a value that is valid only once it has been pasted, which drops the spaces around it.
func (p *pass) trimmed(path, what string) {
	p.warn(path, "%s is valid only because YAML drops a part of it when EKS Anywhere pastes it", what).fix = "Remove the spaces, quotes or comment within the value."
}

// changed reports text that does not survive being pasted, if it is valid otherwise.
func (p *pass) changed(severity finding.Severity, path, what, text string) {
	if got := reread(text); got != text && validLabelValue(text) {
		p.report(path, "EKS Anywhere writes %s %q into YAML without quotes, where it becomes %q", what, text, got).severity = severity
	}
}

// changedKey is changed for the key of a label or a taint, which must not become empty.
func (p *pass) changedKey(severity finding.Severity, path, what, key string) {
	if reread(key) == "" {
		severity = finding.Error
	}
	p.changed(severity, path, what, key)
}

func unquoted(p *pass) {
	if clusterNamePattern.MatchString(p.Cluster.Name) {
		p.changed(finding.Error, "cluster.metadata.name", "the Cluster's name", p.Cluster.Name)
	}
	for _, r := range p.roles {
		for i, t := range r.taints {
			p.changedKey(finding.Warning, index(r.path+".taints", i)+".key", "the taint's key", t.Key)
			p.changed(finding.Warning, index(r.path+".taints", i)+".value", "the taint's value", t.Value)
		}
	}
	for _, m := range p.machines {
		if user, _, _ := m.login(); reread(user) != "" { // capi-yaml reports a name that is lost
			p.changed(finding.Warning, m.userPaths()[0]+".name", "the user's name", user)
		}
		severity := finding.Error
		if !slices.ContainsFunc(p.roles, func(r *role) bool { return r.machine == m && r.count != 0 }) {
			severity = finding.Warning // no machine is sought yet
		}
		p.changedLabels(severity, m.path+".hardwareSelector", m.Spec.HardwareSelector)
		affinity, path := m.Spec.HardwareAffinity, m.path+".hardwareAffinity"
		if affinity == nil {
			continue
		}
		if slices.ContainsFunc(affinity.Required, survives) {
			severity = finding.Warning
		}
		for i, term := range affinity.Required {
			p.changedTerm(severity, index(path+".required", i), term)
		}
		for i, term := range affinity.Preferred {
			p.changedTerm(finding.Warning, index(path+".preferred", i)+".hardwareAffinityTerm", term.HardwareAffinityTerm)
		}
	}
}

// survives tells whether a term still matches some of the machines that it was meant to.
func survives(term anywhere.HardwareAffinityTerm) bool {
	var trial pass
	trial.changedTerm(finding.Error, "", term)
	return !slices.ContainsFunc(trial.notes, func(n *note) bool { return n.severity == finding.Error })
}

func (p *pass) changedLabels(severity finding.Severity, path string, pairs map[string]string) {
	for key, value := range pairs {
		p.changedKey(severity, path+"["+key+"]", "the selector's key", key)
		p.changed(severity, path+"["+key+"]", "the selector's value", value)
	}
}

func (p *pass) changedTerm(severity finding.Severity, path string, term anywhere.HardwareAffinityTerm) {
	p.changedLabels(severity, path+".labelSelector.matchLabels", term.LabelSelector.MatchLabels)
	for i, e := range term.LabelSelector.MatchExpressions {
		// An expression that excludes machines, or keeps a value, still matches some of those it was meant to.
		at, ofKey, ofValue := index(path+".labelSelector.matchExpressions", i), finding.Warning, finding.Warning
		if e.Operator == metav1.LabelSelectorOpIn || e.Operator == metav1.LabelSelectorOpExists {
			ofKey = severity
			if !slices.ContainsFunc(e.Values, func(value string) bool { return reread(value) == value }) {
				ofValue = severity
			}
		}
		p.changedKey(ofKey, at+".key", "the selector's key", e.Key)
		for j, value := range e.Values {
			p.changed(ofValue, index(at+".values", j), "the selector's value", value)
		}
	}
}
