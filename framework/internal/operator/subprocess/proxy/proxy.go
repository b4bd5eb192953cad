// Package proxy is the API server as one life of an operator's process sees it.
//
//   - Every request goes on with the operator's rights, through the trial's [traffic.Recorder].
//   - Lists and watches show only the trial's objects.
//   - The proxy knows which version of each object every watch has been sent, and can send it again.
//   - What is about the process and not about its work, such as its leader's lease, is kept out of the record.
//
// It speaks HTTP/1.1 only. An event is then in the program's socket when the proxy counts it as sent.
package proxy

import (
	"context"
	"crypto/subtle"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/rest"
	"k8s.io/streaming/pkg/httpstream"

	"github.com/seatrial/seatrial/framework/internal/object"
	"github.com/seatrial/seatrial/framework/internal/operator"
	"github.com/seatrial/seatrial/framework/internal/traffic"
)

// Config says whom a Proxy serves.
type Config struct {
	operator.Config
	// Sender's Notify is also called whenever the [State] changes.
	Sender traffic.Sender
	// Pod is the operator's own, which does not exist in the cluster.
	Pod *corev1.Pod
	// Aliases are the namespaces for which the operator's own stands in.
	Aliases []string
	// Token is the operator's. ScrapeToken is that with which the runner reads its metrics.
	Token, ScrapeToken string
	// Sent is told of each version of an object that the operator is sent.
	Sent func(uid types.UID, version string)
}

// Proxy is an http.Handler. Its methods may be called from many goroutines.
type Proxy struct {
	cfg    Config
	server *url.URL
	// direct has the operator's rights, but is not recorded.
	direct, recorded, aside http.RoundTripper
	serving                 sync.RWMutex // held for reading by each request

	mu       sync.Mutex
	state    State
	repeats  map[string]int   // how often each request has come since the operator last had a reason for it
	streams  map[*stream]bool // the open watches
	views    map[string]*view // by their key: the latest list, or the latest watch to end
	lists    int              // how many there have been
	followed sets.Set[schema.GroupKind]
	locks    sets.Set[object.Ref]
}

// New returns a Proxy that has had no request.
func New(cfg Config) (*Proxy, error) {
	config := rest.CopyConfig(cfg.REST)
	config.DisableCompression = true
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, err
	}
	var both upstream
	if both.plain, err = rest.TransportFor(config); err != nil {
		return nil, err
	}
	config.NextProtos = []string{"http/1.1"}
	if both.upgrading, err = rest.TransportFor(config); err != nil {
		return nil, err
	}
	aside := cfg.Sender
	aside.Aside = true
	return &Proxy{
		cfg: cfg, server: server, direct: both, recorded: cfg.Traffic.Transport(cfg.Sender, both), aside: cfg.Traffic.Transport(aside, both),
		repeats: map[string]int{}, streams: map[*stream]bool{}, views: map[string]*view{},
		followed: sets.New[schema.GroupKind](), locks: sets.New[object.Ref](),
	}, nil
}

// upstream reaches the API server. HTTP/2 cannot switch to the protocols of exec.
type upstream struct{ plain, upgrading http.RoundTripper }

func (u upstream) RoundTrip(req *http.Request) (*http.Response, error) {
	if httpstream.IsUpgradeRequest(req) {
		return u.upgrading.RoundTrip(req)
	}
	return u.plain.RoundTrip(req)
}

// Wait returns when the requests that are under way have ended. The Sender's life must be over.
func (p *Proxy) Wait() {
	p.serving.Lock()
	defer p.serving.Unlock()
}

func (p *Proxy) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	p.serving.RLock()
	defer p.serving.RUnlock()
	if p.cfg.Sender.Life.Err() != nil {
		panic(http.ErrAbortHandler)
	}
	if subtle.ConstantTimeCompare([]byte(req.Header.Get("Authorization")), []byte("Bearer "+p.cfg.Token)) == 0 && req.URL.Path != "/version" {
		traffic.WriteRefusal(w, apierrors.NewUnauthorized("the request lacks the token of the operator's service account"))
		return
	}
	ctx, cancel := context.WithCancel(req.Context())
	defer cancel()
	defer context.AfterFunc(p.cfg.Sender.Life, cancel)()

	c, err := p.parse(req.Clone(ctx))
	if err != nil {
		traffic.WriteRefusal(w, apierrors.NewBadRequest(err.Error()))
		return
	}
	if answer := p.ownAnswer(c); answer != nil {
		traffic.WriteJSON(w, http.StatusOK, answer)
		return
	}
	c.transport, c.done = p.aside, func() {}
	if p.isWork(c) {
		c.transport, c.done = p.recorded, p.begin(c)
	}
	defer c.done()
	switch {
	case c.Verb == "watch" && !c.kind.Empty():
		p.watch(w, c)
	case c.Verb == "list" && !c.kind.Empty():
		p.list(w, c)
	default:
		p.forward(w, c)
	}
}

func (p *Proxy) forward(w http.ResponseWriter, c call) {
	(&httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { r.SetURL(p.server) },
		Transport: c.transport,
		ModifyResponse: func(*http.Response) error {
			if c.Subresource == "log" && c.req.URL.Query().Has("follow") {
				c.done() // it may never end
			}
			return nil
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) { p.fail(w, err) },
		ErrorLog:     log.New(io.Discard, "", 0),
	}).ServeHTTP(w, c.req)
}

// fail answers a request that has no answer from the API server. A process that is being killed gets none to act on.
func (p *Proxy) fail(w http.ResponseWriter, err error) {
	if p.cfg.Sender.Life.Err() != nil {
		panic(http.ErrAbortHandler)
	}
	traffic.WriteRefusal(w, apierrors.NewServiceUnavailable(err.Error()))
}
