package workflow

import "strings"

// The expressions from which the network files are put together. bindInterface must come before the others.
const (
	bindInterface = "{{ $nic := (index .Hardware.Interfaces 0).DHCP }}"
	macAddress    = "{{ $nic.MAC }}"
	address       = "{{ $nic.IP.Address }}/{{ netmaskToPrefixLength $nic.IP.Netmask }}"
	gateway       = "{{ $nic.IP.Gateway }}"
	vlanID        = "{{ $nic.VLANID }}"
)

var netplanFile, networkManagerFile = netplan(), networkManager()

func nameservers(separator string) string { return `{{ join "` + separator + `" $nic.NameServers }}` }

// byVLAN chooses between the files for a machine with a VLAN and for one without.
func byVLAN(tagged, untagged string) string {
	return bindInterface + "{{ if $nic.VLANID }}" + tagged + "{{ else }}" + untagged + "{{ end }}"
}

// netplan is the network file of Ubuntu. It is indented as EKS Anywhere's is, so that the two come out the same.
func netplan() string {
	section := func(head string, body ...string) string { return nest(4, head, body...) }
	network := func(body ...string) string {
		return section("network:", "version: 2", "renderer: networkd", lines(body...))
	}
	match := section("match:", "macaddress: "+macAddress)
	dns := section("nameservers:", "addresses: ["+nameservers(", ")+"]")
	routes := section("routes:", nest(2, "- to: default", "via: "+gateway))
	return byVLAN(
		network(
			section("ethernets:", section("mainif:", match, "set-name: mainif")),
			"",
			section("vlans:", section("vlan"+vlanID+":", "id: "+vlanID, "link: mainif", "addresses:", "- "+address, dns, routes))),
		network(section("ethernets:", section("id0:", match, section("addresses:", "- "+address), dns, routes))))
}

// networkManager is the network file of RedHat.
func networkManager() string {
	mac := "mac-address=" + macAddress
	link := func(id, kind string) string {
		return lines("[connection]", "id="+id, "type="+kind, "autoconnect=yes", "autoconnect-priority=10", "", "[ethernet]", mac, "")
	}
	vlan := lines("[vlan]", "flags=1", "id="+vlanID, mac, "")
	ip := lines("[ipv4]", "address1="+address, "dns="+nameservers(";")+";", "gateway="+gateway, "method=manual", "", "[ipv6]", "addr-gen-mode=default", "method=ignore")
	return byVLAN(lines(link("vlan-connection", "vlan"), vlan, ip), lines(link("static-connection", "ethernet"), ip))
}

func lines(all ...string) string { return strings.Join(all, "\n") }

// nest indents the lines of body under a head.
func nest(indent int, head string, body ...string) string {
	all := []string{head}
	for line := range strings.SplitSeq(lines(body...), "\n") {
		if line != "" {
			line = strings.Repeat(" ", indent) + line
		}
		all = append(all, line)
	}
	return lines(all...)
}
