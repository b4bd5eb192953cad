package check

import (
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"
)

var proxyRules = []rule{
	{
		id: "proxy", run: proxy,
		holds: "A proxy has `httpProxy` and `httpsProxy`, each with a host and a port from 1 to 65535. One that starts with the letters http is a URL.",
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
		case strings.HasPrefix(value, "http") && !strings.Contains(value, "://") && validProxy("http://"+value):
			p.report(path, "%s starts with the letters http, so EKS Anywhere takes it for a URL", field).fix = "Put http:// before it."
		case !validProxy(value):
			p.report(path, "%s is neither host:port nor an http or https URL with a port from 1 to 65535", field)
		}
	}
}

// validProxy goes by EKS Anywhere's reading, in which only a URL may have a login.
func validProxy(proxy string) bool {
	if strings.HasPrefix(proxy, "http") {
		u, err := url.ParseRequestURI(proxy)
		if err != nil {
			return false
		}
		proxy = u.Host
	}
	host, port, err := net.SplitHostPort(proxy)
	return err == nil && validHost(host) && validPort(port)
}

var (
	hostLabels  = regexp.MustCompile(`^(\w([\w-]{0,61}\w)?(\.|$))+$`)
	onlyNumbers = regexp.MustCompile(`^[\d.]+$`)
)

// validHost tells whether host is an IP address, or a name that a resolver could look up.
func validHost(host string) bool {
	_, err := netip.ParseAddr(host)
	return err == nil || len(host) <= 254 && hostLabels.MatchString(host) && !onlyNumbers.MatchString(host)
}

func validPort(port string) bool {
	n, err := strconv.Atoi(port)
	return err == nil && n >= 1 && n <= 65535
}

func proxyHook(p *pass) {
	if p.spec.ProxyConfiguration != nil && p.Datacenter != nil && p.Datacenter.Spec.HookImagesURLPath == "" {
		p.report(proxyPath, "machines cannot fetch the installer OS through a proxy, and the datacenter has no hookImagesURLPath")
	}
}
