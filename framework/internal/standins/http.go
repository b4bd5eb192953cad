package standins

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
)

// handler returns the one that a stand-in has made for a pod, or nil if it has failed to.
func (n *Network) handler(p pod, s *StandIn) Handler {
	p.mu.Lock()
	if p.handlers[s] == nil {
		p.handlers[s] = sync.OnceValue(func() (handler Handler) {
			n.guard(s, p.Pod, func() error {
				if handler = s.HTTP(p.DeepCopy()); handler == nil {
					return errors.New("its handler is nil")
				}
				return nil
			})
			return handler
		})
	}
	made := p.handlers[s]
	p.mu.Unlock()
	return made()
}

// serveHTTP returns when the connection is closed. The first request takes the connection's place on record.
func (n *Network) serveHTTP(ctx context.Context, conn net.Conn, r route, connection *entry, record recorder) {
	handler := n.handler(r.pod, r.standIn)
	if handler == nil {
		return
	}
	blank := *connection
	var used atomic.Bool
	server := &http.Server{
		ErrorLog: log.New(io.Discard, "", 0), Protocols: &http.Protocols{},
		BaseContext: func(net.Listener) context.Context { return ctx },
		Handler: http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			if !n.enter() {
				return
			}
			defer n.busy.Done()
			call := connection
			if used.Swap(true) {
				call = record(blank)
			}
			n.journal.amend(call, func(e *entry) { e.Kind, e.Method, e.Path = HTTP, request.Method, request.RequestURI })
			n.reply(w, request, handler, r, call)
		}),
	}
	server.Protocols.SetHTTP1(true)
	server.Protocols.SetUnencryptedHTTP2(true)
	server.Protocols.SetHTTP2(true)
	done, closed := context.WithCancel(ctx)
	defer closed()
	_ = server.Serve(&oneConn{conn: n.secured(ctx, &telling{conn, closed}, r.pod.Pod), done: done})
}

func (n *Network) reply(w http.ResponseWriter, request *http.Request, handler Handler, r route, call *entry) {
	if request.ProtoMajor == 1 && request.Header.Get("Upgrade") == "" {
		w.Header().Set("Connection", "close") // so that each request is routed anew
	}
	aborted := false
	ok := n.guard(r.standIn, r.pod.Pod, func() error {
		defer func() {
			if cause := recover(); cause == http.ErrAbortHandler { //nolint:errorlint // as net/http compares it
				aborted = true
			} else if cause != nil {
				panic(cause)
			}
		}()
		err := handler(w, request, r.pod.DeepCopy())
		if !errors.Is(err, ErrNoReply) {
			return err
		}
		why := fmt.Sprintf("pod %s has no reply to that on port %d", n.nameOf(r.pod.Namespace, r.pod.Name), r.port)
		n.journal.amend(call, func(e *entry) { e.Unanswered, e.advice = why, requestAdvice(r.pod.Pod, r.port, request) })
		http.Error(w, "seatrial: "+why, http.StatusNotFound)
		return nil
	})
	if !ok || aborted {
		panic(http.ErrAbortHandler)
	}
}

// oneConn is a listener with one connection. Its second Accept returns when that is done with.
type oneConn struct {
	conn     net.Conn
	done     context.Context
	accepted bool
}

func (l *oneConn) Accept() (net.Conn, error) {
	if !l.accepted {
		l.accepted = true
		return l.conn, nil
	}
	<-l.done.Done()
	return nil, net.ErrClosed
}

func (l *oneConn) Addr() net.Addr { return l.conn.LocalAddr() }
func (l *oneConn) Close() error   { return nil }

// telling is a connection that says when it is closed.
type telling struct {
	net.Conn
	closed func()
}

func (c telling) Close() error {
	defer c.closed()
	return c.Conn.Close()
}
