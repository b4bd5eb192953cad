package fillers_test

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/fillers"
)

var (
	dex = fillers.WithOIDCConfig("dex", fillers.WithOIDCIssuerUrl("https://dex.example.com"), fillers.WithOIDCClientId("kubernetes"))
	iam = fillers.WithAWSIamConfig("iam", fillers.WithAWSIamAWSRegion("us-west-2"), fillers.WithAWSIamBackendMode("EKSConfigMap"),
		fillers.WithAWSIamMapRoles(fillers.AddAWSIamRole("arn:aws:iam::111122223333:role/admin", "admin", []string{"system:masters"})))
	flux = fillers.WithFluxConfig("flux", fillers.WithGithubProvider(fillers.WithGithubOwner("acme"), fillers.WithGithubRepository("clusters")))
)

func TestAnIdentityFillerAddsTheDocumentAndTheRef(t *testing.T) {
	config := apply(t, fillers.WithClusterNamespace("n"), dex, iam, flux)
	expectValid(t, config)
	if config.OIDC() == nil || config.AWSIam() == nil || config.Flux() == nil {
		t.Fatalf("the Cluster refers to %v and %v", config.Cluster.Spec.IdentityProviderRefs, config.Cluster.Spec.GitOpsRef)
	}
	if got := config.OIDC(); got.Namespace != "n" || got.GroupVersionKind() != anywhere.GroupVersion.WithKind(anywhere.OIDCConfigKind) {
		t.Errorf("got %+v", got)
	}
}

func TestASecondUseChangesTheDocumentInPlace(t *testing.T) {
	config := apply(t, dex, iam, flux, dex, iam,
		fillers.WithOIDCConfig("dex", fillers.WithOIDCGroupsClaim("groups")),
		fillers.WithAWSIamConfig("iam", fillers.WithAWSIamMapRoles(fillers.AddAWSIamRole("arn:aws:iam::111122223333:role/admin", "root", nil))),
		fillers.WithFluxConfig("flux", fillers.WithGithubProvider(fillers.WithGithubOwner("other"))))
	if n := len(config.OIDCConfigs) + len(config.AWSIamConfigs) + len(config.FluxConfigs); n != 3 || len(config.Cluster.Spec.IdentityProviderRefs) != 2 {
		t.Fatalf("got %d documents and the refs %v", n, config.Cluster.Spec.IdentityProviderRefs)
	}
	want := []any{
		anywhere.OIDCConfigSpec{IssuerURL: "https://dex.example.com", ClientID: "kubernetes", GroupsClaim: "groups"},
		anywhere.AWSIamConfigSpec{
			AWSRegion: "us-west-2", BackendMode: []string{"EKSConfigMap"},
			MapRoles: []anywhere.MapRoles{{RoleARN: "arn:aws:iam::111122223333:role/admin", Username: "root"}},
		},
		anywhere.FluxConfigSpec{GitHub: &anywhere.GitHubProviderConfig{Owner: "other", Repository: "clusters"}},
	}
	if diff := cmp.Diff(want, []any{config.OIDC().Spec, config.AWSIam().Spec, config.Flux().Spec}); diff != "" {
		t.Error(diff)
	}
}

func TestANewNameTakesThePlaceOfTheOldRef(t *testing.T) {
	config := apply(t, dex, iam, fillers.WithOIDCIdentityProviderRef("third"), fillers.WithOIDCConfig("okta"))
	want := []anywhere.Ref{{Kind: anywhere.OIDCConfigKind, Name: "okta"}, {Kind: anywhere.AWSIamConfigKind, Name: "iam"}}
	if got := config.Cluster.Spec.IdentityProviderRefs; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAFluxConfigHasOneProvider(t *testing.T) {
	git := fillers.WithFluxConfig("flux", fillers.WithGenericGitProvider(fillers.WithGitRepositoryUrl("ssh://git@git.example.com/clusters.git")))
	if spec := apply(t, flux, git).Flux().Spec; spec.GitHub != nil || spec.Git == nil {
		t.Errorf("got %+v", spec)
	}
	if spec := apply(t, git, flux).Flux().Spec; spec.GitHub == nil || spec.Git != nil {
		t.Errorf("got %+v", spec)
	}
}

func TestRemovingGivesTheFileBackAsItWas(t *testing.T) {
	config := apply(t, dex, iam, flux, fillers.WithOIDCIdentityProviderRef("dangling"),
		fillers.WithAllMachineConfigs(fillers.WithNTPServers("ntp.example.com"), fillers.WithCertBundle("ca", "text")),
		fillers.RemoveOIDCConfig("dex"), fillers.RemoveOIDCConfig("dangling"), fillers.RemoveAWSIamConfig("iam"), fillers.RemoveFluxConfig("flux"),
		fillers.WithAllMachineConfigs(fillers.WithNTPServers(), fillers.RemoveCertBundle("ca")))
	got, err := clusters.Marshal(config)
	if err != nil {
		t.Fatal(err)
	}
	want, _ := clusters.Marshal(apply(t))
	if diff := cmp.Diff(string(want), string(got)); diff != "" {
		t.Error(diff)
	}
}

func TestIdentityRefusals(t *testing.T) {
	refuse(t, `no OIDCConfig "dexx": the config has dex; did you mean dex?`, dex, fillers.RemoveOIDCConfig("dexx"))
	refuse(t, `no FluxConfig "dex": the config has none`, dex, fillers.RemoveFluxConfig("dex"))
	refuse(t, "the AWSIamConfig needs a name", fillers.WithAWSIamConfig(""))
	refuse(t, "the mapping is nil", fillers.WithAWSIamConfig("iam", fillers.WithAWSIamMapRoles(nil)))
	refuse(t, "the mapping is nil", fillers.WithAWSIamConfig("iam", fillers.WithAWSIamMapUsers(nil)))
	refuse(t, `no mapping of "x": the config has arn:`, iam, fillers.WithAWSIamConfig("iam", fillers.RemoveAWSIamMapping("x")))
}
