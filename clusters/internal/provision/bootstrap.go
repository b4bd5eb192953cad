package provision

import (
	"fmt"
	"maps"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/clusters/hardware"
)

const (
	patchesDir  = "/etc/kubernetes/patches"
	cipherSuite = "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256"
	fileOwner   = "root:root"
)

// bootstrap returns the node's bootstrap settings. Its lists are in the order that EKS Anywhere gives them.
func (n node) bootstrap() bootstrap {
	b := bootstrap{
		Format: "cloud-config",
		Users:  []user{{Name: n.user, SSHAuthorizedKeys: []string{n.sshKey}, Sudo: "ALL=(ALL) NOPASSWD:ALL"}},
	}
	if len(n.ntpServers) > 0 {
		b.NTP = &ntp{Enabled: true, Servers: n.ntpServers}
	}
	b.JoinConfiguration.HostSettings = n.hostSettings()
	if n.bottlerocket {
		b.Format = "bottlerocket"
	} else {
		b.PreKubeadmCommands = n.containerdCommands()
	}
	if n.role != hardware.ExternalEtcd {
		n.addKubelet(&b)
	}
	if n.role == hardware.ControlPlane {
		n.addControlPlane(&b)
	}
	if !n.bottlerocket {
		b.Files = append(b.Files, n.containerdFiles()...)
	}
	return b
}

func (n node) hostSettings() HostSettings {
	host := HostSettings{Bottlerocket: n.bottlerocketSettings, CertBundles: n.certBundles}
	if n.bottlerocket && n.proxy != nil {
		host.Proxy = &hostProxy{HTTPSProxy: n.proxy.HTTPSProxy, NoProxy: n.proxy.NoProxy}
	}
	if n.bottlerocket && n.mirror != nil {
		host.RegistryMirror = &hostMirror{Endpoint: registryAPI(mirrored(n.mirror)[releaseRegistry]), CACert: lines(n.mirror.CACertContent)}
	}
	return host
}

// addKubelet sets the kubelet up through a patch of its config file if the role has a kubeletConfiguration,
// and otherwise through its arguments.
func (n node) addKubelet(b *bootstrap) {
	var args []arg
	if n.kubelet != nil {
		config := map[string]any{"tlsCipherSuites": []string{cipherSuite}}
		if n.resolvConf != nil {
			config["resolvConf"] = n.resolvConf.Path
		}
		maps.Copy(config, n.kubelet)
		text, _ := yaml.Marshal(config) // decoded from JSON
		b.JoinConfiguration.Patches.Directory = patchesDir
		b.Files = append(b.Files, file{Path: patchesDir + "/kubeletconfiguration0+strategic.yaml", Owner: fileOwner, Permissions: "0644", Content: string(text)})
	} else {
		args = []arg{{"read-only-port", "0"}, {"anonymous-auth", "false"}}
		if n.resolvConf != nil && n.resolvConf.Path != "" {
			args = append(args, arg{"resolv-conf", n.resolvConf.Path})
		}
		args = append(args, arg{"tls-cipher-suites", cipherSuite})
	}
	if n.labels != "" {
		args = append(args, arg{"node-labels", n.labels})
	}
	b.JoinConfiguration.NodeRegistration = nodeRegistration{KubeletExtraArgs: args, Taints: n.taints}
}

func (n node) containerdCommands() (commands []string) {
	if n.mirror != nil {
		commands = append(commands, "cat "+containerdAppendix+" >> /etc/containerd/config.toml")
	}
	if n.mirror != nil || n.proxy != nil {
		commands = append(commands, "sudo systemctl daemon-reload", "sudo systemctl restart containerd")
	}
	return commands
}

func (n node) containerdFiles() (files []file) {
	if proxy := n.proxy; proxy != nil {
		unit := "[Service]\n"
		for _, variable := range []arg{{"HTTP_PROXY", proxy.HTTPProxy}, {"HTTPS_PROXY", proxy.HTTPSProxy}, {"NO_PROXY", strings.Join(proxy.NoProxy, ",")}} {
			unit += fmt.Sprintf("Environment=\"%s=%s\"\n", variable.Name, variable.Value)
		}
		files = append(files, file{Path: "/etc/systemd/system/containerd.service.d/http-proxy.conf", Owner: fileOwner, Content: unit})
	}
	if n.mirror != nil {
		files = append(files, mirrorFiles(n.mirror)...)
	}
	return files
}
