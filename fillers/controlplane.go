package fillers

import (
	"encoding/json"
	"errors"
	"maps"
	"net/url"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/fillers/fill"
)

func onControlPlane(change func(*anywhere.ControlPlaneConfiguration)) Filler {
	return onCluster(func(s *anywhere.ClusterSpec) { change(&s.ControlPlaneConfiguration) })
}

// WithControlPlaneCount sets how many machines the control plane takes. [WithControlPlaneHardware] supplies them.
func WithControlPlaneCount(n int) Filler {
	return onControlPlane(func(cp *anywhere.ControlPlaneConfiguration) { cp.Count = n })
}

// WithControlPlaneEndpointIP sets the virtual address of the API server.
func WithControlPlaneEndpointIP(ip string) Filler {
	return onConfig(func(c *clusters.Config) error {
		fill.Ensure(&c.Cluster.Spec.ControlPlaneConfiguration.Endpoint).Host = ip
		c.MadeUp.Endpoint, c.MadeUp.LabEndpoints = false, nil
		return nil
	})
}

// WithControlPlaneLabel adds a label to the control plane's nodes.
func WithControlPlaneLabel(key, value string) Filler {
	return onControlPlane(func(cp *anywhere.ControlPlaneConfiguration) { setKey(&cp.Labels, key, value) })
}

// WithControlPlaneTaints replaces the control plane's taints. With none, a cluster that has
// worker groups gets the usual control-plane taint.
func WithControlPlaneTaints(taints []corev1.Taint) Filler {
	return onControlPlane(func(cp *anywhere.ControlPlaneConfiguration) { cp.Taints = taints })
}

// WithControlPlaneMaxSurge has the control plane upgraded by a rolling update with n spare machines, 0 or 1.
func WithControlPlaneMaxSurge(n int) Filler {
	return onControlPlane(func(cp *anywhere.ControlPlaneConfiguration) {
		cp.UpgradeRolloutStrategy = &anywhere.ControlPlaneUpgradeRolloutStrategy{
			Type: anywhere.RollingUpdate, RollingUpdate: &anywhere.ControlPlaneRollingUpdateParams{MaxSurge: n},
		}
	})
}

// WithControlPlaneKubeletConfig replaces the control plane's KubeletConfiguration: see [WithKubeletConfig].
func WithControlPlaneKubeletConfig(config *unstructured.Unstructured) Filler {
	return onConfig(func(c *clusters.Config) (err error) {
		c.Cluster.Spec.ControlPlaneConfiguration.KubeletConfiguration, err = kubeletConfig(config)
		return err
	})
}

// WithControlPlaneCertSANs replaces the extra names and addresses in the API server's certificate.
func WithControlPlaneCertSANs(names ...string) Filler {
	return onControlPlane(func(cp *anywhere.ControlPlaneConfiguration) { cp.CertSANs = names })
}

// WithAuditPolicy replaces the API server's audit policy with a YAML text. The empty string means the default policy.
func WithAuditPolicy(policy string) Filler {
	return onControlPlane(func(cp *anywhere.ControlPlaneConfiguration) { cp.AuditPolicyContent = policy })
}

// WithoutControlPlaneLoadBalancer leaves out kube-vip, for an endpoint that a load balancer of your own serves.
func WithoutControlPlaneLoadBalancer() Filler {
	return onControlPlane(func(cp *anywhere.ControlPlaneConfiguration) { cp.SkipLoadBalancerDeployment = true })
}

// WithSkipAdmissionForSystemResources sets whether system resources bypass admission webhooks.
func WithSkipAdmissionForSystemResources(skip bool) Filler {
	return onControlPlane(func(cp *anywhere.ControlPlaneConfiguration) { cp.SkipAdmissionForSystemResources = &skip })
}

// WithControlPlaneAPIServerExtraArgs sets service-account-jwks-uri to a URL on the endpoint as it is now.
func WithControlPlaneAPIServerExtraArgs() Filler {
	return onConfig(func(c *clusters.Config) error {
		host := c.Cluster.EndpointHost()
		if host == "" {
			return errors.New("the control plane has no endpoint; put WithControlPlaneEndpointIP first")
		}
		if strings.Count(host, ":") > 1 {
			host = "[" + host + "]"
		}
		keys := url.URL{Scheme: "https", Host: host, Path: "/openid/v1/jwks"}
		setKey(&c.Cluster.Spec.ControlPlaneConfiguration.APIServerExtraArgs, "service-account-jwks-uri", keys.String())
		return nil
	})
}

// WithAPIServerExtraArg sets one argument of the API server. Its name is written without the leading dashes.
func WithAPIServerExtraArg(name, value string) Filler {
	return onControlPlane(func(cp *anywhere.ControlPlaneConfiguration) { setKey(&cp.APIServerExtraArgs, name, value) })
}

// RemoveAllAPIServerExtraArgs drops the API server's extra arguments.
func RemoveAllAPIServerExtraArgs() Filler {
	return onControlPlane(func(cp *anywhere.ControlPlaneConfiguration) { cp.APIServerExtraArgs = nil })
}

// kubeletConfig adds a missing kind, without which EKS Anywhere cannot read the object.
func kubeletConfig(object *unstructured.Unstructured) (*runtime.RawExtension, error) {
	if object == nil || object.Object == nil {
		return nil, nil
	}
	values := map[string]any{"kind": "KubeletConfiguration"}
	maps.Copy(values, object.Object)
	return rawMap(values)
}

func rawMap(values map[string]any) (*runtime.RawExtension, error) {
	if values == nil {
		return nil, nil
	}
	data, err := json.Marshal(values)
	return &runtime.RawExtension{Raw: data}, err
}
