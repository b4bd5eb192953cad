package check

import (
	"fmt"
	"math"
	"regexp"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/internal/secret"
)

var clusterRules = []rule{
	{
		id: "cp-endpoint", run: endpoint,
		holds: "The control plane has an `endpoint.host`, which is an IP address or a DNS name in lower case, as kubeadm demands. Spaces around it are a warning.",
		fix:   "Set it to an unused address in the machines' network.",
	},
	{
		id: "cp-count", run: controlPlaneCount,
		holds: "The control plane's `count` is positive and odd. One other than 3 or 5 is a warning.",
		fix:   "Use 3 or 5, or 1 where the cluster may go down.",
	},
	{
		id: "etcd-external", run: externalEtcd,
		holds: "There is no `externalEtcdConfiguration`.",
		fix:   "Remove the block, and etcd runs on the control plane.",
	},
	{
		id: "worker-count", run: workerCounts,
		holds: "No worker group has a `count` that is negative, or too large for Cluster API's 32 bits.",
		fix:   "Use the number of machines, which may be 0.",
	},
	{
		id: "worker-autoscale", run: autoscaling,
		holds: "An autoscaled group has 0 ≤ `minCount` ≤ `count` ≤ `maxCount`.",
		fix:   "Change the bounds or the count.",
	},
	{
		id: "autoscale-size", run: autoscaledSizes,
		holds: "A test moves only an autoscaled group, and within its bounds.",
		fix:   "Choose a size within them, or change the bounds.",
	},
	{
		id: "single-node", run: singleNode, severity: finding.Warning,
		holds: "There is a worker group.",
		fix:   "Add one, unless workloads are meant to share the control plane's machines.",
	},
	{
		id: "single-node-version", run: singleNodeVersion,
		holds: "A cluster without worker groups runs Kubernetes 1.22 or later.",
		fix:   "Raise `kubernetesVersion`, or add a worker group.",
	},
	{
		id: "cert-sans", run: certSANs,
		holds: "`certSans` has at most 100 entries. Each is an IP address or a dotted domain name in lower case, which may start with `*.`. Spaces around a name are a warning.",
		fix:   "Write it like `api.example.com` or `10.0.0.5`.",
	},
}

var (
	// domainPattern is what EKS Anywhere looks for, anywhere in a SAN.
	domainPattern = regexp.MustCompile(`[a-z0-9]\.[a-z0-9][a-z0-9-]*[a-z0-9]`)
	// numericName is a mistyped address, as no top-level domain is a number.
	numericName = regexp.MustCompile(`^[0-9.]+$`)
)

func validEndpoint(host string) bool {
	if addr := address(host); addr.IsValid() {
		return !addr.IsUnspecified() && !addr.IsMulticast()
	}
	return validName(host) && !numericName.MatchString(host)
}

func endpoint(p *pass) {
	switch host := p.Cluster.EndpointHost(); {
	case host == "":
		p.report(endpointPath, "the control plane has no endpoint.host")
	case validEndpoint(host):
	case validEndpoint(reread(host)):
		p.trimmed(endpointPath, "endpoint.host")
	default:
		// The value is not repeated, as it may be a URL with a password.
		p.report(endpointPath, "endpoint.host is neither the IP address of a host nor a DNS name in lower case").
			fix = "Write it like `10.0.0.10`, with no scheme, port or prefix length."
	}
}

func controlPlaneCount(p *pass) {
	const path = controlPlanePath + ".count"
	switch n := p.spec.ControlPlaneConfiguration.Count; {
	case n < 1:
		p.report(path, "the control plane's count is %d, and it needs at least one machine", n)
	case n%2 == 0:
		p.report(path, "the control plane's count is %d, and etcd needs an odd number", n)
	case n == 1:
		p.warn(path, "a control plane of one machine survives no failure")
	case n > 5:
		p.warn(path, "a control plane of %d machines slows every write to etcd", n)
	}
}

func externalEtcd(p *pass) {
	if p.spec.ExternalEtcdConfiguration != nil {
		p.report(etcdPath, "EKS Anywhere does not support external etcd on bare metal")
	}
}

func workerCounts(p *pass) {
	for i, w := range p.workers {
		// A count that came from minCount is for worker-autoscale to report.
		if (w.count < 0 || w.count > math.MaxInt32) && p.spec.WorkerNodeGroupConfigurations[i].Count != nil {
			p.report(w.path+".count", "%s has a count of %d", w, w.count)
		}
	}
}

func autoscaling(p *pass) {
	for _, w := range p.workers {
		switch bounds, path := w.group.AutoScalingConfiguration, w.path+".autoscalingConfiguration"; {
		case bounds == nil:
		case bounds.MinCount < 0:
			p.report(path+".minCount", "%s has a minCount of %d", w, bounds.MinCount)
		case bounds.MinCount > bounds.MaxCount:
			p.report(path, "%s has a minCount of %d, above its maxCount of %d", w, bounds.MinCount, bounds.MaxCount)
		case w.count >= 0 && (w.count < bounds.MinCount || w.count > bounds.MaxCount):
			p.report(path, "%s has a count of %d, outside its range of %d to %d", w, w.count, bounds.MinCount, bounds.MaxCount)
		}
	}
}

func singleNode(p *pass) {
	if len(p.workers) == 0 {
		p.report(workersPath, "the cluster has no worker groups, so workloads run on the control plane")
	}
}

func singleNodeVersion(p *pass) {
	if minor, ok := minorOf(p.spec.KubernetesVersion); ok && minor < 22 && len(p.workers) == 0 {
		p.report(versionPath, "Kubernetes %s is too old for a cluster without worker groups", p.spec.KubernetesVersion)
	}
}

func validSAN(san string) bool {
	kubeadmTakes := validName(san) || len(validation.IsWildcardDNS1123Subdomain(san)) == 0
	return validAddress(san) || domainPattern.MatchString(san) && kubeadmTakes
}

func certSANs(p *pass) {
	const path, most = controlPlanePath + ".certSans", 100
	sans := p.spec.ControlPlaneConfiguration.CertSANs
	if len(sans) > most {
		p.report(path, "certSans has %d entries, and Cluster API takes %d", len(sans), most).fix = "Remove some, or use a wildcard like `*.example.com`."
	}
	for i, san := range sans {
		switch {
		case validSAN(san):
		case domainPattern.MatchString(san) && validSAN(reread(san)):
			p.trimmed(index(path, i), fmt.Sprintf("entry %d of certSans", i+1))
		default:
			p.report(index(path, i), "%q is neither an IP address nor a domain name in lower case", secret.Login(san))
		}
	}
}
