package proxy

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/framework/internal/object/trialname"
	"github.com/seatrial/seatrial/framework/internal/traffic"
)

// item is one version of an object, as the API server has sent it.
type item struct {
	metav1.PartialObjectMetadata
	raw json.RawMessage
}

func (i *item) UnmarshalJSON(text []byte) error {
	i.raw = append(json.RawMessage(nil), text...)
	return json.Unmarshal(text, &i.PartialObjectMetadata)
}

func (i item) MarshalJSON() ([]byte, error) { return i.raw, nil }

type list struct {
	metav1.TypeMeta
	Metadata metav1.ListMeta `json:"metadata"`
	Items    []item          `json:"items"`
}

// view is what the operator has been sent of the objects that one request asks for.
type view struct {
	call    call
	objects map[types.UID]item
	// version is how far the view has come. told is the last one that the operator has seen, from which it would go on.
	version, told string
	// listed holds the places of its last two lists among all lists, counted from 1.
	listed [2]int
	// watched means that there has been a watch with this key.
	watched bool
	// awaited is until when the operator may take to resume a watch that has ended.
	awaited time.Time
}

func viewOf(c call, l list) *view {
	v := &view{call: c, objects: map[types.UID]item{}, version: l.Metadata.ResourceVersion, told: l.Metadata.ResourceVersion}
	for _, i := range l.Items {
		v.objects[i.UID] = i
	}
	return v
}

// key is the same for a list and for the watch that follows it.
func (c call) key() string {
	form, _, _ := strings.Cut(c.jsonAccept(), ",")
	return c.req.URL.Path + "?" + c.selectors().Encode() + " " + strings.Replace(form, "MetadataList", "Metadata", 1)
}

func (c call) selectors() url.Values {
	query := c.req.URL.Query()
	maps.DeleteFunc(query, func(name string, values []string) bool {
		return name != "labelSelector" && name != "fieldSelector" || values[0] == ""
	})
	return query
}

func (p *Proxy) list(w http.ResponseWriter, c call) {
	query := c.req.URL.Query()
	query.Del("limit") // or a page could be empty although the trial has objects
	l, err := p.fetch(c.req.Context(), c.transport, c, c.req.URL.Path, query, c.jsonAccept())
	if err != nil {
		p.pass(w, err)
		return
	}
	if !c.IsEvent() && !c.isLease() {
		p.noteList(viewOf(c, l))
	}
	traffic.WriteJSON(w, http.StatusOK, l)
}

func (p *Proxy) noteList(v *view) {
	for uid, i := range v.objects {
		p.cfg.Sent(uid, i.ResourceVersion)
	}
	p.update(func() {
		p.lists++
		v.listed[1] = p.lists
		known := p.views[v.call.key()]
		if known == nil {
			p.views[v.call.key()] = v
			return
		}
		if !maps.EqualFunc(known.objects, v.objects, func(a, b item) bool { return a.ResourceVersion == b.ResourceVersion }) {
			p.stir()
		}
		known.objects, known.version, known.told, known.listed = v.objects, v.version, v.told, [2]int{known.listed[1], p.lists}
	})
}

// fetch returns the trial's part of a list.
func (p *Proxy) fetch(ctx context.Context, via http.RoundTripper, c call, path string, query url.Values, accept string) (l list, err error) {
	body, err := p.open(ctx, via, c, path, query, accept)
	if err != nil {
		return l, err
	}
	defer body.Close()
	if err := json.NewDecoder(body).Decode(&l); err != nil {
		return l, err
	}
	all := l.Items
	l.Items = []item{}
	for _, i := range all {
		if p.shows(ctx, c, &i) {
			l.Items = append(l.Items, i)
		}
	}
	return l, nil
}

// open sends a GET. The API server's refusal comes back as a *apierrors.StatusError.
func (p *Proxy) open(ctx context.Context, via http.RoundTripper, c call, path string, query url.Values, accept string) (io.ReadCloser, error) {
	target := p.server.JoinPath(path)
	target.RawQuery = query.Encode()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return nil, err
	}
	req.Header = http.Header{"Accept": {accept}, "User-Agent": {c.req.UserAgent()}}
	resp, err := via.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	if resp.StatusCode == http.StatusOK {
		return resp.Body, nil
	}
	defer resp.Body.Close()
	refusal := apierrors.NewGenericServerResponse(resp.StatusCode, c.Verb, c.Resource.GroupResource(), "", "", 0, true)
	_ = json.NewDecoder(resp.Body).Decode(&refusal.ErrStatus) // the generic one stands for an answer that is no Status
	return nil, refusal
}

// pass gives the operator the API server's refusal.
func (p *Proxy) pass(w http.ResponseWriter, err error) {
	if refusal, ok := errors.AsType[*apierrors.StatusError](err); ok {
		traffic.WriteRefusal(w, refusal)
	} else {
		p.fail(w, err)
	}
}

// shows reports whether an object is for the operator to see. What it asks for in a namespace
// that is no trial's is shown, since that is how an operator finds its settings.
func (p *Proxy) shows(ctx context.Context, c call, i *item) bool {
	switch {
	case elects(i):
		return false // it is written every few seconds
	case p.cfg.Whole:
		return true
	case i.Namespace == "":
		// On an existing cluster the trial's pods may land on any Node.
		return !trialname.Foreign(&i.PartialObjectMetadata, p.cfg.Namespace) || p.cfg.Owned.Guarded() && c.kind.GroupKind() == schema.GroupKind{Kind: "Node"}
	case p.cfg.Owned.HasNamespace(i.Namespace):
		return true
	case c.Namespace != "":
		return !trialname.OnlyOthers(i.Namespace, p.cfg.Namespace)
	}
	// An event from a new namespace can come before the answer to its create.
	return p.cfg.Owned.Flush(ctx) == nil && p.cfg.Owned.HasNamespace(i.Namespace)
}
