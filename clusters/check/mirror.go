package check

import (
	"crypto/x509"
	"encoding/pem"
	"regexp"
	"slices"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/finding"
)

var mirrorRules = []rule{
	{
		id: "mirror", run: mirror,
		holds: "A registry mirror has an endpoint and a valid port. Each of `ociNamespaces` has a registry, and at most one has that of curated packages. Bottlerocket has no `insecureSkipVerify`.",
		fix:   "Complete `registryMirrorConfiguration`; for a private CA use `caCertContent`.",
	},
	{
		id: "mirror-endpoint", run: mirrorEndpoint,
		holds: "The mirror's `endpoint` is a host name or an IP address, without a scheme, a login, a port or a path.",
		fix:   "Give the host alone; put a port in `port`, and a path in `ociNamespaces`.",
	},
	{
		id: "mirror-ca", run: mirrorCA,
		holds: "`caCertContent` starts with a certificate in PEM form. With `insecureSkipVerify`, under which EKS Anywhere does not read it, this is a warning.",
		fix:   "Paste the whole text of the CA's PEM file, as a block that starts with `|`.",
	},
	{
		id: "mirror-bottlerocket", run: bottlerocketMirror, severity: finding.Warning,
		holds: "On Bottlerocket, `ociNamespaces` is empty or maps the registry of EKS Anywhere's own images, as no other entry reaches the machines.",
		fix:   "Add an entry for that registry, or remove `ociNamespaces`.",
	},
}

const mirrorPath = specPath + ".registryMirrorConfiguration"

// coreRegistry has the images of EKS Anywhere itself.
const coreRegistry = "public.ecr.aws"

// curatedPackages matches the registries, one per region, of the account that publishes curated packages.
var curatedPackages = regexp.MustCompile(`783794618700\.dkr\.ecr\..*\.amazonaws\.com`)

func mirror(p *pass) {
	config := p.spec.RegistryMirrorConfiguration
	if config == nil {
		return
	}
	if config.Endpoint == "" {
		p.report(mirrorPath+".endpoint", "the registry mirror has no endpoint")
	}
	if !validPort(config.EffectivePort()) {
		p.report(mirrorPath+".port", "the registry mirror's port %q is not from 1 to 65535", config.Port)
	}
	if config.InsecureSkipVerify && onBottlerocket(p) {
		p.report(mirrorPath+".insecureSkipVerify", "Bottlerocket does not support insecureSkipVerify")
	}
	curated := 0
	for i, namespace := range config.OCINamespaces {
		switch entry := index(mirrorPath+".ociNamespaces", i); {
		case namespace.Registry == "":
			p.report(entry, "entry %d of ociNamespaces has no registry", i+1)
		case curatedPackages.MatchString(namespace.Registry):
			if curated++; curated > 1 {
				p.report(entry, "entry %d of ociNamespaces maps the registry of curated packages again", i+1)
			}
		}
	}
}

// mirrorEndpoint does not repeat the endpoint, as it may hold a password.
func mirrorEndpoint(p *pass) {
	if config := p.spec.RegistryMirrorConfiguration; config != nil && config.Endpoint != "" && !validHost(config.Endpoint) {
		p.report(mirrorPath+".endpoint", "the registry mirror's endpoint is not a host name or an IP address, so nothing can connect to it")
	}
}

func mirrorCA(p *pass) {
	if config := p.spec.RegistryMirrorConfiguration; config != nil && config.CACertContent != "" && !validCA(config.CACertContent) {
		if n := p.report(mirrorPath+".caCertContent", "caCertContent is not a certificate in PEM form"); config.InsecureSkipVerify {
			n.severity = finding.Warning
		}
	}
}

func validCA(text string) bool {
	block, _ := pem.Decode([]byte(text))
	if block == nil {
		return false
	}
	_, err := x509.ParseCertificate(block.Bytes)
	return err == nil
}

func bottlerocketMirror(p *pass) {
	if config := p.spec.RegistryMirrorConfiguration; config != nil && len(config.OCINamespaces) > 0 && !mirrorsCoreImages(config) && onBottlerocket(p) {
		p.report(mirrorPath+".ociNamespaces", "Bottlerocket uses only the entry of ociNamespaces for %s, and there is none", coreRegistry)
	}
}

func mirrorsCoreImages(config *anywhere.RegistryMirrorConfiguration) bool {
	return slices.ContainsFunc(config.OCINamespaces, func(n anywhere.OCINamespace) bool { return n.Registry == coreRegistry })
}
