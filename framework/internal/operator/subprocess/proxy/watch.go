package proxy

import (
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/websocket"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/seatrial/seatrial/framework/internal/object/kinds"
)

// An operator is expected to resume a watch that the server has ended, or that has lasted as long as a client's own time limit may be.
// A shorter one that it ends itself was a wait for something. client-go backs off for up to 1.6 s at first, and for 30 s at the most.
const (
	lasting     = 2 * time.Second
	resumeLimit = 35 * time.Second
)

// readLimit ends a watch that the operator has stopped reading, as the API server would.
const readLimit = 30 * time.Second

// stream is an open watch. Its view is guarded by the Proxy's lock.
type stream struct {
	*view
	writing sync.Mutex
	write   func(line []byte) error // nil until the watch is accepted, and after its end
}

type event struct {
	Type   watch.EventType `json:"type"`
	Object item            `json:"object"`
}

func (p *Proxy) watch(w http.ResponseWriter, c call) {
	s := &stream{view: p.startOf(c)}
	query := c.req.URL.Query()
	if s.version != "" {
		query.Set("resourceVersion", s.version)
	}
	body, err := p.open(c.req.Context(), c.transport, c, c.req.URL.Path, query, c.jsonAccept())
	if err != nil {
		p.pass(w, err)
		return
	}
	defer body.Close()

	if strings.EqualFold(c.req.Header.Get("Upgrade"), "websocket") { // as the Java clients watch
		websocket.Server{Handler: func(conn *websocket.Conn) {
			go func() {
				_, _ = io.Copy(io.Discard, conn) // which answers pings, and returns when the operator hangs up
				body.Close()
			}()
			p.relay(s, body, func(line []byte) error {
				return errors.Join(conn.SetWriteDeadline(time.Now().Add(readLimit)), websocket.Message.Send(conn, string(line)))
			})
		}}.ServeHTTP(w, c.req)
		return
	}
	w.Header().Set("Content-Type", runtime.ContentTypeJSON)
	if response := http.NewResponseController(w); response.Flush() == nil {
		p.relay(s, body, func(line []byte) error {
			_ = response.SetWriteDeadline(time.Now().Add(readLimit))
			_, _ = w.Write(line) // the flush has the same error
			return errors.Join(response.Flush(), response.SetWriteDeadline(time.Time{}))
		})
	}
}

// startOf returns what the operator knows at the start of a watch.
func (p *Proxy) startOf(c call) *view {
	query := c.req.URL.Query()
	from := query.Get("resourceVersion")
	if from == "" || from == "0" || query.Get("sendInitialEvents") == "true" {
		return viewOf(c, list{}) // the watch begins with an event for each object
	}
	p.mu.Lock()
	if earlier := p.views[c.key()]; earlier != nil && earlier.told == from {
		defer p.mu.Unlock()
		return &view{call: c, objects: maps.Clone(earlier.objects), version: earlier.version, told: from}
	}
	p.mu.Unlock()
	query = c.selectors()
	query.Set("resourceVersion", from)
	query.Set("resourceVersionMatch", string(metav1.ResourceVersionMatchExact))
	// If the version is too old to list, or the operator may only watch, the view is known by its version alone.
	l, _ := p.fetch(c.req.Context(), p.direct, c, c.req.URL.Path, query, c.listAccept())
	l.Metadata.ResourceVersion = from
	return viewOf(c, l)
}

// relay passes the trial's events on until either side ends the watch.
func (p *Proxy) relay(s *stream, body io.Reader, write func([]byte) error) {
	c, key := s.call, s.call.key()
	tracked, byServer, began := !c.IsEvent() && !c.isLease(), false, time.Now()
	s.write, s.watched = write, true
	if tracked {
		p.update(func() {
			if earlier := p.views[key]; earlier == nil || !earlier.watched {
				p.state.Opened = time.Now()
			}
			p.streams[s] = true
			p.views[key] = &view{call: c, objects: maps.Clone(s.objects), version: s.version, told: s.told, watched: true}
		})
	}
	c.done()
	defer func() {
		s.writing.Lock()
		defer s.writing.Unlock()
		if s.write = nil; tracked {
			p.update(func() {
				delete(p.streams, s)
				p.views[key] = s.view
				resumed := slices.ContainsFunc(slices.Collect(maps.Keys(p.streams)), func(other *stream) bool { return other.call.key() == key })
				// A wait for one object is not resumed, however long it has been.
				single := strings.Contains(c.selectors().Get("fieldSelector"), metav1.ObjectNameField+"=")
				if !resumed && (byServer || time.Since(began) >= lasting && !single) {
					s.awaited = time.Now().Add(resumeLimit)
				}
			})
		}
	}()
	for decoder := json.NewDecoder(body); ; {
		var e event
		if err := decoder.Decode(&e); err != nil {
			byServer = errors.Is(err, io.EOF)
			return
		}
		if byServer = e.Type == watch.Error; !p.relayOne(s, e, tracked) || byServer {
			return
		}
	}
}

func (p *Proxy) relayOne(s *stream, e event, tracked bool) bool {
	news := e.Type != watch.Bookmark && e.Type != watch.Error
	if news && !p.shows(s.call.req.Context(), s.call, &e.Object) {
		// An object can turn into another trial's, by a label.
		p.mu.Lock()
		_, had := s.objects[e.Object.UID]
		p.mu.Unlock()
		if e.Type = watch.Deleted; !had {
			return true
		}
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	writes := p.cfg.Traffic.WriteCount()
	if s.send(e) != nil {
		return false
	}
	if !tracked || e.Type == watch.Error {
		return true
	}
	if news {
		p.cfg.Sent(e.Object.UID, e.Object.ResourceVersion)
	}
	p.update(func() {
		s.version, s.told = e.Object.ResourceVersion, e.Object.ResourceVersion
		if news {
			if kinds.IsCustom(s.call.kind) && (s.objects[e.Object.UID].Generation != e.Object.Generation || e.Type == watch.Deleted) {
				p.state.StepWrites = writes
			}
			if s.objects[e.Object.UID] = e.Object; e.Type == watch.Deleted {
				delete(s.objects, e.Object.UID)
			}
			p.stir()
		}
	})
	return true
}

// send needs the stream's lock.
func (s *stream) send(e event) error {
	line, err := json.Marshal(e)
	if err != nil {
		return err
	}
	return s.write(append(line, '\n'))
}
