package engine

import (
	"bytes"
	"net/http"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/framework/internal/traffic"
)

// sent keeps each version of an object that the test has written, and each Secret that it has got.
// A secret in one of them may be in a log long after it has left the cluster.
type sent struct {
	mu      sync.Mutex
	answers []answer
}

// answer is decoded only when it is needed, which a trial that passes seldom does.
type answer struct {
	header http.Header
	body   []byte
}

// record wraps a transport of the test.
func (s *sent) record(next http.RoundTripper) http.RoundTripper { return &sentTransport{s, next} }

func (s *sent) objects() (objects []*unstructured.Unstructured) {
	s.mu.Lock()
	answers := slices.Clone(s.answers)
	s.mu.Unlock()
	for _, a := range answers {
		if obj := traffic.Decode(a.header, a.body); obj != nil {
			objects = append(objects, obj)
		}
	}
	return objects
}

type sentTransport struct {
	sent *sent
	next http.RoundTripper
}

// WrappedRoundTripper lets client-go reach the connections beneath.
func (t *sentTransport) WrappedRoundTripper() http.RoundTripper { return t.next }

// RoundTrip keeps the answer and not the request, since a patch shows neither the whole object nor its kind.
func (t *sentTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	r, ok := traffic.Parse(req)
	writes := r.Stores() && !r.Streams() && r.Subresource != "proxy"
	resp, err := t.next.RoundTrip(req)
	if err != nil || !ok || resp.StatusCode >= http.StatusMultipleChoices || !writes && (r.Verb != "get" || r.Resource.Resource != "secrets") {
		return resp, err
	}
	body, err := traffic.Buffer(resp)
	if err != nil {
		return nil, err
	}
	t.sent.mu.Lock()
	defer t.sent.mu.Unlock()
	kept := answer{http.Header{"Content-Type": resp.Header.Values("Content-Type")}, body}
	if writes || !slices.ContainsFunc(t.sent.answers, func(a answer) bool { return bytes.Equal(a.body, body) }) { // a test may poll
		t.sent.answers = append(t.sent.answers, kept)
	}
	return resp, nil
}
