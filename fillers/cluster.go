package fillers

import (
	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/fillers/fill"
)

// WithKubernetesVersion sets the cluster's version, such as "1.34". An OS image holds one version
// of Kubernetes, so give a matching one too: see [WithTinkerbellOSImageURL].
func WithKubernetesVersion(version anywhere.KubernetesVersion) Filler {
	return onCluster(func(s *anywhere.ClusterSpec) { s.KubernetesVersion = version })
}

// WithClusterNamespace moves the Cluster, and every other EKS Anywhere document, to a namespace.
func WithClusterNamespace(namespace string) Filler {
	return onConfig(func(c *clusters.Config) error {
		c.Cluster.Namespace = namespace
		if c.Datacenter != nil {
			c.Datacenter.Namespace = namespace
		}
		for _, config := range c.MachineConfigs {
			config.Namespace = namespace
		}
		for _, template := range c.Templates {
			template.Namespace = namespace
		}
		for _, config := range c.OIDCConfigs {
			config.Namespace = namespace
		}
		for _, config := range c.AWSIamConfigs {
			config.Namespace = namespace
		}
		for _, config := range c.FluxConfigs {
			config.Namespace = namespace
		}
		for _, other := range c.Others {
			if other.GroupVersionKind().Group == anywhere.GroupVersion.Group {
				other.SetNamespace(namespace)
			}
		}
		return nil
	})
}

// WithManagementCluster names the cluster that manages this one.
func WithManagementCluster(name string) Filler {
	return onCluster(func(s *anywhere.ClusterSpec) { s.ManagementCluster.Name = name })
}

// WithLicenseToken sets the licence token, which no trace or report shows.
func WithLicenseToken(token string) Filler {
	return onCluster(func(s *anywhere.ClusterSpec) { s.LicenseToken = token })
}

// WithEksaVersion pins the EKS Anywhere release, such as "v0.24.1". The empty string removes the pin.
func WithEksaVersion(version string) Filler {
	return onCluster(func(s *anywhere.ClusterSpec) { s.EksaVersion = orNil(version) })
}

// WithBundlesRef pins the release the older way. The empty name removes the pin.
func WithBundlesRef(name, namespace, apiVersion string) Filler {
	return onCluster(func(s *anywhere.ClusterSpec) {
		s.BundlesRef = nil
		if name != "" {
			s.BundlesRef = &anywhere.BundlesRef{Name: name, Namespace: namespace, APIVersion: apiVersion}
		}
	})
}

// WithPodIamFiller sets the issuer of the tokens with which pods assume IAM roles.
func WithPodIamFiller(issuerURL string) Filler {
	return onCluster(func(s *anywhere.ClusterSpec) {
		s.PodIAMConfig = &anywhere.PodIAMConfig{ServiceAccountIssuer: issuerURL}
	})
}

// WithEtcdEncryptionFiller replaces etcdEncryption with one entry. Bare metal refuses it: see the rule etcd-encryption.
func WithEtcdEncryptionFiller(kms *anywhere.KMS, resources []string) Filler {
	return onCluster(func(s *anywhere.ClusterSpec) {
		s.EtcdEncryption = []anywhere.EtcdEncryption{{Providers: []anywhere.EtcdEncryptionProvider{{KMS: kms}}, Resources: resources}}
	})
}

// WithPackagesDisabled turns curated packages off.
func WithPackagesDisabled() Filler {
	return onCluster(func(s *anywhere.ClusterSpec) { fill.Ensure(&s.Packages).Disable = true })
}

// WithInPlaceUpgradeStrategy has the control plane, and the worker groups there are so far,
// upgraded on the machines they run on.
func WithInPlaceUpgradeStrategy() Filler {
	return onCluster(func(s *anywhere.ClusterSpec) {
		s.ControlPlaneConfiguration.UpgradeRolloutStrategy = &anywhere.ControlPlaneUpgradeRolloutStrategy{Type: anywhere.InPlace}
		for i := range s.WorkerNodeGroupConfigurations {
			s.WorkerNodeGroupConfigurations[i].UpgradeRolloutStrategy = &anywhere.WorkerNodesUpgradeRolloutStrategy{Type: anywhere.InPlace}
		}
	})
}
