package check

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/internal/secret"
)

var immutableRules = []rule{
	{
		id: "up-immutable-cluster", run: immutableCluster,
		holds: "These stay as they are written: the name and namespace, `managementCluster`, `datacenterRef`, the endpoint, `pods`, `services`, `dns`, `nodes`, the choice of CNI, " +
			"`proxyConfiguration` and the etcd topology. So does `gitOpsRef`, except that a management cluster may gain one. " +
			"While the Cluster refers to them, so do the spec of an `OIDCConfig`, a `FluxConfig` or a `GitOpsConfig`, and the name, `awsRegion`, `partition` and `backendMode` of the `AWSIamConfig`.",
		fix: "Put the old value back; changing it takes a new cluster.",
	},
	{
		id: "up-immutable-nodes", run: immutableNodes,
		holds: "The `labels`, `taints` and `machineGroupRef` of the control plane and of existing groups stay, and so does the order of the taints.",
		fix:   "Put the old value back. For workers, add a new group and remove the old one.",
	},
	{
		id: "up-immutable-dc", run: immutableDatacenter,
		holds: "`tinkerbellIP` stays, and `hookImagesURLPath` changes only with the cluster's version. Changing it then, or changing `skipLoadBalancerDeployment`, is a warning, because only `eksctl anywhere` can do so.",
		fix:   "Put the old value back.",
	},
	{
		id: "up-immutable-mc", run: eachMachine(immutableMachine),
		holds: "A machine config keeps its `osFamily`, its number of users, and the first user's name, first key and number of keys.",
		fix:   "Put the old value back.",
	},
}

// same reports a field that differs, without its values. Empty equals absent.
func same[T any](p *pass, path, what string, was, now T) {
	if !equality.Semantic.DeepEqual(was, now) {
		p.report(path, "%s cannot change", what)
	}
}

// sameText reports a field that differs, with its values.
func sameText[S ~string](p *pass, path, what string, was, now S) {
	if was != now {
		p.report(path, "%s cannot change from %q to %q", what, secret.Login(string(was)), secret.Login(string(now)))
	}
}

func immutableCluster(p *pass) {
	was, now := p.old.Cluster, p.Cluster
	sameText(p, "cluster.metadata.name", "the cluster's name", was.Name, now.Name)
	sameText(p, "cluster.metadata.namespace", "the cluster's namespace", cmp.Or(was.Namespace, "default"), cmp.Or(now.Namespace, "default"))
	// eksctl compares the name as it is written, although none means the cluster's own.
	if renamed := was.Name != now.Name && was.SelfManaged() && now.SelfManaged(); !renamed {
		from, to := was.Spec.ManagementCluster.Name, now.Spec.ManagementCluster.Name
		if from != to {
			n := p.report(specPath+".managementCluster.name", "the management cluster cannot change from %q to %q", from, to)
			if was.SelfManaged() && now.SelfManaged() {
				n.fix = "Both mean the same, but eksctl compares the text, so put the old value back."
			}
		}
	}
	sameText(p, specPath+".datacenterRef.name", "datacenterRef", was.Spec.DatacenterRef.Name, now.Spec.DatacenterRef.Name)
	if p.old.otherProvider() {
		sameText(p, specPath+".datacenterRef.kind", "the provider", was.Spec.DatacenterRef.Kind, now.Spec.DatacenterRef.Kind)
	}
	sameText(p, endpointPath, "endpoint.host", was.EndpointHost(), now.EndpointHost())
	same(p, proxyPath, "proxyConfiguration", sortedProxy(was.Spec.ProxyConfiguration), sortedProxy(now.Spec.ProxyConfiguration))
	same(p, etcdPath, "whether etcd is stacked or external", was.Spec.ExternalEtcdConfiguration == nil, now.Spec.ExternalEtcdConfiguration == nil)
	immutableNetwork(p, &was.Spec.ClusterNetwork, &now.Spec.ClusterNetwork)
	immutableGitOps(p)
	immutableIAM(p)
	immutableOIDC(p)
}

func sortedProxy(proxy *anywhere.ProxyConfiguration) *anywhere.ProxyConfiguration {
	if proxy = proxy.DeepCopy(); proxy != nil {
		slices.Sort(proxy.NoProxy)
	}
	return proxy
}

func immutableNetwork(p *pass, was, now *anywhere.ClusterNetwork) {
	sameText(p, networkPath+".pods.cidrBlocks", "the block of pods", strings.Join(was.Pods.CIDRBlocks, ","), strings.Join(now.Pods.CIDRBlocks, ","))
	sameText(p, networkPath+".services.cidrBlocks", "the block of services", strings.Join(was.Services.CIDRBlocks, ","), strings.Join(now.Services.CIDRBlocks, ","))
	same(p, networkPath+".dns", "dns", was.DNS, now.DNS)
	if was.NodeMaskSize() != now.NodeMaskSize() {
		p.report(networkPath+".nodes", "nodes.cidrMaskSize cannot change from %d to %d", was.NodeMaskSize(), now.NodeMaskSize())
	} else if !equality.Semantic.DeepEqual(was.Nodes, now.Nodes) {
		p.report(networkPath+".nodes", "nodes.cidrMaskSize cannot be added or removed, even with the default of %d", now.NodeMaskSize()).
			fix = "Write `nodes` as the old config does."
	}
	same(p, networkPath+".cniConfig", "the choice of CNI", was.Plugin().Kindnetd == nil, now.Plugin().Kindnetd == nil)
}

func immutableNodes(p *pass) {
	p.kept(func(was, r *role) {
		same(p, r.path+".labels", "the labels of "+r.name, was.labels, r.labels)
		same(p, r.path+".taints", "the taints of "+r.name+", and their order,", was.taints, r.taints)
		if was.ref != nil && r.ref != nil {
			sameText(p, r.path+".machineGroupRef.name", "the machine config of "+r.name, was.ref.Name, r.ref.Name)
		}
	})
}

func immutableDatacenter(p *pass) {
	if p.old.Datacenter == nil || p.Datacenter == nil {
		return
	}
	const onlyCLI = "Apply it with `eksctl anywhere upgrade cluster`, and not with kubectl or GitOps."
	was, now := p.old.Datacenter.Spec, p.Datacenter.Spec
	sameText(p, tinkerbellIPPath, "tinkerbellIP", was.TinkerbellIP, now.TinkerbellIP)
	switch path := datacenterPath + ".hookImagesURLPath"; {
	case was.HookImagesURLPath == now.HookImagesURLPath:
	case p.old.spec.KubernetesVersion == p.spec.KubernetesVersion:
		p.report(path, "hookImagesURLPath can change only together with the cluster's Kubernetes version")
	default:
		p.warn(path, "the API refuses a change of hookImagesURLPath").fix = onlyCLI
	}
	if was.SkipLoadBalancerDeployment != now.SkipLoadBalancerDeployment {
		p.warn(datacenterPath+".skipLoadBalancerDeployment", "the API refuses a change of skipLoadBalancerDeployment").fix = onlyCLI
	}
}

func immutableMachine(p *pass, m *machine) {
	was := p.old.machine(m.Name)
	if was == nil {
		return
	}
	if m.Spec.OSFamily != "" || p.waives("mc-os-family") {
		sameText(p, m.path+".osFamily", "the osFamily of "+m.String(), cmp.Or(was.Spec.OSFamily, anywhere.Bottlerocket), cmp.Or(m.Spec.OSFamily, anywhere.Bottlerocket))
	}
	oldUser, oldKey, _ := was.login()
	user, key, keyPath := m.login()
	if key == "" && !p.waives("up-ssh-key") {
		return // that rule has it
	}
	// eksctl gave a config without them one user, and that user one key.
	const defaultUser = "ec2-user"
	sameText(p, m.path+".users", "the first user of "+m.String(), cmp.Or(oldUser, defaultUser), cmp.Or(user, defaultUser))
	same(p, m.path+".users", "the number of users of "+m.String(), max(len(was.Spec.Users), 1), max(len(m.Spec.Users), 1))
	if oldKey != "" {
		same(p, keyPath, "the SSH key of "+m.String(), bareKey(oldKey), bareKey(key))
	}
	if key != "" {
		keys := 1
		if oldKey != "" {
			keys = len(was.Spec.Users[0].SSHAuthorizedKeys)
		}
		same(p, m.path+".users", "the number of SSH keys of "+m.String(), keys, len(m.Spec.Users[0].SSHAuthorizedKeys))
	}
}

// bareKey drops a key's comment, as EKS Anywhere does.
func bareKey(text string) string {
	key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(text))
	if err != nil {
		return text
	}
	return string(key.Marshal())
}
