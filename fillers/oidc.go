package fillers

import (
	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/fillers/fill"
)

// OIDCFiller changes one OIDCConfig. [WithOIDCConfig] chooses which.
type OIDCFiller = fill.Filler[anywhere.OIDCConfig]

var oidcConfigs = referredList[anywhere.OIDCConfig, *anywhere.OIDCConfig]{
	anywhere.OIDCConfigKind, func(c *clusters.Config) *[]*anywhere.OIDCConfig { return &c.OIDCConfigs }, referToProvider,
}

// WithOIDCConfig applies fillers to the OIDCConfig of that name, adding it in the Cluster's namespace
// if there is none. The Cluster then refers to it, and to no other OIDCConfig.
//
//	fillers.WithOIDCConfig("dex", fillers.WithOIDCIssuerUrl("https://dex.example.com"), fillers.WithOIDCClientId("kubernetes"))
func WithOIDCConfig(name string, fs ...OIDCFiller) Filler { return oidcConfigs.with(name, fs...) }

// RemoveOIDCConfig drops an OIDCConfig and the Cluster's ref to it.
func RemoveOIDCConfig(name string) Filler { return oidcConfigs.remove(name) }

// WithOIDCClientId sets the client for which tokens must have been issued.
func WithOIDCClientId(id string) OIDCFiller { //nolint:revive // EKS Anywhere spells it so
	return fill.Set(func(o *anywhere.OIDCConfig) { o.Spec.ClientID = id })
}

// WithOIDCIssuerUrl sets the provider's URL, which must use https.
func WithOIDCIssuerUrl(url string) OIDCFiller { //nolint:revive // EKS Anywhere spells it so
	return fill.Set(func(o *anywhere.OIDCConfig) { o.Spec.IssuerURL = url })
}

// WithOIDCUsernameClaim names the claim that holds the user's name.
func WithOIDCUsernameClaim(claim string) OIDCFiller {
	return fill.Set(func(o *anywhere.OIDCConfig) { o.Spec.UsernameClaim = claim })
}

// WithOIDCUsernamePrefix sets what the API server puts before a user's name.
func WithOIDCUsernamePrefix(prefix string) OIDCFiller {
	return fill.Set(func(o *anywhere.OIDCConfig) { o.Spec.UsernamePrefix = prefix })
}

// WithOIDCGroupsClaim names the claim that holds the user's groups.
func WithOIDCGroupsClaim(claim string) OIDCFiller {
	return fill.Set(func(o *anywhere.OIDCConfig) { o.Spec.GroupsClaim = claim })
}

// WithOIDCGroupsPrefix sets what the API server puts before the name of a group.
func WithOIDCGroupsPrefix(prefix string) OIDCFiller {
	return fill.Set(func(o *anywhere.OIDCConfig) { o.Spec.GroupsPrefix = prefix })
}

// WithOIDCRequiredClaims has every token carry a claim with that value. It replaces an earlier
// claim, as EKS Anywhere takes only one.
func WithOIDCRequiredClaims(claim, value string) OIDCFiller {
	return fill.Set(func(o *anywhere.OIDCConfig) {
		o.Spec.RequiredClaims = []anywhere.OIDCConfigRequiredClaim{{Claim: claim, Value: value}}
	})
}
