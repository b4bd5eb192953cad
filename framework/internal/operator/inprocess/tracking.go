package inprocess

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/seatrial/seatrial/framework/internal/operator"
)

// controller-runtime keeps its controller and its event handler in these internal packages.
const (
	controllerPackage = "sigs.k8s.io/controller-runtime/pkg/internal/controller"
	sourcePackage     = "sigs.k8s.io/controller-runtime/pkg/internal/source"
)

func customRequest(controller string) *operator.UntrackedError {
	return &operator.UntrackedError{Reason: fmt.Sprintf("controller %s: seatrial can tell that a controller has settled only if it takes reconcile.Request", controller)}
}

func hidden(how string) *operator.UntrackedError {
	return &operator.UntrackedError{Reason: how + ", so seatrial cannot tell when it has settled; add it to the manager, by itself or as a field of the Runnable that wraps it"}
}

func (r *run) flag(err *operator.UntrackedError) {
	r.runner.update(func() {
		if r.untracked == nil {
			r.untracked = err
		}
	})
}

// trackingManager is the manager that a setup sees.
type trackingManager struct {
	manager.Manager
	run *run
}

// Add tracks the controller that a Runnable is, or those that it has in its fields.
func (m *trackingManager) Add(runnable manager.Runnable) error {
	added := 0
	for _, controller := range search(reflect.ValueOf(runnable), 0, func(t reflect.Type) bool { return t.PkgPath() == controllerPackage }) {
		if m.track(controller) {
			added++
		}
	}
	if added == 0 {
		runnable = m.run.spyOn(runnable)
	}
	return m.Manager.Add(runnable)
}

type newQueueFunc = func(string, workqueue.TypedRateLimiter[reconcile.Request]) workqueue.TypedRateLimitingInterface[reconcile.Request]

// track gives a controller our queue and wraps its reconciler, and reports whether it is new here. controller-runtime
// has no manager-wide hook for either. Its controller type is internal, but the fields are exported, so reflection reaches them.
func (m *trackingManager) track(controller reflect.Value) bool {
	name, hasName := field[string](controller, "Name")
	if !hasName {
		name = new(controller.Type().Name())
	}
	do, hasDo := field[reconcile.Reconciler](controller, "Do")
	newQueue, hasQueue := field[newQueueFunc](controller, "NewQueue")
	if !hasDo || !hasQueue {
		m.run.flag(customRequest(*name))
		return true
	}
	if _, tracked := (*do).(*observed); tracked {
		return false
	}
	q := m.run.newQueue(*name)
	*do = &observed{runner: m.run.runner, queue: q, inner: *do}
	theirs := *newQueue
	*newQueue = func(name string, limiter workqueue.TypedRateLimiter[reconcile.Request]) workqueue.TypedRateLimitingInterface[reconcile.Request] {
		// Only the queue that the controller would have had tells whether it heeds priorities.
		sample := theirs(name, limiter)
		defer sample.ShutDown()
		_, q.prioritises = sample.(priorityqueue.PriorityQueue[reconcile.Request])
		q.limiter = limiter
		return q
	}
	return true
}

func field[F any](value reflect.Value, name string) (*F, bool) {
	f := value.FieldByName(name)
	if !f.CanSet() {
		return nil, false
	}
	return reflect.TypeAssert[*F](f.Addr())
}

// searchDepth is how many wrappers may lie around what search looks for.
const searchDepth = 4

// search returns the structs of a wanted type that value points to, or has in its fields, exported or not.
// It does not look into the manager or Kubernetes' libraries, which other goroutines are using.
func search(value reflect.Value, depth int, wanted func(reflect.Type) bool) (found []reflect.Value) {
	switch value.Kind() {
	case reflect.Interface:
		return search(value.Elem(), depth, wanted)
	case reflect.Pointer:
		if target := value.Type().Elem(); !value.IsNil() && wanted(target) {
			return []reflect.Value{reflect.NewAt(target, value.UnsafePointer()).Elem()}
		}
		if value.Type().Elem().Kind() == reflect.Struct {
			return search(value.Elem(), depth, wanted)
		}
	case reflect.Slice:
		if depth < searchDepth && value.Type().Elem().Kind() == reflect.Interface {
			for i := range value.Len() {
				found = append(found, search(value.Index(i), depth+1, wanted)...)
			}
		}
	case reflect.Struct:
		if depth < searchDepth && !foreignTo(value.Type()) {
			for _, inner := range value.Fields() {
				found = append(found, search(inner, depth+1, wanted)...)
			}
		}
	}
	return found
}

// foreignTo reports whether a type is of no use to search: one of the standard library, of Kubernetes, or ours.
func foreignTo(t reflect.Type) bool {
	path := t.PkgPath()
	return path == reflect.TypeFor[runner]().PkgPath() || slices.Contains([]string{"sync", "sync/atomic", "context", "time", "net/http"}, path) ||
		strings.HasPrefix(path, "k8s.io/") || strings.HasPrefix(path, "sigs.k8s.io/controller-runtime/") && path != controllerPackage
}

// queueBehind returns the queue that an event handler feeds. It is nil for a handler that is no controller's,
// and for that of a controller which the manager was never shown. The run is then flagged.
func (i *informer) queueBehind(handler any) *queue {
	value := reflect.Indirect(reflect.ValueOf(handler))
	if value.Kind() != reflect.Struct || value.Type().PkgPath() != sourcePackage {
		return nil
	}
	for _, q := range search(value.FieldByName("queue"), 0, func(t reflect.Type) bool { return t == reflect.TypeFor[queue]() }) {
		return q.Addr().Interface().(*queue)
	}
	i.run.flag(hidden("a controller that the manager does not know watches " + i.kind.Kind))
	return nil
}
