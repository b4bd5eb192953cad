package check

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/clusters/internal/etcdflags"
	"github.com/seatrial/seatrial/internal/envrefs"
	"github.com/seatrial/seatrial/internal/etcdpod"
	"github.com/seatrial/seatrial/internal/suggest"
)

// etcdFlags judges the command line, which etcd parses even if it has a config file.
func etcdFlags(p *pass, e *etcdCluster) {
	m := e.member
	sure := p.warn
	if m.Direct {
		sure = p.report
	}
	if given, _ := e.given(); m.Stray && m.Direct {
		p.report(e.flagPath(etcdflags.Flag{InCommand: len(given.Args) == 0}), "%s has an argument that is no flag, on which etcd exits", e).fix =
			"Write each flag as one argument, such as `--enable-pprof=true`."
	}
	for _, flag := range m.Flags {
		path := e.flagPath(flag)
		definition, exists := etcdflags.Lookup(flag.Name)
		value, known := m.Expand(flag)
		switch meant := misspelt(flag.Name, etcdflags.Names()); {
		case !exists || !definition.In(m.Version):
			report := p.warn
			if m.Version.Surveyed() {
				report = sure
			}
			if m.Version.Known() && m.Direct || exists || meant != "" {
				report(path, "%s gives the flag --%s, which %s does not have", e, flag.Name, m.Version).fix = otherFlag(flag.Name, m.Version, func(name string) string { return name })
			}
		case flag.Bare && definition.TakesValue():
			sure(path, "%s gives --%s no value, and etcd needs one", e, flag.Name).fix = "Give it a value, or remove it."
		case known && definition.Wants(value) != "":
			sure(path, "%s gives --%s a value on which etcd exits", e, flag.Name).fix = "Give " + definition.Wants(value) + "."
		}
	}
}

// etcdVariables judges the variables. etcd only logs one that it does not know, and images and scripts have their own.
func etcdVariables(p *pass, e *etcdCluster) {
	m := e.member
	if m.HasConfigFile() {
		return
	}
	var names []string
	for _, name := range etcdflags.Names() {
		names = append(names, etcdflags.VariableOf(name))
	}
	texts := slices.Concat(m.Container.Command, m.Container.Args)
	for _, env := range m.Container.Env {
		texts = append(texts, env.Value)
	}
	used := envrefs.Mentioned(strings.Join(texts, "\n"))
	for _, name := range slices.Sorted(maps.Keys(m.Variables)) {
		v, flag := m.Variables[name], etcdflags.FlagOf(name)
		definition, exists := etcdflags.Lookup(flag)
		switch {
		case flag == "version" || m.ScriptMentions(name): // since 3.5, etcd drops ETCD_VERSION
		case exists && definition.In(m.Version):
			if wants := definition.Wants(v.Value); v.Known && v.Value != "" && wants != "" {
				n := p.report(e.variablePath(v), "in %s, %s has a value on which etcd exits", e, v)
				if n.fix = "Give " + wants + "."; v.Field == "" {
					n.fix = "Rename the Service, or set `enableServiceLinks: false` in the override."
				}
			}
		case slices.Contains(used, name) || v.Field == "":
		case exists:
			p.warn(e.variablePath(v), "in %s, %s has no effect, as %s has no flag --%s", e, v, m.Version, flag).fix = otherFlag(flag, m.Version, etcdflags.VariableOf)
		case misspelt(name, names) != "":
			p.warn(e.variablePath(v), "in %s, %s has no effect, as etcd does not know it", e, v).fix = "Did you mean " + misspelt(name, names) + "?"
		}
	}
}

// misspelt returns the name that was meant, or "". Two mistakes are allowed only in a long name, where they cannot make another word of it.
func misspelt(name string, names []string) string {
	meant := suggest.Typo(name, names)
	if i := slices.IndexFunc(names, func(r string) bool { return len(r) >= 19 && suggest.Means(name, r) }); meant == "" && i >= 0 {
		return names[i]
	}
	return meant
}

// otherFlag is the fix for a flag that a version lacks, or "" for the rule's own.
func otherFlag(name string, version etcdflags.Version, spell func(string) string) string {
	names := slices.DeleteFunc(etcdflags.Names(), func(name string) bool {
		definition, _ := etcdflags.Lookup(name)
		return !definition.In(version)
	})
	if near := suggest.Near(name, names); len(near) > 0 {
		return "Did you mean " + spell(near[0]) + "?"
	}
	return ""
}

// etcdArgs holds what the members are started with against what they would be without the override.
func etcdArgs(p *pass, e *etcdCluster) {
	m := e.member
	given, path := e.given()
	if m.HasConfigFile() {
		at := e.flagPath(etcdflags.Flag{Name: "config-file"})
		if v, ok := m.Variable("config-file"); ok {
			at = e.variablePath(v)
		}
		if len(given.Args) == 0 && !m.DropsArgs || len(e.Spec.Options) > 0 {
			p.warn(at, "%s has a config file, so etcd ignores all its flags and variables, among them the member's name and the list of members", e).fix =
				"Put the settings into `options`, and do without the file."
		}
		return
	}
	for _, flag := range m.Flags {
		if last, _ := m.Flag(flag.Name); flag.InCommand && !last.InCommand && flag.Value != last.Value {
			p.warn(path+".command", "the override of %s gives --%s in the command to no effect, as the args give it again", e, flag.Name).fix = "Remove it from the command."
		}
	}
	if _, otherwise, _ := m.Value(m.Swallowed); m.Swallowed != "" && !otherwise {
		p.warn(path+".command", "in %s, the shell takes --%s for $0, so the script does not pass it on", e, m.Swallowed).fix = "Put one more word, such as `sh`, after the script."
	}
	if len(given.Args) == 0 && !m.DropsArgs {
		return
	}
	var lost []string
	for _, flag := range e.stock.Flags {
		if e.loses(flag.Name) && !slices.Contains(lost, "--"+flag.Name) {
			lost = append(lost, "--"+flag.Name)
		}
	}
	report, field := p.warn, "args"
	if m.DropsArgs {
		field = "command"
	}
	members, _ := m.Variable("initial-cluster")
	if stock, _ := e.stock.Variable("initial-cluster"); m.Direct && members == stock && (slices.Contains(lost, "--name") || slices.Contains(lost, "--initial-advertise-peer-urls")) {
		report = p.report // etcd does not find itself in the list of members
	}
	if len(lost) > 0 {
		report(path+"."+field, "the override of %s replaces the %s whole, so etcd does not get %s", e, field, some(lost))
	}
}

// loses reports whether a command line of the user's own lacks a rendered flag that the members need or that the spec asks for.
func (e *etcdCluster) loses(flag string) bool {
	m := e.member
	value, given, known := m.Value(flag)
	if option, isOption := e.Spec.Options[flag]; isOption {
		return !given || known && option != "" && value != option
	}
	switch {
	case given || !m.Complete || m.ScriptMentions(etcdflags.VariableOf(flag)): // what starts etcd may add flags in ways that cannot be read
		return false
	case flag == "auto-compaction-retention" || flag == "snapshot-count" || flag == etcdflags.QuotaFlag:
		return false
	case flag == "peer-auto-tls":
		urls, _, _ := m.Value("listen-peer-urls")
		_, hasCertificate, _ := m.Value("peer-cert-file")
		return strings.Contains(urls, "https:") && !hasCertificate
	case flag == "listen-metrics-urls":
		return slices.ContainsFunc([]*corev1.Probe{m.Container.StartupProbe, m.Container.LivenessProbe, m.Container.ReadinessProbe}, func(probe *corev1.Probe) bool {
			return probe != nil && probe.HTTPGet != nil && probe.HTTPGet.Port.IntVal == etcdpod.MetricsPort
		})
	}
	return true
}
