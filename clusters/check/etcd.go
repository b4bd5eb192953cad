package check

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/seatrial/seatrial/clusters/api/v1alpha1"
	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/clusters/internal/desired"
	"github.com/seatrial/seatrial/clusters/internal/etcdflags"
	"github.com/seatrial/seatrial/clusters/render/etcd"
	"github.com/seatrial/seatrial/clusters/render/merge"
	"github.com/seatrial/seatrial/internal/etcdpod"
)

var etcdRules = []rule{
	{
		id: "etcd-variable", run: etcdVariable,
		holds: "No flag of an EtcdCluster is also [set as a variable](etcd.md#flags-and-variables), since etcd exits on such a pair. With a waiver, the cluster gets the reason `Invalid` instead.",
		fix:   "Remove one of them.",
	},
	{
		id: "etcd-flag", run: eachMember(etcdFlags, etcdVariables),
		holds: "The image's version of etcd has each flag, and takes its value. Where the version is not known for sure, an unknown flag is at most a warning. So is an `ETCD_` variable that etcd ignores, if it is a slip away from a real one.",
		fix:   "Correct it, or remove it.",
	},
	{
		id: "etcd-args", run: eachMember(etcdArgs),
		holds: "An override that replaces the members' `args` or `command` still gives them their name and their peer address. It is a warning if other rendered flags are lost, if a shell script loses them, or if a config file makes etcd ignore them all.",
		fix:   "Put your flags into `options`, which adds to the rendered ones.",
	},
	{
		id: "etcd-quota", severity: finding.Warning, run: eachMember(etcdQuota),
		holds: "The volume of an etcd member has [room for the write-ahead logs](etcd.md#the-quota) beside a database that has reached its quota.",
		fix:   "Lower the quota, or enlarge the volume.",
	},
}

// etcdCluster is an EtcdCluster with what it renders to.
type etcdCluster struct {
	*v1alpha1.EtcdCluster
	path    string
	clashes etcdflags.Clashes
	// The rest is nil if the cluster does not render for another reason than a clash, which is reported elsewhere.
	without, with *appsv1.StatefulSet // the override
	stock, member *etcdflags.Member   // of those two
	state         *corev1.ConfigMap
}

func hasEtcdClusters(p *pass) bool { return len(p.etcdClusters()) > 0 }

// etcdClusters renders them on its first call.
func (p *pass) etcdClusters() []*etcdCluster {
	if p.etcds == nil {
		p.etcds = new([]*etcdCluster)
		for _, given := range p.EtcdClusters {
			if given != nil && !p.unreadable("etcdClusters["+given.Name+"]") {
				*p.etcds = append(*p.etcds, p.renderEtcd(given))
			}
		}
	}
	return *p.etcds
}

func (p *pass) renderEtcd(given *v1alpha1.EtcdCluster) *etcdCluster {
	e := &etcdCluster{EtcdCluster: given, path: "etcdClusters[" + given.Name + "].spec"}
	cluster, sources := given.DeepCopy(), p.neighboursIn(given.Namespace)
	cluster.Status, cluster.UID = v1alpha1.EtcdClusterStatus{}, ""
	if p.Cluster != nil && p.spec.ExternalEtcdConfiguration != nil && given.Name == p.Cluster.Name+"-etcd" {
		desired.CompleteExternalEtcd(&cluster.Spec, p.spec.ExternalEtcdConfiguration.Count)
	}
	result, err := etcd.Render(cluster, etcd.Live{Sources: sources})
	if err != nil && !errors.As(err, &e.clashes) {
		return e
	}
	cluster.Spec.Override = nil
	stock, err := etcd.Render(cluster, etcd.Live{})
	if err != nil {
		return e
	}
	e.without, e.with, e.state = stock.StatefulSet, stock.StatefulSet, stock.ConfigMap
	if result != nil {
		e.with = result.StatefulSet
	} else if given.Spec.Override != nil {
		e.with, _ = merge.StatefulSet(e.without, &given.Spec.Override.StatefulSet) // the renderer has done so too before it found the clash
	}
	sources.ConfigMaps = slices.Concat([]*corev1.ConfigMap{stock.ConfigMap}, sources.ConfigMaps)
	sources.Services = slices.Concat([]*corev1.Service{stock.ClientService}, sources.Services)
	e.stock, e.member = etcdflags.Read(e.without, sources), etcdflags.Read(e.with, sources)
	return e
}

func (e *etcdCluster) String() string { return fmt.Sprintf("EtcdCluster %q", e.Name) }

// given returns what the override has for the etcd container, and the path of that.
func (e *etcdCluster) given() (c corev1.Container, path string) {
	if e.Spec.Override != nil {
		c = etcdflags.ContainerOf(&e.Spec.Override.Spec.Template.Spec)
	}
	return c, e.path + ".override.spec.template.spec.containers[" + etcdpod.ContainerName + "]"
}

func (e *etcdCluster) flagPath(flag etcdflags.Flag) string {
	switch given, path := e.given(); {
	case flag.InCommand && len(given.Command) > 0 && (len(given.Args) == 0 || e.member.Direct):
		return path + ".command"
	case len(given.Args) > 0:
		return path + ".args"
	}
	return e.path + ".options[" + flag.Name + "]"
}

func (e *etcdCluster) variablePath(v etcdflags.Variable) string {
	switch given, path := e.given(); {
	case v.Field == "env":
		return path + ".env[" + v.Name + "]"
	case v.Field == "command" || v.Field == "args":
		return path + "." + v.Field
	case v.Field == "envFrom" && len(given.EnvFrom) > 0:
		return path + ".envFrom"
	case v.Field == "envFrom": // it is one of the state's, so the fault is with a flag
		return path
	}
	return e.path
}

func eachMember(judges ...func(*pass, *etcdCluster)) func(*pass) {
	return func(p *pass) {
		for _, e := range p.etcdClusters() {
			for i := 0; e.member != nil && i < len(judges); i++ {
				judges[i](p, e)
			}
		}
	}
}

func etcdVariable(p *pass) {
	for _, e := range p.etcdClusters() {
		for _, clash := range e.clashes {
			p.report(e.variablePath(clash.Variable), "in %s, %s", e, clash).complete = true
		}
	}
}

// etcdQuota does not show the quota, which may come from a Secret.
func etcdQuota(p *pass, e *etcdCluster) {
	disk := e.member.Disk()
	value, given, known := e.member.Value(etcdflags.QuotaFlag)
	quota, err := strconv.ParseInt(value, 0, 64)
	if disk.Size <= 0 || !known || given && err != nil || len(e.clashes) > 0 || e.member.HasConfigFile() {
		return
	}
	path, whose := e.path+".storage", "etcd's own default quota of 2Gi"
	if flag, ok := e.member.Flag(etcdflags.QuotaFlag); ok {
		path, whose = e.flagPath(flag), "--"+flag.Name
	} else if v, ok := e.member.Variable(etcdflags.QuotaFlag); ok {
		path, whose = e.variablePath(v), v.Name
	} else if !e.member.Direct {
		return // what starts etcd may add one
	}
	switch {
	case quota == 0:
		quota = etcdflags.BuiltInQuota
	case quota < 0:
		quota, whose = math.MaxInt64, whose+", which turns the quota off,"
	}
	size, logs := resource.NewQuantity(disk.Size, resource.BinarySI), disk.Logs/1e6
	if disk.Size%1000 == 0 && disk.Size%(1<<20) != 0 {
		size.Format = resource.DecimalSI
	}
	switch {
	case disk.Holds(quota):
	case !disk.Holds(disk.Quota()):
		p.report(e.path+".storage", "the volume of %s has %s, which is too little for a database beside the %d MB that the write-ahead logs can take", e, size, logs).fix =
			"Enlarge it, or lower the option `max-wals`."
	default:
		p.report(path, "in %s, %s lets the database grow until the volume of %s has no room for the %d MB that the write-ahead logs can take", e, whose, size, logs).fix =
			fmt.Sprintf("Use a quota such as %d, or enlarge the volume.", disk.Quota())
	}
}
