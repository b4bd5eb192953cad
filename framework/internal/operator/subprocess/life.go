package subprocess

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/framework/internal/operator/subprocess/install"
	"github.com/seatrial/seatrial/framework/internal/operator/subprocess/logs"
	"github.com/seatrial/seatrial/framework/internal/operator/subprocess/metrics"
	"github.com/seatrial/seatrial/framework/internal/operator/subprocess/proxy"
	"github.com/seatrial/seatrial/framework/internal/proc"
	"github.com/seatrial/seatrial/framework/internal/proc/sandbox"
	"github.com/seatrial/seatrial/framework/internal/report"
	"github.com/seatrial/seatrial/framework/internal/traffic"
)

var loopback = netip.MustParseAddr("127.0.0.1")

// errEnded is the cause of a life that the runner has ended, and that may have a successor.
var errEnded = errors.New("the operator's process was ended")

// life is one run of the process.
type life struct {
	runner *runner
	name   string // in the runner's group
	// firstWrite is how many writes the earlier lives have made.
	firstWrite int
	// ctx ends with errEnded, or with how the process has exited by itself.
	ctx context.Context
	end context.CancelCauseFunc

	proxy   *proxy.Proxy
	server  *http.Server
	client  *http.Client // reaches the process's ports
	scraper *metrics.Scraper
	tree    proc.Tree
	watched sync.WaitGroup
	buried  bool // guarded by the runner's lock

	calm calm // guarded by the runner's settling
}

// begin starts a process and its proxy.
func (r *runner) begin(ctx context.Context) (*life, error) {
	r.lives++
	l := &life{runner: r, name: fmt.Sprint("operator-", r.lives), firstWrite: r.cfg.Traffic.WriteCount()}
	l.ctx, l.end = context.WithCancelCause(context.Background())
	l.client = &http.Client{Transport: &http.Transport{
		DialContext: r.dial,
		// It is our own child, and it may have issued its certificate itself.
		TLSClientConfig: &tls.Config{InsecureSkipVerify: true},
	}}
	l.scraper = &metrics.Scraper{Client: l.client, Token: rand.Text(), Listening: l.otherPorts}

	token := rand.Text()
	address, err := l.serve(token)
	if err != nil {
		return nil, err
	}
	program, err := r.program(ctx, address, token)
	if program.Name = l.name; err == nil {
		err = r.group.Start(program)
	}
	if err != nil {
		return nil, errors.Join(err, l.server.Close())
	}
	l.tree = r.group.Tree(l.name)
	l.watched.Go(func() { l.exited(r.group.Wait(l.ctx, l.name)) })
	return l, nil
}

// serve starts the life's proxy, and returns the address at which the process finds it.
func (l *life) serve(token string) (_ netip.AddrPort, err error) {
	r := l.runner
	l.proxy, err = proxy.New(proxy.Config{
		Config: r.cfg, Pod: r.pod, Aliases: slices.DeleteFunc(r.Replaced(), install.IsStandard), Token: token, ScrapeToken: l.scraper.Token, Sent: r.noteSent,
		Sender: traffic.Sender{Life: l.ctx, Restart: r.Restart, Notify: l.notify},
	})
	if err != nil {
		return netip.AddrPort{}, err
	}
	var listener net.Listener
	if r.host != nil {
		listener, err = r.trial.Box.Listen(netip.AddrPortFrom(sandbox.Gateway, 443))
	} else {
		listener, err = net.Listen("tcp4", netip.AddrPortFrom(loopback, 0).String())
	}
	if err != nil {
		return netip.AddrPort{}, err
	}
	l.server = &http.Server{Handler: l.proxy, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	l.watched.Go(func() { _ = l.server.Serve(tls.NewListener(listener, r.tls)) }) // until it is closed
	return listener.Addr().(*net.TCPAddr).AddrPort(), nil
}

func (l *life) notify(progress bool) {
	if progress {
		l.proxy.Stir()
	}
	l.runner.update(func() {
		if progress {
			l.runner.progress++
		}
	})
}

func (r *runner) noteSent(uid types.UID, sent string) {
	r.update(func() {
		if v := (version{uid, sent}); !r.sent.Has(v) {
			r.sent.Insert(v)
			r.progress++
		}
	})
}

func (r *runner) dial(ctx context.Context, network, address string) (net.Conn, error) {
	if r.host == nil {
		return new(net.Dialer).DialContext(ctx, network, address)
	}
	to, err := netip.ParseAddrPort(address)
	if err != nil {
		return nil, err
	}
	return r.host.Dial(ctx, to)
}

// otherPorts are those on which the process listens for something else than admissions.
func (l *life) otherPorts() []netip.AddrPort {
	return slices.DeleteFunc(l.tree.Listening(), func(address netip.AddrPort) bool { return l.runner.ports.Has(int32(address.Port())) })
}

// exited fails the trial if the process has ended by itself.
func (l *life) exited(how error) {
	if exit, ok := errors.AsType[*proc.ExitError](how); ok {
		how = fmt.Errorf("the operator %s; %s", exit.How(), ending(l.log()))
		if l.runner.host == nil && strings.Contains(l.log(), "/var/run/secrets") || strings.Contains(how.Error(), "KUBERNETES_SERVICE_HOST") {
			how = fmt.Errorf("%w\nIt may need the in-cluster config, which only the sandbox can give it; process.NeedsSandbox skips a trial that has none", how)
		} else if exit.Status != 126 && exit.Status != 127 { // with which a shell says that it cannot run a program
			how = report.Blame(exit.How(), how)
		}
	}
	if l.end(how); errors.Is(context.Cause(l.ctx), how) && !errors.Is(how, errEnded) {
		l.runner.cfg.Fatal(how)
	}
}

func ending(log string) string {
	if lines := logs.Ending(log); len(lines) > 0 {
		return "its output ends:\n  " + strings.Join(lines, "\n  ")
	}
	return "it has written nothing"
}

// bury returns when the process is dead and its last request has ended. It needs the runner's starting.
func (l *life) bury(ctx context.Context) error {
	r := l.runner
	if ended := r.group.Ended(l.name); ended != nil && l.ctx.Err() == nil {
		l.exited(ended) // a moment ago
	}
	l.end(errEnded)
	if l.buried {
		return nil
	}
	if err := r.group.Kill(ctx, l.name); err != nil {
		return err
	}
	err := l.server.Close()
	l.client.CloseIdleConnections()
	l.watched.Wait()
	l.proxy.Wait()
	text := l.log()
	r.update(func() {
		r.pastLog, l.buried = r.pastLog+text, true
		r.pastLog = r.pastLog[max(0, len(r.pastLog)-logLimit):]
	})
	return err
}

// unlock deletes what made the process the leader.
func (l *life) unlock(ctx context.Context) error {
	for _, ref := range l.proxy.Locks() {
		lock := &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Namespace: ref.Namespace, Name: ref.Name}}
		lock.SetGroupVersionKind(ref.Kind)
		if cfg := l.runner.cfg; cfg.Whole || cfg.Owned.HasNamespace(ref.Namespace) {
			if err := cfg.Admin.Delete(ctx, lock); client.IgnoreNotFound(err) != nil {
				return err
			}
		}
	}
	return nil
}

// logLimit bounds what is kept of the output of a process that never stops writing.
const logLimit = 4 << 20

func (l *life) log() string {
	text, _ := l.runner.group.Log(l.name, logLimit) // the file is gone once the runner has stopped
	return string(text)
}

// Log returns the output of all the operator's lives.
func (r *runner) Log() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.life == nil || r.life.buried {
		return r.pastLog
	}
	return r.pastLog + r.life.log()
}
