package traffic

import (
	"bytes"
	"io"
	"net/http"
	"sync"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// View is what the operator's caches are shown, as by an API server whose own cache lags. The zero value is the present.
//
// It answers the watches, and the lists that take any resource version, with which informers start.
// Writes, gets and consistent lists always see the present.
type View struct {
	// At returns the moment at which a kind stands still, or nil for one that is up to date.
	At func(schema.GroupKind) *Moment
	// Relist says how an open watch moves on to this view. It always gets one event for each object that differs,
	// however much has happened to that. But with Relist, it expires if an object has gone, so that its client lists again.
	Relist bool
}

// views is the part of a Recorder that shows the operator a View.
type views struct {
	mu      sync.Mutex
	current View
	shown   int
	changed chan struct{} // closed when current changes; nil while nobody waits for that
	era     int           // the watches of an earlier one get nothing any more
	feeds   map[feedKey]feed
	marker  *marker
}

// sight is what one kind is shown.
type sight struct {
	moment  *Moment
	relist  bool
	era     int
	changed <-chan struct{}
}

// Show changes what the operator sees. For a kind, it must not go back in time.
func (r *Recorder) Show(v View) { r.views.show(v, 0) }

// ShowNext is Show for the next life of the operator, and may go back in time. The watches that are open now fall silent.
func (r *Recorder) ShowNext(v View) { r.views.show(v, 1) }

func (vs *views) show(v View, eras int) {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	vs.current, vs.era, vs.shown = v, vs.era+eras, vs.shown+1
	if vs.changed != nil {
		close(vs.changed)
		vs.changed = nil
	}
}

// ViewCount is how often the view has been changed.
func (r *Recorder) ViewCount() int {
	r.views.mu.Lock()
	defer r.views.mu.Unlock()
	return r.views.shown
}

// StandsStill reports whether the operator is shown a kind as it was at some moment.
func (r *Recorder) StandsStill(kind schema.GroupKind) bool { return r.views.of(kind).moment != nil }

func (vs *views) of(kind schema.GroupKind) sight {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	if vs.changed == nil {
		vs.changed = make(chan struct{})
	}
	s := sight{relist: vs.current.Relist, era: vs.era, changed: vs.changed}
	if vs.current.At != nil {
		s.moment = vs.current.At(kind)
	}
	return s
}

func (vs *views) follow(f feed) {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	if vs.feeds == nil {
		vs.feeds = map[feedKey]feed{}
	}
	vs.feeds[f.feedKey] = f
}

// AnyVersion is the resource version of a list that a lagging cache may answer.
const AnyVersion = "0"

// Viewer returns a round tripper for a runner's own lists. They are not recorded, but see what those of the operator would.
func (r *Recorder) Viewer(next http.RoundTripper) http.RoundTripper { return viewer{r, next} }

type viewer struct {
	recorder *Recorder
	next     http.RoundTripper
}

func (v viewer) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.URL.Query().Get("resourceVersion") == AnyVersion {
		if parsed, _ := Parse(req); parsed.Verb == "list" {
			kind, _ := parsed.Kind(v.recorder.Mapper) // the API server will say that there is none
			return v.list(req, kind.GroupKind())
		}
	}
	return v.next.RoundTrip(req)
}

// send passes on a call of the operator, unless the view answers it.
func (v viewer) send(req *http.Request, c call) (*http.Response, error) {
	switch {
	case c.aside:
	case c.Verb == "watch":
		return v.watch(req, c.kind)
	case c.Verb == "list" && req.URL.Query().Get("resourceVersion") == AnyVersion:
		return v.list(req, c.kind.GroupKind())
	case c.writes():
		v.recorder.markIfAsked(req.Context(), c)
	}
	return v.next.RoundTrip(req)
}

func (v viewer) list(req *http.Request, kind schema.GroupKind) (*http.Response, error) {
	m := v.recorder.views.of(kind).moment
	if m == nil {
		return v.next.RoundTrip(req)
	}
	list, err := m.list(req.Context(), v.feedOf(req))
	if err != nil {
		return v.next.RoundTrip(req) // for the API server's own refusal
	}
	body, err := list.MarshalJSON()
	if err != nil {
		return nil, err
	}
	m.shown.Store(true)
	return respond(req, http.StatusOK, io.NopCloser(bytes.NewReader(body))), nil
}

// respond makes an answer in JSON that the API server has not given.
func respond(req *http.Request, code int, body io.ReadCloser) *http.Response {
	return &http.Response{StatusCode: code, Header: http.Header{"Content-Type": {runtime.ContentTypeJSON}}, Body: body, Request: req}
}
