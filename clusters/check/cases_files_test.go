package check_test

import (
	"strings"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/fillers"
	"github.com/seatrial/seatrial/fillers/fill"
)

const anywhereVersion = "apiVersion: anywhere.eks.amazonaws.com/v1alpha1\n"

// document puts one more in front of the others.
func (c ruleCase) document(text string) ruleCase {
	return c.inYAML("", text+"\n---\n")
}

var documentCases = []ruleCase{
	trips("doc-syntax", "count").inYAML("count: 3", "count: three"),
	trips("doc-syntax", "endpoint").inYAML("host: 10.128.0.10", "10.128.0.10"),
	trips("doc-syntax", "hardwareSelector").inYAML("type: worker", "- worker"),
	trips("doc-syntax", "indentation").inYAML("count: 3", "count: [3"),
	trips("doc-syntax", "indentation").inYAML("type: worker", "type: [worker"),
	trips("doc-syntax", "indentation").inYAML("tinkerbellIP: ", "tinkerbellIP: ["),
	holds("doc-syntax").inYAML("count: 3", "count: 3 # three"),
	trips("doc-limit", "nested").document("a: " + strings.Repeat("[", 5000) + strings.Repeat("]", 5000)),
	holds("doc-limit").document("apiVersion: a/v1\nkind: Deep\nmetadata: {name: a}\na: [[[[[[[[[[1]]]]]]]]]]"),
	trips("doc-api-version", "apiVersion").inYAML(anywhereVersion, ""),
	holds("doc-api-version").document("apiVersion: a/v1\nkind: Other\nmetadata: {name: a}"),
	trips("doc-kind", "did you mean").document(anywhereVersion + "kind: TinkerbellMachineConfg"),
	holds("doc-kind").document(anywhereVersion + "kind: OIDCConfig"),
	trips("doc-one-cluster", "no Cluster", fill.Set(func(c *clusters.Config) { c.Cluster = nil })),
	holds("doc-one-cluster").document("apiVersion: cluster.x-k8s.io/v1beta1\nkind: Cluster\nmetadata: {name: a}"),
	trips("doc-unknown-field", "colour").inYAML("count: 3", "count: 3\n    colour: red"),
	trips("doc-unknown-field", "colour").document(anywhereVersion + "kind: TinkerbellDatacenterConfig\nmetadata: {name: spare}\nspec: {colour: red}"),
	trips("doc-unknown-field", "colour").inYAML("kind: TinkerbellMachineConfig\nmetadata:",
		"kind: TinkerbellDatacenterConfig\nmetadata: {name: spare}\nspec: {colour: red}\n---\n"+anywhereVersion+"kind: TinkerbellMachineConfig\nmetadata:").mildly(),
	holds("doc-unknown-field").inYAML("count: 3", "count: 3\n    certSans: []"),
	trips("doc-duplicate", "count").inYAML("count: 3", "count: 3\n    count: 3"),
	holds("doc-duplicate").document("apiVersion: a/v1\nkind: Other\nmetadata: {name: prod}"),
	trips("doc-form", "EKS Anywhere").inYAML("\n---\n", "\n--- # next\n"),
	holds("doc-form").inYAML("\n---\n", "\n---\n# next\n"),
}

// The first two rows are control-plane-1 at 10.128.1.1, and worker-1 at 10.128.1.2.
var csvCases = []ruleCase{
	trips("csv-syntax", "cell").inCSV("worker-1,", "worker-1,a,b,"),
	holds("csv-syntax").inCSV("worker-1,", `"worker-1",`),
	trips("csv-columns", "disk").inCSV("disk", "colour"),
	holds("csv-columns").inCSV("vlan_id", "vendor"),
	trips("csv-limit", "limit").inCSV("admin", strings.Repeat("a", 33<<20)),
	holds("csv-limit").inCSV("admin", strings.Repeat("a", 200)),
	trips("csv-form", "byte order mark").inCSV("", "\ufeff"),
	holds("csv-form").inCSV("\n", "\r\n"),
	trips("csv-hostname", "DNS name").inCSV("worker-1", "Worker_1"),
	holds("csv-hostname").inCSV("worker-1", "worker-1.example.com"),
	trips("csv-ip", "IP address").inCSV("10.128.1.1", "10.128.1.1/24"),
	holds("csv-ip", firstRow(func(m *hardware.Machine) { m.IPAddress, m.Netmask, m.Gateway = "fd00::5", "ffff:ffff::", "fe80::1" }), installing()),
	trips("csv-netmask", "empty").inCSV("255.192.0.0", ""),
	holds("csv-netmask").inCSV("255.192.0.0", "255.255.0.0"),
	trips("csv-netmask-syntax", "control-plane-1", installing()).inCSV("255.192.0.0", "24"),
	trips("csv-netmask-syntax", "not a mask").inCSV("255.192.0.0", "255.0.255.0"),
	holds("csv-netmask-syntax").inCSV("255.192.0.0", "255.255.254.0"),
	trips("csv-gateway", "IP address").inCSV("10.128.0.1", "router"),
	holds("csv-gateway").inCSV("10.128.0.1", "10.128.0.254"),
	trips("csv-gateway-subnet", "outside 10.128.1.0/24").inCSV("255.192.0.0", "255.255.255.0"),
	trips("csv-gateway-subnet", "its own gateway").inCSV("10.128.0.1", "10.128.1.1"),
	holds("csv-gateway-subnet").inCSV("10.128.0.1", "10.191.255.254"),
	trips("csv-nameservers", "empty", firstRow(func(m *hardware.Machine) { m.Nameservers = nil })),
	holds("csv-nameservers", firstRow(func(m *hardware.Machine) { m.Nameservers = []string{"10.0.0.2", "dns.example.com"} })).besides("csv-nameserver-ip"),
	trips("csv-mac", "MAC address").inCSV("02:00:0a:80:01:01", "02:00:0a"),
	holds("csv-mac").inCSV("02:00:0a:80:01:01", "02-00-0A-80-01-01"),
	trips("csv-disk", "/dev").inCSV("/dev/sda", "/dev/disk/by-id/a"),
	holds("csv-disk").inCSV("/dev/sda", "/dev/vda"),
	trips("csv-disk-partition", "use /dev/sda").inCSV("/dev/sda", "/dev/sda2"),
	holds("csv-disk-partition").inCSV("/dev/sda", "/dev/nvme0n1"),
	trips("csv-labels", "label", fillers.WithWorkerHardware(1)).inCSV("type=worker", "worker"),
	holds("csv-labels").inCSV("type=worker", "type=worker|example.com/rack=a"),
	trips("csv-bmc", "bmc_ip").inCSV("10.192.1.1", "10.192.1.1:443"),
	holds("csv-bmc", fillers.WithoutBMC()),
	trips("csv-bmc-credentials", "bmc_password", fillers.WithoutBMCCredentials()),
	holds("csv-bmc-credentials").inCSV("admin", "root"),
	trips("csv-vlan", "4094", firstRow(func(m *hardware.Machine) { m.VLANID = "4095" })),
	holds("csv-vlan", firstRow(func(m *hardware.Machine) { m.VLANID = "4094" })),
	trips("csv-dup-hostname", "already used").inCSV("worker-1", "control-plane-1"),
	trips("csv-dup-hostname", "already used", fillers.WithWorkerNodeCount(2)).inCSV("worker-2", "worker-1"),
	holds("csv-dup-hostname").inCSV("worker-1", "control-plane-11"),
	trips("csv-dup-ip", "already used").inCSV("10.128.1.2", "10.128.1.1"),
	holds("csv-dup-ip").inCSV("10.128.1.2", "10.128.1.11"),
	trips("csv-dup-mac", "already used").inCSV("02:00:0a:80:01:02", "02-00-0A-80-01-01"),
	holds("csv-dup-mac").inCSV("02:00:0a:80:01:02", "06:00:0a:80:01:01"),
	trips("csv-dup-bmc-ip", "already used").inCSV("10.192.1.2", "10.192.1.1"),
	holds("csv-dup-bmc-ip").inCSV("10.192.1.2", "10.128.1.1"),
}
