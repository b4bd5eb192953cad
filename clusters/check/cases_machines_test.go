package check_test

import (
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/fillers/fill"
)

type machineSpec = anywhere.TinkerbellMachineConfigSpec

const (
	otherKey    = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
	certificate = `-----BEGIN CERTIFICATE-----
MIIBMDCB46ADAgECAhQRlo+QJWXm9If8D8j4s6EH7nft6zAFBgMrZXAwDTELMAkG
A1UEAwwCY2EwIBcNMjYxMjI5MjAwNzI3WhgPMjEyNjEyMDUyMDA3MjdaMA0xCzAJ
BgNVBAMMAmNhMCowBQYDK2VwAyEAkAHaQsCH7N/3X6vZrV6f9JB26rmFnmXFpi+z
LiPRF3KjUzBRMB0GA1UdDgQWBBQZ9qXOkezGiFzU8CIDMGdi+AA4rjAfBgNVHSME
GDAWgBQZ9qXOkezGiFzU8CIDMGdi+AA4rjAPBgNVHRMBAf8EBTADAQH/MAUGAytl
cANBAHF/z3Oig8aewsjuJZq6FLQ1fgdCDAcjjAq2gHj4XkT7aET+2je3/2TFUXbA
SssIDWrm4FDw64/g3RJ48OL/eQI=
-----END CERTIFICATE-----
`
)

var (
	noUsers = workerConfig(func(m *machineSpec) { m.Users = nil })
	noImage = fillers.WithTinkerbellOSImageURL("")
)

func workers(fs ...fillers.MachineFiller) fillers.Filler {
	return fillers.WithWorkerMachineConfig("md-0", fs...)
}

func workerOS(family anywhere.OSFamily) fillers.Filler {
	return workers(fillers.WithOsFamilyForTinkerbellMachineConfig(family))
}

func ntp(servers ...string) fillers.Filler {
	return workerConfig(func(m *machineSpec) {
		m.HostOSConfiguration = &anywhere.HostOSConfiguration{NTPConfiguration: &anywhere.NTPConfiguration{Servers: servers}}
	})
}

func bundle(name, data string) fillers.Filler {
	return workerConfig(func(m *machineSpec) {
		m.HostOSConfiguration = &anywhere.HostOSConfiguration{CertBundles: []anywhere.CertBundle{{Name: name, Data: data}}}
	})
}

var machineCases = []ruleCase{
	trips("mc-selection", "neither", workerConfig(func(m *machineSpec) { m.HardwareSelector = nil })),
	trips("mc-selection", "both", workers(fillers.WithHardwareAffinity("a")), workerConfig(func(m *machineSpec) { m.HardwareSelector = map[string]string{"a": "b"} })),
	holds("mc-selection", workers(fillers.WithHardwareAffinity("type=worker"))),
	holds("mc-selection", fillers.WithCustomTinkerbellMachineConfig("unused", fillers.WithHardwareAffinity())),
	trips("mc-selector-size", "2 labels", workerConfig(func(m *machineSpec) { m.HardwareSelector["rack"] = "a" }), fillers.WithWorkerHardware(1)),
	holds("mc-selector-size", workers(fillers.WithHardwareAffinity("type=worker,rack=a")), fillers.WithWorkerHardware(1)),
	trips("mc-affinity", "no required term", workers(fillers.WithHardwareAffinity())),
	trips("mc-affinity", "weight 0", workers(fillers.WithPreferredHardware(0, "ssd"))),
	trips("mc-affinity", "weight 101", workers(fillers.WithPreferredHardware(101, "ssd"))),
	trips("mc-affinity", "can't be empty", workers(fillers.WithHardwareAffinity("ssd"))).inYAML("Exists", "In"),
	trips("mc-affinity", "must be empty", workers(fillers.WithHardwareAffinity("a!=b"))).inYAML("NotIn", "Exists"),
	trips("mc-affinity", "operator", workers(fillers.WithPreferredHardware(1, "a!=b"))).inYAML("NotIn", "Gt"),
	holds("mc-affinity", workers(fillers.WithHardwareAffinity("type in (worker,gpu),!broken"), fillers.WithPreferredHardware(100, "ssd"))),
	trips("mc-os-family", "no osFamily", workerOS("")),
	trips("mc-os-family", `"Ubuntu"`, workerOS("Ubuntu")),
	holds("mc-os-family", fillers.WithOsFamilyForAllTinkerbellMachines(anywhere.RedHat)),
	trips("os-mixed", "runs redhat", workerOS(anywhere.RedHat)),
	holds("os-mixed", fillers.WithOsFamilyForAllTinkerbellMachines(anywhere.RedHat), fillers.WithCustomTinkerbellMachineConfig("gpu"),
		fillers.WithWorkerNodeGroup("gpu"), fillers.WithCustomLabelHardware(1, "gpu")),
	trips("os-bottlerocket", "with 1.29", bottlerocket, version("1.29")),
	holds("os-bottlerocket", bottlerocket),
	trips("mc-users", "no user", noUsers),
	holds("mc-users", noUsers, fillers.WithSSHAuthorizedKeyForAllTinkerbellMachines(otherKey)),
	trips("mc-ssh-key", "OpenSSH", fillers.WithSSHAuthorizedKeyForAllTinkerbellMachines("ssh-rsa AAAA...")),
	holds("mc-ssh-key", workerConfig(func(m *machineSpec) { m.Users[0].SSHAuthorizedKeys = []string{otherKey + " me\n", "ignored"} })),
	trips("mc-host-os", "no servers", ntp()),
	trips("mc-host-os", "time server", ntp("time server")),
	trips("mc-host-os", "Bottlerocket only", bundle("ca", certificate)),
	trips("mc-host-os", "Bottlerocket only").inYAML("osFamily: ubuntu", "osFamily: ubuntu\n  hostOSConfiguration: {bottlerocketConfiguration: {}}"),
	trips("mc-host-os", "no name", bottlerocket, bundle("", certificate)),
	trips("mc-host-os", "PEM", bottlerocket, bundle("ca", "AAAA")),
	holds("mc-host-os", bottlerocket, bundle("ca", certificate)),
	holds("mc-host-os", ntp("time.example.com", "10.0.0.1", "fd00::a")),

	trips("image-both", "so has the datacenter", workers(fillers.WithMachineOSImageURL(image("1.34")))),
	holds("image-both", fillers.WithTinkerbellCPMachineConfigOSImageURL(image("1-34"), anywhere.Ubuntu)),
	trips("image-missing", "no osImageURL is given", noImage),
	trips("image-missing", `"prod-cp" has no`, noImage, workers(fillers.WithMachineOSImageURL(image("1.34")))),
	holds("image-missing", bottlerocket, noImage),
	trips("image-version", "Kubernetes 1.35", fillers.WithKubernetesVersion("1.35")),
	trips("image-version", "Kubernetes 1.33", fillers.WithWorkerKubernetesVersion("md-0", "1.33")),
	trips("image-version", "/ubuntu.gz", fillers.WithTinkerbellOSImageURL("http://10.1.34.7/ubuntu.gz")).mildly(),
	trips("image-version", "20251130", fillers.WithKubernetesVersion("1.30"), fillers.WithTinkerbellOSImageURL(image("1.29-20251130"))),
	holds("image-version", fillers.WithTinkerbellOSImageURL(image("2204-v1_34.2"))),
	holds("image-version", fillers.WithTinkerbellOSImageURL("http://a/kube134/ubuntu.gz")),
	holds("image-version", fillers.WithTinkerbellOSImageURL("https://ubuntu-1-34.gz")),
}

// racks has md-0 take one of the two workers from rack a or b, and the group second one from rack a.
var racks = fill.Chain(
	fillers.WithHardwareLabel("worker-1", "rack", "a"), fillers.WithHardwareLabel("worker-2", "rack", "b"),
	workers(fillers.WithHardwareAffinity("rack=a", "rack=b")),
	fillers.WithCustomTinkerbellMachineConfig("second", fillers.WithHardwareAffinity("rack in (a,c)")), fillers.WithWorkerNodeGroup("second"),
)

var hardwareCases = []ruleCase{
	trips("hw-count", "needs 3 machines with type=worker, and the inventory has 2", fillers.WithWorkerNodeCount(3)),
	trips("hw-count", "competes with worker group md-0", fillers.WithWorkerNodeGroup("b", fillers.WithCount(2))),
	trips("hw-count", "competes with", racks, fillers.WithWorkerNodeCount(2)).besides("hw-overlap"),
	holds("hw-count", racks).besides("hw-overlap"),
	holds("hw-count", fillers.WithWorkerNodeCount(2), fillers.WithWorkerNodeAutoScalingConfig(1, 9)).besides("hw-autoscale"),
	trips("hw-overlap", "compete for worker-1", racks).mildly(),
	trips("hw-overlap", "the control plane (type=control-plane) and worker group md-0 (ssd)",
		workers(fillers.WithHardwareAffinity("ssd")), fillers.WithHardwareLabel("control-plane-1", "ssd", "")).mildly(),
	holds("hw-overlap", fillers.WithWorkerNodeGroup("b")),
	holds("hw-overlap", workers(fillers.WithHardwareAffinity("type=worker", "ssd")), fillers.WithHardwareLabel("worker-1", "ssd", "")),
	holds("hw-overlap").from(fillers.WithHardwareLabel("control-plane-1", "ssd", ""), fillers.WithHardwareLabel("worker-1", "ssd", ""),
		workers(fillers.WithHardwareSelector("ssd", "")), fillers.WithControlPlaneHardware(3)),
	trips("hw-bmc", "ISO boot", fillers.WithoutBMC(), fillers.WithHookIsoBoot()),
	trips("hw-bmc", "a rolling upgrade", version("1.35")).from(fillers.WithoutBMC()),
	holds("hw-bmc", version("1.35")).from(fillers.WithoutBMC(), inPlace),
	trips("vip-clash", "ip_address of worker-1", fillers.WithControlPlaneEndpointIP("10.128.1.2")),
	trips("vip-clash", "bmc_ip of control-plane-1", fillers.WithTinkerbellServer("10.192.1.1")),
	trips("vip-clash", "gateway", fillers.WithTinkerbellServer("10.128.0.1")),
	holds("vip-clash", fillers.WithTinkerbellServer("10.128.1.200")),
}
