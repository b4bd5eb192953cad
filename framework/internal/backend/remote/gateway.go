package remote

import (
	"net/http"
	"net/url"
	"strings"

	"k8s.io/client-go/rest"
)

// hideGatewayPath is for a server with an address such as https://host/api/endpoints/2/kubernetes. That path would be
// taken for the start of what each request asks for, so it leaves the address, and is put back as a request is sent.
func hideGatewayPath(config *rest.Config) error {
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return err
	}
	if path := server.Path + "/"; !strings.Contains(path, "/api/") && !strings.Contains(path, "/apis/") {
		return nil
	}
	config.Host = (&url.URL{Scheme: server.Scheme, User: server.User, Host: server.Host}).String()
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return &below{path: strings.TrimSuffix(server.Path, "/"), next: next}
	})
	return nil
}

// below puts a path in front of the path of each request.
type below struct {
	path string
	next http.RoundTripper
}

func (b *below) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	req.URL.Path = b.path + req.URL.Path
	return b.next.RoundTrip(req)
}

// WrappedRoundTripper lets client-go reach the connections beneath.
func (b *below) WrappedRoundTripper() http.RoundTripper { return b.next }
