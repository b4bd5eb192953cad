package fillers

import (
	"errors"
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/fillers/fill"
)

func onMachineConfig(find func(*clusters.Config) (*machineConfig, error), fs ...MachineFiller) Filler {
	return fill.Each(func(c *clusters.Config) ([]*machineConfig, error) {
		if c.Cluster == nil {
			return nil, errNoCluster
		}
		config, err := find(c)
		return []*machineConfig{config}, err
	}, fs...)
}

// WithMachineConfig applies fillers to the machine config of that name, which must exist.
func WithMachineConfig(name string, fs ...MachineFiller) Filler {
	return onMachineConfig(func(c *clusters.Config) (*machineConfig, error) { return namedConfig(c, name) }, fs...)
}

// WithControlPlaneMachineConfig applies fillers to the machine config that the control plane uses.
func WithControlPlaneMachineConfig(fs ...MachineFiller) Filler {
	return onMachineConfig(controlPlane.config, fs...)
}

// WithWorkerMachineConfig applies fillers to the machine config that a worker group uses, and so
// to any other group that shares it.
func WithWorkerMachineConfig(group string, fs ...MachineFiller) Filler {
	return onMachineConfig(func(c *clusters.Config) (*machineConfig, error) {
		i, err := groupIndex(c, group)
		if err != nil {
			return nil, err
		}
		if ref := c.Cluster.Spec.WorkerNodeGroupConfigurations[i].MachineGroupRef; ref != nil {
			return namedConfig(c, ref.Name)
		}
		return workers.config(c)
	}, fs...)
}

// WithAllMachineConfigs applies fillers to every machine config there is so far.
func WithAllMachineConfigs(fs ...MachineFiller) Filler {
	return fill.Each(func(c *clusters.Config) ([]*machineConfig, error) {
		if len(c.MachineConfigs) == 0 {
			return nil, errors.New("the config has no machine configs")
		}
		return c.MachineConfigs, nil
	}, fs...)
}

// WithCustomTinkerbellMachineConfig applies fillers to the machine config of that name, adding it
// if there is none. A new one selects type=name, and has the namespace, OS and users of the control plane's.
func WithCustomTinkerbellMachineConfig(name string, fs ...MachineFiller) Filler {
	return onMachineConfig(func(c *clusters.Config) (*machineConfig, error) {
		if name == "" {
			return nil, errors.New("a machine config needs a name")
		}
		return ensureConfig(c, name, name), nil
	}, fs...)
}

// RemoveTinkerbellWorkerMachineConfig drops the workers' machine config, and the groups that use it.
func RemoveTinkerbellWorkerMachineConfig() Filler {
	return onConfig(func(c *clusters.Config) error {
		config, err := ownWorkerConfig(c)
		if err != nil {
			return err
		}
		c.MachineConfigs = slices.DeleteFunc(c.MachineConfigs, func(m *machineConfig) bool { return m == config })
		removeGroups(c, func(g workerGroup) bool { return g.MachineGroupRef != nil && g.MachineGroupRef.Name == config.Name })
		return nil
	})
}

// ownWorkerConfig is for changes that would be wrong for any other role.
func ownWorkerConfig(c *clusters.Config) (*machineConfig, error) {
	name := workers.configName(c)
	if name == controlPlane.configName(c) || name == externalEtcd.configName(c) {
		return nil, fmt.Errorf("the workers share the machine config %q with the control plane or etcd; give them their own first", name)
	}
	return namedConfig(c, name)
}

// WithHardwareSelectorLabels has the control plane select type=control-plane and the first worker
// group, if there is one, type=worker.
func WithHardwareSelectorLabels() Filler {
	return onConfig(func(c *clusters.Config) error {
		config, err := controlPlane.config(c)
		if err != nil {
			return err
		}
		selectBy(config, hardware.TypeLabel, controlPlane.label)
		if len(c.Cluster.Spec.WorkerNodeGroupConfigurations) == 0 {
			return nil
		}
		if config, err = ownWorkerConfig(c); err == nil {
			selectBy(config, hardware.TypeLabel, workers.label)
		}
		return err
	})
}

// WithTinkerbellCPMachineConfigOSImageURL gives the control plane an image and OS of its own.
// An image on the datacenter moves to the other machine configs, as it may not be in both places.
func WithTinkerbellCPMachineConfigOSImageURL(url string, family anywhere.OSFamily) Filler {
	return imageFor(controlPlane, url, family)
}

// WithTinkerbellWorkerMachineConfigOSImageURL is [WithTinkerbellCPMachineConfigOSImageURL] for the first worker group.
func WithTinkerbellWorkerMachineConfigOSImageURL(url string, family anywhere.OSFamily) Filler {
	return imageFor(workers, url, family)
}

func imageFor(r role, url string, family anywhere.OSFamily) Filler {
	return onConfig(func(c *clusters.Config) error {
		config, err := r.config(c)
		if err == nil {
			splitImage(c)
			config.Spec.OSImageURL, config.Spec.OSFamily = url, family
		}
		return err
	})
}

// WithOsFamilyForAllTinkerbellMachines sets the OS of every machine config. One added later inherits it.
func WithOsFamilyForAllTinkerbellMachines(family anywhere.OSFamily) Filler {
	return WithAllMachineConfigs(WithOsFamilyForTinkerbellMachineConfig(family))
}

// WithSSHAuthorizedKeyForAllTinkerbellMachines sets the key of every machine config. One added later inherits it.
func WithSSHAuthorizedKeyForAllTinkerbellMachines(key string) Filler {
	return WithAllMachineConfigs(WithSSHAuthorizedKeyForTinkerbellMachineConfig(key))
}

// WithTinkerbellTemplateConfig adds a template, or replaces the one of the same name.
// [WithTemplateRef] has a machine config use it.
func WithTinkerbellTemplateConfig(template *anywhere.TinkerbellTemplateConfig) Filler {
	template = template.DeepCopy()
	return fill.Func(func(c *clusters.Config) error {
		if template == nil || template.Name == "" {
			return errors.New("the template is nil or has no name")
		}
		added := template.DeepCopy()
		added.SetGroupVersionKind(anywhere.GroupVersion.WithKind(anywhere.TinkerbellTemplateConfigKind))
		if existing := c.Template(added.Name); existing != nil {
			*existing = *added
		} else {
			c.Templates = append(c.Templates, added)
		}
		return nil
	})
}
