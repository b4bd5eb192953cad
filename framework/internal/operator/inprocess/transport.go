package inprocess

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"path"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/seatrial/seatrial/framework/internal/traffic"
)

// ownRequestKey marks the context of a request that the Host makes through the controllers' client.
type ownRequestKey struct{}

// transport carries all the controllers' requests.
type transport struct {
	host *Host
	run  *run
	next http.RoundTripper
}

var errStopped = errors.New("the reconciler was stopped")

func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if t.run.ctx.Err() != nil {
		traffic.Drop(req)
		return nil, errStopped
	}
	parsed, ok := traffic.Parse(req)
	if !ok {
		return t.next.RoundTrip(req)
	}
	kind, err := parsed.Kind(t.host.cfg.Mapper)
	if err != nil {
		return t.next.RoundTrip(req)
	}
	if req, err = parsed.ReadBody(req); err != nil {
		return nil, err
	}
	r := newRequest(parsed, kind)
	write := Write{Ref: r.Ref, Verb: r.verb, Subresource: r.subresource}
	var by *attempt
	var plot interference
	if req.Context().Value(ownRequestKey{}) == nil {
		if by = t.host.attemptOf(req.Context()); by != nil {
			write.For = by.request.Name
		}
		write.Number, plot = t.host.admit(r, by)
		write.Fault = plot.String()
	}

	resp, err := t.send(req, r, plot, &write)
	if write.Created() && parsed.Body != nil {
		write.Sent = asJSON(parsed.Body)
	}
	if r.writes() || r.dryRun {
		t.host.update(func() {
			if r.writes() && t.host.journal.record(write) {
				t.host.progress++
			}
			if by != nil {
				by.note(write, r.dryRun, &t.host.outcomes)
			}
		})
	}
	if err != nil {
		return nil, err
	}
	switch plot.effect {
	case LostReply:
		resp.Body.Close()
		return traffic.Refuse(req, apierrors.NewTimeoutError("seatrial dropped the reply", 0))
	case Restart:
		resp.Body.Close()
		t.host.restart(t.run)
		return nil, errStopped
	}
	return resp, nil
}

func (t *transport) send(req *http.Request, r request, plot interference, write *Write) (*http.Response, error) {
	if plot.delay > 0 {
		select {
		case <-time.After(plot.delay):
		case <-req.Context().Done():
		}
	}
	switch plot.effect {
	case Conflict:
		if r.verb == "create" {
			return traffic.Refuse(req, apierrors.NewAlreadyExists(r.resource.GroupResource(), r.Name))
		}
		return traffic.Refuse(req, apierrors.NewConflict(r.resource.GroupResource(), r.Name, errors.New("injected by seatrial")))
	case ServerError:
		return traffic.Refuse(req, apierrors.NewInternalError(errors.New("injected by seatrial")))
	}

	if r.writes() {
		ctx, cancel := t.outlastStop(req.Context())
		defer cancel() // the body has been read by then
		req = wholeAnswer(req.WithContext(ctx))
	}
	resp, err := t.next.RoundTrip(req)
	if err != nil || !r.writes() && !r.dryRun && resp.StatusCode != http.StatusForbidden {
		return resp, err
	}
	answer, err := traffic.ReadAnswer(resp)
	if err != nil {
		return nil, err
	}
	write.Code = resp.StatusCode
	switch {
	case answer == nil:
	case !write.Succeeded():
		write.Message, _, _ = unstructured.NestedString(answer.Object, "message")
	case answer.GetKind() == r.Kind.Kind || answer.GetKind() == "PartialObjectMetadata":
		answer.SetGroupVersionKind(r.Kind)
		write.Object, write.Name = answer, answer.GetName()
	}
	if t.host.cfg.REST.Impersonate.UserName != "" && resp.StatusCode == http.StatusForbidden && strings.Contains(write.Message, " cannot "+r.verb+" resource ") {
		t.host.cfg.Fatal(missingRule(r))
	}
	return resp, nil
}

// asJSON returns an object as encoding/json would have read it, with every number a float64.
func asJSON(obj *unstructured.Unstructured) (content map[string]any) {
	if text, err := json.Marshal(obj.Object); err == nil {
		_ = json.Unmarshal(text, &content) // it has just been written
	}
	return content
}

// wholeAnswer asks for the whole object, which the journal needs, when a client that wants only the metadata takes that too.
func wholeAnswer(req *http.Request) *http.Request {
	if accept := req.Header.Get("Accept"); strings.Contains(accept, "as=PartialObjectMetadata") && strings.HasSuffix(accept, ","+runtime.ContentTypeJSON) {
		return traffic.WithHeader(req, "Accept", runtime.ContentTypeJSON)
	}
	return req
}

// writeLimit is the API server's own limit on a request.
const writeLimit = time.Minute

// outlastStop lets a write that is under way when the manager stops get its answer.
// Otherwise an object could be made that the journal does not know.
func (t *transport) outlastStop(parent context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(parent), writeLimit)
	unlink := context.AfterFunc(parent, func() {
		if t.run.ctx.Err() == nil {
			cancel()
		}
	})
	return ctx, func() { unlink(); cancel() }
}

func missingRule(r request) error {
	resource := path.Join(r.resource.Resource, r.subresource)
	group := r.resource.Group
	if group == "" {
		group = "core"
	}
	return fmt.Errorf(`the reconciler's role does not let it %[1]s %[2]s; add this rule:
  - apiGroups: [%[3]q]
    resources: [%[2]s]
    verbs: [%[1]s]
or this marker:
  // +kubebuilder:rbac:groups=%[4]s,resources=%[2]s,verbs=%[1]s`, r.verb, resource, r.resource.Group, group)
}
