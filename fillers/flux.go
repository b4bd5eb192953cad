package fillers

import (
	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/fillers/fill"
)

type (
	// FluxFiller changes one FluxConfig. [WithFluxConfig] chooses which.
	FluxFiller = fill.Filler[anywhere.FluxConfig]
	// GithubFiller changes a FluxConfig's repository on GitHub, inside [WithGithubProvider].
	GithubFiller = fill.Filler[anywhere.GitHubProviderConfig]
	// GitFiller changes a FluxConfig's repository on any other server, inside [WithGenericGitProvider].
	GitFiller = fill.Filler[anywhere.GitProviderConfig]
)

var fluxConfigs = referredList[anywhere.FluxConfig, *anywhere.FluxConfig]{
	anywhere.FluxConfigKind, func(c *clusters.Config) *[]*anywhere.FluxConfig { return &c.FluxConfigs },
	func(s *anywhere.ClusterSpec, ref anywhere.Ref) { s.GitOpsRef = &ref },
}

// WithFluxConfig applies fillers to the FluxConfig of that name, adding it in the Cluster's namespace
// if there is none. The Cluster's gitOpsRef then refers to it.
//
//	fillers.WithFluxConfig("flux", fillers.WithGithubProvider(fillers.WithGithubOwner("acme"), fillers.WithGithubRepository("clusters")))
func WithFluxConfig(name string, fs ...FluxFiller) Filler { return fluxConfigs.with(name, fs...) }

// RemoveFluxConfig drops a FluxConfig and the Cluster's ref to it.
func RemoveFluxConfig(name string) Filler { return fluxConfigs.remove(name) }

// WithGitOpsRef refers to a FluxConfig or a GitOpsConfig. [WithFluxConfig] adds a FluxConfig too.
func WithGitOpsRef(name, kind string) Filler {
	return onCluster(func(s *anywhere.ClusterSpec) { s.GitOpsRef = &anywhere.Ref{Name: name, Kind: kind} })
}

// WithBranch sets the branch that Flux follows. The empty string means main.
func WithBranch(branch string) FluxFiller {
	return fill.Set(func(f *anywhere.FluxConfig) { f.Spec.Branch = branch })
}

// WithClusterConfigPath sets the directory of the repository that holds the clusters' files.
func WithClusterConfigPath(path string) FluxFiller {
	return fill.Set(func(f *anywhere.FluxConfig) { f.Spec.ClusterConfigPath = path })
}

// WithSystemNamespace sets the namespace in which Flux runs. The empty string means flux-system.
func WithSystemNamespace(namespace string) FluxFiller {
	return fill.Set(func(f *anywhere.FluxConfig) { f.Spec.SystemNamespace = namespace })
}

// WithGithubProvider has Flux use a repository on GitHub, in place of one on another server, and applies fillers to it.
func WithGithubProvider(fs ...GithubFiller) FluxFiller {
	return fill.Each(func(f *anywhere.FluxConfig) ([]*anywhere.GitHubProviderConfig, error) {
		f.Spec.Git = nil
		return []*anywhere.GitHubProviderConfig{fill.Ensure(&f.Spec.GitHub)}, nil
	}, fs...)
}

// WithGithubOwner names the user or organisation that owns the repository.
func WithGithubOwner(owner string) GithubFiller {
	return fill.Set(func(g *anywhere.GitHubProviderConfig) { g.Owner = owner })
}

// WithGithubRepository names the repository.
func WithGithubRepository(repository string) GithubFiller {
	return fill.Set(func(g *anywhere.GitHubProviderConfig) { g.Repository = repository })
}

// WithPersonalGithubRepository says whether the owner is a user, and not an organisation.
func WithPersonalGithubRepository(personal bool) GithubFiller {
	return fill.Set(func(g *anywhere.GitHubProviderConfig) { g.Personal = personal })
}

// WithGenericGitProvider has Flux use a repository on any server that takes SSH, in place of one on
// GitHub, and applies fillers to it.
func WithGenericGitProvider(fs ...GitFiller) FluxFiller {
	return fill.Each(func(f *anywhere.FluxConfig) ([]*anywhere.GitProviderConfig, error) {
		f.Spec.GitHub = nil
		return []*anywhere.GitProviderConfig{fill.Ensure(&f.Spec.Git)}, nil
	}, fs...)
}

// WithGitRepositoryUrl sets the repository's URL, such as ssh://git@git.example.com/clusters.git.
func WithGitRepositoryUrl(url string) GitFiller { //nolint:revive // EKS Anywhere spells it so
	return fill.Set(func(g *anywhere.GitProviderConfig) { g.RepositoryURL = url })
}
