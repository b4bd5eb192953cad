package check

import (
	"regexp"
	"slices"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
)

var mirrorRules = []rule{
	{
		id: "mirror", run: mirror,
		holds: "A registry mirror has an endpoint and a valid port. Each of `ociNamespaces` has a registry, and at most one has that of curated packages. Bottlerocket has no `insecureSkipVerify`.",
		fix:   "Complete `registryMirrorConfiguration`; for a private CA use `caCertContent`.",
	},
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
