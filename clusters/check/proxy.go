package check

import (
	"net"
	"net/url"
	"strconv"
	"strings"
)

var proxyRules = []rule{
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
