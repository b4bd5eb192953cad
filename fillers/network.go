package fillers

import (
	"errors"
	"strings"
	"unicode"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/fillers/fill"
)

// WithPodCidr replaces the pods' address blocks with those of a comma-separated list.
func WithPodCidr(blocks string) Filler {
	return onCluster(func(s *anywhere.ClusterSpec) { s.ClusterNetwork.Pods.CIDRBlocks = splitList(blocks) })
}

// WithServiceCidr replaces the services' address blocks with those of a comma-separated list.
func WithServiceCidr(blocks string) Filler {
	return onCluster(func(s *anywhere.ClusterSpec) { s.ClusterNetwork.Services.CIDRBlocks = splitList(blocks) })
}

// WithNodeCidrMaskSize sets the prefix length of each node's share of the pods' addresses.
func WithNodeCidrMaskSize(bits int) Filler {
	return onCluster(func(s *anywhere.ClusterSpec) { fill.Ensure(&s.ClusterNetwork.Nodes).CIDRMaskSize = &bits })
}

// WithResolvConf names the resolver file that the kubelet hands to pods. The empty string means the kubelet's default.
func WithResolvConf(path string) Filler {
	return onCluster(func(s *anywhere.ClusterSpec) {
		s.ClusterNetwork.DNS.ResolvConf = nil
		if path != "" {
			s.ClusterNetwork.DNS.ResolvConf = &anywhere.ResolvConf{Path: path}
		}
	})
}

func splitList(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

// onCilium converts the older cni field on the way, as the two forms may not be mixed.
func onCilium(change func(*anywhere.CiliumConfig) error) Filler {
	return onConfig(func(c *clusters.Config) error {
		network := &c.Cluster.Spec.ClusterNetwork
		plugin := network.Plugin()
		if plugin.Cilium == nil && plugin.Kindnetd != nil {
			return errors.New("the cluster uses kindnetd, not Cilium")
		}
		network.CNI, network.CNIConfig = "", &plugin
		return change(fill.Ensure(&plugin.Cilium))
	})
}

// WithCiliumPolicyEnforcementMode sets the mode: default, always or never.
func WithCiliumPolicyEnforcementMode(mode string) Filler {
	return onCilium(func(c *anywhere.CiliumConfig) error {
		c.PolicyEnforcementMode = mode
		return nil
	})
}

// WithCiliumEgressMasqueradeInterfaces names the interfaces on which Cilium masquerades.
func WithCiliumEgressMasqueradeInterfaces(interfaces string) Filler {
	return onCilium(func(c *anywhere.CiliumConfig) error {
		c.EgressMasqueradeInterfaces = interfaces
		return nil
	})
}

// WithCiliumRoutingMode sets the mode: overlay, or direct, which needs [WithCiliumNativeRoutingCidr].
func WithCiliumRoutingMode(mode string) Filler {
	return onCilium(func(c *anywhere.CiliumConfig) error {
		c.RoutingMode = mode
		return nil
	})
}

// WithCiliumNativeRoutingCidr sets the IPv4 range that direct routing reaches without masquerading.
func WithCiliumNativeRoutingCidr(block string) Filler {
	return onCilium(func(c *anywhere.CiliumConfig) error {
		c.IPv4NativeRoutingCIDR = block
		return nil
	})
}

// WithCiliumHelmValues replaces the values of Cilium's chart. Nil removes them.
func WithCiliumHelmValues(values map[string]any) Filler {
	return onCilium(func(c *anywhere.CiliumConfig) (err error) {
		c.HelmValues, err = rawMap(values)
		return err
	})
}

// WithCiliumSkipUpgrade leaves the upgrading of Cilium to the user.
func WithCiliumSkipUpgrade() Filler {
	return onCilium(func(c *anywhere.CiliumConfig) error {
		c.SkipUpgrade = new(true)
		return nil
	})
}

// WithProxyConfig replaces the proxy. A cluster behind one also needs [WithHookImagesURLPath].
func WithProxyConfig(httpProxy, httpsProxy string, noProxy []string) Filler {
	return onCluster(func(s *anywhere.ClusterSpec) {
		s.ProxyConfiguration = &anywhere.ProxyConfiguration{HTTPProxy: httpProxy, HTTPSProxy: httpsProxy, NoProxy: noProxy}
	})
}

// RemoveProxyConfig has the cluster reach the outside directly.
func RemoveProxyConfig() Filler {
	return onCluster(func(s *anywhere.ClusterSpec) { s.ProxyConfiguration = nil })
}

// WithRegistryMirror sets the mirror. Its namespaces stay as they are unless some are given.
func WithRegistryMirror(endpoint, port, caCert string, authenticate, insecureSkipVerify bool, namespaces ...anywhere.OCINamespace) Filler {
	return onCluster(func(s *anywhere.ClusterSpec) {
		mirror := fill.Ensure(&s.RegistryMirrorConfiguration)
		mirror.Endpoint, mirror.Port, mirror.CACertContent = endpoint, port, caCert
		mirror.Authenticate, mirror.InsecureSkipVerify = authenticate, insecureSkipVerify
		if len(namespaces) > 0 {
			mirror.OCINamespaces = namespaces
		}
	})
}

// RemoveRegistryMirror has the cluster pull images from their own registries.
func RemoveRegistryMirror() Filler {
	return onCluster(func(s *anywhere.ClusterSpec) { s.RegistryMirrorConfiguration = nil })
}
