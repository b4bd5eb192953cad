package check_test

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/fillers/fill"
)

var blockCases = slices.Concat(kubeletCases, healthCheckCases, signInCases, apiServerCases, hostCases, pastedCases)

// rawBlock turns YAML into a block that the API types keep untyped.
func rawBlock(text string) *runtime.RawExtension {
	data, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		panic(err)
	}
	return &runtime.RawExtension{Raw: data}
}

// decoded reads YAML into a T.
func decoded[T any](text string) (value T) {
	if err := yaml.UnmarshalStrict([]byte(text), &value); err != nil {
		panic(err)
	}
	return value
}

// clusterFields sets the fields of the Cluster's spec that the YAML states.
func clusterFields(text string) fillers.Filler {
	return spec(func(s *anywhere.ClusterSpec) {
		if err := yaml.UnmarshalStrict([]byte(text), s); err != nil {
			panic(err)
		}
	})
}

func groupHealth(text string) fillers.Filler {
	return spec(func(s *anywhere.ClusterSpec) { s.WorkerNodeGroupConfigurations[0].MachineHealthCheck = rawBlock(text) })
}

func controlPlaneHealth(text string) fillers.Filler {
	return clusterFields("controlPlaneConfiguration: {machineHealthCheck: " + text + "}")
}

var healthCheckCases = []ruleCase{
	trips("health-check", "a duration with its unit", clusterFields("machineHealthCheck: {unhealthyMachineTimeout: 5 minutes}")),
	trips("health-check", "a duration with its unit", groupHealth("nodeStartupTimeout: 600")),
	trips("health-check", "did you mean maxUnhealthy", controlPlaneHealth("{maxUnhealty: 1}")),
	trips("health-check", "a whole number or text", groupHealth("maxUnhealthy: 0.4")),
	trips("health-check", "without quotes", groupHealth(`maxUnhealthy: "2"`)),
	trips("health-check", "30s or more", clusterFields("machineHealthCheck: {nodeStartupTimeout: 29s}"), groupHealth("nodeStartupTimeout: 1m")),
	holds("health-check", clusterFields("machineHealthCheck: {nodeStartupTimeout: 29s, MaxUnhealthy: 40%}"),
		groupHealth("{nodeStartupTimeout: 0s, maxUnhealthy: 2}"), controlPlaneHealth("{nodeStartupTimeout: 30s, unhealthyMachineTimeout: 1s}")),

	trips("packages", "did you mean limits", clusterFields("packages: {controller: {resources: {limit: {cpu: 1}}}}")),
	trips("packages", "true or false, without quotes", clusterFields(`packages: {cronjob: {disable: "true"}}`)),
	holds("packages", clusterFields("packages: {controller: {tag: 1, resources: {limits: {cpu: 1}}}, cronjob: {disable: true}}")),
	trips("cilium-helm-values", "not a mapping", clusterFields(`clusterNetwork: {cniConfig: {cilium: {helmValues: "debug: true"}}}`)),
	trips("cilium-helm-values", "routingMode has no effect", clusterFields("clusterNetwork: {cniConfig: {cilium: {routingMode: overlay, helmValues: {}}}}")),
	holds("cilium-helm-values", clusterFields("clusterNetwork: {cniConfig: {cilium: {helmValues: {debug: {enabled: true}}}}}")),
}

// usedOIDC adds a config with that spec, and a ref to it. So do usedIAM, usedFlux and usedGitOps.
func usedOIDC(text string) fillers.Filler {
	return fill.Chain(oidcConfig("sso"), fillers.WithOIDCIdentityProviderRef("sso"),
		fill.Set(func(c *clusters.Config) { c.OIDCConfigs[0].Spec = decoded[anywhere.OIDCConfigSpec](text) }))
}

func usedIAM(text string) fillers.Filler {
	return fill.Chain(iamConfig("iam", ""), fillers.WithAWSIamIdentityProviderRef("iam"),
		fill.Set(func(c *clusters.Config) { c.AWSIamConfigs[0].Spec = decoded[anywhere.AWSIamConfigSpec](text) }))
}

func usedFlux(text string) fillers.Filler {
	return fill.Chain(fluxConfig("flux"), fillers.WithGitOpsRef("flux", anywhere.FluxConfigKind),
		fill.Set(func(c *clusters.Config) { c.FluxConfigs[0].Spec = decoded[anywhere.FluxConfigSpec](text) }))
}

func usedGitOps(text string) fillers.Filler {
	return fill.Chain(others(object("GitOpsConfig", "old", decoded[map[string]any](text))), fillers.WithGitOpsRef("old", "GitOpsConfig"))
}

const soundOIDC = "clientId: kubernetes\nissuerUrl: https://login.example.com\n"

var signInCases = []ruleCase{
	trips("oidc", "no clientId", usedOIDC("issuerUrl: https://a")),
	trips("oidc", "no issuerUrl", usedOIDC("clientId: a")),
	trips("oidc", "not a URL", usedOIDC("{clientId: a, issuerUrl: login.example.com}")),
	trips("oidc", "not https", usedOIDC("{clientId: a, issuerUrl: 'http://a'}")),
	trips("oidc", "a query", usedOIDC("{clientId: a, issuerUrl: 'https://a?b'}")),
	trips("oidc", "2 requiredClaims", usedOIDC(soundOIDC+"requiredClaims: [{claim: a}, {claim: b}]")),
	trips("oidc", "nothing is required", usedOIDC(soundOIDC+"requiredClaims: [{value: a}]")).mildly(),
	holds("oidc", version("1.28"), usedOIDC("{clientId: a, issuerUrl: 'https://a?b'}")),
	holds("oidc", usedOIDC("{}"), spec(func(s *anywhere.ClusterSpec) { s.IdentityProviderRefs = nil })),

	trips("aws-iam", "no awsRegion", usedIAM("backendMode: [CRD]")),
	trips("aws-iam", "no backendMode", usedIAM("awsRegion: a")),
	trips("aws-iam", "MountedFile", usedIAM("{awsRegion: a, backendMode: [CRD, MountedFile]}")),
	trips("aws-iam", "no roleARN", usedIAM("{awsRegion: a, backendMode: [CRD], mapRoles: [{username: a}]}")),
	trips("aws-iam", "no username", usedIAM("{awsRegion: a, backendMode: [CRD], mapUsers: [{userARN: a}]}")),
	trips("aws-iam", "lets nobody in", usedIAM("{awsRegion: a, backendMode: [EKSConfigMap]}")).mildly(),
	trips("aws-iam", "did you mean CRD", usedIAM("{awsRegion: a, backendMode: [crd]}")).mildly(),
	holds("aws-iam", usedIAM("{awsRegion: a, backendMode: [EKSConfigMap], mapUsers: [{userARN: a, username: a}]}")),
	trips("identity-repeated", "either one", usedOIDC(soundOIDC), oidcConfig("b"), fillers.WithOIDCIdentityProviderRef("b")),
	holds("identity-repeated", usedOIDC(soundOIDC), usedIAM("{awsRegion: a, backendMode: [CRD]}")),

	trips("gitops", "neither", usedFlux("branch: main")),
	trips("gitops", "both", usedFlux("{git: {}, github: {}}")),
	trips("gitops", "no owner", usedFlux("github: {repository: a}")),
	trips("gitops", "without the owner", usedFlux("github: {owner: a, repository: a/b}")),
	trips("gitops", "no repositoryUrl", usedFlux("git: {}")),
	trips("gitops", "not an ssh:// URL", usedFlux("git: {repositoryUrl: 'git@example.com:a/b.git'}")),
	trips("gitops", "did you mean rsa", usedFlux("git: {repositoryUrl: 'ssh://a', sshKeyAlgorithm: RSA}")),
	trips("gitops", "release/1.2", usedFlux("{git: {repositoryUrl: 'ssh://a'}, branch: release/1.2}")),
	trips("gitops", "namespace", usedFlux("{git: {repositoryUrl: 'ssh://a'}, systemNamespace: Flux}")),
	trips("gitops", "no repository", usedGitOps("flux: {github: {owner: a}}")),
	trips("gitops", "a mapping", usedGitOps("flux: github")),
	holds("gitops", usedFlux("{git: {repositoryUrl: 'ssh://git@example.com/a.git', sshKeyAlgorithm: ed25519}, branch: team/new-site}")),
	holds("gitops", usedGitOps("flux: {github: {owner: a, repository: b.c, personal: true}}")),
}

func extraArgs(text string) fillers.Filler {
	return clusterFields("controlPlaneConfiguration: {apiServerExtraArgs: {" + text + "}}")
}

const soundPolicy = "apiVersion: audit.k8s.io/v1\nkind: Policy\nrules:\n- level: Metadata\n"

// Any apiServerExtraArgs also get the warning of cluster-extras about the feature flag.
var apiServerCases = []ruleCase{
	trips("api-server-args", "refers to an OIDCConfig", usedOIDC(soundOIDC), extraArgs("oidc-groups-claim: ''")).besides("cluster-extras"),
	trips("api-server-args", "twice", extraArgs("audit-log-maxage: 7")).besides("cluster-extras"),
	trips("api-server-args", "hyphens", extraArgs("--v: 2")).besides("cluster-extras"),
	trips("api-server-args", "https", extraArgs("service-account-jwks-uri: 'http://a'")).besides("cluster-extras"),
	trips("api-server-args", "together", extraArgs("oidc-client-id: a")).besides("cluster-extras").mildly(),
	trips("api-server-args", "serviceAccountIssuer", fillers.WithPodIamFiller("https://a b")),
	holds("api-server-args", usedOIDC(soundOIDC), extraArgs("oidc-ca-file: /ca, audit-log-maxage: ''")).besides("cluster-extras"),

	trips("cluster-extras", "indentation", audit("  "+strings.ReplaceAll(soundPolicy, "\n", "\n  "))),
	trips("audit-policy", "not a Policy", audit("rules:\n- level: Metadata\n")),
	trips("audit-policy", "no rules", audit("apiVersion: audit.k8s.io/v1")),
	trips("audit-policy", "did you mean Request?", audit(soundPolicy+"- level: request")),
	trips("audit-policy", "not a stage", audit(soundPolicy+"omitStages: [Begin]")),
	trips("audit-policy", "two rules", audit(soundPolicy+"  nonResourceURLs: ['*']\n  namespaces: [a]")),
	trips("audit-policy", "not a valid path", audit(soundPolicy+"  nonResourceURLs: ['/a*/b']")),
	trips("audit-policy", "without a version", audit(soundPolicy+"  resources: [{group: apps/v1}]")),
	trips("audit-policy", "no resources", audit(soundPolicy+"  resources: [{resourceNames: [a]}]")),
	trips("audit-policy", "a list", audit(soundPolicy+"  verbs: get")),
	trips("audit-policy", "did you mean verbs", audit(soundPolicy+"  verb: [get]")).mildly(),
	holds("audit-policy", audit(soundPolicy+"  resources: [{group: '', resources: [secrets]}]\n- {level: None, nonResourceURLs: ['/healthz*']}")),
}

func bottlerocketBlock(text string) fillers.Filler {
	return fill.Chain(bottlerocket, workerConfig(func(m *machineSpec) {
		m.HostOSConfiguration = &anywhere.HostOSConfiguration{BottlerocketConfiguration: rawBlock(text)}
	}))
}

func proxied(https string, noProxy ...string) fillers.Filler {
	return fill.Chain(hookImages, fillers.WithProxyConfig("proxy:3128", https, noProxy))
}

func mirrorAt(endpoint, ca string, namespaces ...anywhere.OCINamespace) fillers.Filler {
	return fillers.WithRegistryMirror(endpoint, "443", ca, false, false, namespaces...)
}

const notACertificate = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n"

var hostCases = []ruleCase{
	trips("mc-host-os", "PEM", bottlerocket, bundle("ca", certificate+notACertificate)),
	trips("mc-bottlerocket", "not an IP address", bottlerocketBlock("kubernetes: {clusterDNSIPs: [dns.example.com]}")),
	trips("mc-bottlerocket", "maxPods is -1", bottlerocketBlock("kubernetes: {maxPods: -1}")),
	trips("mc-bottlerocket", "is empty", bottlerocketBlock("kubernetes: {allowedUnsafeSysctls: ['']}")),
	trips("mc-bottlerocket", "sysctlSettings", bottlerocketBlock("kernel: {sysctlSettings: {'': a}}")),
	trips("mc-bottlerocket", "empty key", bottlerocketBlock("boot: {bootKernelParameters: {'': [a]}}")),
	trips("mc-bottlerocket", "a list", bottlerocketBlock("boot: {bootKernelParameters: {console: tty0}}")),
	trips("mc-bottlerocket", "did you mean maxPods", bottlerocketBlock("kubernetes: {maxPod: 1}")).mildly(),
	trips("mc-bottlerocket", "did you mean static", bottlerocketBlock("kubernetes: {cpuManagerPolicy: statik}")).mildly(),
	holds("mc-bottlerocket", bottlerocketBlock("{kubernetes: {cpuManagerPolicy: static, clusterDNSIPs: ['fd00::a']}, kernel: {sysctlSettings: {vm.swappiness: 0}}}")),

	trips("proxy", "put http:// before it", proxied("httpproxy.example.com:3128")),
	trips("proxy", "neither", proxied("HTTP://proxy:3128")),
	trips("proxy", "neither", proxied("me@proxy:3128")),
	trips("proxy", "neither", proxied("10.0.0.300:3128")),
	holds("proxy", proxied("http://httpproxy.example.com.:3128/")),
	trips("mirror-endpoint", "host alone", mirrorAt("https://mirror.example.com", "")),
	trips("mirror-endpoint", "host alone", mirrorAt("mirror.example.com:5000", "")),
	holds("mirror-endpoint", mirrorAt("fd00::a", "")),
	trips("mirror-ca", "PEM", mirrorAt("mirror", notACertificate)),
	trips("mirror-ca", "PEM", fillers.WithRegistryMirror("mirror", "443", "/etc/ca.pem", false, true)).mildly(),
	holds("mirror-ca", mirrorAt("mirror", "A comment\n"+certificate)),
	trips("mirror-bottlerocket", "there is none", bottlerocket, mirrorAt("mirror", "", anywhere.OCINamespace{Registry: "registry.example.com"})),
	holds("mirror-bottlerocket", bottlerocket, mirrorAt("mirror", certificate)),
}

var pastedCases = []ruleCase{
	trips("capi-yaml", "without the *", bottlerocket, proxied("proxy:3128", "a", "*.example.com")),
	trips("capi-yaml", "entry 1 of noProxy", bottlerocket, proxied("proxy:3128", "fd00::")),
	trips("capi-yaml", "line breaks", proxied("proxy:3128", "example.com\n")),
	trips("capi-yaml", "httpsProxy", bottlerocket, proxied("[fd00::a]:3128")),
	trips("capi-yaml", "endpoint", bottlerocket, mirrorAt("fd00::a", "")),
	trips("capi-yaml", "caCertContent", mirrorAt("mirror", " A comment\n"+certificate)),
	trips("capi-yaml", "the registry", mirrorAt("mirror", "", anywhere.OCINamespace{Registry: `a"b`})),
	trips("capi-yaml", "usernamePrefix", usedOIDC(soundOIDC+`usernamePrefix: CORP\`)),
	trips("capi-yaml", "backslash", extraArgs(`a: '{"b": 1}'`)).besides("cluster-extras"),
	trips("capi-yaml", "NTP server 1", ntp("[fd00::a]")),
	trips("capi-yaml", "certBundles", bottlerocket, bundle(`"ca"`, certificate)),
	holds("capi-yaml", proxied("[fd00::a]:3128", "*.example.com"), usedOIDC(soundOIDC+`groupsPrefix: 'oidc:'`)),
	holds("capi-yaml", bottlerocket, proxied("http://[fd00::a]:3128", ".example.com", "10.0.0.*", "::1", "")),

	trips("capi-limits", "takes 10240", audit(soundPolicy+"#"+strings.Repeat("a", 10240))),
	trips("capi-limits", "caCertContent", mirrorAt("mirror", strings.Repeat(certificate, 30))),
	trips("capi-limits", "takes 1024", fillers.WithPodIamFiller(strings.Repeat("a", 1025))),
	trips("capi-limits", "101 NTP servers", ntp(slices.Repeat([]string{"time"}, 101)...)),
	holds("capi-limits", bottlerocket, mirrorAt("mirror", strings.Repeat(certificate, 30)), fillers.WithPodIamFiller(strings.Repeat("é", 1024))),
}
