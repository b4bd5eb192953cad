package traffic

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/resourceversion"
)

// feed is the objects that a list and its watch ask for, and the way to ask as the operator does.
type feed struct {
	feedKey
	header http.Header // which says who is asking
	via    http.RoundTripper
}

type feedKey struct {
	url          string // with the selectors alone
	metadataOnly bool
}

func (v viewer) feedOf(req *http.Request) feed {
	target, query := *req.URL, req.URL.Query()
	maps.DeleteFunc(query, func(name string, values []string) bool {
		return name != "labelSelector" && name != "fieldSelector" || values[0] == ""
	})
	target.RawQuery = query.Encode()
	metadataOnly := strings.Contains(AcceptJSON(req.Header.Get("Accept")), "as=PartialObjectMetadata")
	return feed{feedKey{target.String(), metadataOnly}, req.Header, v.next}
}

// list returns the objects as they were at a version or, for none, as they are now.
func (f feed) list(ctx context.Context, version string) (*unstructured.UnstructuredList, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, f.url, nil)
	if err != nil {
		return nil, err
	}
	if version != "" {
		req = withQuery(req, func(query url.Values) {
			query.Set("resourceVersion", version)
			query.Set("resourceVersionMatch", string(metav1.ResourceVersionMatchExact))
		})
	}
	maps.Copy(req.Header, f.header)
	if req.Header.Set("Accept", runtime.ContentTypeJSON); f.metadataOnly {
		req.Header.Set("Accept", runtime.ContentTypeJSON+";as=PartialObjectMetadataList;g=meta.k8s.io;v=v1")
	}
	resp, err := f.via.RoundTrip(req) //nolint:bodyclose // readAll closes it
	if err != nil {
		return nil, err
	}
	body, err := readAll(resp.Body)
	if err != nil {
		return nil, err
	}
	if resp.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("list %s: %s", req.URL.Path, resp.Status)
	}
	list := &unstructured.UnstructuredList{}
	return list, list.UnmarshalJSON(body)
}

func withQuery(req *http.Request, change func(url.Values)) *http.Request {
	req = req.Clone(req.Context())
	query := req.URL.Query()
	change(query)
	req.URL.RawQuery = query.Encode()
	return req
}

// Moment is the cluster at one resource version. It has a copy of all that the operator
// had watched by then, since the API server forgets old versions within seconds.
type Moment struct {
	shown atomic.Bool

	mu      sync.Mutex
	version string // empty until the first list
	lists   map[feedKey]*unstructured.UnstructuredList
}

// Shown reports whether a list or a new watch has been answered from the moment.
// None is for an operator that keeps no cache, or fills it by consistent reads.
func (m *Moment) Shown() bool { return m.shown.Load() }

// list returns a feed at the moment. Do not change it. One that is new since then may be too old to list. It stays as it is now.
func (m *Moment) list(ctx context.Context, f feed) (*unstructured.UnstructuredList, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if list := m.lists[f.feedKey]; list != nil {
		return list, nil
	}
	list, err := f.list(ctx, m.version)
	if err != nil && m.version != "" {
		list, err = f.list(ctx, "")
	}
	if err != nil {
		return nil, err
	}
	if m.version == "" {
		m.version = list.GetResourceVersion()
	}
	list.SetResourceVersion(m.version)
	m.lists[f.feedKey] = list
	return list, nil
}

// precedes reports whether a resource version is later than the moment.
func (m *Moment) precedes(version string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	order, err := resourceversion.CompareResourceVersion(m.version, version)
	return err == nil && order < 0
}

// Mark returns the present moment.
func (r *Recorder) Mark(ctx context.Context) *Moment { return r.fill(ctx, newMoment()) }

// Freeze shows the operator the present moment from now on, and returns it. The watches stand still
// before the moment is taken, so that none has brought an event from after it.
func (r *Recorder) Freeze(ctx context.Context) *Moment {
	m := newMoment()
	r.Show(View{At: func(schema.GroupKind) *Moment { return m }})
	return r.fill(ctx, m)
}

func newMoment() *Moment { return &Moment{lists: map[feedKey]*unstructured.UnstructuredList{}} }

func (r *Recorder) fill(ctx context.Context, m *Moment) *Moment {
	r.views.mu.Lock()
	feeds := maps.Clone(r.views.feeds)
	r.views.mu.Unlock()
	for _, f := range feeds {
		_, _ = m.list(ctx, f) // what cannot be listed is left to the API server, which says why to the operator
	}
	return m
}

// marker waits for a write.
type marker struct {
	at     func(Write) bool
	moment chan *Moment
}

// MarkBefore sends the moment before the next write of which at says true. That is shown each one with no outcome yet, one at a time.
func (r *Recorder) MarkBefore(at func(Write) bool) <-chan *Moment {
	r.views.mu.Lock()
	defer r.views.mu.Unlock()
	r.views.marker = &marker{at, make(chan *Moment, 1)}
	return r.views.marker.moment
}

func (r *Recorder) markIfAsked(ctx context.Context, c call) {
	r.views.mu.Lock()
	asked := r.views.marker
	hit := asked != nil && asked.at(Write{Ref: c.ref(), Verb: c.Verb, Subresource: c.Subresource})
	if hit {
		r.views.marker = nil
	}
	r.views.mu.Unlock()
	if hit {
		asked.moment <- r.Mark(ctx)
	}
}
