package traffic

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/framework/internal/object"
)

// call is a request whose kind is known.
type call struct {
	Request
	kind  schema.GroupVersionKind
	aside bool
}

func (c call) ref() object.Ref { return object.Ref{Kind: c.kind, Namespace: c.Namespace, Name: c.Name} }

func (c call) sent() map[string]any {
	if c.Body == nil {
		return nil
	}
	return c.Body.Object
}

// writes reports whether the call belongs in the record. Events do not: they are sent in the background, at no fixed point of a run.
// Nor does an exec, which has no answer to read.
func (c call) writes() bool { return c.Stores() && !c.IsEvent() && !c.Streams() && !c.aside }
