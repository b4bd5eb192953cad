package etcd

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/clusters/internal/etcdflags"
)

// Sources finds the objects of the cluster's namespace from which the members get variables.
// Each method returns nil if it knows of no object with that name.
type Sources interface {
	ConfigMap(name string) *corev1.ConfigMap
	Secret(name string) *corev1.Secret
	Service(name string) *corev1.Service
}

// defaultFlags are rendered unless the override sets them in another way, and so is the quota.
var defaultFlags = []etcdflags.Flag{{Name: "auto-compaction-retention", Value: "5m"}, {Name: "snapshot-count", Value: "10000"}}

// statefulSet merges twice. The first result has no defaults, and shows which of them the override
// sets itself, and how large it makes the volume.
func (d description) statefulSet(sources Sources) (*appsv1.StatefulSet, error) {
	set, err := d.overridden(d.baseStatefulSet(optionArgs(d.Spec.Options)))
	if err != nil {
		return nil, err
	}
	member := etcdflags.Read(set, sources)
	if clashes := member.Clashes(); len(clashes) > 0 {
		for i := range clashes {
			d.explain(&clashes[i])
		}
		return nil, clashes
	}
	yields := func(name string) bool {
		_, hasVariable := member.Variable(name)
		return hasVariable || slices.ContainsFunc(member.Flags, func(f etcdflags.Flag) bool { return f.Name == name && f.InCommand })
	}
	var args []string
	for _, flag := range defaultFlags {
		if !yields(flag.Name) {
			args = append(args, "--"+flag.Name+"="+flag.Value)
		}
	}
	options := map[string]string{}
	if disk := member.Disk(); disk.Size > 0 && !yields(etcdflags.QuotaFlag) {
		options[etcdflags.QuotaFlag] = strconv.FormatInt(disk.Quota(), 10)
	}
	maps.Copy(options, d.Spec.Options)
	return d.overridden(d.baseStatefulSet(append(args, optionArgs(options)...)))
}

// explain says where the flag of a clash comes from, and which of the two can go.
func (d description) explain(c *etcdflags.Clash) {
	var given corev1.Container
	if d.Spec.Override != nil {
		given = etcdflags.ContainerOf(&d.Spec.Override.Spec.Template.Spec)
	}
	_, isOption := d.Spec.Options[c.Flag]
	_, isState := d.configMap(false).Data[c.Variable.Name]
	isAmong := func(args []string) bool {
		return slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg+"=", "--"+c.Flag+"=") })
	}
	c.Remedy = "remove one of them"
	switch {
	case len(given.Args) > 0 || !isOption && !isAmong(d.addressArgs()) && !isAmong(d.tlsArgs()):
		if c.Origin = "the override gives"; isState {
			c.Remedy = "remove the flag"
		}
	case isOption:
		c.Origin = "is among the options"
	case slices.Contains(reservedOptions, c.Flag):
		c.Origin, c.Remedy = "the rendering has to set", "remove the variable"
	default:
		c.Origin = "comes from the field tls"
	}
}

// noSources knows of no object.
type noSources struct{}

func (noSources) ConfigMap(string) *corev1.ConfigMap { return nil }
func (noSources) Secret(string) *corev1.Secret       { return nil }
func (noSources) Service(string) *corev1.Service     { return nil }

// withOwn adds the objects that are being rendered to other sources.
type withOwn struct {
	Sources
	own *Result
}

func (s withOwn) ConfigMap(name string) *corev1.ConfigMap {
	if name == s.own.ConfigMap.Name {
		return s.own.ConfigMap
	}
	return s.Sources.ConfigMap(name)
}

func (s withOwn) Service(name string) *corev1.Service {
	if name == s.own.ClientService.Name {
		return s.own.ClientService
	}
	return s.Sources.Service(name)
}
