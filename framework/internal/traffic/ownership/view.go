package ownership

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/seatrial/seatrial/framework/internal/object/trialname"
	"github.com/seatrial/seatrial/framework/internal/traffic"
)

// commons are the kinds, by group, that say what the cluster offers.
var commons = map[string][]string{
	"":                          {"Node"},
	"apiextensions.k8s.io":      {"CustomResourceDefinition"},
	"apiregistration.k8s.io":    {"APIService"},
	"gateway.networking.k8s.io": {"GatewayClass"},
	"metrics.k8s.io":            {"NodeMetrics"},
	"networking.k8s.io":         {"IngressClass", "ServiceCIDR"},
	"node.k8s.io":               {"RuntimeClass"},
	"resource.k8s.io":           {"DeviceClass", "ResourceSlice"},
	"scheduling.k8s.io":         {"PriorityClass"},
	"snapshot.storage.k8s.io":   {"VolumeSnapshotClass"},
	"storage.k8s.io":            {"StorageClass", "VolumeAttributesClass", "CSIDriver", "CSINode"},
}

// Common reports whether a kind says what the cluster offers. An operator
// chooses among the objects of such a kind, so its lists show all of them.
func Common(kind schema.GroupKind) bool { return slices.Contains(commons[kind.Group], kind.Kind) }

// read leaves the objects of others out of a list or a watch of the whole cluster. What is asked for
// by name, or in a namespace that is no other trial's, is shown: that is how an operator finds its settings.
func (t *transport) read(req *http.Request, r traffic.Request, kind schema.GroupKind) (*http.Response, error) {
	if r.Verb != "list" && r.Verb != "watch" || Common(kind) || r.Namespace != "" && !trialname.OnlyOthers(r.Namespace, t.set.namespace) {
		return t.next.RoundTrip(req)
	}
	req = req.Clone(req.Context())
	req.Header.Set("Accept", traffic.AcceptJSON(req.Header.Get("Accept")))
	query := req.URL.Query()
	query.Del("limit") // or a page could be empty although the trial has objects
	req.URL.RawQuery = query.Encode()
	resp, err := t.next.RoundTrip(req)
	if err != nil || resp.StatusCode != http.StatusOK {
		return resp, err
	}
	resp.ContentLength = -1
	resp.Header.Del("Content-Length")
	v := view{set: t.set, ctx: req.Context(), kind: kind}
	if r.Verb == "watch" {
		resp.Body = &events{view: v, Closer: resp.Body, source: json.NewDecoder(resp.Body)}
		return resp, nil
	}
	defer resp.Body.Close()
	list, err := v.list(resp.Body)
	if err != nil {
		return nil, fmt.Errorf("list the trial's %s: %w", r.Resource.Resource, err)
	}
	resp.Body = io.NopCloser(bytes.NewReader(list))
	return resp, nil
}

// view picks the trial's objects out of one answer.
type view struct {
	set  *Set
	ctx  context.Context
	kind schema.GroupKind
}

func (v view) shows(object json.RawMessage) (bool, error) {
	var partial metav1.PartialObjectMetadata
	if err := json.Unmarshal(object, &partial); err != nil {
		return false, err
	}
	return v.set.Owns(v.ctx, v.kind, &partial)
}

func (v view) list(body io.Reader) ([]byte, error) {
	var list struct {
		metav1.TypeMeta
		Metadata metav1.ListMeta   `json:"metadata"`
		Items    []json.RawMessage `json:"items"`
	}
	if err := json.NewDecoder(body).Decode(&list); err != nil {
		return nil, err
	}
	all := list.Items
	list.Items = []json.RawMessage{}
	for _, item := range all {
		shown, err := v.shows(item)
		if err != nil {
			return nil, err
		}
		if shown {
			list.Items = append(list.Items, item)
		}
	}
	return json.Marshal(list)
}

// events is the body of a watch, without the events of others' objects.
type events struct {
	view
	io.Closer
	source *json.Decoder
	unread bytes.Buffer
}

func (e *events) Read(p []byte) (int, error) {
	for e.unread.Len() == 0 {
		var event struct {
			Type   watch.EventType `json:"type"`
			Object json.RawMessage `json:"object"`
		}
		err := e.source.Decode(&event)
		shown := event.Type == watch.Bookmark || event.Type == watch.Error
		if err == nil && !shown {
			shown, err = e.shows(event.Object)
		}
		if err == nil && shown {
			err = json.NewEncoder(&e.unread).Encode(event)
		}
		if err != nil {
			return 0, err
		}
	}
	return e.unread.Read(p)
}
