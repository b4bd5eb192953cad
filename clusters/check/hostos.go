package check

import (
	"crypto/x509"
	"encoding/pem"
	"net"
	"net/url"
	"strings"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/internal/secret"
)

var hostOSRules = []rule{
	{
		id: "mc-host-os", run: eachMachine(hostOS),
		holds: "`ntpConfiguration` lists host names. `certBundles`, which are named and hold certificates in PEM form, and `bottlerocketConfiguration` are for Bottlerocket only.",
		fix:   "Correct that part of `hostOSConfiguration`, or remove it.",
	},
	{
		id: "mc-bottlerocket", run: eachMachine(bottlerocketConfiguration),
		holds: "In a `bottlerocketConfiguration` each value has the type of its field, `clusterDNSIPs` are IP addresses, `maxPods` is not negative, and no sysctl or kernel parameter is nameless. " +
			"An unknown field, and a value that the kubelet refuses, are warnings.",
		fix: "Correct the field, or remove it.",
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
			if !validNTPServer(server) {
				p.report(index(m.path+ntpServersPath, i), "the NTP server %q is not a host name or address", secret.Login(server))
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
	paths := certBundlePaths(m)
	for i, bundle := range config.CertBundles {
		if bundle.Name == "" {
			p.report(paths[i], "entry %d of certBundles has no name", i+1)
		}
		if !validBundle(bundle.Data) {
			p.report(paths[i]+".data", "entry %d of certBundles is not a certificate in PEM form", i+1)
		}
	}
}

// ntpServersPath follows the path of a machine config's spec.
const ntpServersPath = ".hostOSConfiguration.ntpConfiguration.servers"

func ntpServers(m *machine) []string {
	if config := m.Spec.HostOSConfiguration; config != nil && config.NTPConfiguration != nil {
		return config.NTPConfiguration.Servers
	}
	return nil
}

// validNTPServer takes what EKS Anywhere takes: an IP address, a URL with a host, or such a URL without its scheme.
func validNTPServer(server string) bool {
	if net.ParseIP(server) != nil {
		return true
	}
	if !strings.Contains(server, "://") {
		server = "udp://" + server
	}
	u, err := url.ParseRequestURI(server)
	return err == nil && u.Host != ""
}

func certBundlePaths(m *machine) []string {
	return entries(m.path+".hostOSConfiguration.certBundles", m.Spec.HostOSConfiguration.CertBundles, func(b anywhere.CertBundle) string { return b.Name })
}

// validBundle tells whether a text has PEM blocks, and each of them is a certificate.
func validBundle(text string) bool {
	var der []byte
	for block, rest := pem.Decode([]byte(text)); block != nil; block, rest = pem.Decode(rest) {
		der = append(der, block.Bytes...)
	}
	certificates, err := x509.ParseCertificates(der)
	return err == nil && len(certificates) > 0
}
