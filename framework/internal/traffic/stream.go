package traffic

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"net/http"
	"net/url"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
)

// stream is the body of a watch that follows the [View]. It is either live, or stands at a moment.
type stream struct {
	viewer
	feed   feed
	req    *http.Request // whose context ends with Close
	cancel context.CancelFunc
	kind   schema.GroupVersionKind
	era    int
	format format

	live     *bufio.Reader // nil unless events come from the API server
	hangUp   func()        // ends those
	ahead    bool          // it has begun later than the view, by a consistent read
	standsAt *Moment
	unread   bytes.Buffer
	err      error // comes after what is unread
}

func (v viewer) watch(req *http.Request, kind schema.GroupVersionKind) (*http.Response, error) {
	shown := v.recorder.views.of(kind.GroupKind())
	ctx, cancel := context.WithCancel(req.Context())
	s := &stream{viewer: v, feed: v.feedOf(req), req: req.WithContext(ctx), cancel: cancel, kind: kind, era: shown.era}
	v.recorder.views.follow(s.feed)
	if shown.moment != nil && s.beginAt(shown.moment) {
		s.req = WithHeader(s.req, "Accept", AcceptJSON(req.Header.Get("Accept")))
		return respond(req, http.StatusOK, s), nil
	}
	resp, err := v.next.RoundTrip(s.req)
	if err != nil {
		cancel()
		return nil, err
	}
	s.connect(resp)
	s.format = format{protobuf: mediaType(resp.Header) == runtime.ContentTypeProtobuf}
	if resp.Body = s; resp.StatusCode != http.StatusOK {
		resp.Body = struct {
			io.Reader
			io.Closer
		}{s.live, s}
	}
	return resp, nil
}

// beginAt reports whether the watch starts at a moment, and so needs no request.
func (s *stream) beginAt(m *Moment) bool {
	query := s.req.URL.Query()
	from, streamsList := query.Get("resourceVersion"), query.Get("sendInitialEvents") == "true"
	list, err := m.list(s.req.Context(), s.feed)
	if s.ahead = err != nil || from == "" && !streamsList || m.precedes(from); s.ahead {
		return false
	}
	if from == AnyVersion || streamsList {
		m.shown.Store(true)
		s.tell(changes(&unstructured.UnstructuredList{}, list), list, streamsList)
	} else if from != list.GetResourceVersion() {
		return false
	}
	s.standsAt = m
	return true
}

func (s *stream) connect(resp *http.Response) {
	body := resp.Body
	unlink := context.AfterFunc(s.req.Context(), func() { body.Close() })
	s.live, s.hangUp = bufio.NewReader(body), func() { unlink(); body.Close() }
}

func (s *stream) Close() error { s.cancel(); return nil }

func (s *stream) Read(p []byte) (int, error) {
	for s.unread.Len() == 0 {
		switch {
		case s.err != nil:
			return 0, s.err
		case s.live != nil:
			s.err = s.pass()
		default:
			s.err = s.moveOn()
		}
	}
	return s.unread.Read(p)
}

// pass takes the next event from the API server, unless that is later than the view.
func (s *stream) pass() error {
	frame, err := s.format.read(s.live)
	if err != nil {
		return err
	}
	shown := s.recorder.views.of(s.kind.GroupKind())
	s.ahead = s.ahead && shown.moment != nil
	if shown.era != s.era || shown.moment != nil && !s.ahead && shown.moment.precedes(s.format.version(frame)) {
		s.hangUp()
		s.live, s.standsAt = nil, shown.moment
		return nil
	}
	s.unread.Write(frame)
	return nil
}

// moveOn waits for the view to leave the stream's moment, and tells what differs.
func (s *stream) moveOn() error {
	ctx, f := s.req.Context(), s.feed
	shown := s.recorder.views.of(s.kind.GroupKind())
	if shown.era != s.era || shown.moment == s.standsAt {
		select {
		case <-shown.changed:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	before, err := s.standsAt.list(ctx, f)
	if err != nil {
		return s.expire()
	}
	var after *unstructured.UnstructuredList
	if s.standsAt = shown.moment; shown.moment != nil {
		after, err = shown.moment.list(ctx, f)
	} else {
		after, err = f.list(ctx, "")
	}
	if err != nil {
		return s.expire()
	}
	events := changes(before, after)
	if shown.relist && slices.ContainsFunc(events, s.deletesOurs) {
		return s.expire()
	}
	if s.tell(events, after, false); shown.moment != nil {
		return s.err
	}
	onward := withQuery(s.req, func(query url.Values) {
		query.Set("resourceVersion", after.GetResourceVersion())
		query.Del("sendInitialEvents")
		query.Del("resourceVersionMatch")
	})
	resp, err := s.next.RoundTrip(onward) //nolint:bodyclose // connect has it closed with the stream
	if err != nil {
		return err
	}
	if s.connect(resp); resp.StatusCode != http.StatusOK {
		return s.expire()
	}
	return s.err
}

// deletesOurs passes over the objects of other trials, which a watch of the whole cluster has too.
func (s *stream) deletesOurs(e event) bool {
	return e.kind == watch.Deleted && (e.object.GetNamespace() == "" || e.object.GetNamespace() == s.recorder.Namespace)
}

// tell sends the events that lead to a list, and then a bookmark for its version.
func (s *stream) tell(events []event, list *unstructured.UnstructuredList, initial bool) {
	if s.req.URL.Query().Get("allowWatchBookmarks") == "true" {
		bookmark := &unstructured.Unstructured{}
		if bookmark.SetGroupVersionKind(s.kind); s.feed.metadataOnly {
			bookmark.SetGroupVersionKind(metav1.SchemeGroupVersion.WithKind("PartialObjectMetadata"))
		}
		if bookmark.SetResourceVersion(list.GetResourceVersion()); initial {
			bookmark.SetAnnotations(map[string]string{metav1.InitialEventsAnnotationKey: "true"})
		}
		events = append(events, event{watch.Bookmark, bookmark})
	}
	for _, e := range events {
		if s.err == nil {
			s.err = s.format.write(&s.unread, e)
		}
	}
}

// expire ends the watch as the API server does when it has forgotten the events that are due.
func (s *stream) expire() error {
	status := statusOf(apierrors.NewResourceExpired("too old resource version"))
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&status)
	if err == nil {
		err = s.format.write(&s.unread, event{watch.Error, &unstructured.Unstructured{Object: content}})
	}
	if err != nil {
		return err
	}
	return io.EOF
}
