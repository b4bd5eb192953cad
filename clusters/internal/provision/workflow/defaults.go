package workflow

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
)

// Of returns the unexpanded workflow of a machine config: the template that it refers to, or else the default one.
// A ref to a template that does not exist is an error.
func Of(c *clusters.Config, config *anywhere.TinkerbellMachineConfig) (anywhere.Workflow, error) {
	name := config.Spec.TemplateRef.Name
	if name == "" {
		return defaultWorkflow(c, &config.Spec), nil
	}
	if template := c.Template(name); template != nil {
		return template.Spec.Template, nil
	}
	return anywhere.Workflow{}, fmt.Errorf("%s %s refers to %s %q, which does not exist", anywhere.TinkerbellMachineConfigKind, config.Name, anywhere.TinkerbellTemplateConfigKind, name)
}

const (
	embedded = "127.0.0.1/embedded/" // the images that the installer brings with it
	// releaseImage stands for the URL that EKS Anywhere takes from its release bundle.
	releaseImage = "[the Bottlerocket image of the release]"
)

type environment = map[string]string

// inputs is all the text that a config puts into a default workflow.
type inputs struct {
	name, image string
	stack       []string
	proxy       environment
}

func inputsOf(c *clusters.Config, machine *anywhere.TinkerbellMachineConfigSpec) inputs {
	cluster := cmp.Or(c.Cluster, &anywhere.Cluster{})
	datacenter := &cmp.Or(c.Datacenter, &anywhere.TinkerbellDatacenterConfig{}).Spec
	// EKS Anywhere names the provisioning stack twice. While it creates a management cluster, the
	// first is the address of the admin machine, which is not in the config.
	stack := []string{datacenter.TinkerbellIP, datacenter.TinkerbellIP}
	return inputs{cluster.Name, cmp.Or(machine.OSImageURL, datacenter.OSImageURL), stack, proxyVariables(&cluster.Spec, stack)}
}

func defaultWorkflow(c *clusters.Config, machine *anywhere.TinkerbellMachineConfigSpec) anywhere.Workflow {
	in := inputsOf(c, machine)
	metadata := func(quote string) string {
		var urls []string
		for _, address := range in.stack {
			urls = append(urls, quote+"http://"+address+":7172"+quote)
		}
		return strings.Join(urls, ",")
	}

	var writes []anywhere.Action
	switch machine.OSFamily {
	case anywhere.Bottlerocket:
		in.image = cmp.Or(in.image, releaseImage)
		writes = onPartition(12,
			file{action: "write Bottlerocket bootconfig", path: "/bootconfig.data", mode: "0644", dirMode: "0700", pid: "host", from: environment{"BOOTCONFIG_CONTENTS": "kernel {}"}},
			file{action: "write Bottlerocket user data", path: "/user-data.toml", mode: "0644", dirMode: "0700", pid: "host", from: environment{"HEGEL_URLS": metadata("")}},
			file{action: "write netplan config", path: "/net.toml", mode: "0644", dirMode: "0755", pid: "host", from: environment{"STATIC_BOTTLEROCKET": "true", "IFNAME": "eno1"}})
	case anywhere.RedHat:
		network := file{action: "write network manager config", path: "/etc/NetworkManager/system-connections/static-connection.nmconnection", mode: "0600", dirMode: "0755", pid: "host", from: contents(networkManagerFile)}
		writes = onPartition(1, append([]file{network}, cloudInit(metadata("'"))...)...)
	default:
		network := file{action: "write netplan config", path: "/etc/netplan/config.yaml", mode: "0644", dirMode: "0755", pid: "host", from: contents(netplanFile)}
		writes = onPartition(2, append([]file{network}, cloudInit(metadata(""))...)...)
	}

	stream := anywhere.Action{
		Name: "stream image to disk", Image: embedded + Image2Disk, Timeout: 600,
		Environment: environment{"IMG_URL": in.image, "DEST_DISK": "{{ index .Hardware.Disks 0 }}", "COMPRESSED": "true"},
	}
	maps.Copy(stream.Environment, in.proxy)
	reboot := anywhere.Action{Name: "reboot", Image: embedded + Reboot, Timeout: 90, PID: "host", Volumes: []string{WorkerVolume}}
	return anywhere.Workflow{Version: "0.1", Name: in.name, GlobalTimeout: 6000, Tasks: []anywhere.Task{{
		Name: in.name, Worker: "{{.device_1}}",
		Volumes: []string{"/dev:/dev", "/dev/console:/dev/console", "/lib/firmware:/lib/firmware:ro"},
		Actions: slices.Concat([]anywhere.Action{stream}, writes, []anywhere.Action{reboot}),
	}}}
}

func proxyVariables(spec *anywhere.ClusterSpec, stack []string) environment {
	proxy := spec.ProxyConfiguration
	if proxy == nil {
		return nil
	}
	direct := slices.Concat(proxy.NoProxy, spec.ClusterNetwork.Pods.CIDRBlocks, spec.ClusterNetwork.Services.CIDRBlocks)
	if endpoint := spec.ControlPlaneConfiguration.Endpoint; endpoint != nil && endpoint.Host != "" {
		direct = append(direct, endpoint.Host)
	}
	return environment{"HTTP_PROXY": proxy.HTTPProxy, "HTTPS_PROXY": proxy.HTTPSProxy, "NO_PROXY": strings.Join(append(direct, stack...), ",")}
}

// file is what a writefile action writes.
type file struct {
	action, path, mode, dirMode, pid string
	from                             environment // the variables that give the content
}

func contents(text string) environment { return environment{"CONTENTS": text} }

// onPartition returns the actions that write the files to a partition of the first disk.
func onPartition(partition int, files ...file) []anywhere.Action {
	var actions []anywhere.Action
	for _, f := range files {
		env := environment{
			"DEST_DISK": fmt.Sprintf("{{ formatPartition (index .Hardware.Disks 0) %d }}", partition), "FS_TYPE": "ext4",
			"DEST_PATH": f.path, "UID": "0", "GID": "0", "MODE": f.mode, "DIRMODE": f.dirMode,
		}
		maps.Copy(env, f.from)
		actions = append(actions, anywhere.Action{Name: f.action, Image: embedded + WriteFile, Timeout: 90, PID: f.pid, Environment: env})
	}
	return actions
}

// cloudInit returns the files that have cloud-init leave the network alone, and ask Tinkerbell for the machine's metadata.
func cloudInit(metadataURLs string) []file {
	private := func(action, path, text string) file {
		return file{action: action, path: path, mode: "0600", dirMode: "0700", from: contents(text)}
	}
	datasource := lines(
		nest(2, "datasource:", nest(2, "Ec2:", "metadata_urls: ["+metadataURLs+"]", "strict_id: false")),
		"manage_etc_hosts: localhost",
		nest(2, "warnings:", "dsid_missing_source: off"))
	return []file{
		private("disable cloud-init network capabilities", "/etc/cloud/cloud.cfg.d/99-disable-network-config.cfg", "network: {config: disabled}"),
		private("add cloud-init config", "/etc/cloud/cloud.cfg.d/10_tinkerbell.cfg", datasource+"\n"),
		private("add cloud-init ds config", "/etc/cloud/ds-identify.cfg", "datasource: Ec2\n"),
	}
}
