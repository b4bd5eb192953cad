package check

import (
	"encoding/json"
	"net"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/internal/provision"
)

const bottlerocketField = "bottlerocketConfiguration"

// bottlerocketSettings is the content of a bottlerocketConfiguration.
type bottlerocketSettings struct {
	Kubernetes bottlerocketKubernetes `json:"kubernetes"`
	Kernel     struct {
		SysctlSettings map[string]string `json:"sysctlSettings"`
	} `json:"kernel"`
	Boot struct {
		BootKernelParameters map[string][]string `json:"bootKernelParameters"`
	} `json:"boot"`
}

// bottlerocketKubernetes is the kubelet's settings that Bottlerocket takes. But for clusterDNSIPs,
// each has the name that it has in a KubeletConfiguration.
type bottlerocketKubernetes provision.BottlerocketKubernetes

func bottlerocketConfiguration(p *pass, m *machine) {
	config, parent := m.Spec.HostOSConfiguration, m.path+".hostOSConfiguration"
	if config == nil || m.Spec.OSFamily != anywhere.Bottlerocket {
		return
	}
	settings, whole := readBlock[bottlerocketSettings](p, parent, bottlerocketField, rawJSON(config.BottlerocketConfiguration), p.warn)
	path := parent + "." + bottlerocketField
	if _, found := settings.Kernel.SysctlSettings[""]; found {
		p.report(path+".kernel.sysctlSettings", "sysctlSettings has an empty key").fix = "Name the sysctl, or remove the entry."
	}
	if _, found := settings.Boot.BootKernelParameters[""]; found {
		p.report(path+".boot.bootKernelParameters", "bootKernelParameters has an empty key").fix = "Name the parameter, or remove the entry."
	}
	settings.Kubernetes.check(p, path, whole)
}

func (b bottlerocketKubernetes) check(p *pass, parent string, whole bool) {
	k := kubeletSettings{parent: parent, name: "kubernetes", report: p.warn, flawed: map[string]bool{}}
	refuse := func(field, format string, args ...any) *note {
		k.flawed[k.name+"."+field] = true
		return p.report(parent+"."+k.name+"."+field, format, args...)
	}
	for i, name := range b.AllowedUnsafeSysctls {
		if name == "" {
			refuse(index("allowedUnsafeSysctls", i), "entry %d of allowedUnsafeSysctls is empty", i+1).fix = "Remove it."
		}
	}
	for i, ip := range b.ClusterDNSIPs {
		if net.ParseIP(ip) == nil {
			refuse(index("clusterDNSIPs", i), "clusterDNSIPs holds %q, which is not an IP address", ip).fix = "Give the address of the DNS service."
		}
	}
	if b.MaxPods < 0 {
		refuse("maxPods", "maxPods is %d", b.MaxPods).fix = "Use 0 or more."
	}

	// Bottlerocket translates the settings and has defaults of its own, such as reserved CPU. So what the
	// kubelet would refuse is a warning, and no field is compared with another.
	if data, err := json.Marshal(b); whole && err == nil && json.Unmarshal(data, &k.KubeletConfiguration) == nil {
		k.checkEach()
	}
}
