package provision

import (
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/internal/secret"
)

// Secrets are hidden value by value, before the values are joined into files. Where one ends is then known, and need not be guessed.

// hideMap returns a copy of untyped data without its secrets. The map goes under that name.
func hideMap(name string, values map[string]any) map[string]any {
	if values == nil {
		return nil
	}
	hidden := make(map[string]any, len(values))
	for key, value := range values {
		as := key
		switch sibling, named := values["name"].(string); {
		case secret.ValueKey(key) && named: // {name: API_TOKEN, value: …}
			as = sibling
		case secret.ValueKey(key), secret.Member(name, key):
			as = name
		case key == "key": // ca: {cert: …, key: …}
			as = name + "." + key
		}
		hidden[key] = hideValue(as, value)
	}
	return hidden
}

func hideValue(name string, value any) any {
	switch value := value.(type) {
	case map[string]any:
		return hideMap(name, value)
	case []any:
		return hideList(name, value)
	case string:
		return secret.Value(name, value)
	case int64, float64:
		if secret.Is(name, fmt.Sprint(value)) {
			return secret.Mark
		}
	}
	return value
}

func hideList(name string, values []any) []any {
	words := make([]string, len(values))
	for i, value := range values {
		words[i], _ = value.(string)
	}
	hidden := make([]any, len(values))
	for i, word := range secret.Args(words, secret.Hide) { // the list may be a command, as in [--token, …]
		if hidden[i] = values[i]; words[i] != "" {
			hidden[i] = word
		}
		hidden[i] = hideValue(name, hidden[i])
	}
	return hidden
}

func hideProxy(proxy *anywhere.ProxyConfiguration) *anywhere.ProxyConfiguration {
	if proxy = proxy.DeepCopy(); proxy != nil {
		proxy.HTTPProxy, proxy.HTTPSProxy = secret.Login(proxy.HTTPProxy), secret.Login(proxy.HTTPSProxy)
		for i, address := range proxy.NoProxy {
			proxy.NoProxy[i] = secret.Login(address)
		}
	}
	return proxy
}

func hideMirror(mirror *anywhere.RegistryMirrorConfiguration) *anywhere.RegistryMirrorConfiguration {
	if mirror = mirror.DeepCopy(); mirror != nil {
		mirror.Endpoint, mirror.CACertContent = secret.Login(mirror.Endpoint), hidePrivateKeys(mirror.CACertContent)
		for i, namespace := range mirror.OCINamespaces {
			mirror.OCINamespaces[i].Registry, mirror.OCINamespaces[i].Namespace = secret.Login(namespace.Registry), secret.Login(namespace.Namespace)
		}
	}
	return mirror
}

// hidePrivateKeys is for a field that should hold only certificates or a public key, into which the wrong file may be pasted.
func hidePrivateKeys(text string) string {
	if !strings.Contains(text, "PRIVATE KEY") {
		return text
	}
	return secret.Text(text)
}

func (n node) withoutSecrets() node {
	n.sshKey, n.kubelet, n.proxy, n.mirror = hidePrivateKeys(n.sshKey), hideMap("", n.kubelet), hideProxy(n.proxy), hideMirror(n.mirror)
	n.ntpServers = slices.Clone(n.ntpServers)
	for i, server := range n.ntpServers {
		n.ntpServers[i] = secret.Login(server)
	}
	bundles := make([]anywhere.CertBundle, 0, len(n.certBundles))
	for _, bundle := range n.certBundles {
		bundles = append(bundles, anywhere.CertBundle{Name: bundle.Name, Data: hidePrivateKeys(bundle.Data)})
	}
	if len(bundles) > 0 {
		n.certBundles = bundles
	}
	if settings := n.bottlerocketSettings; settings != nil && settings.Boot != nil {
		parameters := map[string][]string{}
		for name, values := range settings.Boot.BootKernelParameters {
			parameters[name] = make([]string, len(values))
			for i, value := range values {
				parameters[name][i] = secret.Value(name, value)
			}
		}
		n.bottlerocketSettings = &bottlerocketSettings{Kubernetes: settings.Kubernetes, Kernel: settings.Kernel, Boot: &bottlerocketBoot{parameters}}
	}
	args := make(map[string]string, len(n.controlPlane.apiServerArgs))
	for name, value := range n.controlPlane.apiServerArgs {
		args[name] = secret.Value(name, value)
	}
	n.controlPlane.apiServerArgs, n.controlPlane.auditPolicy = args, secret.URLPasswords(n.controlPlane.auditPolicy)
	return n
}

func (b boot) withoutSecrets() boot {
	b.HookImagesURLPath, b.HookIsoURL = secret.Value("", b.HookImagesURLPath), secret.Value("", b.HookIsoURL)
	b.BMCConsumerURL = secret.Value("", b.BMCConsumerURL)
	return b
}
