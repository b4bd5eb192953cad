package check

import (
	"encoding/pem"
	"net/url"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
)

var hostOSRules = []rule{
	{
		id: "mc-host-os", run: eachMachine(hostOS),
		holds: "`ntpConfiguration` lists host names. `certBundles`, which are named and in PEM form, and `bottlerocketConfiguration` are for Bottlerocket only.",
		fix:   "Correct that part of `hostOSConfiguration`, or remove it.",
	},
}

func hostOS(p *pass, m *machine) {
	config, path := m.Spec.HostOSConfiguration, m.path+".hostOSConfiguration"
	if config == nil {
		return
	}
	if ntp := config.NTPConfiguration; ntp != nil {
		if len(ntp.Servers) == 0 {
			p.report(path+".ntpConfiguration", "%s has an ntpConfiguration with no servers", m)
		}
		for i, server := range ntp.Servers {
			if !validHost(server) {
				p.report(index(path+".ntpConfiguration.servers", i), "the NTP server %q is not a host name or address", server)
			}
		}
	}
	if p.knownOS(m) && m.Spec.OSFamily != anywhere.Bottlerocket {
		if config.BottlerocketConfiguration != nil {
			p.report(path+".bottlerocketConfiguration", "%s runs %s, and bottlerocketConfiguration is for Bottlerocket only", m, m.Spec.OSFamily)
		}
		if len(config.CertBundles) > 0 {
			p.report(path+".certBundles", "%s runs %s, and certBundles are for Bottlerocket only", m, m.Spec.OSFamily)
		}
		return
	}
	paths := entries(path+".certBundles", config.CertBundles, func(b anywhere.CertBundle) string { return b.Name })
	for i, bundle := range config.CertBundles {
		if bundle.Name == "" {
			p.report(paths[i], "entry %d of certBundles has no name", i+1)
		}
		if block, _ := pem.Decode([]byte(bundle.Data)); block == nil || block.Type != "CERTIFICATE" {
			p.report(paths[i]+".data", "entry %d of certBundles is not a certificate in PEM form", i+1)
		}
	}
}

func validHost(host string) bool {
	for _, text := range []string{host, "udp://" + host} {
		if u, err := url.Parse(text); err == nil && u.Host != "" {
			return true
		}
	}
	return address(host).IsValid()
}
