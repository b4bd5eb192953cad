package inprocess

import (
	"time"

	toolscache "k8s.io/client-go/tools/cache"
)

func (i *informer) HasSynced() bool { return i.soon(i.SharedIndexInformer.HasSyncedChecker()) }

func (h *handler) HasSynced() bool {
	return h.informer.soon(h.ResourceEventHandlerRegistration.HasSyncedChecker())
}

// soon waits a little for a sync before it says no. controller-runtime asks every 100 ms,
// three times over, which would cost each trial 300 ms.
func (i *informer) soon(sync toolscache.DoneChecker) bool {
	select {
	case <-sync.Done():
	case <-i.life.Done():
	case <-time.After(time.Second):
	}
	return toolscache.IsDone(sync)
}

func (i *informer) HasSyncedChecker() toolscache.DoneChecker {
	return i.orEnded(i.SharedIndexInformer.HasSyncedChecker())
}

func (h *handler) HasSyncedChecker() toolscache.DoneChecker {
	return h.informer.orEnded(h.ResourceEventHandlerRegistration.HasSyncedChecker())
}

// orEnded lets go of those who wait for a sync that will never come. controller-runtime waits
// with no context, so a trial that ends early would leave its goroutines and its cache behind.
func (i *informer) orEnded(sync toolscache.DoneChecker) toolscache.DoneChecker {
	if toolscache.IsDone(sync) {
		return sync
	}
	either := checker{sync, make(chan struct{})}
	go func() {
		defer close(either.done)
		select {
		case <-sync.Done():
		case <-i.life.Done():
		}
	}()
	return either
}

type checker struct {
	toolscache.DoneChecker
	done chan struct{}
}

func (c checker) Done() <-chan struct{} { return c.done }
