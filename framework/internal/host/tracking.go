package host

import (
	"reflect"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// trackingManager is the manager that a setup sees.
type trackingManager struct {
	manager.Manager
	host *Host
	run  *run
}

type newQueueFunc = func(string, workqueue.TypedRateLimiter[reconcile.Request]) workqueue.TypedRateLimitingInterface[reconcile.Request]

// Add gives a controller our queue and wraps its reconciler. controller-runtime has no manager-wide
// hook for either. Its controller type is internal, but the two fields are exported, so reflection reaches them.
func (m *trackingManager) Add(runnable manager.Runnable) error {
	value := reflect.Indirect(reflect.ValueOf(runnable))
	if value.Kind() != reflect.Struct || value.Type().PkgPath() != "sigs.k8s.io/controller-runtime/pkg/internal/controller" {
		return m.Manager.Add(runnable)
	}
	name, hasName := field[string](value, "Name")
	do, hasDo := field[reconcile.Reconciler](value, "Do")
	newQueue, hasQueue := field[newQueueFunc](value, "NewQueue")
	if !hasName || !hasDo || !hasQueue {
		m.host.update(func() { m.run.untracked = append(m.run.untracked, value.Type().Name()) })
		return m.Manager.Add(runnable)
	}
	q := m.host.newQueue(m.run, *name)
	*do = &observed{host: m.host, queue: q, inner: *do}
	*newQueue = func(_ string, limiter workqueue.TypedRateLimiter[reconcile.Request]) workqueue.TypedRateLimitingInterface[reconcile.Request] {
		q.limiter = limiter
		return q
	}
	return m.Manager.Add(runnable)
}

func field[F any](value reflect.Value, name string) (*F, bool) {
	f := value.FieldByName(name)
	if !f.CanSet() {
		return nil, false
	}
	return reflect.TypeAssert[*F](f.Addr())
}
