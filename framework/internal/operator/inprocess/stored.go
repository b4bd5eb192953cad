package inprocess

import (
	"context"
	"slices"
)

// inDoubt leaves out the informers whose handlers have been given exactly what etcd holds in the trial's namespaces.
// No list could show them anything new. Any other may lag, or may have a selector, which only a list can tell apart.
func (op *runner) inDoubt(ctx context.Context, informers []*informer) []*informer {
	stored := op.cfg.Stored
	if stored == nil || len(informers) == 0 || stored.CatchUp(ctx) != nil {
		return informers
	}
	namespaces, _ := op.cfg.Owned.Namespaces()
	return slices.DeleteFunc(informers, func(i *informer) bool {
		versions, known := stored.Versions(i.resource, namespaces)
		op.mu.Lock()
		defer op.mu.Unlock()
		// Before it watches, an informer has not shown which namespaces it covers.
		return known && i.watching && !i.source.whole.Load() && i.delivered(versions)
	})
}
