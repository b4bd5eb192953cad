package traffic

import (
	"net/http"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/framework/internal/object"
)

// Write is one request of the operator to change something. Events and dry runs are left out.
type Write struct {
	object.Ref
	Number      int    // counted from 1, in the order of sending
	Verb        string // create, update, patch, delete or deletecollection
	Subresource string
	// For names the object on whose account the write was made: the one being reconciled, if the runner knows it,
	// and otherwise the one that the owner references lead to. It is empty when neither tells.
	For string
	// InReconcile is true when the runner knows that the write was part of a reconcile.
	InReconcile bool
	// Code is the API server's HTTP status: 0 when the request never got there or had no answer.
	Code    int
	Message string // of a refusal
	Fault   string // what was done to the request on purpose
	// Object is what the API server answered with, when that was the object. Do not change it.
	Object *unstructured.Unstructured
	// Sent is the body of the request, before the server's defaults. It is nil for a JSON patch. Do not change it.
	Sent map[string]any
}

// Succeeded reports whether the API server carried the write out, whatever the reconciler was told.
func (w Write) Succeeded() bool {
	return w.Code >= http.StatusOK && w.Code < http.StatusMultipleChoices
}

// Created reports whether the write made an object, by create or by server-side apply.
func (w Write) Created() bool { return w.Code == http.StatusCreated && w.Subresource == "" }

func (w Write) String() string {
	text := w.Verb + " " + w.Ref.String()
	if w.Subresource != "" {
		text += " " + w.Subresource
	}
	if w.Message != "" {
		text += ": " + w.Message
	}
	if w.Fault != "" {
		text += " [injected: " + w.Fault + "]"
	}
	return text
}
