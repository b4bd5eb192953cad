package clusters

import (
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/internal/madeup"
)

// placeholderKey is a well-formed key whose private half was never kept.
const placeholderKey = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAKghirGNHmq9SeAVgCpHIzLTSglHcSSEiKwW2MqTVvj replace-me"

// MadeUp records which values of a Config were made up. They give way to the other clusters of a trial,
// where values from a file or a filler would be refused for a clash.
type MadeUp struct {
	// Endpoint says that nothing has chosen the endpoint since [New] made it up.
	Endpoint bool
	// LabEndpoints are the addresses of a lab that a filler has drawn the endpoint from. Any of them would do.
	LabEndpoints []string
	// Hardware says that a filler has asked for made-up machines, so that they are more than New's default.
	Hardware bool
}

// New returns a small valid cluster: Kubernetes 1.34 on Ubuntu, a control plane of one machine
// (machine config name-cp, type=control-plane), the worker group md-0 of one (machine config name,
// type=worker), and those two machines as its hardware.
//
// All of it is made up, and gives way to files. Loading a Cluster drops the made-up documents, and
// the two machines if they are still all the hardware. Loading a CSV drops the two machines.
func New(name string) *Config {
	machineRef := func(name string) *anywhere.Ref {
		return &anywhere.Ref{Kind: anywhere.TinkerbellMachineConfigKind, Name: name}
	}
	return &Config{
		Cluster: &anywhere.Cluster{
			TypeMeta:   anywhereType(anywhere.ClusterKind),
			ObjectMeta: metav1.ObjectMeta{Name: name},
			Spec: anywhere.ClusterSpec{
				KubernetesVersion: "1.34",
				DatacenterRef:     anywhere.Ref{Kind: anywhere.TinkerbellDatacenterConfigKind, Name: name},
				ManagementCluster: anywhere.ManagementCluster{Name: name},
				ControlPlaneConfiguration: anywhere.ControlPlaneConfiguration{
					Count: 1, Endpoint: &anywhere.Endpoint{Host: madeup.Endpoint}, MachineGroupRef: machineRef(name + "-cp"),
				},
				WorkerNodeGroupConfigurations: []anywhere.WorkerNodeGroupConfiguration{
					{Name: "md-0", Count: new(1), MachineGroupRef: machineRef(name)},
				},
				ClusterNetwork: anywhere.ClusterNetwork{
					Pods:      anywhere.AddressRange{CIDRBlocks: []string{"192.168.0.0/16"}},
					Services:  anywhere.AddressRange{CIDRBlocks: []string{"10.96.0.0/12"}},
					CNIConfig: &anywhere.CNIConfig{Cilium: &anywhere.CiliumConfig{}},
				},
			},
		},
		Datacenter: &anywhere.TinkerbellDatacenterConfig{
			TypeMeta:   anywhereType(anywhere.TinkerbellDatacenterConfigKind),
			ObjectMeta: metav1.ObjectMeta{Name: name},
			Spec: anywhere.TinkerbellDatacenterConfigSpec{
				TinkerbellIP: "10.128.0.11", OSImageURL: "https://images.example.com/ubuntu-kube-1-34.gz",
			},
		},
		MachineConfigs: []*anywhere.TinkerbellMachineConfig{
			newMachineConfig(name+"-cp", hardware.ControlPlane), newMachineConfig(name, hardware.Worker),
		},
		Hardware: madeUpHardware(),
		MadeUp:   MadeUp{Endpoint: true},
		origin:   origin{madeUp: &name, madeUpHardware: true},
	}
}

func anywhereType(kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: anywhere.GroupVersion.String(), Kind: kind}
}

func newMachineConfig(name, label string) *anywhere.TinkerbellMachineConfig {
	return &anywhere.TinkerbellMachineConfig{
		TypeMeta:   anywhereType(anywhere.TinkerbellMachineConfigKind),
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: anywhere.TinkerbellMachineConfigSpec{
			HardwareSelector: anywhere.HardwareSelector{hardware.TypeLabel: label},
			OSFamily:         anywhere.Ubuntu,
			Users:            []anywhere.UserConfiguration{{Name: "ec2-user", SSHAuthorizedKeys: []string{placeholderKey}}},
		},
	}
}

func madeUpHardware() []hardware.Machine {
	machines := madeup.Machines(nil, hardware.ControlPlane, 1)
	return append(machines, madeup.Machines(machines, hardware.Worker, 1)...)
}

// dropMadeUpCluster makes way for a Cluster from a file, so that nothing from New hides its mistakes.
func (c *Config) dropMadeUpCluster() {
	if c.origin.madeUp == nil {
		return
	}
	name := *c.origin.madeUp
	c.origin.madeUp, c.MadeUp.Endpoint, c.MadeUp.LabEndpoints = nil, false, nil
	if c.origin.document(datacenters, "") == nil {
		c.Datacenter = nil
	}
	c.MachineConfigs = slices.DeleteFunc(c.MachineConfigs, func(m *anywhere.TinkerbellMachineConfig) bool {
		return (m.Name == name || m.Name == name+"-cp") && c.origin.document(machineConfigs, m.Name) == nil
	})
	if c.origin.madeUpHardware && reflect.DeepEqual(c.Hardware, madeUpHardware()) {
		c.Hardware, c.origin.madeUpHardware = nil, false
	}
}

func (c *Config) dropMadeUpHardware() {
	if !c.origin.madeUpHardware {
		return
	}
	c.origin.madeUpHardware = false
	for _, madeUp := range madeUpHardware() {
		c.Hardware = slices.DeleteFunc(c.Hardware, func(m hardware.Machine) bool {
			return m.Hostname == madeUp.Hostname && m.MACAddress == madeUp.MACAddress
		})
	}
}
