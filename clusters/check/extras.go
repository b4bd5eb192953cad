package check

import (
	"encoding/json"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/finding"
)

var extraRules = []rule{
	{
		id: "etcd-encryption", run: etcdEncryption,
		holds: "There is no `etcdEncryption`.",
		fix:   "Remove the block.",
	},
	{
		id: "cluster-extras", run: clusterExtras,
		holds: "Identity refs are a named `OIDCConfig` or `AWSIamConfig`, and `gitOpsRef` a named `FluxConfig` or `GitOpsConfig`. " +
			"`podIamConfig` has an issuer. Kubelet and audit blocks parse. A workload cluster has no `packages.controller` or `packages.cronjob`. " +
			"`apiServerExtraArgs` is a warning, as it needs a feature flag.",
		fix: "Complete the block, or remove it.",
	},
	{
		id: "health-check", run: healthChecks,
		holds: "A `machineHealthCheck` has no other fields than the durations `nodeStartupTimeout` and `unhealthyMachineTimeout`, and `maxUnhealthy`, " +
			"which is a whole number or a percentage. `nodeStartupTimeout` is 0s, or 30s or more.",
		fix: "Write it like `{nodeStartupTimeout: 20m, unhealthyMachineTimeout: 5m, maxUnhealthy: 40%}`.",
	},
	{
		id: "api-server-args", run: apiServerArgs,
		holds: "`apiServerExtraArgs` names flags without their hyphens. It has none of the audit flags that EKS Anywhere sets, and beside an OIDCConfig none of the flags that it stands for. " +
			"The URLs of `service-account-jwks-uri` and `podIamConfig` are ones that the API server takes. Only one of `oidc-issuer-url` and `oidc-client-id` is a warning.",
		fix: "Correct the argument, or remove it.",
	},
	{
		id: "audit-policy", run: auditPolicyContent,
		holds: "`auditPolicyContent` is a Policy of `audit.k8s.io/v1` that the API server starts with: it has rules, and their levels, stages, groups and URLs are valid. An unknown field is a warning.",
		fix:   "Correct the policy, or remove it to get the default one.",
	},
	{
		id: "packages", run: packageBlocks,
		holds: "`packages.controller` and `packages.cronjob` have only known fields, and each value has the type of its field.",
		fix:   "Correct the field, or remove it.",
	},
	{
		id: "cilium-helm-values", run: helmValues, severity: finding.Warning,
		holds: "Cilium's `helmValues` is a mapping, and stands without the settings that it replaces. EKS Anywhere ignores anything else.",
		fix:   "State every setting in `helmValues`, under its name in Cilium's chart.",
	},
}

func etcdEncryption(p *pass) {
	if p.spec.EtcdEncryption != nil {
		p.report(specPath+".etcdEncryption", "EKS Anywhere does not support etcdEncryption on bare metal")
	}
}

// companion is a ref to a document that seatrial keeps but does not model.
type companion struct {
	anywhere.Ref
	path  string
	kinds [2]string
}

func (c companion) valid() bool {
	return c.Name != "" && (c.Kind == c.kinds[0] || c.Kind == c.kinds[1])
}

func (v *view) companions() []companion {
	var refs []companion
	paths := entries(identityPath, v.spec.IdentityProviderRefs, func(ref anywhere.Ref) string { return ref.Name })
	for i, ref := range v.spec.IdentityProviderRefs {
		refs = append(refs, companion{ref, paths[i], [2]string{"OIDCConfig", "AWSIamConfig"}})
	}
	if ref := v.spec.GitOpsRef; ref != nil {
		refs = append(refs, companion{*ref, specPath + ".gitOpsRef", [2]string{"FluxConfig", "GitOpsConfig"}})
	}
	return refs
}

func clusterExtras(p *pass) {
	for _, ref := range p.companions() {
		if !ref.valid() {
			p.report(ref.path, "the ref has kind %q and name %q, and needs a name and the kind %s or %s", ref.Kind, ref.Name, ref.kinds[0], ref.kinds[1])
		}
	}
	if iam := p.spec.PodIAMConfig; iam != nil && iam.ServiceAccountIssuer == "" {
		p.report(specPath+".podIamConfig", "podIamConfig has no serviceAccountIssuer")
	}
	if packages := p.spec.Packages; packages != nil && !p.Cluster.SelfManaged() {
		for field, value := range map[string]*runtime.RawExtension{"controller": packages.Controller, "cronjob": packages.CronJob} {
			if value != nil {
				p.report(specPath+".packages."+field, "packages.%s belongs to the management cluster, and this is a workload cluster", field)
			}
		}
	}

	for _, b := range kubeletBlocks(p) {
		if b.foreign() {
			p.report(b.path()+".kind", "the kubeletConfiguration of %s is not a KubeletConfiguration object", b.role).
				fix = "Make it a mapping with `kind: KubeletConfiguration`."
		}
	}
	cp := &p.spec.ControlPlaneConfiguration
	if _, ok := auditJSON(cp.AuditPolicyContent); !ok {
		n := p.report(auditPath, "auditPolicyContent is not the YAML of an audit Policy")
		if strings.HasPrefix(strings.TrimLeft(cp.AuditPolicyContent, "\n"), " ") {
			n.fix = "Remove the indentation of the whole text, as EKS Anywhere strips that of its first line only."
		}
	}
	if len(cp.APIServerExtraArgs) > 0 {
		p.warn(extraArgsPath, "EKS Anywhere refuses apiServerExtraArgs unless API_SERVER_EXTRA_ARGS_ENABLED is true").
			fix = "Set that variable where eksctl runs, or remove the arguments."
	}
}

func helmValues(p *pass) {
	const path = networkPath + ".cniConfig.cilium"
	cilium := p.spec.ClusterNetwork.Plugin().Cilium
	if cilium == nil || rawJSON(cilium.HelmValues) == nil {
		return
	}
	var values map[string]any
	if json.Unmarshal(rawJSON(cilium.HelmValues), &values) != nil {
		p.report(path+".helmValues", "helmValues is not a mapping, so EKS Anywhere ignores it").fix = "Write the values as YAML under the key, and not as text."
		return
	}
	for field, set := range map[string]bool{
		"policyEnforcementMode": cilium.PolicyEnforcementMode != "", "egressMasqueradeInterfaces": cilium.EgressMasqueradeInterfaces != "",
		"routingMode": cilium.RoutingMode != "", "cniExclusive": cilium.CNIExclusive != nil,
		"ipv4NativeRoutingCIDR": cilium.IPv4NativeRoutingCIDR != "", "ipv6NativeRoutingCIDR": cilium.IPv6NativeRoutingCIDR != "",
	} {
		if set {
			p.report(path+"."+field, "%s has no effect beside helmValues", field)
		}
	}
}
