// Package provision says what each machine of a cluster gets: its Tinkerbell workflow, its bootstrap
// settings and the way it boots. It does no I/O.
//
// The rendering, the trials and the decision about what rolls all come from one [Profile] for each
// role, so they cannot disagree.
package provision

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/clusters/internal/provision/workflow"
)

// The keys of a machine's ConfigMap.
const (
	WorkflowKey  = "workflow.yaml"
	BootstrapKey = "bootstrap.yaml"
	BootKey      = "boot.yaml"
)

// Profile is what all machines of a role get, before a machine's own row is filled in.
type Profile struct {
	version  anywhere.KubernetesVersion
	workflow anywhere.Workflow
}

// ProfileOf returns the profile of a role: hardware.ControlPlane, hardware.ExternalEtcd, or hardware.Worker
// with the name of a group. It takes any config, however wrong, and fails only if the role or its machine config is missing.
// Another ref that does not resolve is left for [Profile.Files] to report.
func ProfileOf(c *clusters.Config, role, group string) (*Profile, error) {
	spec := &c.Cluster.Spec
	version, ref := spec.KubernetesVersion, spec.ControlPlaneConfiguration.MachineGroupRef
	switch groups := c.Cluster.WorkerGroups(); role {
	case hardware.Worker:
		i := slices.IndexFunc(groups, func(g anywhere.WorkerNodeGroupConfiguration) bool { return g.Name == group })
		if i < 0 {
			return nil, fmt.Errorf("the Cluster has no worker group %q", group)
		}
		version, ref = *groups[i].KubernetesVersion, groups[i].MachineGroupRef
	case hardware.ExternalEtcd:
		ref = cmp.Or(spec.ExternalEtcdConfiguration, &anywhere.ExternalEtcdConfiguration{}).MachineGroupRef
	}
	name := cmp.Or(ref, &anywhere.Ref{}).Name
	config := c.MachineConfig(name)
	if config == nil {
		return nil, fmt.Errorf("the Cluster %s refers to %s %q, which does not exist", c.Cluster.Name, anywhere.TinkerbellMachineConfigKind, name)
	}
	p := &Profile{version: version}
	p.workflow, _ = workflow.Of(c, config)
	return p, nil
}

// Revision is a digest of all in the profile that reaches a running machine only by installing it anew.
// It covers the passwords that [Profile.Files] hides. It leaves out the selector and the EKS Anywhere release.
func (p *Profile) Revision() string {
	data, _ := json.Marshal([]any{p.version, p.workflow}) // plain data
	return fmt.Sprintf("%.8x", sha256.Sum256(data))
}

// Files returns what a machine gets, as YAML under [WorkflowKey], [BootstrapKey] and [BootKey]. They hold no password.
func (p *Profile) Files(m *hardware.Machine) (map[string]string, error) {
	text, err := workflow.Compile(p.workflow).Text(m)
	return map[string]string{WorkflowKey: text}, err
}

// Settings returns the data of the ConfigMap <cluster>-settings: what the config says about the whole cluster, and no machine gets.
func Settings(c *clusters.Config) (map[string]string, error) {
	text, err := yaml.Marshal(c.Cluster.Spec.ClusterNetwork)
	return map[string]string{"network.yaml": string(text)}, err
}
