package inprocess

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Sabotage is one effect on one write of a run. The zero value does nothing.
type Sabotage struct {
	Effect Effect
	// At chooses the write. It is shown each one before it is sent, with no outcome yet, until it says true.
	// It runs under the Host's lock.
	At func(Write) bool
}

// staleLimit frees a reconciler that waits, within a reconcile, for its cache to show its own write.
const staleLimit = 5 * time.Second

type sabotageState struct {
	Sabotage
	struck bool
	held   schema.GroupKind // whose events are kept from the cache
	by     *attempt         // the reconcile that is to be repeated; nil for whichever ends next
	owed   bool
	timer  *time.Timer
}

func (s *sabotageState) holds(kind schema.GroupKind) bool { return s.held == kind }

// Arm sets the Host's one sabotage.
func (h *Host) Arm(s Sabotage) { h.update(func() { h.sabotage.Sabotage = s }) }

// Struck reports whether the sabotage has found its write.
func (h *Host) Struck() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.sabotage.struck
}

// strike reports whether r is the write to sabotage. The caller holds the lock.
func (h *Host) strike(r request, by *attempt) bool {
	at := h.sabotage.At
	if at == nil || h.sabotage.struck || !at(Write{Ref: r.Ref, Number: h.journal.sent, Verb: r.verb, Subresource: r.subresource}) {
		return false
	}
	h.sabotage.struck = true
	if h.sabotage.Effect == StaleCache {
		h.sabotage.held, h.sabotage.by, h.sabotage.owed = r.Kind.GroupKind(), by, true
		h.sabotage.timer = time.AfterFunc(staleLimit, h.releaseCache)
	}
	return true
}

func (h *Host) releaseCache() {
	h.update(func() {
		h.sabotage.timer.Stop()
		h.sabotage.held = schema.GroupKind{}
	})
}

// takeStaleTurn returns nil unless the reconcile that has just ended is to be repeated against the held cache.
// It then waits for the kinds that are not held, and returns the function that ends the hold.
func (h *Host) takeStaleTurn(ctx context.Context, r *run, this *attempt) (release func()) {
	h.mu.Lock()
	mine := h.sabotage.owed && (h.sabotage.by == nil || h.sabotage.by == this)
	if mine {
		h.sabotage.owed = false
	}
	h.mu.Unlock()
	if !mine {
		return nil
	}
	for seen := -1; ; {
		h.mu.Lock()
		progress := h.progress
		h.mu.Unlock()
		if progress == seen || h.catchUp(ctx, r, progress) != nil {
			return h.releaseCache
		}
		seen = progress
	}
}
