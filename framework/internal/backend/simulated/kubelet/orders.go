package kubelet

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/watch/workloads"
)

// order is one call of Steer.
type order struct {
	backend.Order
	names []string
	exits map[string]int // how many each pod or Job has had; guarded by the Kubelet's mutex
}

// unsteered is the order of a pod that has none.
var unsteered = &order{}

// Steer gives pods an order.
func (k *Kubelet) Steer(o backend.Order, names ...string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if len(names) == 0 {
		k.orders = nil
	}
	k.orders = append(k.orders, &order{Order: o, names: slices.Clone(names), exits: map[string]int{}})
	for _, name := range names {
		k.namesMet.expect(name)
	}
	if o.Container != "" {
		k.containersMet.expect(o.Container)
	}
	for _, w := range k.workers {
		k.wake(w)
	}
}

// Unmatched returns the names and the containers in orders that no pod has had since.
func (k *Kubelet) Unmatched() (names, containers []string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.namesMet.missing(), k.containersMet.missing()
}

// OnStart adds a hook.
func (k *Kubelet) OnStart(hook Hook) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.hooks = append(k.hooks, hook)
}

// orderFor returns the latest order that covers a pod.
func (k *Kubelet) orderFor(pod *corev1.Pod) (*order, []Hook) {
	k.mu.Lock()
	defer k.mu.Unlock()
	names, latest := workloads.NamesOf(pod), unsteered
	for _, name := range names {
		k.namesMet.meet(name)
	}
	for _, o := range k.orders {
		if len(o.names) == 0 || slices.ContainsFunc(names, func(name string) bool { return slices.Contains(o.names, name) }) {
			latest = o
		}
	}
	if slices.ContainsFunc(containersOf(pod), func(c corev1.Container) bool { return c.Name == latest.Container }) {
		k.containersMet.meet(latest.Container)
	}
	return latest, k.hooks
}

// countExit adds to the exits that a pod has had under an order, and reports whether that is within the order's limit.
// The pods of a Job count together, since each of them is another try.
func (k *Kubelet) countExit(o *order, pod *corev1.Pod, change int) bool {
	key := pod.Namespace + "/" + pod.Name
	if job := jobOf(pod); job != nil {
		key = string(job.UID)
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if o.Times > 0 && o.exits[key]+change > o.Times {
		return false
	}
	o.exits[key] += change
	return true
}

// sightings says for each name that is expected whether it has been met.
type sightings map[string]bool

func (s sightings) expect(name string) {
	if _, known := s[name]; !known {
		s[name] = false
	}
}

func (s sightings) meet(name string) {
	if _, expected := s[name]; expected {
		s[name] = true
	}
}

func (s sightings) missing() (names []string) {
	for name, met := range s {
		if !met {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
