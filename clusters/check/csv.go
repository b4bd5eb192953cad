package check

import (
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/seatrial/seatrial/clusters/finding"
	"github.com/seatrial/seatrial/clusters/hardware"
)

var csvRules = []rule{
	{id: "csv-syntax", holds: "The file is not empty, its quoting is sound, and every row has as many cells as the header.", fix: "Quote cells that hold a comma, and give each row every cell."},
	{id: "csv-columns", holds: "The header has `hostname`, `ip_address`, `netmask`, `gateway`, `nameservers`, `mac`, `disk` and `labels`.", fix: "Add the column, or correct its name."},
	{id: "csv-limit", holds: "The file is within the limits on size.", fix: "Check that it is the right file."},
	{id: "csv-form", severity: finding.Warning, holds: "The file is in the plain form that EKS Anywhere reads. seatrial also reads what spreadsheets save.", fix: "Save it as UTF-8 with commas, no byte order mark and the header first."},
	{id: "csv-hostname", holds: "`hostname` is a DNS name in lower case.", fix: "Use lower-case letters, digits, hyphens and dots."},
	{id: "csv-ip", holds: "`ip_address` is an IP address.", fix: "Write it without a prefix length."},
	{id: "csv-netmask", holds: "`netmask` is not empty.", fix: "Give one, like `255.255.255.0`."},
	{id: "csv-netmask-syntax", severity: finding.Warning, run: netmaskSyntax, holds: "`netmask` is a mask for the machine's address.", fix: "Write it like `255.255.255.0`."},
	{id: "csv-gateway", holds: "`gateway` is an IP address.", fix: "Write it without a prefix length."},
	{id: "csv-gateway-subnet", severity: finding.Warning, run: gatewaySubnet, holds: "`gateway` is another address in the machine's subnet.", fix: "Correct `gateway`, `ip_address` or `netmask`."},
	{id: "csv-nameservers", holds: "`nameservers` has one entry or more, none of them empty.", fix: "Separate them with `|`."},
	{id: "csv-nameserver-ip", severity: finding.Warning, run: nameserverAddresses, holds: "Each of `nameservers` is an IP address. EKS Anywhere does not look, and the machine can use nothing else.", fix: "Write it like `10.0.0.2`."},
	{id: "csv-mac", holds: "`mac` is a MAC address.", fix: "Write six pairs of hex digits."},
	{id: "csv-disk", holds: "`disk` is a device directly under `/dev`.", fix: "Name it like `/dev/sda` or `/dev/nvme0n1`."},
	{id: "csv-disk-partition", severity: finding.Warning, holds: "`disk` is a whole disk, and not a partition.", fix: "Drop the partition's number."},
	{id: "csv-labels", holds: "`labels` is empty, or holds valid Kubernetes labels.", fix: "Write them like `type=worker|rack=a`."},
	{id: "csv-bmc", holds: "A row with any BMC cell has an IP address in `bmc_ip`.", fix: "Give the address without a port, or empty all three cells."},
	{id: "csv-bmc-credentials", holds: "A row with a BMC has `bmc_username` and `bmc_password`.", fix: "Fill them in. Where BMCs are reached by RPC, use `WithBMCConsumerURL` or waive the rule."},
	{id: "csv-vlan", holds: "`vlan_id` is empty, or from 1 to 4094.", fix: "Correct it, or leave it empty."},
	{id: "csv-dup-hostname", run: repeatedDespite("csv-hostname", "hostname", validName, func(m *hardware.Machine) string { return m.Hostname }), holds: "No two rows share a `hostname`.", fix: "Give each machine its own."},
	{id: "csv-dup-ip", run: repeatedDespite("csv-ip", "ip_address", validAddress, func(m *hardware.Machine) string { return m.IPAddress }), holds: "No two rows share an `ip_address`.", fix: "Give each machine its own."},
	{id: "csv-dup-mac", run: repeatedDespite("csv-mac", "mac", validMAC, func(m *hardware.Machine) string { return m.MACAddress }), holds: "No two rows share a `mac`, however it is spelt.", fix: "Give each machine its own."},
	{id: "csv-dup-bmc-ip", run: repeatedDespite("csv-bmc", "bmc_ip", validAddress, func(m *hardware.Machine) string { return m.BMCIPAddress }), holds: "No two rows share a `bmc_ip`.", fix: "Give each machine its own."},
}

// allRowsRead tells whether the inventory, with its labels, is all that the files meant.
func (p *pass) allRowsRead() bool {
	return !slices.ContainsFunc(p.read, func(f finding.Finding) bool {
		return (strings.HasPrefix(f.Rule, "csv-") || f.Path == "hardware") && f.Blocking || (f.Rule == "csv-labels" || f.Rule == "csv-dup-hostname") && !p.waives(f.Rule)
	})
}

// repeatedDespite compares the invalid cells of a column, if the rule against them is waived.
// Package hardware compares only the valid ones.
func repeatedDespite(waived, column string, valid func(string) bool, cell func(*hardware.Machine) string) func(*pass) {
	return func(p *pass) {
		if !p.waives(waived) {
			return
		}
		first := map[string]int{}
		for i := range p.Hardware {
			text := strings.ToLower(cell(&p.Hardware[i]))
			if earlier, seen := first[text]; !seen {
				first[text] = i
			} else if text != "" && (!valid(cell(&p.Hardware[i])) || !valid(cell(&p.Hardware[earlier]))) {
				p.report(p.row(i)+"."+column, "%s has the same %s as %s", p.hostname(i), column, p.hostname(earlier))
			}
		}
	}
}

func validName(text string) bool    { return len(validation.IsDNS1123Subdomain(text)) == 0 }
func validAddress(text string) bool { return address(text).IsValid() }

func validMAC(text string) bool {
	_, err := net.ParseMAC(text)
	return err == nil
}

// validHostname is empty for a hostname that is not valid, which may be a password in the wrong column.
func validHostname(m hardware.Machine) string {
	if !validName(m.Hostname) {
		return ""
	}
	return m.Hostname
}

// row gives the path of a machine.
func (p *pass) row(i int) string {
	if p.rows == nil {
		p.rows = entries("hardware", p.Hardware, validHostname)
	}
	return p.rows[i]
}

func (p *pass) hostname(i int) string {
	if name := validHostname(p.Hardware[i]); name != "" {
		return name
	}
	return fmt.Sprintf("machine %d", i+1)
}

func (p *pass) hostnames(rows []int) string {
	names := make([]string, len(rows))
	for i, row := range rows {
		names[i] = p.hostname(row)
	}
	return some(names)
}

// subnet is invalid if the machine's address or netmask is.
func subnet(m *hardware.Machine) netip.Prefix {
	ip, mask := address(m.IPAddress), address(m.Netmask)
	ones, bits := net.IPMask(mask.AsSlice()).Size()
	if bits == 0 || bits != ip.BitLen() {
		return netip.Prefix{}
	}
	return netip.PrefixFrom(ip, ones).Masked()
}

func netmaskSyntax(p *pass) {
	for i := range p.Hardware {
		if m := &p.Hardware[i]; m.Netmask != "" && address(m.IPAddress).IsValid() && !subnet(m).IsValid() && !p.runWorkflows().netmasks[m.Hostname] {
			p.report(p.row(i)+".netmask", "the netmask of %s is not a mask for its address", p.hostname(i))
		}
	}
}

func nameserverAddresses(p *pass) {
	for i := range p.Hardware {
		if at := slices.IndexFunc(p.Hardware[i].Nameservers, func(s string) bool { return s != "" && !validAddress(s) }); at >= 0 {
			p.report(p.row(i)+".nameservers", "nameserver %d of %s is not an IP address", at+1, p.hostname(i))
		}
	}
}

func gatewaySubnet(p *pass) {
	for i := range p.Hardware {
		m := &p.Hardware[i]
		switch gateway, subnet := address(m.Gateway), subnet(m); {
		case !gateway.IsValid() || !subnet.IsValid() || gateway.IsLinkLocalUnicast():
		case gateway == address(m.IPAddress):
			p.report(p.row(i)+".gateway", "%s is its own gateway", p.hostname(i))
		case !subnet.Contains(gateway):
			p.report(p.row(i)+".gateway", "the gateway %s is outside %s, the subnet of %s", gateway, subnet, p.hostname(i))
		}
	}
}
