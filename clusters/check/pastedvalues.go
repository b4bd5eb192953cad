package check

import (
	"fmt"
	"net"
	"net/url"
	"path"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
)

// pastedList collects values. It leaves out empty ones, which EKS Anywhere does not paste or which do no harm.
type pastedList []pasted

func (l *pastedList) add(path, name, value string, how pasting, limit int) {
	if value != "" {
		*l = append(*l, pasted{path, name, value, how, limit})
	}
}

// pastedValues lists the values that are pasted, except those that their own rule refuses.
func pastedValues(p *pass) pastedList {
	var l pastedList
	l.apiServer(p)
	l.proxy(p)
	l.mirror(p)
	l.nodes(p)
	for _, m := range p.machines {
		l.hostOS(m)
	}
	for _, b := range kubeletBlocks(p) {
		if text, err := yaml.JSONToYAML(b.raw); err == nil && !b.role.runs(anywhere.Bottlerocket) {
			l.add(b.path(), "the "+kubeletField+" of "+b.role.name, string(text), asAFile, maxFileContent)
		}
	}
	return l
}

func (l *pastedList) apiServer(p *pass) {
	cp := &p.spec.ControlPlaneConfiguration
	if _, ok := auditJSON(cp.AuditPolicyContent); ok {
		l.add(auditPath, auditField, strings.TrimSpace(cp.AuditPolicyContent), asAFile, maxFileContent)
	}
	for flag, value := range cp.APIServerExtraArgs {
		path, name := extraArg(flag)
		if l.add(path, "the value of "+name, value, quoted, maxArgValue); value != "" && !strings.HasPrefix(flag, "-") {
			l.add(path, "the name of "+name, flag, bare, maxArgName)
		}
	}
	if iam := p.spec.PodIAMConfig; iam != nil {
		l.add(specPath+".podIamConfig.serviceAccountIssuer", "serviceAccountIssuer", iam.ServiceAccountIssuer, quoted, maxArgValue)
	}
	for _, config := range referred(p, anywhere.OIDCConfigKind, p.OIDCConfigs) {
		spec := config.Spec
		args := map[string]string{
			"clientId": spec.ClientID, "groupsClaim": spec.GroupsClaim, "groupsPrefix": spec.GroupsPrefix,
			"usernameClaim": spec.UsernameClaim, "usernamePrefix": spec.UsernamePrefix,
		}
		if issuerProblem(spec.IssuerURL, p.spec.KubernetesVersion) == "" {
			args["issuerUrl"] = spec.IssuerURL
		}
		if claims := spec.RequiredClaims; len(claims) > 0 && claims[0].Claim != "" {
			args["requiredClaims[0]"] = claims[0].Claim + "=" + claims[0].Value
		}
		for field, value := range args {
			l.add(oidcPath(config)+"."+field, field, value, quoted, maxArgValue)
		}
	}
	for _, config := range referred(p, anywhere.AWSIamConfigKind, p.AWSIamConfigs) {
		l.add(awsIamPath(config)+".awsRegion", "awsRegion", config.Spec.AWSRegion, bare, 0)
	}
}

func (l *pastedList) proxy(p *pass) {
	config, bottlerocket := p.spec.ProxyConfiguration, onBottlerocket(p)
	if config == nil {
		return
	}
	if bottlerocket && validProxy(config.HTTPSProxy) {
		l.add(proxyPath+".httpsProxy", "httpsProxy", config.HTTPSProxy, pasting{around: bare.around, remedy: "Start it with http://."}, 0)
	}
	for i, entry := range config.NoProxy {
		how := inLine
		if bottlerocket && strings.HasPrefix(entry, "*") {
			how = wildcard
		} else if bottlerocket {
			how = bare
		}
		l.add(index(proxyPath+".noProxy", i), fmt.Sprintf("entry %d of noProxy", i+1), entry, how, 0)
	}
	if !bottlerocket {
		// The list is one line of a file. What is wrong with an entry has been said of that entry.
		line := strings.Map(func(r rune) rune { return max(min(r, '~'), '!') }, strings.Join(config.NoProxy, ","))
		l.add(proxyPath+".noProxy", "noProxy", line, asAFile, maxFileContent)
	}
}

func (l *pastedList) mirror(p *pass) {
	config := p.spec.RegistryMirrorConfiguration
	if config == nil {
		return
	}
	bottlerocket, limit := onBottlerocket(p), maxFileContent
	if bottlerocket {
		limit = 0 // the certificate is a setting there, and no file
	}
	if validCA(config.CACertContent) {
		l.add(mirrorPath+".caCertContent", "caCertContent", config.CACertContent, asAFile, limit)
	}
	if bottlerocket && validHost(config.Endpoint) && (len(config.OCINamespaces) == 0 || mirrorsCoreImages(config)) {
		l.add(mirrorPath+".endpoint", "the mirror's endpoint", net.JoinHostPort(config.Endpoint, "443"), pasting{around: bare.around, remedy: "Give a host name."}, 0)
	}
	for i, entry := range config.OCINamespaces {
		at, namespace := index(mirrorPath+".ociNamespaces", i), entry.Namespace
		if u, err := url.Parse("//" + path.Join("mirror", namespace)); err == nil {
			namespace = u.EscapedPath()
		}
		if !bottlerocket {
			l.add(at+".registry", "the registry", entry.Registry, pasting{around: quoted.around, remedy: "Give the registry's host name."}, 0)
			l.add(at+".registry", "the registry", entry.Registry, inLine, 0)
			l.add(at+".namespace", "the namespace", namespace, inLine, 0)
		} else if entry.Registry == coreRegistry {
			l.add(at+".namespace", "the namespace", namespace, pasting{around: "mirror/%s", remedy: "Give a path, such as `team/images`."}, 0)
		}
	}
}

func (l *pastedList) hostOS(m *machine) {
	for i, server := range ntpServers(m) {
		if validNTPServer(server) {
			l.add(index(m.path+ntpServersPath, i), fmt.Sprintf("NTP server %d", i+1), server, bare, maxNTPServer)
		}
	}
	if config := m.Spec.HostOSConfiguration; config != nil && m.Spec.OSFamily == anywhere.Bottlerocket {
		for i, path := range certBundlePaths(m) {
			bundle := config.CertBundles[i]
			l.add(path+".name", fmt.Sprintf("the name of entry %d of certBundles", i+1), bundle.Name, quoted, 0)
			if validBundle(bundle.Data) {
				l.add(path+".data", fmt.Sprintf("the data of entry %d of certBundles", i+1), bundle.Data, asAFile, 0)
			}
		}
	}
}
