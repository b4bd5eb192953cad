package check

import (
	"encoding/json"
	"net/url"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
)

// These are stricter than Git and GitHub: a branch has two characters or more, and its only dot or
// slash comes before any hyphen.
var (
	gitBranch     = regexp.MustCompile(`^[\w+,]+\.?/?[\w+,-]+$`)
	gitRepository = regexp.MustCompile(`^[\w.-]+$`)
)

// gitOpsSpec is the spec of a GitOpsConfig, the kind that FluxConfig has replaced.
type gitOpsSpec struct {
	Flux struct {
		GitHub struct {
			anywhere.GitHubProviderConfig
			Branch              string `json:"branch"`
			ClusterConfigPath   string `json:"clusterConfigPath"`
			FluxSystemNamespace string `json:"fluxSystemNamespace"`
		} `json:"github"`
	} `json:"flux"`
}

func gitOps(p *pass) {
	if flux := p.Flux(); flux != nil {
		fluxSpec(p, "fluxConfigs["+flux.Name+"].spec", flux.Spec)
	}
	ref := p.spec.GitOpsRef
	for i, other := range p.Others {
		if ref == nil || ref.Kind != "GitOpsConfig" || other.GetKind() != ref.Kind || other.GetName() != ref.Name {
			continue
		}
		root := index("others", i)
		block, _ := json.Marshal(other.Object["spec"]) // a spec that cannot be encoded counts as none
		spec, _ := readBlock[gitOpsSpec](p, root, "spec", block, p.warn)
		if !slices.ContainsFunc(p.notes, func(n *note) bool { return n.severity == "" }) {
			path, github := root+".spec.flux.github", spec.Flux.GitHub
			gitHub(p, path, github.GitHubProviderConfig)
			fluxBranch(p, path+".branch", github.Branch)
			fluxNamespace(p, path+".fluxSystemNamespace", github.FluxSystemNamespace)
		}
	}
}

func fluxSpec(p *pass, path string, spec anywhere.FluxConfigSpec) {
	switch {
	case spec.GitHub != nil && spec.Git != nil:
		p.report(path+".git", "the FluxConfig has both git and github").fix = "Keep one of them."
	case spec.GitHub != nil:
		gitHub(p, path+".github", *spec.GitHub)
	case spec.Git != nil:
		git(p, path+".git", *spec.Git)
	default:
		p.report(path, "the FluxConfig has neither git nor github").fix = "Add one of them."
	}
	fluxBranch(p, path+".branch", spec.Branch)
	fluxNamespace(p, path+".systemNamespace", spec.SystemNamespace)
}

// gitHub and git do not repeat a repository, as its URL may hold a password.
func gitHub(p *pass, path string, config anywhere.GitHubProviderConfig) {
	if config.Owner == "" {
		p.report(path+".owner", "the github block has no owner").fix = "Add the user or organisation that owns the repository."
	}
	switch {
	case config.Repository == "":
		p.report(path+".repository", "the github block has no repository").fix = "Add the repository's name."
	case !gitRepository.MatchString(config.Repository):
		p.report(path+".repository", "the repository has other characters than letters, digits, dots, hyphens and underscores").
			fix = "Give its name alone, without the owner."
	}
}

func git(p *pass, path string, config anywhere.GitProviderConfig) {
	const remedy = "Write it like `ssh://git@git.example.com/team/clusters.git`."
	if config.RepositoryURL == "" {
		p.report(path+".repositoryUrl", "the git block has no repositoryUrl").fix = remedy
	} else if u, err := url.Parse(config.RepositoryURL); err != nil || u.Scheme != "ssh" {
		p.report(path+".repositoryUrl", "repositoryUrl is not an ssh:// URL").fix = remedy
	}
	if algorithm, known := config.SSHKeyAlgorithm, []string{"ecdsa", "ed25519", "rsa"}; algorithm != "" && !slices.Contains(known, algorithm) {
		p.report(path+".sshKeyAlgorithm", "sshKeyAlgorithm is none that EKS Anywhere knows").fix = choose(algorithm, known...)
	}
}

func fluxBranch(p *pass, path, branch string) {
	if branch != "" && !gitBranch.MatchString(branch) {
		p.report(path, "EKS Anywhere refuses the branch name %q", branch).
			fix = "Use two or more letters, digits, hyphens and underscores, with at most one dot or slash, which comes before any hyphen."
	}
}

func fluxNamespace(p *pass, path, namespace string) {
	if namespace != "" && len(validation.IsDNS1123Label(namespace)) > 0 {
		p.report(path, "Flux cannot be installed in %q, which is not a valid name for a namespace", namespace).
			fix = "Use at most 63 lower-case letters, digits and hyphens."
	}
}
