package streams

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/remotecommand"
	"k8s.io/streaming/pkg/httpstream"
	"k8s.io/streaming/pkg/httpstream/spdy"
	"k8s.io/streaming/pkg/httpstream/wsstream"
)

// hangUpLimit is how long a client may take to read the end of the output.
const hangUpLimit = 5 * time.Second

// upgradeToSPDY returns nil if the client has had an error in place of a session.
func upgradeToSPDY(w http.ResponseWriter, r *http.Request, wanted map[string]bool) *session {
	if _, err := httpstream.Handshake(r, w, []string{remotecommand.StreamProtocolV4Name}); err != nil {
		return nil
	}
	opened := make(chan httpstream.Stream, len(wanted))
	conn := spdy.NewResponseUpgrader().UpgradeResponse(quietHijacker{w}, r, func(stream httpstream.Stream, replied <-chan struct{}) error {
		go func() {
			select {
			case <-replied:
				opened <- stream
			case <-r.Context().Done():
			}
		}()
		return nil
	})
	if conn == nil {
		return nil
	}
	s := &session{streams: map[string]io.ReadWriteCloser{}, gone: conn.CloseChan(), close: func() { _ = conn.Close() }}
	limit := time.After(remotecommand.DefaultStreamCreationTimeout)
	for kind, want := range wanted {
		for want && s.streams[kind] == nil {
			select {
			case stream := <-opened:
				s.streams[stream.Headers().Get(corev1.StreamType)] = stream
				continue
			case <-limit:
			case <-s.gone:
			case <-r.Context().Done():
			}
			s.close()
			return nil
		}
	}
	if sizes := s.streams[corev1.StreamTypeResize]; sizes != nil {
		go discard(sizes)
	}
	// Closing the connection resets its streams, and the client could then lose what it has not read yet.
	s.finish = func() {
		for _, stream := range s.streams {
			_ = stream.Close()
		}
		select {
		case <-s.gone:
		case <-time.After(hangUpLimit):
		}
	}
	return s
}

// quietHijacker gives out a connection whose Close has no error. After one, the SPDY library keeps a goroutine
// for ten minutes, and closing a TLS connection fails whenever the other side has hung up first.
type quietHijacker struct{ http.ResponseWriter }

func (h quietHijacker) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffered, err := http.NewResponseController(h.ResponseWriter).Hijack()
	return quietConn{conn}, buffered, err
}

type quietConn struct{ net.Conn }

func (c quietConn) Close() error {
	_ = c.Conn.Close()
	return nil
}

// upgradeToWebSocket is as upgradeToSPDY.
func upgradeToWebSocket(w http.ResponseWriter, r *http.Request, wanted map[string]bool) *session {
	// The protocol numbers the channels in this order.
	kinds := []string{corev1.StreamTypeStdin, corev1.StreamTypeStdout, corev1.StreamTypeStderr, corev1.StreamTypeError, corev1.StreamTypeResize}
	channels := []wsstream.ChannelType{wsstream.IgnoreChannel, wsstream.WriteChannel, wsstream.WriteChannel, wsstream.WriteChannel, wsstream.ReadChannel}
	if wanted[corev1.StreamTypeStdin] {
		channels[remotecommand.StreamStdIn] = wsstream.ReadChannel
	}
	conn := wsstream.NewConn(map[string]wsstream.ChannelProtocolConfig{
		remotecommand.StreamProtocolV5Name: {Binary: true, Channels: channels},
		remotecommand.StreamProtocolV4Name: {Binary: true, Channels: channels},
		"v4.base64.channel.k8s.io":         {Channels: channels},
	})
	_, opened, err := conn.Open(w, r)
	if err != nil {
		return nil
	}
	gone := make(chan bool)
	s := &session{streams: map[string]io.ReadWriteCloser{}, gone: gone, close: func() { _ = conn.Close() }}
	s.finish = s.close
	for i, kind := range kinds {
		s.streams[kind] = opened[i]
	}
	go func() {
		defer close(gone)
		discard(opened[remotecommand.StreamResize]) // which ends with the connection
	}()
	return s
}
