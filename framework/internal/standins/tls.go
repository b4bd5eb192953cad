package standins

import (
	"bufio"
	"context"
	"crypto/tls"
	"net"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/framework/internal/backend/certs"
	"github.com/seatrial/seatrial/framework/internal/object"
)

// handshakeRecord is the first byte that a TLS client sends. No HTTP request starts with it.
const handshakeRecord = 0x16

// secured returns the server's side of TLS if the client begins with that, and else the plain connection.
func (n *Network) secured(ctx context.Context, conn net.Conn, pod *corev1.Pod) net.Conn {
	buffered := bufferedConn{conn, bufio.NewReader(conn)}
	if first, err := buffered.reader.Peek(1); err != nil || first[0] != handshakeRecord {
		return buffered
	}
	return tls.Server(buffered, &tls.Config{NextProtos: []string{"h2", "http/1.1"}, Certificates: n.certificates(ctx, pod)})
}

type bufferedConn struct {
	net.Conn
	reader *bufio.Reader
}

func (c bufferedConn) Read(p []byte) (int, error) { return c.reader.Read(p) }

// certificates returns those of a pod's Secret volumes, of which package tls picks one for the name that the client wants.
// A pod without any gets one that no client trusts.
func (n *Network) certificates(ctx context.Context, pod *corev1.Pod) (found []tls.Certificate) {
	var names []string
	for _, volume := range pod.Spec.Volumes {
		sources, _ := object.Projection(volume.VolumeSource)
		for _, source := range sources {
			if source.Secret != nil {
				names = append(names, source.Secret.Name)
			}
		}
	}
	for _, name := range names {
		if secret, err := n.cfg.API.CoreV1().Secrets(pod.Namespace).Get(ctx, name, metav1.GetOptions{}); err == nil {
			if pair, err := tls.X509KeyPair(secret.Data[corev1.TLSCertKey], secret.Data[corev1.TLSPrivateKeyKey]); err == nil {
				found = append(found, pair)
			}
		}
	}
	if len(found) > 0 {
		return found
	}
	pair, err := untrusted()
	n.fail(err)
	return []tls.Certificate{pair}
}

var untrusted = sync.OnceValues(func() (tls.Certificate, error) {
	serving, err := certs.Issue("stand-in")
	if err != nil {
		return tls.Certificate{}, err
	}
	return tls.X509KeyPair(serving.Cert, serving.Key)
})
