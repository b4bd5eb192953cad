// Package streams is a kubelet's side of an exec. It speaks SPDY and WebSocket, with versions 4 and 5 of the channel protocol.
package streams

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/remotecommand"
	"k8s.io/streaming/pkg/httpstream/wsstream"

	"github.com/seatrial/seatrial/framework/internal/traffic"
)

// Set is the streams of a command. One that the client has not asked for is empty, or discards what is written.
type Set struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	TTY            bool
}

// Killed is the exit code of a command whose context has ended.
const Killed = 137

// session is an upgraded connection.
type session struct {
	streams map[string]io.ReadWriteCloser // by corev1.StreamTypeStdin and its like
	// gone is closed when the client has hung up.
	gone <-chan bool
	// finish returns when the client has had all that was written. close ends the connection at once.
	finish, close func()
}

// Serve upgrades a request, runs a command on its streams, and reports the exit code.
// The command's context also ends when the client hangs up. Its streams are then closed.
func Serve(ctx context.Context, w http.ResponseWriter, r *http.Request, run func(context.Context, Set) int) {
	asked := func(parameter string) bool { return r.URL.Query().Get(parameter) == "1" }
	tty := asked(corev1.ExecTTYParam)
	wanted := map[string]bool{
		corev1.StreamTypeError: true, corev1.StreamTypeResize: tty, corev1.StreamTypeStdin: asked(corev1.ExecStdinParam),
		corev1.StreamTypeStdout: asked(corev1.ExecStdoutParam), corev1.StreamTypeStderr: asked(corev1.ExecStderrParam) && !tty,
	}
	upgrade := upgradeToSPDY
	if wsstream.IsWebSocketRequest(r) {
		upgrade = upgradeToWebSocket
	}
	s := upgrade(w, r.WithContext(logr.NewContext(ctx, logr.Discard())), wanted)
	if s == nil {
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	set := s.set(wanted, tty)
	var ending sync.Once
	end := func(code int) { ending.Do(func() { s.end(set, code) }) }
	go func() {
		select {
		case <-s.gone:
			cancel()
		case <-ctx.Done():
			end(Killed) // a client takes silence for success
		}
		s.close()
	}()
	code := run(ctx, set)
	if ctx.Err() != nil {
		code = Killed
	}
	end(code)
}

func (s *session) set(wanted map[string]bool, tty bool) Set {
	set := Set{Stdin: strings.NewReader(""), Stdout: io.Discard, Stderr: io.Discard, TTY: tty}
	if wanted[corev1.StreamTypeStdin] {
		set.Stdin = s.streams[corev1.StreamTypeStdin]
	}
	if wanted[corev1.StreamTypeStdout] {
		set.Stdout = s.streams[corev1.StreamTypeStdout]
	}
	if tty {
		set.Stderr = set.Stdout
	} else if wanted[corev1.StreamTypeStderr] {
		set.Stderr = s.streams[corev1.StreamTypeStderr]
	}
	return set
}

func (s *session) end(set Set, code int) {
	defer time.AfterFunc(hangUpLimit, s.close).Stop()
	go discard(set.Stdin) // input that nobody reads would hold up the whole connection
	if status, err := json.Marshal(statusOf(code)); err == nil {
		_, _ = s.streams[corev1.StreamTypeError].Write(status)
	}
	s.finish()
}

// Refuse answers in place of Serve. It sends a Status, because the API server takes some plain texts for an empty one in YAML.
func Refuse(w http.ResponseWriter, why string) {
	traffic.WriteRefusal(w, apierrors.NewBadRequest(why))
}

func discard(r io.Reader) { _, _ = io.Copy(io.Discard, r) }

func statusOf(code int) metav1.Status {
	if code == 0 {
		return metav1.Status{Status: metav1.StatusSuccess}
	}
	return metav1.Status{
		Status: metav1.StatusFailure, Reason: remotecommand.NonZeroExitCodeReason,
		Message: fmt.Sprintf("command terminated with non-zero exit code: %d", code),
		Details: &metav1.StatusDetails{Causes: []metav1.StatusCause{{Type: remotecommand.ExitCodeCauseType, Message: strconv.Itoa(code)}}},
	}
}
