package check

import (
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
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
		holds: "`nodes.cidrMaskSize`, 24 by default, is 1 to 16 bits longer than the pod block's prefix.",
		fix:   "Change the pod block's size or `nodes.cidrMaskSize`.",
	},
	{
		id: "cidr-overlap", run: cidrOverlap, severity: finding.Warning,
		holds: "The pod and service blocks overlap neither each other, nor a machine's address, `endpoint.host` or `tinkerbellIP`.",
		fix:   "Move the block to a range that nothing else uses.",
	},
	{
		id: "cni", run: cni,
		holds: "Cilium alone is chosen, by `cni` or by `cniConfig`. Its policy mode is `default`, `always` or `never`, and is unset if `skipUpgrade` is on. `direct` routing has an `ipv4NativeRoutingCIDR`.",
		fix:   "Start from `cniConfig: {cilium: {}}`, and add only settings that go together.",
	},
	{
		id: "proxy", run: proxy,
		holds: "A proxy has `httpProxy` and `httpsProxy`, each with a port from 1 to 65535.",
		fix:   "Write both like `proxy.example.com:3128` or `http://proxy.example.com:3128`.",
	},
	{
		id: "proxy-hook", run: proxyHook,
		holds: "Behind a proxy, the datacenter has a `hookImagesURLPath`.",
		fix:   "Serve the HookOS images inside the network, and set `hookImagesURLPath`.",
	},
	{
		id: "mirror", run: mirror,
		holds: "A registry mirror has an endpoint and a valid port. Each of `ociNamespaces` has a registry, and at most one has that of curated packages. Bottlerocket has no `insecureSkipVerify`.",
		fix:   "Complete `registryMirrorConfiguration`; for a private CA use `caCertContent`.",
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

// prefixes returns the blocks that are in CIDR form. It returns none of several, unless cidr-blocks is waived.
func (p *pass) prefixes(b block) (prefixes []netip.Prefix) {
	if len(b.cidrs) > 1 && !p.waives("cidr-blocks") {
		return nil
	}
	for _, cidr := range b.cidrs {
		if prefix, err := netip.ParsePrefix(cidr); err == nil {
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
			i := slices.IndexFunc(b.cidrs, func(cidr string) bool { _, err := netip.ParsePrefix(cidr); return err != nil })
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
	switch {
	case mask <= prefix.Bits():
		p.report(path, "each node takes a /%d, which leaves no room in the pod block %s", mask, prefix)
	case mask > prefix.Bits()+16:
		p.report(path, "each node takes a /%d, which is more than 16 bits longer than the pod block %s", mask, prefix)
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
	if cilium.RoutingMode == "direct" && cilium.IPv4NativeRoutingCIDR == "" {
		p.report(config+".cilium.routingMode", "direct routing needs an ipv4NativeRoutingCIDR")
	}
}

func proxy(p *pass) {
	config := p.spec.ProxyConfiguration
	if config == nil {
		return
	}
	// The values are not repeated, as they may hold a password.
	for field, value := range map[string]string{"httpProxy": config.HTTPProxy, "httpsProxy": config.HTTPSProxy} {
		switch path := proxyPath + "." + field; {
		case value == "":
			p.report(path, "%s is missing", field)
		case !validProxy(value):
			p.report(path, "%s is neither host:port nor an http or https URL with a port from 1 to 65535", field)
		}
	}
}

func validProxy(proxy string) bool {
	if !strings.Contains(proxy, "://") {
		host, port, err := net.SplitHostPort(proxy)
		return err == nil && host != "" && validPort(port)
	}
	u, err := url.Parse(proxy)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != "" && validPort(u.Port())
}

func validPort(port string) bool {
	n, err := strconv.ParseUint(port, 10, 16)
	return err == nil && n > 0
}

func proxyHook(p *pass) {
	if p.spec.ProxyConfiguration != nil && p.Datacenter != nil && p.Datacenter.Spec.HookImagesURLPath == "" {
		p.report(proxyPath, "machines cannot fetch the installer OS through a proxy, and the datacenter has no hookImagesURLPath")
	}
}

// curatedPackages matches the registries, one per region, of the account that publishes curated packages.
var curatedPackages = regexp.MustCompile(`^783794618700\.dkr\.ecr\.`)

func mirror(p *pass) {
	const path = specPath + ".registryMirrorConfiguration"
	config := p.spec.RegistryMirrorConfiguration
	if config == nil {
		return
	}
	if config.Endpoint == "" {
		p.report(path+".endpoint", "the registry mirror has no endpoint")
	}
	if !validPort(config.EffectivePort()) {
		p.report(path+".port", "the registry mirror's port %q is not from 1 to 65535", config.Port)
	}
	if config.InsecureSkipVerify && slices.ContainsFunc(p.roles, func(r *role) bool { return r.runs(anywhere.Bottlerocket) }) {
		p.report(path+".insecureSkipVerify", "Bottlerocket does not support insecureSkipVerify")
	}
	curated := 0
	for i, namespace := range config.OCINamespaces {
		switch entry := index(path+".ociNamespaces", i); {
		case namespace.Registry == "":
			p.report(entry, "entry %d of ociNamespaces has no registry", i+1)
		case curatedPackages.MatchString(namespace.Registry):
			if curated++; curated > 1 {
				p.report(entry, "entry %d of ociNamespaces maps the registry of curated packages again", i+1)
			}
		}
	}
}
