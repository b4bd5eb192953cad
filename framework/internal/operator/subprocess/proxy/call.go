package proxy

import (
	"net/http"
	"regexp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/framework/internal/traffic"
)

// call is one request of the operator.
type call struct {
	traffic.Request
	req *http.Request
	// kind is empty for a request about no resource, or about one that the cluster does not have.
	kind      schema.GroupVersionKind
	transport http.RoundTripper
	// done says that the operator no longer waits for the call. It may be called again.
	done func()
}

// watchPath is the older way to ask for a watch, which some clients in other languages still use.
var watchPath = regexp.MustCompile(`^(/api/[^/]+|/apis/[^/]+/[^/]+)/watch(/.+)$`)

// parse changes a request into the one to send on.
func (p *Proxy) parse(req *http.Request) (c call, err error) {
	req.Header.Del("Authorization")
	req.Header.Del("Accept-Encoding") // the record must be able to read the answer
	query := req.URL.Query()
	if parts := watchPath.FindStringSubmatch(req.URL.Path); parts != nil {
		query.Set("watch", "true")
		req.URL.Path, req.URL.RawQuery = parts[1]+parts[2], query.Encode()
	}
	var isResource bool
	if c.Request, isResource = traffic.Parse(req); !isResource {
		return call{req: req}, nil
	}
	if c.Verb == "watch" && c.Name != "" && c.Subresource == "" {
		query.Set("fieldSelector", fields.OneTermEqualSelector(metav1.ObjectNameField, c.Name).String())
		req.URL.Path, req.URL.RawQuery = strings.TrimSuffix(req.URL.Path, "/"+c.Name), query.Encode()
	}
	c.kind, _ = c.Kind(p.cfg.Mapper) // the API server will say that there is none
	if c.req, err = c.ReadBody(req); err != nil || !p.movesHome(c) {
		return c, err
	}

	home := p.cfg.Pod.Namespace
	c.req.URL.Path = strings.Replace(c.req.URL.Path, "/namespaces/"+c.Namespace+"/", "/namespaces/"+home+"/", 1)
	if c.Namespace = home; c.Body != nil && c.Body.GetNamespace() != "" {
		c.Body.SetNamespace(home)
		c.req, err = traffic.Replace(c.req, c.Body)
	}
	return c, err
}

// jsonAccept asks for JSON, which every client reads, and for metadata alone if that was wanted.
func (c call) jsonAccept() string { return traffic.AcceptJSON(c.req.Header.Get("Accept")) }

// listAccept is jsonAccept for a list of what the call asks for.
func (c call) listAccept() string {
	return strings.Replace(c.jsonAccept(), "Metadata;", "MetadataList;", 1)
}
