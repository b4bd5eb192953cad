package provision

import (
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/internal/secret"
)

// groupsSettings says how many machines each role takes, how they are chosen and how they are replaced.
type groupsSettings struct {
	ControlPlane groupSettings[anywhere.ControlPlaneUpgradeRolloutStrategy]  `json:"controlPlaneConfiguration"`
	Workers      []groupSettings[anywhere.WorkerNodesUpgradeRolloutStrategy] `json:"workerNodeGroupConfigurations,omitempty"`
	ExternalEtcd *groupSettings[struct{}]                                    `json:"externalEtcdConfiguration,omitempty"`
}

type groupSettings[Strategy any] struct {
	Name                       string                             `json:"name,omitempty"`
	Count                      int                                `json:"count"`
	AutoScaling                *anywhere.AutoScalingConfiguration `json:"autoscalingConfiguration,omitempty"`
	KubernetesVersion          anywhere.KubernetesVersion         `json:"kubernetesVersion,omitempty"`
	UpgradeRolloutStrategy     *Strategy                          `json:"upgradeRolloutStrategy,omitempty"`
	MachineHealthCheck         *runtime.RawExtension              `json:"machineHealthCheck,omitempty"`
	FailureDomains             []string                           `json:"failureDomains,omitempty"`
	SkipLoadBalancerDeployment bool                               `json:"skipLoadBalancerDeployment,omitempty"`
	machineSettings
}

// machineSettings is what a role takes from its machine config.
type machineSettings struct {
	MachineGroupRef  *anywhere.Ref              `json:"machineGroupRef,omitempty"`
	HardwareSelector anywhere.HardwareSelector  `json:"hardwareSelector,omitempty"`
	HardwareAffinity *anywhere.HardwareAffinity `json:"hardwareAffinity,omitempty"`
	OSFamily         anywhere.OSFamily          `json:"osFamily,omitempty"`
	OSImageURL       string                     `json:"osImageURL,omitempty"`
	TemplateRef      anywhere.Ref               `json:"templateRef,omitzero"`
}

func (s *settings) groups() (groups groupsSettings) {
	cp := &s.spec.ControlPlaneConfiguration
	groups.ControlPlane = groupSettings[anywhere.ControlPlaneUpgradeRolloutStrategy]{
		Count:                      cp.Count,
		KubernetesVersion:          s.spec.KubernetesVersion,
		UpgradeRolloutStrategy:     new(cp.Strategy()),
		MachineHealthCheck:         s.block("controlPlaneConfiguration.machineHealthCheck", cp.MachineHealthCheck),
		SkipLoadBalancerDeployment: cp.SkipLoadBalancerDeployment,
		machineSettings:            s.machines(cp.MachineGroupRef),
	}
	for _, g := range s.config.Cluster.WorkerGroups() {
		groups.Workers = append(groups.Workers, groupSettings[anywhere.WorkerNodesUpgradeRolloutStrategy]{
			Name:                   g.Name,
			Count:                  *g.Count,
			AutoScaling:            g.AutoScalingConfiguration,
			KubernetesVersion:      *g.KubernetesVersion,
			UpgradeRolloutStrategy: g.UpgradeRolloutStrategy,
			MachineHealthCheck:     s.block("workerNodeGroupConfigurations["+g.Name+"].machineHealthCheck", g.MachineHealthCheck),
			FailureDomains:         g.FailureDomains,
			machineSettings:        s.machines(g.MachineGroupRef),
		})
	}
	if external := s.spec.ExternalEtcdConfiguration; external != nil {
		groups.ExternalEtcd = &groupSettings[struct{}]{Count: external.Count, machineSettings: s.machines(external.MachineGroupRef)}
	}
	return groups
}

func (s *settings) machines(ref *anywhere.Ref) machineSettings {
	machines := machineSettings{MachineGroupRef: ref}
	if ref == nil {
		return machines
	}
	if config := s.config.MachineConfig(ref.Name); config != nil {
		spec := &config.Spec
		machines.HardwareSelector, machines.HardwareAffinity, machines.TemplateRef = spec.HardwareSelector, spec.HardwareAffinity, spec.TemplateRef
		machines.OSFamily, machines.OSImageURL = osFamilyOf(config), secret.Value("", spec.OSImageURL)
	}
	return machines
}
