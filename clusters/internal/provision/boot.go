package provision

import "github.com/seatrial/seatrial/clusters/api/anywhere"

// boot says how a machine gets into HookOS, the installer that runs its workflow.
type boot struct {
	bootOptions
	// These say where the Tinkerbell stack finds HookOS. They are empty for the one of the release,
	// and they do not matter to a machine that is installed already.
	HookImagesURLPath string `json:"hookImagesURLPath,omitempty"`
	HookIsoURL        string `json:"hookIsoURL,omitempty"`
	// BMCConsumerURL is the only field that comes from the machine and not from its role.
	BMCConsumerURL string `json:"bmcConsumerURL,omitempty"`
}

// bootOptions is the field of that name in a TinkerbellMachineTemplate.
type bootOptions struct {
	BootMode string `json:"bootMode"`
	// ISOURL is what the BMC mounts: the Tinkerbell stack's copy of the ISO.
	ISOURL string `json:"isoURL,omitempty"`
}

func bootOf(datacenter *anywhere.TinkerbellDatacenterConfig) boot {
	b := boot{bootOptions: bootOptions{BootMode: datacenter.BootMode()}}
	if spec := &datacenter.Spec; spec.IsoBoot {
		b.ISOURL, b.HookIsoURL = "http://"+spec.TinkerbellIP+":7171/iso/hook.iso", spec.HookIsoURL
	} else {
		b.HookImagesURLPath = spec.HookImagesURLPath
	}
	return b
}
