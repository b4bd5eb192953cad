package inprocess

import (
	"net/http"

	"github.com/seatrial/seatrial/framework/internal/traffic"
)

// ownRequestKey marks the context of a request that the runner itself makes through the controllers' client.
type ownRequestKey struct{}

// transport sends the controllers' requests through the trial's recorder, and the runner's own past it.
type transport struct{ recorded, direct http.RoundTripper }

func (r *run) transport(next http.RoundTripper) http.RoundTripper {
	op := r.runner
	notify := func(progress bool) {
		op.update(func() {
			if progress {
				op.progress++
			}
		})
	}
	sender := traffic.Sender{Life: r.ctx, Restart: op.Restart, Notify: notify, Reconciling: op.attempts.of}
	return transport{recorded: op.cfg.Traffic.Transport(sender, next), direct: op.cfg.Traffic.Viewer(next)}
}

func (t transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if req = narrow(req); req.Context().Value(ownRequestKey{}) != nil {
		return t.direct.RoundTrip(req)
	}
	return t.recorded.RoundTrip(req)
}
