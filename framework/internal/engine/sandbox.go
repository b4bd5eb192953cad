package engine

import (
	"sync"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/proc/sandbox"
)

// NeedSandbox returns a *backend.UnsupportedError that says why programs can have no sandbox, and how to get one, or nil.
func (e *Env) NeedSandbox() error {
	if e.Settings.NoSandbox {
		return &backend.UnsupportedError{Reason: "needs a sandbox: SEATRIAL_SANDBOX is false"}
	}
	if err := sandbox.Unavailable(); err != nil {
		return &backend.UnsupportedError{Reason: "needs a sandbox: " + err.Error() +
			" (it takes Linux with user namespaces; on Ubuntu and on GitHub's runners, run sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0)"}
	}
	return nil
}

// boxes holds the one sandbox of a trial.
type boxes struct {
	mu     sync.Mutex
	box    *sandbox.Box
	closed bool
}

// sandbox returns the trial's, and makes it on first need.
func (s *scope) sandbox() (_ *sandbox.Box, err error) {
	if err := s.Env.NeedSandbox(); err != nil {
		return nil, err
	}
	s.boxes.mu.Lock()
	defer s.boxes.mu.Unlock()
	switch {
	case s.boxes.closed:
		return nil, errClosed
	case s.boxes.box == nil:
		s.boxes.box, err = sandbox.New()
	}
	return s.boxes.box, err
}

func (b *boxes) close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed = true; b.box == nil {
		return nil
	}
	return b.box.Close()
}
