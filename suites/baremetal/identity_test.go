package baremetal_test

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/clusters/render/machinematch"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/framework/match"
)

var _ = Describe("OIDC", func() {
	withOIDC := func(name, client string) fillers.Filler {
		return fillers.WithOIDCConfig(name,
			fillers.WithOIDCIssuerUrl("https://dex.example.com"), fillers.WithOIDCClientId(client),
			fillers.WithOIDCUsernameClaim("email"), fillers.WithOIDCRequiredClaims("kubernetesAccess", "true"))
	}

	It("configures the API server, and changes only by a new config that rolls the control plane", func(ctx context.Context) {
		c := changing(withSpares(), withOIDC("dex", "kubernetes"))
		c.Machine("control-plane-1").Should(
			machinematch.HaveAPIServerArg("oidc-issuer-url", "https://dex.example.com"),
			machinematch.HaveAPIServerArg("oidc-client-id", "kubernetes"),
			machinematch.HaveAPIServerArg("oidc-username-claim", "email"),
			machinematch.HaveAPIServerArg("oidc-required-claim", "kubernetesAccess=true"),
		)
		Expect(c.TryUpdate(ctx, withOIDC("dex", "other"))).To(match.BreakRule("up-immutable-cluster"))

		c.Update(fillers.RemoveOIDCConfig("dex"), withOIDC("dex-2", "other"))
		c.Machine("control-plane-2").Should(machinematch.HaveAPIServerArg("oidc-client-id", "other"))
		Expect(c.Nodes()).To(ConsistOf(HaveField("Hostname", "control-plane-2"), HaveField("Hostname", "worker-1")))
	})
})

var _ = Describe("AWS IAM", func() {
	withRole := func(name string) fillers.Filler {
		return fillers.WithAWSIamConfig("iam", fillers.WithAWSIamAWSRegion("us-west-2"), fillers.WithAWSIamBackendMode("EKSConfigMap"),
			fillers.WithAWSIamMapRoles(fillers.AddAWSIamRole("arn:aws:iam::111122223333:role/"+name, name, []string{"system:masters"})))
	}
	haveRole := func(name string) OmegaMatcher {
		return HaveField("Data", ContainElement(ContainSubstring("arn:aws:iam::111122223333:role/"+name)))
	}

	It("gives the API server its webhook, and takes a new mapping with no new machine", func() {
		c := prod(withRole("admin"))
		c.Machine("control-plane-1").Should(
			machinematch.HaveAPIServerArg("authentication-token-webhook-config-file", "/etc/kubernetes/aws-iam-authenticator/kubeconfig.yaml"),
			machinematch.HaveFile("/var/lib/kubeadm/aws-iam-authenticator/kubeconfig.yaml"),
		)
		c.ConfigMap("prod-settings").Should(haveRole("admin"), Not(haveRole("oncall")))
		nodes := c.Nodes()

		c.Update(withRole("oncall"))
		c.ConfigMap("prod-settings").Should(haveRole("admin"), haveRole("oncall"))
		Expect(c.Nodes()).To(Equal(nodes))
	})
})
