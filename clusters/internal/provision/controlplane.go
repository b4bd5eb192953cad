package provision

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/clusters"
)

const (
	kubernetesDir = "/etc/kubernetes/"
	// kubeadmDir takes the place of kubernetesDir on Bottlerocket, where /etc does not last.
	kubeadmDir = "/var/lib/kubeadm/"

	auditPolicyFile    = "audit-policy.yaml"
	admissionRulesFile = "admission-plugin-exclusion-rules.json"
	iamDir             = "aws-iam-authenticator/"

	// sameEverywhere stands for the content of a file that a config can add but cannot change.
	sameEverywhere = "[the same for every cluster]"
)

// controlPlane holds the values that only the machines of the control plane get.
type controlPlane struct {
	cluster       string
	certSANs      []string
	apiServerArgs map[string]string
	// auditPolicy is empty for the default policy.
	auditPolicy string
	// kubeVIP is nil if the endpoint is served by the user's own load balancer.
	kubeVIP *kubeVIP

	hasWorkers, externalEtcd, awsIam, skipAdmission bool
}

func controlPlaneOf(c *clusters.Config) controlPlane {
	spec := &c.Cluster.Spec
	stated := &spec.ControlPlaneConfiguration
	cp := controlPlane{
		cluster:       c.Cluster.Name,
		certSANs:      slices.Clone(stated.CertSANs),
		apiServerArgs: apiServerArgs(c),
		auditPolicy:   lines(strings.TrimSpace(stated.AuditPolicyContent)),
		hasWorkers:    len(spec.WorkerNodeGroupConfigurations) > 0,
		externalEtcd:  spec.ExternalEtcdConfiguration != nil,
		awsIam:        c.AWSIam() != nil,
		skipAdmission: ptr.Deref(stated.SkipAdmissionForSystemResources, false),
	}
	if !stated.SkipLoadBalancerDeployment {
		cp.kubeVIP = &kubeVIP{Address: c.Cluster.EndpointHost(), Services: !cp.hasWorkers && !datacenterOf(c).Spec.SkipLoadBalancerDeployment}
	}
	return cp
}

// apiServerArgs returns the arguments that the config gives the API server. One with an empty value counts as absent.
func apiServerArgs(c *clusters.Config) map[string]string {
	args := map[string]string{}
	set := func(name, value string) {
		if value != "" {
			args[name] = value
		}
	}
	if oidc := c.OIDC(); oidc != nil {
		set("oidc-client-id", oidc.Spec.ClientID)
		set("oidc-issuer-url", oidc.Spec.IssuerURL)
		set("oidc-groups-claim", oidc.Spec.GroupsClaim)
		set("oidc-groups-prefix", oidc.Spec.GroupsPrefix)
		set("oidc-username-claim", oidc.Spec.UsernameClaim)
		set("oidc-username-prefix", oidc.Spec.UsernamePrefix)
		if claims := oidc.Spec.RequiredClaims; len(claims) > 0 && claims[0].Claim != "" {
			set("oidc-required-claim", claims[0].Claim+"="+claims[0].Value)
		}
	}
	if c.AWSIam() != nil {
		set("authentication-token-webhook-config-file", kubernetesDir+iamDir+"kubeconfig.yaml")
	}
	for name, value := range c.Cluster.Spec.ControlPlaneConfiguration.APIServerExtraArgs {
		set(name, value)
	}
	if podIAM := c.Cluster.Spec.PodIAMConfig; podIAM != nil {
		const name = "service-account-issuer"
		if args[name] != "" {
			args[name] += ","
		}
		args[name] += podIAM.ServiceAccountIssuer
	}
	return args
}

// addControlPlane completes settings that already have the kubelet's part.
func (n node) addControlPlane(b *bootstrap) {
	cp, config := &n.controlPlane, &b.ClusterConfiguration
	if !cp.hasWorkers { // pods have nowhere else to run
		b.JoinConfiguration.NodeRegistration.Taints = []corev1.Taint{}
	}
	b.InitConfiguration = nodeConfiguration{Patches: b.JoinConfiguration.Patches, NodeRegistration: b.JoinConfiguration.NodeRegistration}
	config.HostSettings = b.JoinConfiguration.HostSettings

	hostDir := kubernetesDir
	if n.bottlerocket {
		hostDir = kubeadmDir
		config.CertificatesDir = kubeadmDir + "pki"
		config.ControllerManager.ExtraVolumes = []volume{hostFile("kubeconfig", hostDir, "controller-manager.conf")}
		config.Scheduler.ExtraVolumes = []volume{hostFile("kubeconfig", hostDir, "scheduler.conf")}
	}
	if cp.externalEtcd {
		pki := hostDir + "pki/"
		config.Etcd.External = externalEtcd{CAFile: pki + "etcd/ca.crt", CertFile: pki + "apiserver-etcd-client.crt", KeyFile: pki + "apiserver-etcd-client.key"}
		if n.bottlerocket {
			config.Etcd.External.CertFile = pki + "server-etcd-client.crt"
		}
	}

	if v, err := version.ParseGeneric(string(n.version)); err == nil && v.Minor() >= 29 {
		if v.Minor() < 33 {
			config.FeatureGates = map[string]bool{"EtcdLearnerMode": false}
		}
		if !n.bottlerocket {
			b.PreKubeadmCommands = append(b.PreKubeadmCommands, useSuperAdmin)
		}
	}
	if cp.kubeVIP != nil {
		b.Files = append(b.Files, cp.kubeVIP.manifest(hostDir))
	}
	cp.addAPIServer(b, hostDir)
}

func (cp *controlPlane) addAPIServer(b *bootstrap, hostDir string) {
	server := &b.ClusterConfiguration.APIServer
	server.CertSANs = cp.certSANs
	for _, name := range slices.Sorted(maps.Keys(cp.apiServerArgs)) {
		server.ExtraArgs = append(server.ExtraArgs, arg{name, cp.apiServerArgs[name]})
	}
	server.ExtraVolumes = []volume{hostFile("audit-policy", hostDir, auditPolicyFile)}

	if cp.skipAdmission {
		server.ExtraEnvs = []arg{{"EKS_PATCH_EXCLUSION_RULES_FILE", kubernetesDir + admissionRulesFile}}
		server.ExtraVolumes = append(server.ExtraVolumes, hostFile("admission-exclusion-rules", kubernetesDir, admissionRulesFile))
		b.Files = append(b.Files, file{Path: kubernetesDir + admissionRulesFile, Owner: fileOwner, Content: sameEverywhere})
	}
	if cp.auditPolicy != "" {
		b.Files = append(b.Files, file{Path: kubernetesDir + auditPolicyFile, Owner: fileOwner, Content: cp.auditPolicy})
	}
	if cp.awsIam {
		const dir = kubeadmDir + iamDir
		server.ExtraVolumes = append(server.ExtraVolumes,
			volume{Name: "authconfig", HostPath: dir, MountPath: kubernetesDir + iamDir},
			volume{Name: "awsiamcert", HostPath: dir + "pki/", MountPath: "/var/" + iamDir})
		b.Files = append(b.Files, file{Path: dir + "kubeconfig.yaml", Owner: fileOwner, Permissions: "0640", Content: sameEverywhere})
		for _, key := range []string{"cert.pem", "key.pem"} {
			source := fileSource{Secret: secretKey{Name: cp.cluster + "-aws-iam-authenticator-ca", Key: key}}
			b.Files = append(b.Files, file{Path: dir + "pki/" + key, Owner: fileOwner, Permissions: "0640", ContentFrom: source})
		}
	}
}

// hostFile mounts a file of the host where a static pod looks for it.
func hostFile(name, hostDir, file string) volume {
	return volume{Name: name, HostPath: hostDir + file, MountPath: kubernetesDir + file, PathType: corev1.HostPathFile, ReadOnly: true}
}
