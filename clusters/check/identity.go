package check

import (
	"net/url"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/finding"
)

var identityRules = []rule{
	{
		id: "oidc", run: oidc,
		holds: "An OIDCConfig in use has a `clientId`, an `issuerUrl` that is an https URL, and at most one entry in `requiredClaims`. " +
			"From Kubernetes 1.29 on, the URL has no login, query or fragment. An entry without a `claim` is a warning.",
		fix: "Complete the OIDCConfig.",
	},
	{
		id: "aws-iam", run: awsIam,
		holds: "An AWSIamConfig in use has an `awsRegion`, and a `backendMode` without `MountedFile`. Each mapping has its ARN and a `username`. " +
			"An unknown mode, and `EKSConfigMap` without mappings, are warnings.",
		fix: "Complete the AWSIamConfig.",
	},
	{
		id: "identity-repeated", run: repeatedIdentity, severity: finding.Warning,
		holds: "`identityProviderRefs` names at most one config of each kind. Of several, EKS Anywhere uses any one.",
		fix:   "Keep one ref of each kind.",
	},
	{
		id: "gitops", run: gitOps,
		holds: "A FluxConfig in use has either `github`, with an `owner` and a valid `repository`, or `git`, with an ssh:// `repositoryUrl` and a known `sshKeyAlgorithm`. " +
			"Its branch is one that EKS Anywhere takes, and its namespace is a valid name. The same holds for `flux.github` of a GitOpsConfig.",
		fix: "Complete the config.",
	},
}

// referred returns the configs of a list that identityProviderRefs names. EKS Anywhere drops the others.
func referred[P metav1.Object](p *pass, kind string, configs []P) []P {
	names := map[string]bool{}
	for _, ref := range p.spec.IdentityProviderRefs {
		names[ref.Name] = names[ref.Name] || ref.Kind == kind
	}
	return slices.DeleteFunc(slices.Clone(configs), func(config P) bool { return !names[config.GetName()] })
}

func oidcPath(config *anywhere.OIDCConfig) string { return "oidcConfigs[" + config.Name + "].spec" }

func awsIamPath(config *anywhere.AWSIamConfig) string {
	return "awsIamConfigs[" + config.Name + "].spec"
}

func oidc(p *pass) {
	for _, config := range referred(p, anywhere.OIDCConfigKind, p.OIDCConfigs) {
		spec, path := config.Spec, oidcPath(config)
		if spec.ClientID == "" {
			p.report(path+".clientId", "OIDCConfig %q has no clientId", config.Name).fix = "Add the ID that the provider gave to the cluster."
		}
		if problem := issuerProblem(spec.IssuerURL, p.spec.KubernetesVersion); problem != "" {
			p.report(path+".issuerUrl", "OIDCConfig %q has %s", config.Name, problem).fix = "Give the provider's URL, like `https://login.example.com/realm`."
		}
		switch claims := spec.RequiredClaims; {
		case len(claims) > 1:
			p.report(path+".requiredClaims[1]", "OIDCConfig %q has %d requiredClaims, and EKS Anywhere takes one", config.Name, len(claims)).fix = "Keep one."
		case len(claims) == 1 && claims[0].Claim == "":
			p.warn(path+".requiredClaims[0]", "the entry of requiredClaims has no claim, so nothing is required").fix = "Add the claim, or remove the entry."
		}
	}
}

// issuerProblem says what is wrong with an issuer's URL, without repeating it, as it may hold a password.
func issuerProblem(issuer string, version anywhere.KubernetesVersion) string {
	u, err := url.ParseRequestURI(issuer)
	minor, _ := minorOf(version)
	switch {
	case issuer == "":
		return "no issuerUrl"
	case err != nil:
		return "an issuerUrl that is not a URL"
	case u.Scheme != "https":
		return "an issuerUrl that is not https"
	}
	if u, err := url.Parse(issuer); minor >= 29 && (err != nil || u.User != nil || u.RawQuery != "" || u.Fragment != "") {
		return "an issuerUrl with a login, a query or a fragment, with which the API server does not start"
	}
	return ""
}

// otherBackendModes are known to the authenticator, although EKS Anywhere does not document them.
var otherBackendModes = []string{"DynamicFile", "ConfigMap", "File"}

func awsIam(p *pass) {
	for _, config := range referred(p, anywhere.AWSIamConfigKind, p.AWSIamConfigs) {
		spec, path := config.Spec, awsIamPath(config)
		require := func(path, owner, field, value string) {
			if value == "" {
				p.report(path+"."+field, "%sAWSIamConfig %q has no %s", owner, config.Name, field).fix = "Add it."
			}
		}
		require(path, "", "awsRegion", spec.AWSRegion)
		if len(spec.BackendMode) == 0 {
			p.report(path+".backendMode", "AWSIamConfig %q has no backendMode", config.Name).fix = "List EKSConfigMap, CRD or both."
		}
		for i, modes := range spec.BackendMode {
			switch entry := index(path+".backendMode", i); {
			case modes == "MountedFile":
				p.report(entry, "EKS Anywhere does not support the backendMode MountedFile").fix = "Use EKSConfigMap or CRD."
			case modes == "EKSConfigMap" && len(spec.MapRoles)+len(spec.MapUsers) == 0:
				p.warn(entry, "the backendMode EKSConfigMap has no mappings, so it lets nobody in").fix = "Add mapRoles or mapUsers."
			default:
				// The entries are joined by commas, so one entry may hold several.
				for mode := range strings.SplitSeq(modes, ",") {
					if mode != "EKSConfigMap" && mode != "CRD" && !slices.Contains(otherBackendModes, mode) {
						p.warn(entry, "the authenticator knows no backendMode %q", mode).fix = choose(mode, "EKSConfigMap", "CRD")
					}
				}
			}
		}
		for i, role := range spec.MapRoles {
			require(index(path+".mapRoles", i), index("mapRoles", i)+" of ", "roleARN", role.RoleARN)
			require(index(path+".mapRoles", i), index("mapRoles", i)+" of ", "username", role.Username)
		}
		for i, user := range spec.MapUsers {
			require(index(path+".mapUsers", i), index("mapUsers", i)+" of ", "userARN", user.UserARN)
			require(index(path+".mapUsers", i), index("mapUsers", i)+" of ", "username", user.Username)
		}
	}
}

func repeatedIdentity(p *pass) {
	first := map[string]string{}
	for _, ref := range p.companions() {
		switch name, seen := first[ref.Kind]; {
		case !ref.valid():
		case !seen:
			first[ref.Kind] = ref.Name
		case name != ref.Name:
			p.report(ref.path, "the Cluster refers to the %ss %q and %q, and EKS Anywhere uses either one", ref.Kind, name, ref.Name)
		}
	}
}
