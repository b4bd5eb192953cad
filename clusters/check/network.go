package check

import (
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/finding"
)

var networkRules = []rule{
	{
		id: "cidr-blocks", run: cidrBlocks,
		holds: "Pods and services each have exactly one CIDR block.",
		fix:   "List one block, like `192.168.0.0/16` for pods and `10.96.0.0/12` for services.",
	},
	{
		id: "cidr-mask", run: cidrMask,
		holds: "`nodes.cidrMaskSize`, 24 by default, is 1 to 16 bits longer than the pod block's prefix. " +
			"Bare metal does not pass that size on to kubeadm, so a pod block that does not suit kubeadm's own size, 24 or for IPv6 64, is a warning.",
		fix: "Change the pod block's size or `nodes.cidrMaskSize`.",
	},
	{
		id: "cidr-services", run: serviceRange,
		holds: "The service block has a size that kubeadm takes: /12 to /28, or /108 to /124 for IPv6.",
		fix:   "Use a block like `10.96.0.0/12`.",
	},
	{
		id: "cidr-overlap", run: cidrOverlap, severity: finding.Warning,
		holds: "The pod and service blocks overlap neither each other, nor a machine's address, `endpoint.host` or `tinkerbellIP`.",
		fix:   "Move the block to a range that nothing else uses.",
	},
	{
		id: "cni", run: cni,
		holds: "Cilium alone is chosen, by `cni` or by `cniConfig`. Its policy mode is `default`, `always` or `never`, and is unset if `skipUpgrade` is on. `direct` routing has an `ipv4NativeRoutingCIDR` in CIDR form. A routing mode other than `overlay` and `direct` is a warning.",
		fix:   "Start from `cniConfig: {cilium: {}}`, and add only settings that go together.",
	},
}

// block is the addresses of pods or of services.
type block struct {
	name  string
	cidrs []string
}

func (v *view) blocks() (pods, services block) {
	network := v.spec.ClusterNetwork
	return block{"pods", network.Pods.CIDRBlocks}, block{"services", network.Services.CIDRBlocks}
}

func (b block) path() string { return networkPath + "." + b.name + ".cidrBlocks" }

// parsePrefix takes what net.ParseCIDR takes, as EKS Anywhere does. That includes a length with leading zeros.
func parsePrefix(cidr string) (netip.Prefix, error) {
	_, network, err := net.ParseCIDR(cidr)
	if err != nil {
		return netip.Prefix{}, err
	}
	host, _, _ := strings.Cut(cidr, "/")
	addr, err := netip.ParseAddr(host)
	bits, _ := network.Mask.Size()
	return netip.PrefixFrom(addr, bits), err
}

// prefixes returns the blocks that are in CIDR form. It returns none of several, unless cidr-blocks is waived.
func (p *pass) prefixes(b block) (prefixes []netip.Prefix) {
	if len(b.cidrs) > 1 && !p.waives("cidr-blocks") {
		return nil
	}
	for _, cidr := range b.cidrs {
		if prefix, err := parsePrefix(cidr); err == nil {
			prefixes = append(prefixes, prefix)
		}
	}
	return prefixes
}

func cidrBlocks(p *pass) {
	pods, services := p.blocks()
	for _, b := range []block{pods, services} {
		switch unparsed := len(p.prefixes(b)) < len(b.cidrs); {
		case len(b.cidrs) != 1 && (!unparsed || !p.waives("cidr-blocks")):
			p.report(b.path(), "%s have %d CIDR blocks, and need exactly one", b.name, len(b.cidrs))
		case unparsed:
			i := slices.IndexFunc(b.cidrs, func(cidr string) bool { _, err := parsePrefix(cidr); return err != nil })
			p.report(index(b.path(), i), "the block of %s, %q, is not in CIDR form", b.name, b.cidrs[i]).blocking = true
		}
	}
}

func cidrMask(p *pass) {
	pods, _ := p.blocks()
	prefixes := p.prefixes(pods)
	if len(prefixes) == 0 {
		return
	}
	prefix, mask, path := prefixes[0], p.spec.ClusterNetwork.NodeMaskSize(), pods.path()
	if nodes := p.spec.ClusterNetwork.Nodes; nodes != nil && nodes.CIDRMaskSize != nil {
		path = networkPath + ".nodes.cidrMaskSize"
	}
	inEffect := 24
	if prefix.Addr().Is6() {
		inEffect = 64
	}
	switch {
	case mask <= prefix.Bits():
		p.report(path, "each node takes a /%d, which leaves no room in the pod block %s", mask, prefix)
	case mask > prefix.Bits()+16:
		p.report(path, "each node takes a /%d, which is more than 16 bits longer than the pod block %s", mask, prefix)
	case prefix.Bits() > inEffect || prefix.Bits() < inEffect-16:
		p.warn(pods.path(), "on bare metal each node takes a /%d whatever cidrMaskSize says, and kubeadm refuses that for the pod block %s", inEffect, prefix).
			fix = fmt.Sprintf("Use a pod block from /%d to /%d.", inEffect-16, inEffect)
	}
}

func serviceRange(p *pass) {
	const fewestBits, mostBits = 4, 20
	_, services := p.blocks()
	for _, prefix := range p.prefixes(services) {
		if width := prefix.Addr().BitLen(); width-prefix.Bits() < fewestBits || width-prefix.Bits() > mostBits {
			p.report(services.path(), "the block of services is %s, and kubeadm takes only /%d to /%d", prefix, width-mostBits, width-fewestBits)
		}
	}
}

func cidrOverlap(p *pass) {
	pods, services := p.blocks()
	for _, ofPods := range p.prefixes(pods) {
		for _, ofServices := range p.prefixes(services) {
			if ofPods.Overlaps(ofServices) {
				p.report(services.path(), "the block of services, %s, overlaps that of pods, %s", ofServices, ofPods)
			}
		}
	}
	for _, b := range []block{pods, services} {
		for _, prefix := range p.prefixes(b) {
			p.addressesInside(b, prefix)
		}
	}
}

func (p *pass) addressesInside(b block, prefix netip.Prefix) {
	for _, vip := range p.virtualIPs() {
		if prefix.Contains(vip.addr) {
			p.report(b.path(), "the block of %s, %s, holds %s %s", b.name, prefix, vip.name, vip.addr)
		}
	}
	var inside []string
	for i := range p.Hardware {
		if prefix.Contains(address(p.Hardware[i].IPAddress)) {
			inside = append(inside, p.hostname(i))
		}
	}
	if len(inside) > 0 {
		p.report(b.path(), "the block of %s, %s, holds the address of %s", b.name, prefix, some(inside))
	}
}

func cni(p *pass) {
	const config = networkPath + ".cniConfig"
	network := &p.spec.ClusterNetwork
	plugin, chosenAt := network.Plugin(), config
	if network.CNIConfig == nil {
		chosenAt = networkPath + ".cni"
	} else if network.CNI != "" {
		p.report(networkPath+".cni", "cni and cniConfig are both set")
	}
	switch {
	case plugin.Kindnetd != nil:
		p.report(chosenAt, "bare metal supports Cilium, and not kindnetd")
	case network.CNIConfig == nil && network.CNI != "" && plugin.Cilium == nil:
		p.report(chosenAt, "cni is %q, and bare metal supports only cilium", network.CNI)
	case plugin.Cilium == nil:
		p.report(config, "Cilium is not configured")
	}
	cilium := plugin.Cilium
	if cilium == nil {
		return
	}
	switch mode, path := cilium.PolicyEnforcementMode, config+".cilium.policyEnforcementMode"; {
	case mode == "":
	case !slices.Contains([]string{"default", "always", "never"}, mode):
		p.report(path, "policyEnforcementMode is %q, and must be default, always or never", mode)
	case cilium.SkipUpgrade != nil && *cilium.SkipUpgrade:
		p.report(path, "policyEnforcementMode is set, although skipUpgrade leaves Cilium to you")
	}
	p.routing(config+".cilium", cilium)
}

func (p *pass) routing(path string, cilium *anywhere.CiliumConfig) {
	switch mode := cilium.RoutingMode; {
	case mode == "direct" && cilium.IPv4NativeRoutingCIDR == "":
		p.report(path+".routingMode", "direct routing needs an ipv4NativeRoutingCIDR")
	case cilium.HelmValues != nil || cilium.SkipUpgrade != nil && *cilium.SkipUpgrade: // the fields do not reach Cilium
	case mode == "direct":
		for field, cidr := range map[string]string{"ipv4NativeRoutingCIDR": cilium.IPv4NativeRoutingCIDR, "ipv6NativeRoutingCIDR": cilium.IPv6NativeRoutingCIDR} {
			if _, _, err := net.ParseCIDR(cidr); cidr != "" && err != nil {
				p.report(path+"."+field, "%s is %q, which is not in CIDR form, so Cilium would not start", field, cidr).fix = "Give a block with its prefix length."
			}
		}
	case mode != "" && mode != "overlay":
		p.warn(path+".routingMode", "routingMode is %q, which EKS Anywhere takes for overlay", mode).fix = "Use `overlay` or `direct`."
	}
}
