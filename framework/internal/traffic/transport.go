package traffic

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/seatrial/seatrial/framework/internal/object/kinds"
	"github.com/seatrial/seatrial/framework/internal/report"
)

// transport carries the requests of one life of an operator.
type transport struct {
	recorder *Recorder
	sender   Sender
	next     http.RoundTripper
}

var errStopped = errors.New("the reconciler was stopped")

func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if t.sender.Life.Err() != nil {
		Drop(req)
		return nil, errStopped
	}
	parsed, ok := Parse(req)
	if !ok {
		return t.next.RoundTrip(req)
	}
	kind, err := parsed.Kind(t.recorder.Mapper)
	if err != nil {
		return t.next.RoundTrip(req)
	}
	if req, err = parsed.ReadBody(req); err != nil {
		return nil, err
	}
	c := call{parsed, kind, t.sender.Aside}
	if c.Reads() {
		t.recorder.noteSelector(req.URL.Query().Get("labelSelector"))
	}
	resp, plot, err := t.exchange(req, c)
	switch {
	case err != nil:
		return nil, err
	case c.writes() && req.Context().Err() != nil && plot.effect != Restart:
		resp.Body.Close()
		return nil, req.Context().Err()
	case plot.effect == LostReply:
		resp.Body.Close()
		return Refuse(req, apierrors.NewTimeoutError("seatrial dropped the reply", 0))
	case plot.effect == Restart:
		resp.Body.Close()
		t.sender.Restart()
		return nil, errStopped
	case c.Verb == "watch":
		open, cancel := context.WithCancel(req.Context())
		resp.Body = watchBody{ReadCloser: resp.Body, recorder: t.recorder, kind: kind.GroupKind(), open: open, close: cancel}
	}
	return resp, nil
}

// exchange decides what happens to a request, sends it unless that forbids it, and records the outcome.
func (t *transport) exchange(req *http.Request, c call) (*http.Response, interference, error) {
	write := Write{Ref: c.ref(), Verb: c.Verb, Subresource: c.Subresource, Sent: c.sent()}
	var by Reconcile
	if t.sender.Reconciling != nil {
		by = t.sender.Reconciling(req)
	}
	if by != nil {
		write.For, write.InReconcile = by.Name(), true
		if c.Verb == "get" || c.Verb == "list" {
			by.Read(c.kind.GroupKind())
		}
	}
	number, plot := t.recorder.admit(c, by)
	write.Number, write.Fault = number, plot.String()
	// Until its first read of endpoints, nobody has waited for them to be current.
	firstLook := c.Reads() && kinds.ListsEndpoints(c.kind.GroupKind()) && !t.recorder.readsEndpoints.Swap(true)
	if plot != (interference{}) || firstLook {
		t.sender.Notify(true)
	}

	resp, err := t.send(req, c, plot, &write)
	if by != nil && (c.writes() || c.DryRun) {
		by.Wrote(write, c.DryRun)
	}
	if c.writes() {
		t.sender.Notify(t.recorder.record(write))
	}
	return resp, plot, err
}

func (t *transport) send(req *http.Request, c call, plot interference, write *Write) (*http.Response, error) {
	if plot.delay > 0 {
		select {
		case <-time.After(plot.delay):
		case <-req.Context().Done():
		}
	}
	switch plot.effect {
	case Conflict:
		if c.Verb == "create" {
			return Refuse(req, apierrors.NewAlreadyExists(c.Resource.GroupResource(), c.Name))
		}
		return Refuse(req, apierrors.NewConflict(c.Resource.GroupResource(), c.Name, errors.New("injected by seatrial")))
	case ServerError:
		return Refuse(req, apierrors.NewInternalError(errors.New("injected by seatrial")))
	}

	if c.writes() {
		if err := req.Context().Err(); err != nil {
			Drop(req)
			return nil, err
		}
		ctx, cancel := t.outlast(req.Context())
		defer cancel() // the body has been read by then
		req = wholeAnswer(req.WithContext(ctx))
	}
	resp, err := viewer{t.recorder, t.next}.send(req, c)
	if err != nil || !c.writes() && !c.DryRun && resp.StatusCode != http.StatusForbidden {
		return resp, err
	}
	answer, err := ReadAnswer(resp)
	if err != nil {
		return nil, err
	}
	write.Code = resp.StatusCode
	switch {
	case answer == nil:
	case !write.Succeeded():
		write.Message, _, _ = unstructured.NestedString(answer.Object, "message")
	case answer.GetKind() == c.kind.Kind || answer.GetKind() == "PartialObjectMetadata":
		answer.SetGroupVersionKind(c.kind)
		write.Object, write.Name = answer, answer.GetName()
	}
	if t.recorder.MissingRight != nil && resp.StatusCode == http.StatusForbidden && strings.Contains(write.Message, " cannot "+c.Verb+" resource ") {
		t.recorder.MissingRight(report.Blame("may not "+c.Verb+" "+c.Resource.Resource, missingRule(c, t.recorder.Namespace)))
	}
	return resp, nil
}

// wholeAnswer asks for the whole object, which the journal needs, when a client that wants only the metadata takes that too.
func wholeAnswer(req *http.Request) *http.Request {
	if accept := req.Header.Get("Accept"); strings.Contains(accept, "as=PartialObjectMetadata") && strings.HasSuffix(accept, ","+runtime.ContentTypeJSON) {
		return WithHeader(req, "Accept", runtime.ContentTypeJSON)
	}
	return req
}

// writeLimit is the API server's own limit on a request.
const writeLimit = time.Minute

// grace is how long a write is still waited for after the operator has given up on it. A longer one would make its timeouts void.
const grace = 2 * time.Second

// outlast lets a write get its answer when the operator stops, or gives up on it. Otherwise an object could be made that the journal does not know.
func (t *transport) outlast(parent context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(parent), writeLimit)
	unlink := context.AfterFunc(parent, func() {
		if t.sender.Life.Err() == nil {
			time.AfterFunc(grace, cancel)
		}
	})
	return ctx, func() { unlink(); cancel() }
}

func missingRule(c call, own string) error {
	var where string
	if c.Namespace != "" && c.Namespace != own && c.Resource.Resource != "namespaces" {
		where = fmt.Sprintf(" in the namespace %q", c.Namespace)
	}
	resource := path.Join(c.Resource.Resource, c.Subresource)
	group := c.Resource.Group
	if group == "" {
		group = "core"
	}
	return fmt.Errorf(`the reconciler's role does not let it %[1]s %[2]s%[5]s; add this rule:
  - apiGroups: [%[3]q]
    resources: [%[2]s]
    verbs: [%[1]s]
or this marker:
  // +kubebuilder:rbac:groups=%[4]s,resources=%[2]s,verbs=%[1]s`, c.Verb, resource, c.Resource.Group, group, where)
}
