// Package kubelet simulates the kubelets of a control plane's trials. No container runs, but a pod gets the status
// that a real kubelet would give it: it starts only when its volumes, ConfigMaps and Secrets are there, and until
// then it waits with a real kubelet's reason and message.
//
// One [Dispatcher] listens to the copy of the control plane's etcd, and passes each change to the [Kubelet] of the trial that it
// concerns. The Kubelet has a worker for each pod. The worker looks for an obstacle, such as a missing Secret or
// a test's order to hold the pod, computes the pod's next status from that and from any other order, and writes it.
package kubelet

import (
	"cmp"
	"context"
	"net/netip"
	"sync"
	"sync/atomic"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"

	"github.com/seatrial/seatrial/framework/internal/backend/simulated/volumes"
	"github.com/seatrial/seatrial/framework/internal/backend/testnet"
	"github.com/seatrial/seatrial/framework/internal/object/trialname"
	"github.com/seatrial/seatrial/framework/internal/watch/replica"
)

// everyNamespace is the key of a trial that is alone on its control plane. No namespace has that name.
const everyNamespace = "*"

// Dispatcher watches one control plane, and passes what happens there to the Kubelets of its trials.
type Dispatcher struct {
	client   kubernetes.Interface
	ctx      context.Context
	cancel   context.CancelFunc
	stored   *replica.Replica
	unlisten func()
	podIPs   testnet.Counter
	// standIns maps the InternalIP of a Node to the hostIP of its pods.
	standIns   sync.Map
	servesExec atomic.Bool

	mu     sync.RWMutex
	trials map[string]*Kubelet // by namespace, or under everyNamespace
	nodes  map[string]*Kubelet // by the name of the Node
}

// Start returns a Dispatcher that has no trials yet.
func Start(client kubernetes.Interface, stored *replica.Replica) *Dispatcher {
	d := &Dispatcher{client: client, stored: stored, trials: map[string]*Kubelet{}, nodes: map[string]*Kubelet{}}
	d.ctx, d.cancel = context.WithCancel(logr.NewContext(context.Background(), logr.Discard()))
	d.unlisten = stored.Listen(d.dispatch)
	return d
}

// Stop ends the Kubelets.
func (d *Dispatcher) Stop() {
	d.unlisten()
	d.cancel()
}

func (d *Dispatcher) dispatch(c replica.Change) {
	switch c.Resource {
	case replica.ConfigMaps, replica.Secrets:
		if !c.Gone {
			d.onReferent(c.Namespace)
		}
	case replica.DaemonSets:
		if k := d.trial(c.Namespace); k != nil && !c.Gone {
			k.onDaemonSet(c.Namespace)
		}
	case replica.Pods:
		handle(c, d.onPod)
	case replica.Claims:
		handle(c, d.onClaim)
	case replica.Volumes:
		handle(c, d.onVolume)
	}
}

// handle passes over an object that cannot be read. Whoever waits for it has the same error.
func handle[T runtime.Object](c replica.Change, handler func(object T, gone bool)) {
	if objects, err := replica.Objects[T](c.Entry); err == nil {
		handler(objects[0], c.Gone)
	}
}

func (d *Dispatcher) trial(namespace string) *Kubelet {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return cmp.Or(d.trials[namespace], d.trials[everyNamespace])
}

// onPod gives a pod to its namespace's trial. A pod of any other namespace goes to the trial whose Node it landed on.
func (d *Dispatcher) onPod(pod *corev1.Pod, gone bool) {
	d.mu.RLock()
	k := cmp.Or(d.trials[pod.Namespace], d.nodes[pod.Spec.NodeName])
	d.mu.RUnlock()
	switch {
	case k == nil || pod.Spec.NodeName == "":
	case gone:
		k.forget(pod)
	default:
		k.observe(pod)
	}
}

// onReferent wakes the pods that may have been waiting for an object in the namespace.
func (d *Dispatcher) onReferent(namespace string) {
	d.mu.RLock()
	defer d.mu.RUnlock()
	if k := d.trials[namespace]; k != nil {
		k.wakePending(namespace)
		return
	}
	for _, k := range d.trials {
		k.wakePending(namespace)
	}
}

func (d *Dispatcher) onClaim(claim *corev1.PersistentVolumeClaim, gone bool) {
	if gone || claim.Status.Phase == corev1.ClaimBound {
		d.onReferent(claim.Namespace)
	}
	switch k := d.trial(claim.Namespace); {
	case k == nil || gone:
	case volumes.Requested(claim):
		k.persist(func() error { return k.provideNow(claim) })
	case volumes.Outgrown(claim):
		k.persist(func() error { return settled(k.provisioner.Expand(k.ctx, claim)) })
	}
}

func (d *Dispatcher) onVolume(pv *corev1.PersistentVolume, gone bool) {
	if k := d.trial(pv.Labels[trialname.Label]); k != nil && !gone && volumes.Released(pv) {
		k.persist(func() error {
			return settled(d.client.CoreV1().PersistentVolumes().Delete(k.ctx, pv.Name, *metav1.NewRVDeletionPrecondition(pv.ResourceVersion)))
		})
	}
	if !gone && pv.Status.Phase == corev1.VolumeAvailable {
		d.mu.RLock()
		defer d.mu.RUnlock()
		for _, k := range d.trials {
			k.wakePending(metav1.NamespaceAll)
		}
	}
}

func (d *Dispatcher) cachedVolumes() []*corev1.PersistentVolume {
	pvs, _ := replica.Objects[*corev1.PersistentVolume](d.stored.In("", replica.Volumes)...)
	return pvs
}

func (d *Dispatcher) nextPodIP() string { return d.podIPs.Next(testnet.Pods) }

// hostIP is the address by which pods know their Node. Where the Node reports one
// that may be a real machine's, they get a stand-in, which is always the same.
func (d *Dispatcher) hostIP(internalIP string) string {
	if ip, err := netip.ParseAddr(internalIP); err == nil && testnet.All.Contains(ip) {
		return internalIP
	}
	standIn, ok := d.standIns.Load(internalIP)
	if !ok {
		standIn, _ = d.standIns.LoadOrStore(internalIP, d.nextPodIP())
	}
	return standIn.(string)
}
