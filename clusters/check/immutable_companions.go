package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
)

// sameFields reports each of a document's fields that differs, without its values.
func sameFields(p *pass, path string, ref anywhere.Ref, fix string, was, now map[string]any) {
	for field := range was {
		if !equality.Semantic.DeepEqual(was[field], now[field]) {
			p.report(path+"."+field, "%s of the %s %q cannot change", field, ref.Kind, ref.Name).fix = fix
		}
	}
}

func immutableIAM(p *pass) {
	isIAM := func(ref anywhere.Ref) bool { return ref.Kind == anywhere.AWSIamConfigKind }
	before, after := slices.IndexFunc(p.old.spec.IdentityProviderRefs, isIAM), slices.IndexFunc(p.spec.IdentityProviderRefs, isIAM)
	if before < 0 || after < 0 {
		return
	}
	const fix = "Put the old value back, or remove the ref in one upgrade and add it again in the next."
	old, ref := p.old.spec.IdentityProviderRefs[before], p.spec.IdentityProviderRefs[after]
	if old.Name != ref.Name {
		p.report(identityPath, "the ref to the AWSIamConfig cannot change from %q to %q", old.Name, ref.Name).fix = fix
		return
	}
	fixed := func(s anywhere.AWSIamConfigSpec) map[string]any {
		return map[string]any{"awsRegion": s.AWSRegion, "partition": cmp.Or(s.Partition, "aws"), "backendMode": slices.Sorted(slices.Values(s.BackendMode))}
	}
	if was, now := p.old.AWSIam(), p.AWSIam(); was != nil && now != nil {
		sameFields(p, "awsIamConfigs["+ref.Name+"].spec", ref, fix, fixed(was.Spec), fixed(now.Spec))
	}
}

func immutableOIDC(p *pass) {
	fixed := func(s anywhere.OIDCConfigSpec) map[string]any {
		return map[string]any{
			"clientId": s.ClientID, "issuerUrl": s.IssuerURL, "groupsClaim": s.GroupsClaim, "groupsPrefix": s.GroupsPrefix,
			"usernameClaim": s.UsernameClaim, "usernamePrefix": s.UsernamePrefix, "requiredClaims": s.RequiredClaims,
		}
	}
	for _, ref := range p.spec.IdentityProviderRefs {
		was, _ := p.old.document(ref).(*anywhere.OIDCConfig)
		now, _ := p.document(ref).(*anywhere.OIDCConfig)
		// EKS Anywhere lets a config change that it has marked as a workload cluster's.
		if was != nil && now != nil && slices.Contains(p.old.spec.IdentityProviderRefs, ref) && was.Annotations["anywhere.eks.amazonaws.com/managed-by"] == "" {
			sameFields(p, "oidcConfigs["+ref.Name+"].spec", ref, "Give the changed config a new name, and refer to that.", fixed(was.Spec), fixed(now.Spec))
		}
	}
}

func immutableGitOps(p *pass) {
	const path = specPath + ".gitOpsRef"
	switch old, ref := p.old.spec.GitOpsRef, p.spec.GitOpsRef; {
	case old == nil && ref != nil && !p.old.Cluster.SelfManaged():
		p.report(path, "a workload cluster cannot gain a gitOpsRef").fix = "Remove it; only a new workload cluster can have one."
	case old == nil:
	case ref == nil || *old != *ref:
		p.report(path, "gitOpsRef, once set, cannot change")
	default:
		was, _ := p.old.repository(*ref)
		if now, path := p.repository(*ref); was != nil && now != nil {
			sameFields(p, path, *ref, "", was, now)
		}
	}
}

// repository returns the fields of a FluxConfig or a GitOpsConfig with their defaults, and the path of the block that holds them.
func (v *view) repository(ref anywhere.Ref) (fields map[string]any, path string) {
	const namespace, branch = "flux-system", "main"
	directory := "clusters/" + cmp.Or(v.spec.ManagementCluster.Name, v.Cluster.Name)
	switch config := v.document(ref).(type) {
	case *anywhere.FluxConfig:
		s := config.Spec
		return map[string]any{
			"systemNamespace": cmp.Or(s.SystemNamespace, namespace), "branch": cmp.Or(s.Branch, branch),
			"clusterConfigPath": cmp.Or(s.ClusterConfigPath, directory), "github": s.GitHub, "git": s.Git,
		}, "fluxConfigs[" + ref.Name + "].spec"
	case *unstructured.Unstructured:
		fields = map[string]any{"owner": "", "repository": "", "personal": "false", "fluxSystemNamespace": namespace, "branch": branch, "clusterConfigPath": directory}
		block, _, _ := unstructured.NestedFieldNoCopy(config.Object, "spec", "flux", "github")
		stated, _ := block.(map[string]any)
		for key, value := range stated {
			for field := range fields {
				if strings.EqualFold(key, field) && value != nil && value != "" {
					fields[field] = fmt.Sprint(value)
				}
			}
		}
		return fields, index("others", slices.Index(v.Others, config)) + ".spec.flux.github"
	}
	return nil, ""
}
