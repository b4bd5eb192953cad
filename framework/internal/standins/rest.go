package standins

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// firstWorkLimit is how long a trial waits for a sidecar that gives no sign of having done its first work.
const firstWorkLimit = 5 * time.Second

// sidecars knows which of a trial's sidecars are at work.
type sidecars struct {
	mu       sync.Mutex
	working  map[*Sidecar]bool
	progress int           // grows whenever one begins to work
	changed  chan struct{} // nil until somebody waits
}

// work is the state of one sidecar.
type work struct {
	name    string
	latest  *corev1.Pod
	shown   string    // the version that Next returned last
	waiting bool      // in Next
	follows bool      // it has called Next
	until   time.Time // when it stops counting as at work; zero after a call of Next, which is an exact sign
}

func (ss *sidecars) update(change func()) {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	change()
	ss.wake()
}

// wake needs the mutex.
func (ss *sidecars) wake() {
	if ss.changed != nil {
		close(ss.changed)
		ss.changed = nil
	}
}

// signal needs the mutex.
func (ss *sidecars) signal() <-chan struct{} {
	if ss.changed == nil {
		ss.changed = make(chan struct{})
	}
	return ss.changed
}

// setWorking needs the mutex.
func (ss *sidecars) setWorking(s *Sidecar) {
	if ss.working == nil {
		ss.working = map[*Sidecar]bool{}
	}
	ss.working[s], s.work.waiting = true, false
	ss.progress++
}

func (ss *sidecars) begin(s *Sidecar, name string) {
	ss.update(func() {
		s.work = work{name: name, latest: s.first, until: time.Now().Add(firstWorkLimit)}
		ss.setWorking(s)
	})
}

func (ss *sidecars) end(s *Sidecar) {
	ss.update(func() {
		delete(ss.working, s)
		s.work.waiting = false
	})
}

// show wakes a sidecar that waits for a new version of its pod. It is at work from this moment, not from when it wakes.
func (ss *sidecars) show(s *Sidecar, pod *corev1.Pod) {
	ss.update(func() {
		if s.work.latest = pod; s.work.waiting && pod.ResourceVersion != s.work.shown {
			ss.setWorking(s)
		}
	})
}

// next returns a version of the pod that the sidecar has not had, or else a channel that is closed when there may be one.
func (ss *sidecars) next(s *Sidecar) (*corev1.Pod, <-chan struct{}) {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	w := &s.work
	if w.follows, w.until = true, (time.Time{}); w.latest.ResourceVersion != w.shown {
		w.shown = w.latest.ResourceVersion
		ss.setWorking(s)
		return w.latest, nil
	}
	if w.waiting = true; ss.working[s] {
		delete(ss.working, s)
		ss.wake()
	}
	return nil, ss.signal()
}

// heedsEnd notes a sidecar's own call of Done. After Next, that may be a pause in its work as well as the end of it.
// So the sidecar then stays at work until it calls Next again, for as long as one that gives no sign.
func (ss *sidecars) heedsEnd(s *Sidecar) {
	ss.update(func() {
		if w := &s.work; !w.follows {
			delete(ss.working, s)
		} else if !w.waiting && w.until.IsZero() {
			w.until = time.Now().Add(firstWorkLimit)
		}
	})
}

// rest waits until no sidecar is at work, and returns their progress.
func (ss *sidecars) rest(ctx context.Context) (progress int, err error) {
	for {
		var busy string
		var overdue <-chan time.Time
		ss.mu.Lock()
		for s := range ss.working {
			if left := time.Until(s.work.until); left > 0 {
				busy, overdue = s.work.name, time.After(left)
			} else if s.work.until.IsZero() {
				busy = s.work.name
			}
		}
		progress, changed := ss.progress, ss.signal()
		ss.mu.Unlock()
		if busy == "" {
			return progress, nil
		}
		select {
		case <-changed:
		case <-overdue:
		case <-ctx.Done():
			return 0, fmt.Errorf("%s is still at work: %w", busy, context.Cause(ctx))
		}
	}
}

// watchedContext is a sidecar's. It takes the sidecar's own call of Done for the sign that the first work is over.
type watchedContext struct {
	context.Context
	sidecar *Sidecar
}

// libraries call Done in the midst of work, such as a request.
var libraries = []string{"context.", "net.", "net/", "crypto/", "os/", "database/", "k8s.io/", "golang.org/x/", "google.golang.org/", "sigs.k8s.io/controller-runtime/"}

func (c watchedContext) Done() <-chan struct{} {
	var callers [1]uintptr
	caller, _ := runtime.CallersFrames(callers[:runtime.Callers(2, callers[:])]).Next()
	if !slices.ContainsFunc(libraries, func(prefix string) bool { return strings.HasPrefix(caller.Function, prefix) }) {
		c.sidecar.network.sidecars.heedsEnd(c.sidecar)
	}
	return c.Context.Done()
}

// Rest waits until every sidecar has seen its pod as it is now and has done its work, and the listeners show what the API server holds.
// It reports whether a sidecar has been at work since the last call.
func (n *Network) Rest(ctx context.Context) (worked bool, err error) {
	if slices.ContainsFunc(n.cfg.StandIns, func(s StandIn) bool { return s.Sidecar != nil }) {
		for again := true; again; worked = worked || again {
			if err := n.cfg.Kubelet.Sync(ctx); err != nil {
				return false, err
			}
			progress, err := n.sidecars.rest(ctx)
			if err != nil {
				return false, err
			}
			again = n.rested.Swap(int64(progress)) != int64(progress)
		}
	}
	n.syncListeners(true)
	return worked, nil
}
