package inprocess

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/framework/internal/object"
	"github.com/seatrial/seatrial/framework/internal/traffic"
)

// request is a request of the controllers, as faults and the journal know it.
type request struct {
	object.Ref
	verb        string
	resource    schema.GroupVersionResource
	subresource string
	journaled   bool
	dryRun      bool
}

func newRequest(r traffic.Request, kind schema.GroupVersionKind) request {
	return request{
		Ref: object.Ref{Kind: kind, Namespace: r.Namespace, Name: r.Name}, verb: r.Verb, resource: r.Resource, subresource: r.Subresource, dryRun: r.DryRun,
		journaled: r.Stores() && !r.IsEvent(), // Events are sent in the background, at no fixed point of a run
	}
}

// writes reports whether the request belongs in the journal.
func (r request) writes() bool { return r.journaled }
