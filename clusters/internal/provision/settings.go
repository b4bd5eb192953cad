package provision

import (
	"cmp"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/internal/secret"
)

// Settings returns the data of the ConfigMap <cluster>-settings: what the config says about the whole cluster, and no machine gets.
// There is one YAML document for each topic, under the field names of the config. It holds no secret, and no metadata
// of an object but its name, so it is the same in every namespace.
func Settings(c *clusters.Config) (map[string]string, error) {
	if c.Cluster == nil {
		return nil, errNoCluster
	}
	s := settings{config: c, spec: &c.Cluster.Spec}
	topics := map[string]any{
		"cluster.yaml":    s.cluster(),
		"network.yaml":    s.network(),
		"datacenter.yaml": s.datacenter(),
		"groups.yaml":     s.groups(),
	}
	if len(s.spec.IdentityProviderRefs) > 0 {
		topics["identity.yaml"] = s.identity()
	}
	if s.spec.GitOpsRef != nil {
		topics["gitops.yaml"] = s.gitOps()
	}
	if s.spec.Packages != nil {
		topics["packages.yaml"] = s.packages()
	}
	if err := errors.Join(s.errs...); err != nil {
		return nil, err
	}
	return documents(topics)
}

// settings makes the documents of [Settings], and collects the errors of the blocks that it cannot read.
type settings struct {
	config *clusters.Config
	spec   *anywhere.ClusterSpec
	errs   []error
}

// block returns a copy of an untyped block without its secrets.
func (s *settings) block(name string, raw *runtime.RawExtension) *runtime.RawExtension {
	values, err := decodeMap(raw)
	if err != nil {
		s.errs = append(s.errs, fmt.Errorf("%s of Cluster %s: %w", name, s.config.Cluster.Name, err))
	}
	if values == nil {
		return nil
	}
	data, _ := json.Marshal(hideMap("", values)) // decoded from JSON
	return &runtime.RawExtension{Raw: data}
}

type clusterSettings struct {
	Name string `json:"name"`
	anywhere.ClusterSpec
	Endpoint *anywhere.Endpoint `json:"endpoint,omitempty"`
}

func (s *settings) cluster() clusterSettings {
	spec := anywhere.ClusterSpec{
		KubernetesVersion:  s.spec.KubernetesVersion,
		DatacenterRef:      s.spec.DatacenterRef,
		ManagementCluster:  anywhere.ManagementCluster{Name: s.config.Cluster.ManagedBy()},
		EksaVersion:        s.spec.EksaVersion,
		BundlesRef:         s.spec.BundlesRef,
		MachineHealthCheck: s.block("machineHealthCheck", s.spec.MachineHealthCheck),
	}
	if len(s.spec.EtcdEncryption) > 0 {
		spec.EtcdEncryption = s.spec.EtcdEncryption
	}
	if s.spec.LicenseToken != "" {
		spec.LicenseToken = secret.Mark
	}
	return clusterSettings{Name: s.config.Cluster.Name, ClusterSpec: spec, Endpoint: s.spec.ControlPlaneConfiguration.Endpoint}
}

// networkSettings has the proxy and the mirror too, because the Tinkerbell stack uses them, and Bottlerocket takes only a part of each.
type networkSettings struct {
	anywhere.ClusterNetwork
	Proxy  *anywhere.ProxyConfiguration          `json:"proxyConfiguration,omitempty"`
	Mirror *anywhere.RegistryMirrorConfiguration `json:"registryMirrorConfiguration,omitempty"`
}

func (s *settings) network() networkSettings {
	network := s.spec.ClusterNetwork
	plugin := network.Plugin()
	if plugin.Cilium != nil {
		plugin.Cilium.HelmValues = s.block("helmValues", plugin.Cilium.HelmValues)
	}
	network.CNI, network.CNIConfig, network.Nodes = "", &plugin, &anywhere.Nodes{CIDRMaskSize: new(network.NodeMaskSize())}
	mirror := hideMirror(s.spec.RegistryMirrorConfiguration)
	if mirror != nil {
		mirror.Port = mirror.EffectivePort()
	}
	return networkSettings{ClusterNetwork: network, Proxy: hideProxy(s.spec.ProxyConfiguration), Mirror: mirror}
}

func (s *settings) datacenter() anywhere.TinkerbellDatacenterConfigSpec {
	spec := datacenterOf(s.config).Spec
	spec.OSImageURL, spec.HookImagesURLPath, spec.HookIsoURL = secret.Value("", spec.OSImageURL), secret.Value("", spec.HookImagesURLPath), secret.Value("", spec.HookIsoURL)
	return spec
}

type identitySettings struct {
	Refs   []anywhere.Ref             `json:"identityProviderRefs"`
	AWSIam *anywhere.AWSIamConfigSpec `json:"awsIam,omitempty"`
}

func (s *settings) identity() identitySettings {
	identity := identitySettings{Refs: s.spec.IdentityProviderRefs}
	if config := s.config.AWSIam(); config != nil {
		identity.AWSIam = new(config.Spec)
		identity.AWSIam.Partition = cmp.Or(config.Spec.Partition, "aws")
	}
	return identity
}

type gitOpsSettings struct {
	Ref  *anywhere.Ref            `json:"gitOpsRef"`
	Flux *anywhere.FluxConfigSpec `json:"flux,omitempty"`
}

func (s *settings) gitOps() gitOpsSettings {
	gitOps := gitOpsSettings{Ref: s.spec.GitOpsRef}
	if config := s.config.Flux(); config != nil {
		flux := new(config.EffectiveSpec(s.config.Cluster))
		if flux.Git != nil {
			flux.Git.RepositoryURL = secret.Value("", flux.Git.RepositoryURL)
		}
		gitOps.Flux = flux
	}
	return gitOps
}

func (s *settings) packages() anywhere.PackageConfiguration {
	return anywhere.PackageConfiguration{
		Disable:    s.spec.Packages.Disable,
		Controller: s.block("packages.controller", s.spec.Packages.Controller),
		CronJob:    s.block("packages.cronjob", s.spec.Packages.CronJob),
	}
}
