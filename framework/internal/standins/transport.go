package standins

import (
	"net/http"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/framework/internal/traffic"
)

// Transport carries the operator's requests. It holds back the answer to a write until the sandbox's listeners show that write.
func (n *Network) Transport(next http.RoundTripper) http.RoundTripper { return transport{n, next} }

type transport struct {
	network *Network
	next    http.RoundTripper
}

// WrappedRoundTripper lets client-go reach the connections beneath.
func (t transport) WrappedRoundTripper() http.RoundTripper { return t.next }

// routing are the resources that decide where a connection leads.
var routing = []string{"services", "pods", "endpoints", "endpointslices"}

func (t transport) RoundTrip(req *http.Request) (*http.Response, error) {
	n := t.network
	r, ok := traffic.Parse(req)
	if query := req.URL.Query(); ok && r.Subresource == "exec" && !n.getsExecs && n.cfg.Kubelet != nil {
		// It will be refused before it gets here.
		n.admit(types.NamespacedName{Namespace: r.Namespace, Name: r.Name}, Command{Container: query.Get("container"), Args: query["command"]})
	}
	if !ok || !r.Stores() || r.Streams() {
		return t.next.RoundTrip(req)
	}
	n.noteRefused()
	resp, err := t.next.RoundTrip(req)
	if slices.Contains(routing, r.Resource.Resource) {
		n.syncListeners(true)
	}
	return resp, err
}
