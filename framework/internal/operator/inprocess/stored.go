package inprocess

import (
	"context"
	"slices"
	"time"
)

// eventGrace is how long an event that may be on its way is waited for, before a list is made instead.
const eventGrace = 10 * time.Millisecond

// inDoubt leaves out the informers whose handlers have been given exactly what etcd holds in the trial's namespaces.
// No list could show them anything new. Any other may lag, or may have a selector, which only a list can tell apart.
// It returns none if progress moves on meanwhile.
func (op *runner) inDoubt(ctx context.Context, informers []*informer, progress int) []*informer {
	stored := op.cfg.Stored
	if stored == nil || len(informers) == 0 || stored.CatchUp(ctx) != nil {
		return informers
	}
	namespaces, _ := op.cfg.Owned.Namespaces()
	grace, cancel := context.WithTimeout(ctx, eventGrace)
	defer cancel()
	return slices.DeleteFunc(informers, func(i *informer) (current bool) {
		versions, known := stored.Versions(i.resource, namespaces)
		err := op.await(grace, func() bool {
			// Before it watches, an informer has not shown which namespaces it covers.
			covered := known && i.watching && !i.source.whole.Load()
			current = op.progress != progress || covered && i.delivered(versions)
			return current || !covered || i.waitedInVain
		})
		if err != nil {
			op.mu.Lock()
			defer op.mu.Unlock()
			i.waitedInVain = true
		}
		return current
	})
}
