package framework

import (
	"context"
	"net"
	"net/http"

	"github.com/seatrial/seatrial/framework/internal/standins"
)

// Call is a call to a pod or a Service of a trial. Package standin answers them.
type Call struct {
	// Kind is "http" for a request to an HTTP stand-in, "tcp" for any other connection, "exec" for
	// a command, and "dns" for a name that did not exist.
	Kind string
	// Address is the host and port that were dialled, or the name that did not exist. From the sandbox, the host is an IP address.
	Address string
	// Service and Pod say how far the call got. Outside the trial's first namespace, they are NAMESPACE/NAME.
	Service, Pod string
	// Port is the pod's, or if the call got to no pod the one that was dialled.
	Port int
	// Method and Path are those of a request. The path has the query.
	Method, Path string
	// Container, Command and ExitCode are those of an exec.
	Container string
	Command   []string
	ExitCode  int
	// Unanswered says why nothing answered. It is empty if something did.
	Unanswered string
	// Writes is how many writes the operator had made before.
	Writes int
}

// String says what was called, as in "GET db:8080/status (Service db, pod db-0)".
func (c Call) String() string { return standins.Call(c).String() }

// Calls lets the trial settle, and returns the calls so far, oldest first. Those through [Trial.Dial] are not among them.
func (t *Trial) Calls() []Call {
	t.helper()()
	t.Settle()
	return convert(t.engine.Calls(), func(c standins.Call) Call { return Call(c) })
}

// Dial connects the test to a pod or a Service, by address or by cluster DNS name. It never dials anything real,
// so only a stand-in can answer. It does not let the trial settle. Its error says why nothing has answered.
func (t *Trial) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	return t.engine.Dial(ctx, network, address)
}

// HTTPClient returns a client that uses [Trial.Dial].
func (t *Trial) HTTPClient() *http.Client { return standins.HTTPClient(t.Dial) }
