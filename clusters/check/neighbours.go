package check

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/internal/madeup"
	"github.com/seatrial/seatrial/internal/suggest"
)

const managementPath = specPath + ".managementCluster.name"

var fleetRules = []rule{
	{
		id: "fleet-name", run: distinctName,
		holds: "No other cluster has the same name, in whatever namespace.",
		fix:   "Rename one of them.",
	},
	{
		id: "fleet-endpoint", run: distinctEndpoint,
		holds: "`endpoint.host` is not the endpoint, the `tinkerbellIP` or a machine of another cluster.",
		fix:   "Give each cluster an unused address of its own.",
	},
	{
		id: "fleet-machine", run: distinctMachines,
		holds: "No row has the `ip_address` or `mac` that another cluster's inventory gives to a different hostname.",
		fix:   "Give a machine one hostname in all inventories, and each machine its own addresses.",
	},
	{
		id: "workload-manager", run: knownManager, needs: isWorkload,
		holds: "`managementCluster.name` names a cluster that manages itself. This is checked when any such cluster is known, or the one that it names.",
		fix:   "Correct the name, or give the config of that cluster too.",
	},
	{
		id: "workload-ip", run: workloadCluster,
		holds: "A workload cluster has its management cluster's `tinkerbellIP`. When it is created, its datacenter, machine, identity and Flux configs have names " +
			"that no other cluster of that management cluster uses in the namespace. Later, such a document may be shared if it is the same in both.",
		fix: "Copy the management cluster's `tinkerbellIP`, and put this cluster's name into the names of its documents.",
	},
	{
		id: "workload-template", run: sharedTemplates,
		holds: "A template is the same as that of its name and namespace in every cluster of one management cluster. Otherwise it overwrites the other, whose machines then roll.",
		fix:   "Rename the template, or make the two the same.",
	},
	{
		id: "workload-version", run: workloadRelease,
		holds: "A workload cluster's `eksaVersion` is not higher than its management cluster's. This is checked when both state one.",
		fix:   "Upgrade the management cluster first.",
	},
	{
		id: "workload-gitops", run: workloadFlux, needs: func(p *pass) bool { return isWorkload(p) && p.old == nil },
		holds: "The FluxConfig of a new workload cluster has the spec of its management cluster's.",
		fix:   "Copy the spec of the management cluster's FluxConfig, or remove `gitOpsRef`.",
	},
	{
		id: "workload-pool", run: sharedPool, severity: finding.Warning,
		needs: func(p *pass) bool {
			return isWorkload(p) && hasPlan(p) && p.management != nil && p.manager() == p.management && p.management.Hardware == nil
		},
		holds: "The inventory has enough machines for a workload cluster even if the management cluster runs on some of them. This is checked when the management cluster's config comes without an inventory.",
		fix:   "Give the management cluster's inventory with its config, so that its machines are known.",
	},
}

// neighbours returns the other clusters that are known.
func (o *options) neighbours() []*clusters.Config {
	return slices.DeleteFunc(append([]*clusters.Config{o.management}, o.beside...), func(c *clusters.Config) bool { return c == nil || c.Cluster == nil })
}

// others returns the neighbours that are not the cluster itself, which [ManagedBy] may give for one that manages itself.
func (p *pass) others() []*clusters.Config {
	return slices.DeleteFunc(p.neighbours(), func(c *clusters.Config) bool {
		return c == p.management && c.Cluster.Name == p.Cluster.Name && p.Cluster.SelfManaged()
	})
}

func hasNeighbours(p *pass) bool { return hasCluster(p) && (p.management != nil || len(p.beside) > 0) }
func isWorkload(p *pass) bool    { return hasNeighbours(p) && !p.Cluster.SelfManaged() }

// manager returns the cluster that a workload cluster names as its management cluster, or nil.
func (p *pass) manager() *clusters.Config {
	others := p.others()
	if i := slices.IndexFunc(others, func(c *clusters.Config) bool { return c.Cluster.Name == p.Cluster.ManagedBy() }); i >= 0 && !p.Cluster.SelfManaged() {
		return others[i]
	}
	return nil
}

// relatives returns the other clusters whose documents are kept by the same management cluster.
// One with the same name is left out, as all else that they share follows from that.
func (p *pass) relatives() []*clusters.Config {
	return slices.DeleteFunc(p.others(), func(c *clusters.Config) bool {
		return c.Cluster.ManagedBy() != p.Cluster.ManagedBy() || c.Cluster.Name == p.Cluster.Name
	})
}

// managed calls visit with each pair of a workload cluster and its management cluster that this cluster is part of.
// A management cluster that runs already is passed over, since it is upgraded before its workload clusters are.
func (p *pass) managed(visit func(workload, manager *clusters.Config)) {
	if manager := p.manager(); manager != nil && manager.Cluster.SelfManaged() {
		visit(p.Config, manager)
	} else if p.Cluster.SelfManaged() && p.old == nil {
		for _, workload := range p.relatives() {
			visit(workload, p.Config)
		}
	}
}

func distinctName(p *pass) {
	for _, other := range p.others() {
		if other.Cluster.Name == p.Cluster.Name {
			p.report("cluster.metadata.name", "there is another cluster named %q", p.Cluster.Name)
		}
	}
}

func distinctEndpoint(p *pass) {
	host := p.Cluster.EndpointHost()
	isAddress := spells(address(host))
	isHost := func(text string) bool { return host != "" && (text == host || isAddress(text)) }
	for _, other := range p.others() {
		switch {
		case other.Cluster.Name == p.Cluster.Name:
		case p.MadeUp.Endpoint && host == madeup.Endpoint: // a trial gives it another
		case isHost(other.Cluster.EndpointHost()):
			p.report(endpointPath, "%s is the endpoint of the cluster %s too", host, other.Cluster.Name)
		case other.Datacenter != nil && isHost(other.Datacenter.Spec.TinkerbellIP) && !isHost(p.datacenterSpec().TinkerbellIP):
			p.report(endpointPath, "endpoint.host %s is the tinkerbellIP of the cluster %s", host, other.Cluster.Name)
		}
	}
	for hostname, h := range p.pool.held {
		if isHost(h.IPAddress) {
			p.report(endpointPath, "endpoint.host %s is the address of %s, a machine of the cluster %s", host, hostname, h.cluster)
		}
	}
}

// spells returns a test for the texts that mean an address. It parses only IPv6, since IPv4 has one spelling.
func spells(addr netip.Addr) func(string) bool {
	plain := addr.String()
	return func(text string) bool {
		return addr.IsValid() && (text == plain || strings.Contains(text, ":") && address(text) == addr)
	}
}

func distinctMachines(p *pass) {
	if len(p.pool.brought) == 0 {
		return
	}
	for column, cell := range map[string]func(*hardware.Machine) string{
		"ip_address": func(m *hardware.Machine) string { return m.IPAddress },
		"mac":        func(m *hardware.Machine) string { return m.MACAddress },
	} {
		theirs := make(map[string]string, len(p.pool.brought))
		for i := range p.pool.brought {
			theirs[cell(&p.pool.brought[i])] = validHostname(p.pool.brought[i])
		}
		for i := range p.Hardware {
			if m := &p.Hardware[i]; p.ownRows[m.Hostname] && cell(m) != "" && cmp.Or(theirs[cell(m)], m.Hostname) != m.Hostname {
				p.report(p.row(i)+"."+column, "%s has the %s of %s in another cluster's inventory", p.hostname(i), column, theirs[cell(m)])
			}
		}
	}
}

func knownManager(p *pass) {
	var managers []string
	for _, other := range p.others() {
		if other.Cluster.SelfManaged() {
			managers = append(managers, other.Cluster.Name)
		}
	}
	switch want, manager := p.Cluster.ManagedBy(), p.manager(); {
	case manager != nil && !manager.Cluster.SelfManaged():
		p.report(managementPath, "%s is managed by %s, so it cannot be a management cluster", want, manager.Cluster.ManagedBy()).
			fix = "Name a cluster that manages itself."
	case manager == nil && len(managers) > 0 && p.management == nil: // workload-ip judges the one that ManagedBy gives
		n := p.report(managementPath, "there is no management cluster named %q, only %s", want, some(managers))
		if near := suggest.Near(want, managers); len(near) > 0 {
			n.fix = "Did you mean " + near[0] + "?"
		}
	}
}

func workloadCluster(p *pass) {
	if p.management != nil && !p.Cluster.SelfManaged() && p.manager() == nil {
		p.report(managementPath, "the config given as the management cluster's has no Cluster named %q", p.Cluster.ManagedBy()).
			fix = "Give the config of that cluster, or correct the name."
		return
	}
	p.managed(func(workload, manager *clusters.Config) {
		if workload.Datacenter == nil || manager.Datacenter == nil {
			return
		}
		ip, want := workload.Datacenter.Spec.TinkerbellIP, manager.Datacenter.Spec.TinkerbellIP
		if address(p.Datacenter.Spec.TinkerbellIP).IsValid() && address(ip) != address(want) {
			p.report(tinkerbellIPPath, "the tinkerbellIP of %s is %q, and that of its management cluster %s is %q", workload.Cluster.Name, ip, manager.Cluster.Name, want).
				fix = "Copy the management cluster's `tinkerbellIP`."
		}
	})
	for _, other := range p.relatives() {
		clash := func(root, what string, ours, theirs metav1.Object, sameSpec bool) {
			if sameKey(ours, theirs) && (p.old == nil || !sameSpec) {
				p.report(root+".metadata.name", "the cluster %s has %s named %q already", other.Cluster.Name, what, ours.GetName()).
					fix = "Put this cluster's name into the names of its documents."
			}
		}
		equal := equality.Semantic.DeepEqual
		if ours, theirs := p.Datacenter, other.Datacenter; ours != nil && theirs != nil {
			clash("datacenter", "a datacenter", ours, theirs, equal(ours.Spec, theirs.Spec))
		}
		for _, theirs := range other.MachineConfigs {
			if ours := p.machine(theirs.Name); ours != nil {
				clash(ours.root, "a machine config", ours, theirs, equal(ours.Spec, theirs.Spec))
			}
		}
		if ours, theirs := p.OIDC(), other.OIDC(); ours != nil && theirs != nil {
			clash("oidcConfigs["+ours.Name+"]", "an OIDCConfig", ours, theirs, equal(ours.Spec, theirs.Spec))
		}
		if ours, theirs := p.AWSIam(), other.AWSIam(); ours != nil && theirs != nil {
			clash("awsIamConfigs["+ours.Name+"]", "an AWSIamConfig", ours, theirs, equal(ours.Spec, theirs.Spec))
		}
		if ours, theirs := p.Flux(), other.Flux(); ours != nil && theirs != nil {
			clash("fluxConfigs["+ours.Name+"]", "a FluxConfig", ours, theirs, equal(ours.EffectiveSpec(p.Cluster), theirs.EffectiveSpec(other.Cluster)))
		}
	}
}

func sameKey(a, b metav1.Object) bool {
	return a.GetName() == b.GetName() && cmp.Or(a.GetNamespace(), metav1.NamespaceDefault) == cmp.Or(b.GetNamespace(), metav1.NamespaceDefault)
}

func sharedTemplates(p *pass) {
	for _, other := range p.relatives() {
		for _, ours := range p.Templates {
			theirs := other.Template(ours.Name)
			if theirs != nil && sameKey(ours, theirs) && !equality.Semantic.DeepEqual(ours.Spec, theirs.Spec) {
				p.report("templates["+ours.Name+"].metadata.name", "the cluster %s has a different template named %q, which this one would overwrite", other.Cluster.Name, ours.Name)
			}
		}
	}
}

func workloadRelease(p *pass) {
	p.managed(func(workload, manager *clusters.Config) {
		ours, theirs := workload.Cluster.Spec.EksaVersion, manager.Cluster.Spec.EksaVersion
		if ours == nil || theirs == nil {
			return
		}
		release, errOurs := version.ParseSemantic(*ours)
		limit, errTheirs := version.ParseSemantic(*theirs)
		// EKS Anywhere takes 0.19.0 for a development build, which may manage any release.
		if errOurs == nil && errTheirs == nil && release.GreaterThan(limit) && !slices.Equal(limit.Components(), []uint{0, 19, 0}) {
			p.report(eksaVersionPath, "%s has the eksaVersion %s, which is newer than the %s of its management cluster %s", workload.Cluster.Name, *ours, *theirs, manager.Cluster.Name)
		}
	})
}

func workloadFlux(p *pass) {
	ours, manager := p.Flux(), p.manager()
	switch {
	case ours == nil || manager == nil:
	case manager.Cluster.Spec.GitOpsRef == nil:
		p.report(specPath+".gitOpsRef", "the cluster uses Flux, and its management cluster %s does not", manager.Cluster.Name).
			fix = "Give the management cluster a FluxConfig first, or remove `gitOpsRef`."
	case manager.Flux() != nil && !equality.Semantic.DeepEqual(ours.EffectiveSpec(p.Cluster), manager.Flux().EffectiveSpec(manager.Cluster)):
		p.report("fluxConfigs["+ours.Name+"].spec", "the FluxConfig %q differs from that of the management cluster %s", ours.Name, manager.Cluster.Name)
	}
}
