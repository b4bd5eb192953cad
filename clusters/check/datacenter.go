package check

import (
	"net/netip"
	"net/url"
	"strings"

	"github.com/seatrial/seatrial/internal/secret"
)

var datacenterRules = []rule{
	{
		id: "dc-ip", run: datacenterIP, needs: hasDatacenter,
		holds: "`tinkerbellIP` is an IP address.",
		fix:   "Set it to an unused address in the machines' network.",
	},
	{
		id: "ip-clash", run: ipClash, needs: hasDatacenter,
		holds: "`tinkerbellIP` differs from `endpoint.host`.",
		fix:   "Give each an unused address of its own.",
	},
	{
		id: "url-syntax", run: urlSyntax,
		holds: "Each `osImageURL`, `hookImagesURLPath` and `hookIsoURL` is a URL.",
		fix:   "Write the whole URL, like `https://images.example.com/ubuntu-1-34.gz`.",
	},
	{
		id: "iso-boot", run: isoBoot, needs: hasDatacenter,
		holds: "A `hookIsoURL` comes with `isoBoot: true`.",
		fix:   "Set `isoBoot: true`, or remove `hookIsoURL`.",
	},
	{
		id: "iso-extension", run: isoExtension, needs: hasDatacenter,
		holds: "`hookIsoURL` ends in `.iso`.",
		fix:   "Use a URL that ends in `.iso`, with no query string after it.",
	},
}

// address parses an IP address. The result is invalid, and in no prefix, for anything else.
func address(text string) netip.Addr {
	addr, err := netip.ParseAddr(text)
	if err != nil || addr.Zone() != "" {
		return netip.Addr{}
	}
	return addr.Unmap()
}

type virtualIP struct {
	name, path string
	addr       netip.Addr
}

// virtualIPs lists those of endpoint.host and tinkerbellIP that are addresses.
func (v *view) virtualIPs() []virtualIP {
	var vips []virtualIP
	if addr := address(v.Cluster.EndpointHost()); addr.IsValid() {
		vips = append(vips, virtualIP{"endpoint.host", endpointPath, addr})
	}
	if addr := address(v.datacenterSpec().TinkerbellIP); addr.IsValid() {
		vips = append(vips, virtualIP{"tinkerbellIP", tinkerbellIPPath, addr})
	}
	return vips
}

func datacenterIP(p *pass) {
	switch ip := p.Datacenter.Spec.TinkerbellIP; {
	case ip == "":
		p.report(tinkerbellIPPath, "tinkerbellIP is missing")
	case !address(ip).IsValid():
		p.report(tinkerbellIPPath, "tinkerbellIP %q is not an IP address", secret.Login(ip))
	}
}

func ipClash(p *pass) {
	if vips := p.virtualIPs(); len(vips) == 2 && vips[0].addr == vips[1].addr {
		p.report(tinkerbellIPPath, "tinkerbellIP and endpoint.host are both %s", vips[0].addr)
	}
}

func validURL(text string) bool {
	_, err := url.ParseRequestURI(text)
	return err == nil
}

// No message repeats a URL, as one may hold a password or a signature.
func urlSyntax(p *pass) {
	check := func(spec, field, value string) {
		if value != "" && !validURL(value) {
			p.report(spec+"."+field, "%s is not a URL", field)
		}
	}
	dc := p.datacenterSpec()
	check(datacenterPath, "osImageURL", dc.OSImageURL)
	check(datacenterPath, "hookImagesURLPath", dc.HookImagesURLPath)
	check(datacenterPath, "hookIsoURL", dc.HookIsoURL)
	for _, m := range p.machines {
		check(m.path, "osImageURL", m.Spec.OSImageURL)
	}
}

func isoBoot(p *pass) {
	if dc := p.Datacenter.Spec; dc.HookIsoURL != "" && !dc.IsoBoot {
		p.report(datacenterPath+".hookIsoURL", "hookIsoURL is set, and isoBoot is not")
	}
}

func isoExtension(p *pass) {
	if iso := p.Datacenter.Spec.HookIsoURL; (validURL(iso) || iso != "" && p.waives("url-syntax")) && !strings.HasSuffix(iso, ".iso") {
		p.report(datacenterPath+".hookIsoURL", "hookIsoURL does not end in .iso")
	}
}
