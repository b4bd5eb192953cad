package desired

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/clusters/internal/provision"
	"github.com/seatrial/seatrial/internal/secret"
)

// host is one entry of the ConfigMap of machines.
type host struct {
	Role              string `json:"role"`
	Group             string `json:"group,omitempty"`
	MachineConfig     string `json:"machineConfig"`
	Address           string `json:"address"`
	Disk              string `json:"disk"`
	KubernetesVersion string `json:"kubernetesVersion,omitempty"`
	Image             string `json:"image,omitempty"`
	OS                string `json:"os,omitempty"`
	BootMode          string `json:"bootMode,omitempty"`
}

// MachineConfigMap returns the name of the ConfigMap that says what a machine of a cluster gets.
// A name that Kubernetes would refuse is cut down, and kept distinct by a digest.
func MachineConfigMap(cluster, hostname string) string {
	name := cluster + "-machine-" + hostname
	if len(name) <= validation.DNS1123SubdomainMaxLength {
		return name
	}
	return fmt.Sprintf("%s-%.4x", strings.TrimRight(name[:validation.DNS1123SubdomainMaxLength-9], ".-"), sha256.Sum256([]byte(hostname)))
}

// OfCluster returns the ConfigMaps of a Cluster: <cluster>-machines, which lists the assigned hosts,
// <cluster>-settings, and then <cluster>-machine-<hostname> for each host.
func OfCluster(cluster *anywhere.Cluster, in Inputs) ([]*unstructured.Unstructured, error) {
	a, err := assignedTo(cluster)
	if err != nil {
		return nil, err
	}
	config, err := configOf(cluster, a, in)
	if err != nil {
		return nil, err
	}
	settings, err := provision.Settings(config)
	if err != nil {
		return nil, err
	}
	objects := make([]*unstructured.Unstructured, 2, 2+len(a.Machines))
	list, waiting := make(map[string]string, len(a.Machines)), sets.New(a.Waiting...)
	profiles := map[[2]string]*provision.Profile{}
	for i := range a.Machines {
		m := &a.Machines[i]
		if list[m.Hostname], err = entryOf(m, config); err != nil {
			return nil, err
		}
		name, role := MachineConfigMap(cluster.Name, m.Hostname), [2]string{m.Role, m.Group}
		if m.Behind || waiting.Has(m.Hostname) {
			if live := in.ConfigMap(name); live != nil {
				objects = append(objects, plainConfigMap(cluster.Namespace, name, live.Data))
				continue
			}
		}
		if profiles[role] == nil {
			if profiles[role], err = provision.ProfileOf(config, m.Role, m.Group); err != nil {
				return nil, err
			}
		}
		files, err := profiles[role].Files(&m.Machine)
		if err != nil {
			return nil, fmt.Errorf("machine %s of Cluster %s: %w", m.Hostname, cluster.Name, err)
		}
		objects = append(objects, plainConfigMap(cluster.Namespace, name, files))
	}
	objects[0] = plainConfigMap(cluster.Namespace, cluster.Name+"-machines", list)
	objects[1] = plainConfigMap(cluster.Namespace, cluster.Name+"-settings", settings)
	return objects, nil
}

func entryOf(m *hardware.Assignment, config *clusters.Config) (string, error) {
	machineConfig := config.MachineConfig(m.MachineConfig)
	if machineConfig == nil {
		return "", missing(anywhere.ClusterKind, config.Cluster.Name, anywhere.TinkerbellMachineConfigKind, m.MachineConfig)
	}
	text, _ := yaml.Marshal(host{ // strings only
		Role: m.Role, Group: m.Group, MachineConfig: m.MachineConfig, Address: m.IPAddress, Disk: m.Disk,
		KubernetesVersion: m.KubernetesVersion, Image: m.OSImageURL,
		OS: string(cmp.Or(machineConfig.Spec.OSFamily, anywhere.Bottlerocket)), BootMode: config.Datacenter.BootMode(),
	})
	return string(text), nil
}

// configOf gathers a Cluster and the documents that it refers to. It leaves out those that do not exist, but for the datacenter.
func configOf(cluster *anywhere.Cluster, a assigned, in Inputs) (*clusters.Config, error) {
	c := &clusters.Config{Cluster: cluster.DeepCopy(), AutoscaledSizes: a.AutoscaledSizes}
	spec := &c.Cluster.Spec
	if a.Licensed {
		spec.LicenseToken = secret.Mark
	}
	datacenters := referredTo(nil, cluster, spec.DatacenterRef.Name, in.Datacenter)
	if len(datacenters) == 0 {
		return nil, missing(anywhere.ClusterKind, cluster.Name, anywhere.TinkerbellDatacenterConfigKind, spec.DatacenterRef.Name)
	}
	c.Datacenter = datacenters[0]

	names, refs := sets.New[string](), []*anywhere.Ref{spec.ControlPlaneConfiguration.MachineGroupRef}
	for _, group := range spec.WorkerNodeGroupConfigurations {
		refs = append(refs, group.MachineGroupRef)
	}
	if etcd := spec.ExternalEtcdConfiguration; etcd != nil {
		refs = append(refs, etcd.MachineGroupRef)
	}
	for _, ref := range refs {
		names.Insert(cmp.Or(ref, &anywhere.Ref{}).Name)
	}
	for i := range a.Machines { // a machine keeps its config until it rolls
		names.Insert(a.Machines[i].MachineConfig)
	}
	for _, name := range sets.List(names) {
		c.MachineConfigs = referredTo(c.MachineConfigs, cluster, name, in.MachineConfig)
	}
	for _, m := range c.MachineConfigs {
		if name := m.Spec.TemplateRef.Name; c.Template(name) == nil {
			c.Templates = referredTo(c.Templates, cluster, name, in.Template)
		}
	}
	for _, ref := range spec.IdentityProviderRefs {
		switch ref.Kind {
		case anywhere.OIDCConfigKind:
			c.OIDCConfigs = referredTo(c.OIDCConfigs, cluster, ref.Name, in.OIDC)
		case anywhere.AWSIamConfigKind:
			c.AWSIamConfigs = referredTo(c.AWSIamConfigs, cluster, ref.Name, in.AWSIam)
		}
	}
	if ref := spec.GitOpsRef; ref != nil && ref.Kind == anywhere.FluxConfigKind {
		c.FluxConfigs = referredTo(nil, cluster, ref.Name, in.Flux)
	}
	return c, nil
}

// referredTo appends the document that a Cluster knows by a name, if there is one, under that name.
func referredTo[T any, P interface {
	*T
	metav1.Object
}](list []P, cluster *anywhere.Cluster, name string, get func(string) P) []P {
	if name == "" {
		return list
	}
	found := get(storedName(cluster, name))
	if found == nil {
		return list
	}
	renamed := P(new(*found))
	renamed.SetName(name)
	return append(list, renamed)
}

func configMap(namespace, name string, data map[string]string) *corev1.ConfigMap {
	return &corev1.ConfigMap{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"},
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
		Data:       data,
	}
}

func plainConfigMap(namespace, name string, data map[string]string) *unstructured.Unstructured {
	return Of(configMap(namespace, name, data))
}

func missing(kind, name, wantedKind, wantedName string) error {
	return fmt.Errorf("%s %s refers to %s %q, which does not exist", kind, name, wantedKind, wantedName)
}
