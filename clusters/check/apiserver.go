package check

import (
	"net/url"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/internal/yamldoc"
)

const extraArgsPath = controlPlanePath + ".apiServerExtraArgs"

var (
	// oidcFlags are those that an OIDCConfig stands for.
	oidcFlags = []string{
		"oidc-client-id", "oidc-groups-claim", "oidc-groups-prefix", "oidc-issuer-url",
		"oidc-required-claim", "oidc-username-claim", "oidc-username-prefix",
	}
	// auditFlags are set on every cluster, and Cluster API takes each flag once.
	auditFlags = []string{"audit-policy-file", "audit-log-path", "audit-log-maxage", "audit-log-maxbackup", "audit-log-maxsize"}
)

// extraArg returns the path of an entry of apiServerExtraArgs, and its name as a finding may show it.
func extraArg(flag string) (path, name string) {
	return yamldoc.Member(extraArgsPath, flag), yamldoc.Member("apiServerExtraArgs", flag)
}

// apiServerArgs repeats no value, as any may be a secret. EKS Anywhere drops a flag whose value is empty.
func apiServerArgs(p *pass) {
	args := p.spec.ControlPlaneConfiguration.APIServerExtraArgs
	hasOIDC := slices.ContainsFunc(p.spec.IdentityProviderRefs, func(ref anywhere.Ref) bool { return ref.Kind == anywhere.OIDCConfigKind })
	for flag, value := range args {
		switch path, name := extraArg(flag); {
		case hasOIDC && slices.Contains(oidcFlags, flag):
			p.report(path, "%s is set although the Cluster refers to an OIDCConfig", name).fix = "Move the setting to the OIDCConfig."
		case value == "":
		case slices.Contains(auditFlags, flag):
			p.report(path, "%s is a flag that EKS Anywhere sets itself, and Cluster API refuses it twice", name).fix = "Remove it."
		case flag == "" || flag[0] == '-':
			p.report(path, "%s is not the name of a flag", name).fix = "Write the name without the hyphens before it."
		case flag == "service-account-jwks-uri" && !isHTTPS(value):
			p.report(path, "%s is not an https URL, so the API server does not start", name).fix = "Give an https URL."
		case flag == "oidc-issuer-url" && args["oidc-client-id"] == "", flag == "oidc-client-id" && args["oidc-issuer-url"] == "":
			p.warn(path, "the API server wants oidc-issuer-url and oidc-client-id together").fix = "Add the other one, or use an OIDCConfig."
		}
	}
	if iam := p.spec.PodIAMConfig; iam != nil && strings.Contains(iam.ServiceAccountIssuer, ":") {
		if _, err := url.Parse(iam.ServiceAccountIssuer); err != nil {
			p.report(specPath+".podIamConfig.serviceAccountIssuer", "serviceAccountIssuer has a colon and is not a URL, so the API server does not start").
				fix = "Write it like `https://issuer.example.com`."
		}
	}
}

func isHTTPS(text string) bool {
	u, err := url.Parse(text)
	return err == nil && u.Scheme == "https"
}
