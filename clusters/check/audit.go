package check

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/clusters/internal/yamldoc"
)

const (
	auditField = "auditPolicyContent"
	auditPath  = controlPlanePath + "." + auditField
)

// auditPolicy is the Policy of audit.k8s.io/v1. The original is in a module too large to require for it.
type auditPolicy struct {
	metav1.TypeMeta
	Metadata          metav1.ObjectMeta `json:"metadata"`
	Rules             []auditRule       `json:"rules"`
	OmitStages        []string          `json:"omitStages"`
	OmitManagedFields bool              `json:"omitManagedFields"`
}

type auditRule struct {
	Level      string   `json:"level"`
	Users      []string `json:"users"`
	UserGroups []string `json:"userGroups"`
	Verbs      []string `json:"verbs"`
	Resources  []struct {
		Group         string   `json:"group"`
		Resources     []string `json:"resources"`
		ResourceNames []string `json:"resourceNames"`
	} `json:"resources"`
	Namespaces        []string `json:"namespaces"`
	NonResourceURLs   []string `json:"nonResourceURLs"`
	OmitStages        []string `json:"omitStages"`
	OmitManagedFields bool     `json:"omitManagedFields"`
}

// auditJSON returns the policy as the API server gets it, and whether it has the outline of one.
// EKS Anywhere parses the text as it is, and hands it on without the white space around it.
func auditJSON(content string) (policy []byte, ok bool) {
	var outline struct {
		Rules []struct{ Level string }
	}
	policy, err := yaml.YAMLToJSON([]byte(strings.TrimSpace(content)))
	return policy, err == nil && yaml.Unmarshal([]byte(content), &outline) == nil
}

// auditPolicyContent applies the API server's rules. All findings are on the line where the text starts.
func auditPolicyContent(p *pass) {
	content := p.spec.ControlPlaneConfiguration.AuditPolicyContent
	block, ok := auditJSON(content)
	if content == "" || !ok {
		return
	}
	fitting, flaws := yamldoc.Fit[auditPolicy](auditField, block)
	var policy auditPolicy
	readable := utiljson.Unmarshal(fitting, &policy) == nil
	for _, flaw := range flaws {
		if flaw.Kind == yamldoc.WrongType || flaw.Kind == yamldoc.Unquoted {
			p.report(auditPath, "%s, so the API server does not start", flaw.Problem).fix, readable = flaw.Remedy, false
		} else {
			p.warn(auditPath, "%s, and the API server ignores it", flaw.Problem).fix = flaw.Remedy
		}
	}
	if readable {
		policy.check(func(field, problem, remedy string) {
			p.report(auditPath, "%s%s %s, so the API server does not start", auditField, field, problem).fix = remedy
		})
	}
}

type auditRefusal func(field, problem, remedy string)

func (a auditPolicy) check(refuse auditRefusal) {
	if a.APIVersion != "audit.k8s.io/v1" || a.Kind != "" && a.Kind != "Policy" {
		refuse("", "is not a Policy of audit.k8s.io/v1", "Start it with `apiVersion: audit.k8s.io/v1` and `kind: Policy`.")
	} else if len(a.Rules) == 0 {
		refuse("", "has no rules", "Add one, like `rules: [{level: Metadata}]`.")
	}
	auditStages("", a.OmitStages, refuse)
	for i, rule := range a.Rules {
		rule.check(index(".rules", i), refuse)
	}
}

func (r auditRule) check(path string, refuse auditRefusal) {
	if levels := []string{"None", "Metadata", "Request", "RequestResponse"}; !slices.Contains(levels, r.Level) {
		refuse(path, "has no valid level", choose(r.Level, levels...))
	}
	auditStages(path, r.OmitStages, refuse)
	if len(r.NonResourceURLs) > 0 && len(r.Resources)+len(r.Namespaces) > 0 {
		refuse(path, "has nonResourceURLs together with resources or namespaces", "Make two rules of it.")
	}
	for i, url := range r.NonResourceURLs {
		if url != "*" && (!strings.HasPrefix(url, "/") || strings.Contains(url[:len(url)-1], "*")) {
			refuse(index(path+".nonResourceURLs", i), "is not a valid path", "Start it with /, and put a * only at its end.")
		}
	}
	for i, resources := range r.Resources {
		entry := index(path+".resources", i)
		if group := resources.Group; group != "" && group != "*" && len(validation.IsDNS1123Subdomain(group)) > 0 {
			refuse(entry+".group", "is not the name of an API group", "Write it like `apps`, without a version.")
		}
		if len(resources.ResourceNames) > 0 && len(resources.Resources) == 0 {
			refuse(entry, "has resourceNames and no resources", "Add the resources that have those names.")
		}
	}
}

func auditStages(parent string, stages []string, refuse auditRefusal) {
	known := []string{"RequestReceived", "ResponseStarted", "ResponseComplete", "Panic"}
	for i, stage := range stages {
		if !slices.Contains(known, stage) {
			refuse(index(parent+".omitStages", i), "is not a stage", choose(stage, known...))
		}
	}
}
