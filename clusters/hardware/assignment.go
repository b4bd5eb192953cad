package hardware

import "maps"

// Owner returns the name of the TinkerbellMachine that has taken the machine, or "" if it is free.
// Tinkerbell records it in a label of the Hardware object.
func (m *Machine) Owner() string { return m.Labels[OwnerLabel] }

// Released returns the machine as it is once its owner has let it go.
func (m *Machine) Released() Machine {
	free := *m
	free.Labels = maps.Clone(m.Labels)
	delete(free.Labels, OwnerLabel)
	delete(free.Labels, OwnerNamespaceLabel)
	return free
}

// Assignment is a machine in its role.
// +kubebuilder:object:generate=true
type Assignment struct {
	// Machine is the machine's row, less its BMC credentials and extra columns.
	Machine `json:",inline"`

	Role          string `json:"role"`
	Group         string `json:"group,omitempty"`
	MachineConfig string `json:"machineConfig,omitempty"`
	Software      `json:",inline"`
	// Behind says that an upgrade changed what the role gets and did not install this machine anew, so it still has what it had.
	Behind bool `json:"behind,omitempty"`
}

// Software is what a machine runs. The machine's group rolls when the version, the release or the revision changes.
type Software struct {
	KubernetesVersion string `json:"kubernetesVersion,omitempty"`
	OSImageURL        string `json:"osImageURL,omitempty"`
	// Release is the EKS Anywhere version or bundle, if the cluster names one.
	Release string `json:"release,omitempty"`
	// Revision is a digest of the role's selector, and of all that the machine got when it was installed.
	// Left empty, it means that the machine was installed from the config that holds the assignment.
	Revision string `json:"revision,omitempty"`
}
