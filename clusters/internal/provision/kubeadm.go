package provision

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
)

// bootstrap is the part of Cluster API's KubeadmConfigSpec, v1beta2, that depends on a config.
// It and the types below it have the JSON names of the fork that EKS Anywhere ships, which adds Bottlerocket.
type bootstrap struct {
	ClusterConfiguration clusterConfiguration `json:"clusterConfiguration,omitzero"`
	InitConfiguration    nodeConfiguration    `json:"initConfiguration,omitzero"`
	JoinConfiguration    nodeConfiguration    `json:"joinConfiguration,omitzero"`
	Files                []file               `json:"files,omitempty"`
	NTP                  *ntp                 `json:"ntp,omitempty"`
	PreKubeadmCommands   []string             `json:"preKubeadmCommands,omitempty"`
	Users                []user               `json:"users"`
	Format               string               `json:"format"`
}

type clusterConfiguration struct {
	HostSettings
	FeatureGates      map[string]bool `json:"featureGates,omitempty"`
	Etcd              etcd            `json:"etcd,omitzero"`
	APIServer         component       `json:"apiServer,omitzero"`
	ControllerManager component       `json:"controllerManager,omitzero"`
	Scheduler         component       `json:"scheduler,omitzero"`
	CertificatesDir   string          `json:"certificatesDir,omitempty"`
}

// nodeConfiguration is an InitConfiguration or a JoinConfiguration.
type nodeConfiguration struct {
	HostSettings
	Patches          patches          `json:"patches,omitzero"`
	NodeRegistration nodeRegistration `json:"nodeRegistration,omitzero"`
}

// HostSettings is what Bottlerocket takes through its API, where the other systems take files.
// It is exported because the comparison in [Profile.Rolls] cannot read an unexported field.
type HostSettings struct {
	Proxy          *hostProxy            `json:"proxy,omitempty"`
	RegistryMirror *hostMirror           `json:"registryMirror,omitempty"`
	Bottlerocket   *bottlerocketSettings `json:"bottlerocket,omitempty"`
	CertBundles    []anywhere.CertBundle `json:"certBundles,omitempty"`
}

type hostProxy struct {
	HTTPSProxy string   `json:"httpsProxy"`
	NoProxy    []string `json:"noProxy"`
}

type hostMirror struct {
	Endpoint string `json:"endpoint"`
	CACert   string `json:"caCert,omitempty"`
}

type etcd struct {
	External externalEtcd `json:"external"`
}

type externalEtcd struct {
	CAFile   string `json:"caFile"`
	CertFile string `json:"certFile"`
	KeyFile  string `json:"keyFile"`
}

// component is a static pod of the control plane.
type component struct {
	CertSANs     []string `json:"certSANs,omitempty"`
	ExtraArgs    []arg    `json:"extraArgs,omitempty"`
	ExtraEnvs    []arg    `json:"extraEnvs,omitempty"`
	ExtraVolumes []volume `json:"extraVolumes,omitempty"`
}

type arg struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

type volume struct {
	Name      string              `json:"name"`
	HostPath  string              `json:"hostPath"`
	MountPath string              `json:"mountPath"`
	PathType  corev1.HostPathType `json:"pathType,omitempty"`
	ReadOnly  bool                `json:"readOnly"`
}

type patches struct {
	Directory string `json:"directory"`
}

type nodeRegistration struct {
	KubeletExtraArgs []arg `json:"kubeletExtraArgs,omitempty"`
	// Taints left nil mean the usual taint on the control plane. An empty list means none.
	Taints []corev1.Taint `json:"taints,omitzero"`
}

type file struct {
	Path        string     `json:"path"`
	Owner       string     `json:"owner"`
	Permissions string     `json:"permissions,omitempty"`
	Content     string     `json:"content,omitempty"`
	ContentFrom fileSource `json:"contentFrom,omitzero"`
}

type fileSource struct {
	Secret secretKey `json:"secret"`
}

type secretKey struct {
	Name string `json:"name"`
	Key  string `json:"key"`
}

type ntp struct {
	Enabled bool     `json:"enabled"`
	Servers []string `json:"servers"`
}

type user struct {
	Name              string   `json:"name"`
	SSHAuthorizedKeys []string `json:"sshAuthorizedKeys"`
	Sudo              string   `json:"sudo"`
}
