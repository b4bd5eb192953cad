// Package madeup makes up valid machines, for configs whose hardware comes from no file.
package madeup

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/clusters/hardware"
)

// Endpoint is the address of a made-up cluster's API server.
const Endpoint = "10.128.0.10"

const netmask = "255.192.0.0"

func macOf(ip netip.Addr) string {
	return "02:00:" + strings.ReplaceAll(fmt.Sprintf("% x", ip.AsSlice()), " ", ":")
}

// Is reports whether a machine has addresses that [Machines] gives.
func Is(m hardware.Machine) bool {
	ip, err := netip.ParseAddr(m.IPAddress)
	return err == nil && m.Netmask == netmask && m.MACAddress == macOf(ip)
}

// All reports whether an inventory has no machine but made-up ones.
func All(inventory []hardware.Machine) bool {
	return !slices.ContainsFunc(inventory, func(m hardware.Machine) bool { return !Is(m) })
}

// Stem returns the label that a made-up hostname starts with.
func Stem(hostname string) string {
	return strings.TrimSuffix(strings.TrimRight(hostname, "0123456789"), "-")
}

// Machines makes up n valid machines labelled type=label, to append to inventory: they share no
// name or address with it. They are named label-1, label-2 and so on, and lie in 10.128.0.0/9.
func Machines(inventory []hardware.Machine, label string, n int) []hardware.Machine {
	taken := map[string]bool{}
	for _, m := range inventory {
		taken[m.Hostname], taken[m.IPAddress], taken[m.BMCIPAddress] = true, true, true
		// The index has the address in its usual spelling. An invalid address gives no index, and takes nothing.
		index, _ := hardware.ByMAC([]hardware.Machine{m})
		for mac := range index {
			taken[mac] = true
		}
	}
	stem := strings.Trim(strings.NewReplacer("_", "-", ".", "-").Replace(strings.ToLower(label)), "-")
	if stem == "" {
		stem = "machine"
	}
	var made []hardware.Machine
	ip, bmc := netip.MustParseAddr("10.128.1.0"), netip.MustParseAddr("10.192.1.0")
	for number := 1; len(made) < n; {
		hostname := fmt.Sprintf("%s-%d", stem, number)
		if taken[hostname] {
			number++
			continue
		}
		ip, bmc = ip.Next(), bmc.Next()
		mac := macOf(ip)
		if taken[ip.String()] || taken[bmc.String()] || taken[mac] {
			continue
		}
		number++
		made = append(made, hardware.Machine{
			Hostname: hostname, IPAddress: ip.String(), Netmask: netmask, Gateway: "10.128.0.1",
			Nameservers: []string{"10.128.0.1"}, MACAddress: mac, Disk: "/dev/sda",
			Labels:       map[string]string{hardware.TypeLabel: label},
			BMCIPAddress: bmc.String(), BMCUsername: "admin", BMCPassword: "made-up-password",
		})
	}
	return made
}
