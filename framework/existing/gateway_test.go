package existing

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"

	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/client-go/rest"
)

// gateway serves the cluster below a path, as the products that manage many clusters do.
func gateway(t *testing.T, prefix string) *rest.Config {
	g := NewWithT(t)
	target, err := url.Parse(cluster.Host)
	g.Expect(err).NotTo(HaveOccurred())
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport, err = rest.TransportFor(cluster)
	g.Expect(err).NotTo(HaveOccurred())
	server := httptest.NewServer(http.StripPrefix(prefix, proxy))
	t.Cleanup(server.Close)
	return &rest.Config{Host: server.URL + prefix}
}

func TestOthersAreProtectedBehindAGateway(t *testing.T) {
	for _, prefix := range []string{"/k8s/clusters/c-1", "/api/endpoints/2/kubernetes", "/apis/cluster.example.com/v1/clusters/lab/proxy"} {
		t.Run(prefix, func(t *testing.T) {
			if testing.Short() && prefix != "/api/endpoints/2/kubernetes" {
				t.Skip("the short run tries one gateway")
			}
			g, ctx := NewWithT(t), t.Context()
			older, own := clusterRole(unique()), clusterRole(unique())
			create(t, older)
			kubeconfig := options(t, gateway(t, prefix)).Settings.Kubeconfig
			env := newEnv(t)
			t.Setenv("SEATRIAL_KUBECONFIG", kubeconfig)
			trial, mgr := operate(t, env)

			g.Expect(mgr.GetClient().Create(ctx, own)).To(Succeed())
			var seen rbacv1.ClusterRoleList
			g.Expect(mgr.GetAPIReader().List(ctx, &seen)).To(Succeed())
			refusal := MatchError(ContainSubstring("the trial did not create it"))
			g.Expect(mgr.GetClient().Delete(ctx, older)).To(refusal)
			g.Expect(seen.Items).To(ConsistOf(HaveField("Name", own.Name)))
			g.Expect(trial.Close(ctx)).To(refusal)
			g.Expect(exists(t, older)).To(BeTrue())
			g.Expect(exists(t, own)).To(BeFalse())
		})
	}
}
