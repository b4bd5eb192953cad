package provision

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/internal/secret"
)

// Secrets are hidden value by value, before the values are joined into files. Where one ends is then known, and need not be guessed.

var urlPassword = regexp.MustCompile(`(://[^\s:/?#]*:)[^\s/?#]+@`)

// hide returns a value without its secrets. The name that it goes under may be empty.
func hide(name, value string) string {
	if isProxy(name) {
		return hideLogin(value)
	}
	return new(secret.Known).Rewrite(name, hideURLPasswords(value), secret.Hide)
}

func isProxy(name string) bool { return strings.HasSuffix(strings.ToLower(name), "proxy") }

func hideURLPasswords(text string) string {
	return urlPassword.ReplaceAllString(text, "${1}"+secret.Mark+"@")
}

// hideLogin hides the password in the address of a proxy or a mirror. Such an address may lack
// its scheme, and has no path, so all before its last @ is the login.
func hideLogin(address string) string {
	scheme, rest, found := strings.Cut(address, "://")
	if !found || strings.ContainsAny(scheme, ":@") {
		rest = address
	}
	colon, at := strings.Index(rest, ":"), strings.LastIndex(rest, "@")
	if colon < 0 || at < colon {
		return secret.Text(address) // the user's name may be a token
	}
	return address[:len(address)-len(rest)] + rest[:colon+1] + secret.Mark + rest[at:]
}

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
		return hide(name, value)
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
		proxy.HTTPProxy, proxy.HTTPSProxy = hideLogin(proxy.HTTPProxy), hideLogin(proxy.HTTPSProxy)
		for i, address := range proxy.NoProxy {
			proxy.NoProxy[i] = hideLogin(address)
		}
	}
	return proxy
}

// hideProxies hides the logins of the proxies that a workflow's actions get, even those that are no valid URL.
// Package workflow hides all other secrets, after the expansion.
func hideProxies(w anywhere.Workflow) anywhere.Workflow {
	w = *w.DeepCopy()
	for _, task := range w.Tasks {
		for _, action := range task.Actions {
			for name, value := range action.Environment {
				if isProxy(name) && !strings.Contains(value, "{{") {
					action.Environment[name] = hideLogin(value)
				}
			}
		}
	}
	return w
}

func hideMirror(mirror *anywhere.RegistryMirrorConfiguration) *anywhere.RegistryMirrorConfiguration {
	if mirror = mirror.DeepCopy(); mirror != nil {
		mirror.Endpoint, mirror.CACertContent = hideLogin(mirror.Endpoint), hidePrivateKeys(mirror.CACertContent)
		for i, namespace := range mirror.OCINamespaces {
			mirror.OCINamespaces[i].Registry = hideLogin(namespace.Registry)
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
				parameters[name][i] = hide(name, value)
			}
		}
		n.bottlerocketSettings = &bottlerocketSettings{Kubernetes: settings.Kubernetes, Kernel: settings.Kernel, Boot: &bottlerocketBoot{parameters}}
	}
	args := make(map[string]string, len(n.controlPlane.apiServerArgs))
	for name, value := range n.controlPlane.apiServerArgs {
		args[name] = hide(name, value)
	}
	n.controlPlane.apiServerArgs, n.controlPlane.auditPolicy = args, hideURLPasswords(n.controlPlane.auditPolicy)
	return n
}

func (b boot) withoutSecrets() boot {
	b.HookImagesURLPath, b.HookIsoURL = hide("", b.HookImagesURLPath), hide("", b.HookIsoURL)
	return b
}
