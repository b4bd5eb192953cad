package controllers_test

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/render"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/framework"
)

func TestATrialGivesMachinesWhatIsRendered(t *testing.T) {
	t.Parallel()
	g, trial := NewWithT(t), env.Trial(t)
	c := framework.Apply(trial, clusters.New("prod"),
		fillers.WithLicenseToken("a-token"),
		fillers.WithRegistryMirror("harbor.lab", "", "", true, false),
		fillers.WithCiliumHelmValues(map[string]any{"removed": nil, "empty": map[string]any{}, "ratio": 0.5, "large": 1 << 60, "text": "<a> & yes"}),
		fillers.WithWorkerNodeKubeletConfig(&unstructured.Unstructured{Object: map[string]any{
			"apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration", "podPidsLimit": 20000000, "clusterDNS": []any{},
		}}),
		fillers.WithOIDCConfig("dex", fillers.WithOIDCClientId("kubectl"), fillers.WithOIDCIssuerUrl("https://dex.lab")),
		fillers.WithAWSIamConfig("aws", fillers.WithAWSIamAWSRegion("eu-north-1"), fillers.WithAWSIamBackendMode("CRD")),
		fillers.WithFluxConfig("git", fillers.WithGithubProvider(fillers.WithGithubOwner("lab"), fillers.WithGithubRepository("fleet"))))

	objects, err := render.Objects(c.Config(), trial.Namespace())
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(objects).To(HaveLen(4), "the list of machines, the settings and two machines")
	for _, object := range objects {
		want, _, _ := unstructured.NestedStringMap(object.Object, "data")
		g.Expect(c.ConfigMap(object.GetName()).Should().Data).To(Equal(want), object.GetName())
	}
}
