package controlplane

import (
	"bufio"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/netip"
	"os"
	"sync"
	"time"

	"github.com/seatrial/seatrial/framework/internal/backend/certs"
	"github.com/seatrial/seatrial/framework/internal/backend/testnet"
)

// NeverDials is what a caller reads who asks the API server to connect to a Node, a pod or a Service.
const NeverDials = "(seatrial simulates nodes, pods and Services, and never dials them; use the kind backend)"

const (
	kubeletPort = 10250
	// connectLimit is how long the API server may take to say what it wants to connect to.
	connectLimit = 30 * time.Second
)

// ServeKubelets has a handler answer what the API server asks of any kubelet, until stop is called.
// The API server's other connections into the cluster are refused. Only one process can serve a control plane.
func (cp *Instance) ServeKubelets(handler http.Handler) (stop func(), err error) {
	serving, err := certs.Issue("kubelet")
	if err != nil {
		return nil, err
	}
	config, err := serving.TLS()
	if err != nil {
		return nil, err
	}
	// The socket's full path is too long to bind to. The API server dials it from within the directory.
	short := cp.dir.File("nodes")
	socket, err := net.Listen("unix", short)
	if err != nil {
		return nil, fmt.Errorf("serve the kubelets: %w", err)
	}
	if err := errors.Join(os.Chmod(short, 0o600), os.Rename(short, cp.dir.File(NeverDials))); err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	server := &http.Server{Handler: handler, ErrorLog: log.New(io.Discard, "", 0)}
	var running sync.WaitGroup
	running.Go(func() {
		// The API server has no authority to check a kubelet's certificate against.
		_ = server.Serve(tls.NewListener(tunnels{socket}, config))
	})
	return func() {
		_ = server.Close()
		running.Wait()
		_ = os.Remove(cp.dir.File(NeverDials))
	}, nil
}

// tunnels accepts the API server's HTTP CONNECT requests, and yields the connections that are meant for a kubelet.
type tunnels struct{ net.Listener }

func (t tunnels) Accept() (net.Conn, error) {
	for {
		conn, err := t.Listener.Accept()
		if err != nil || admit(conn) {
			return conn, err
		}
		_ = conn.Close()
	}
}

func admit(conn net.Conn) bool {
	_ = conn.SetDeadline(time.Now().Add(connectLimit))
	// The API server sends nothing more until it has the answer, so the buffer swallows nothing.
	request, err := http.ReadRequest(bufio.NewReader(conn))
	if err != nil {
		return false
	}
	to, err := netip.ParseAddrPort(request.RequestURI)
	if err != nil || to.Port() != kubeletPort || testnet.Pods.Contains(to.Addr()) || testnet.Services.Contains(to.Addr()) {
		_, _ = fmt.Fprintf(conn, "HTTP/1.1 502 %s\r\n\r\n", NeverDials) // the status line is all that it passes on
		return false
	}
	_, err = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n")
	return err == nil && conn.SetDeadline(time.Time{}) == nil
}
