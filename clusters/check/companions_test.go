package check_test

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/fillers/fill"
)

// oidcConfig adds a sound document of that name, without a ref to it. So do iamConfig and fluxConfig.
func oidcConfig(name string) fillers.Filler {
	return fill.Set(func(c *clusters.Config) {
		c.OIDCConfigs = append(c.OIDCConfigs, &anywhere.OIDCConfig{
			ObjectMeta: metav1.ObjectMeta{Name: name},
			Spec:       anywhere.OIDCConfigSpec{ClientID: "kubernetes", IssuerURL: "https://login.example.com"},
		})
	})
}

func iamConfig(name, region string) fillers.Filler {
	return fill.Set(func(c *clusters.Config) {
		c.AWSIamConfigs = []*anywhere.AWSIamConfig{{
			ObjectMeta: metav1.ObjectMeta{Name: name},
			Spec:       anywhere.AWSIamConfigSpec{AWSRegion: region, BackendMode: []string{"CRD"}},
		}}
	})
}

func fluxConfig(name string) fillers.Filler {
	return fill.Set(func(c *clusters.Config) {
		c.FluxConfigs = append(c.FluxConfigs, &anywhere.FluxConfig{
			ObjectMeta: metav1.ObjectMeta{Name: name},
			Spec:       anywhere.FluxConfigSpec{GitHub: &anywhere.GitHubProviderConfig{Owner: "example", Repository: "clusters"}},
		})
	})
}
