package check

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/crypto/ssh"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
)

var immutableRules = []rule{
	{
		id: "up-immutable-cluster", run: immutableCluster,
		holds: "These stay: the name and namespace, `managementCluster`, `datacenterRef`, the endpoint, `pods`, `services`, `dns`, `nodes`, the choice of CNI, " +
			"`proxyConfiguration` and the etcd topology. `gitOpsRef` and the `AWSIamConfig` stay once they are set.",
		fix: "Put the old value back; changing it takes a new cluster.",
	},
	{
		id: "up-immutable-nodes", run: immutableNodes,
		holds: "The `labels`, `taints` and `machineGroupRef` of the control plane and of existing groups stay.",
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
		p.report(path, "%s cannot change from %q to %q", what, was, now)
	}
}

func immutableCluster(p *pass) {
	was, now := p.old.Cluster, p.Cluster
	sameText(p, "cluster.metadata.name", "the cluster's name", was.Name, now.Name)
	sameText(p, "cluster.metadata.namespace", "the cluster's namespace", cmp.Or(was.Namespace, "default"), cmp.Or(now.Namespace, "default"))
	if !was.SelfManaged() || !now.SelfManaged() {
		sameText(p, specPath+".managementCluster.name", "the management cluster", was.Spec.ManagementCluster.Name, now.Spec.ManagementCluster.Name)
	}
	sameText(p, specPath+".datacenterRef.name", "datacenterRef", was.Spec.DatacenterRef.Name, now.Spec.DatacenterRef.Name)
	sameText(p, endpointPath, "endpoint.host", was.EndpointHost(), now.EndpointHost())
	same(p, proxyPath, "proxyConfiguration", sortedProxy(was.Spec.ProxyConfiguration), sortedProxy(now.Spec.ProxyConfiguration))
	same(p, etcdPath, "whether etcd is stacked or external", was.Spec.ExternalEtcdConfiguration == nil, now.Spec.ExternalEtcdConfiguration == nil)
	if was.Spec.GitOpsRef != nil {
		same(p, specPath+".gitOpsRef", "gitOpsRef, once set,", was.Spec.GitOpsRef, now.Spec.GitOpsRef)
	}
	immutableNetwork(p, &was.Spec.ClusterNetwork, &now.Spec.ClusterNetwork)
	immutableIAM(p)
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
	same(p, networkPath+".nodes", "nodes.cidrMaskSize", was.NodeMaskSize(), now.NodeMaskSize())
	same(p, networkPath+".cniConfig", "the choice of CNI", was.Plugin().Kindnetd == nil, now.Plugin().Kindnetd == nil)
}

func immutableIAM(p *pass) {
	for _, ref := range p.old.spec.IdentityProviderRefs {
		if ref.Kind != "AWSIamConfig" {
			continue
		}
		if !slices.Contains(p.spec.IdentityProviderRefs, ref) {
			p.report(identityPath, "the ref to the AWSIamConfig %q cannot be removed", ref.Name)
		} else if was, now := p.old.AWSIam(), p.AWSIam(); was != nil && now != nil {
			same(p, identityPath+"["+ref.Name+"]", "the AWSIamConfig "+strconv.Quote(ref.Name), was.Spec, now.Spec)
		}
	}
}

func immutableNodes(p *pass) {
	taints := func(list []corev1.Taint) []string {
		var texts []string
		for _, taint := range list {
			texts = append(texts, taint.ToString())
		}
		slices.Sort(texts)
		return texts
	}
	p.kept(func(was, r *role) {
		same(p, r.path+".labels", "the labels of "+r.name, was.labels, r.labels)
		same(p, r.path+".taints", "the taints of "+r.name, taints(was.taints), taints(r.taints))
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
	sameText(p, m.path+".osFamily", "the osFamily of "+m.String(), was.Spec.OSFamily, m.Spec.OSFamily)
	oldUser, oldKey, _ := was.login()
	user, key, keyPath := m.login()
	if oldKey == "" || key == "" && !p.waives("up-ssh-key") {
		return // the old key was made up at creation, or up-ssh-key has it
	}
	const defaultUser = "ec2-user"
	sameText(p, m.path+".users", "the first user of "+m.String(), cmp.Or(oldUser, defaultUser), cmp.Or(user, defaultUser))
	same(p, keyPath, "the SSH key of "+m.String(), bareKey(oldKey), bareKey(key))
	same(p, m.path+".users", "the number of users of "+m.String(), len(was.Spec.Users), len(m.Spec.Users))
	if key != "" {
		same(p, m.path+".users", "the number of SSH keys of "+m.String(), len(was.Spec.Users[0].SSHAuthorizedKeys), len(m.Spec.Users[0].SSHAuthorizedKeys))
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
