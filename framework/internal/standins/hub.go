package standins

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/tools/cache"

	"github.com/seatrial/seatrial/framework/internal/proc/sandbox"
	"github.com/seatrial/seatrial/framework/internal/standins/nameserver"
	"github.com/seatrial/seatrial/framework/internal/watch"
)

// hub is the Network's side of the sandbox. It listens only where something answers, so the kernel refuses the rest.
type hub struct {
	mu       sync.Mutex
	services []service // as they were last read
	open     map[socket]func()

	noting sync.Mutex
	noted  int // how many of the sandbox's refusals are on record
}

// socket is an address in a pod that has programs, or with no host in the sandbox's hub.
type socket struct {
	host    *sandbox.Pod
	address netip.AddrPort
}

// listensInSandbox is false for most trials, which then have no listeners to keep up to date.
func (n *Network) listensInSandbox() bool {
	return n.cfg.Box != nil && slices.ContainsFunc(n.cfg.StandIns, StandIn.Networked)
}

func (n *Network) openHub() error {
	address := netip.AddrPortFrom(sandbox.Gateway, nameserver.Port)
	packets, err := n.cfg.Box.ListenPacket(address)
	if err != nil {
		return fmt.Errorf("serve cluster DNS: %w", err)
	}
	streams, err := n.cfg.Box.Listen(address)
	if err != nil {
		return errors.Join(fmt.Errorf("serve cluster DNS: %w", err), packets.Close())
	}
	n.spawn(func() { nameserver.Serve(n.ctx, packets, streams, n.answer) })
	if n.listensInSandbox() {
		n.followServices()
	}
	return nil
}

// answer serves a query from the sandbox.
func (n *Network) answer(name string, counts bool) (nameserver.Answer, error) {
	resolver := n.resolver(n.ctx)
	answer, err := resolver.resolve(name, 0)
	switch {
	case err != nil || !counts:
	case answer.Missing == "":
		n.misses.Note(name, true)
		n.syncListeners(true) // a connection is about to come, perhaps to a Service that has only just been made
	default:
		n.misses.Note(name, false)
		why := answer.Missing
		if !strings.HasSuffix(name, nameserver.Domain) { // the search path has been tried, and has the reason
			if searched, err := resolver.search(name); err == nil && searched.Missing != "" {
				why = searched.Missing
			}
		}
		n.record(entry{Call: Call{Kind: DNS, Address: name, Unanswered: why}, queried: true})
	}
	return answer, err
}

// followServices covers the Services that others make. The operator's own are seen to before it hears that they exist.
func (n *Network) followServices() {
	changed := func(obj any) {
		if name, _ := cache.DeletionHandlingObjectToName(obj); n.covers(name.Namespace) {
			n.syncListeners(true)
		}
	}
	source := cache.NewListWatchFromClient(n.cfg.API.CoreV1().RESTClient(), "services", metav1.NamespaceAll, fields.Everything())
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: watch.ListThenWatch{ListWatch: source}, ObjectType: &corev1.Service{},
		Handler: cache.ResourceEventHandlerFuncs{AddFunc: changed, DeleteFunc: changed, UpdateFunc: func(_, obj any) { changed(obj) }},
	})
	n.spawn(func() { informer.RunWithContext(n.ctx) })
}

// syncListeners opens and closes listeners until they are those that answer. With live, it first reads the Services again.
func (n *Network) syncListeners(live bool) {
	if !n.listensInSandbox() {
		return
	}
	n.hub.mu.Lock()
	defer n.hub.mu.Unlock()
	if live {
		if v, err := n.look(n.ctx); err == nil { // a control plane that has died is reported elsewhere
			n.hub.services = v.services
		}
	}
	wanted := n.with(n.hub.services).answering()
	for at, stop := range n.hub.open {
		if !wanted[at] {
			stop()
			delete(n.hub.open, at)
		}
	}
	for at := range wanted {
		if n.hub.open[at] == nil {
			n.fail(n.listen(at))
		}
	}
}

func (v view) answering() map[socket]bool {
	sockets := map[socket]bool{}
	for _, p := range v.pods {
		for _, s := range v.selecting(p.Pod) {
			if s.listens() && v.toPod(p, s.Port, route{}).why == "" {
				sockets[socket{p.host, netip.AddrPortFrom(p.address(), uint16(s.Port))}] = true
			}
		}
	}
	for _, s := range v.services {
		for _, address := range s.addresses() {
			for _, port := range s.Spec.Ports {
				if to := netip.AddrPortFrom(address, uint16(port.Port)); v.route(to).why == "" {
					sockets[socket{address: to}] = true
				}
			}
		}
	}
	return sockets
}

// listen needs the hub's mutex.
func (n *Network) listen(at socket) error {
	open := n.cfg.Box.Listen
	if at.host != nil {
		open = at.host.Listen
	}
	listener, err := open(at.address)
	if err != nil {
		return fmt.Errorf("listen for a stand-in: %w", err)
	}
	n.hub.open[at] = closeWith(n.ctx, listener)
	n.spawn(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			if !n.spawn(func() { n.serveSandboxed(conn, at.address) }) {
				_ = conn.Close()
			}
		}
	})
	return nil
}

func (n *Network) serveSandboxed(conn net.Conn, to netip.AddrPort) {
	defer conn.Close()
	// The caller has its connection already, and may go on to settle before that is on record.
	recorded := n.journal.expect()
	var serve func(net.Conn)
	if v, err := n.look(n.ctx); err == nil {
		serve, _ = n.accept(n.ctx, v.route(to), to.String(), n.record)
	}
	if recorded(); serve != nil {
		serve(conn)
	} else if tcp, ok := conn.(*net.TCPConn); ok {
		_ = tcp.SetLinger(0) // a reset is the nearest to a refusal
	}
}

// noteRefused puts on record the connections that the sandbox has refused since the last call.
// It is called before anything changes, so the reasons that hold now are those that held then.
func (n *Network) noteRefused() {
	if n.cfg.Box == nil {
		return
	}
	n.hub.noting.Lock()
	defer n.hub.noting.Unlock()
	fresh := n.cfg.Box.Refused()[n.hub.noted:]
	if len(fresh) == 0 {
		return
	}
	n.hub.noted += len(fresh)
	v, _ := n.look(n.ctx) // without the API server, it still has the pods
	for _, to := range fresh {
		n.journal.add(n.call(n.notListening(v.route(to)), to.String()), n.cfg.Writes())
	}
}
