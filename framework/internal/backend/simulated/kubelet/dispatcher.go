// Package kubelet simulates the kubelets of a control plane's trials. No container runs, but a pod gets the status
// that a real kubelet would give it: it starts only when its volumes, ConfigMaps and Secrets are there, and until
// then it waits with a real kubelet's reason and message.
//
// One [Dispatcher] watches the whole control plane and passes each event to the [Kubelet] of the trial that it
// concerns. The Kubelet has a worker for each pod. The worker looks for an obstacle, such as a missing Secret or
// a test's order to hold the pod, computes the pod's next status from that and from any other order, and writes it.
package kubelet

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"sync"
	"sync/atomic"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"

	"github.com/seatrial/seatrial/framework/internal/backend/simulated/volumes"
	"github.com/seatrial/seatrial/framework/internal/backend/testnet"
	"github.com/seatrial/seatrial/framework/internal/object/trialname"
	"github.com/seatrial/seatrial/framework/internal/watch"
)

// everyNamespace is the key of a trial that is alone on its control plane. No namespace has that name.
const everyNamespace = "*"

// Dispatcher watches one control plane, and passes what happens there to the Kubelets of its trials.
type Dispatcher struct {
	client              kubernetes.Interface
	ctx                 context.Context
	cancel              context.CancelFunc
	running             sync.WaitGroup
	volumes, configMaps cache.Store
	podIPs              testnet.Counter
	// standIns maps the InternalIP of a Node to the hostIP of its pods.
	standIns   sync.Map
	servesExec atomic.Bool

	mu     sync.RWMutex
	trials map[string]*Kubelet // by namespace, or under everyNamespace
	nodes  map[string]*Kubelet // by the name of the Node
}

// Start returns once the watches are in place. The context bounds the call, not the Dispatcher's life.
func Start(ctx context.Context, client kubernetes.Interface) (*Dispatcher, error) {
	d := &Dispatcher{client: client, trials: map[string]*Kubelet{}, nodes: map[string]*Kubelet{}}
	// Broken watches resume by themselves, and a dead control plane is reported elsewhere.
	d.ctx, d.cancel = context.WithCancel(logr.NewContext(context.Background(), logr.Discard()))

	core, everything := client.CoreV1().RESTClient(), fields.Everything()
	_, pods := inform(d, core, "pods", fields.OneTermNotEqualSelector("spec.nodeName", ""), d.onPod)
	configMapStore, configMaps := inform(d, core, "configmaps", everything, func(c *corev1.ConfigMap, gone bool) { d.onReferent(c, gone) })
	_, secrets := inform(d, core, "secrets", everything, func(s *corev1.Secret, gone bool) { d.onReferent(s, gone) })
	_, claims := inform(d, core, "persistentvolumeclaims", everything, d.onClaim)
	store, pvs := inform(d, core, "persistentvolumes", everything, d.onVolume)
	d.volumes, d.configMaps = store, configMapStore
	_, daemonSets := inform(d, client.AppsV1().RESTClient(), "daemonsets", everything, d.onDaemonSet)
	if !cache.WaitFor(ctx, "", pods, configMaps, secrets, claims, pvs, daemonSets) {
		d.Stop()
		return nil, fmt.Errorf("start the simulated kubelet: %w", context.Cause(ctx))
	}
	return d, nil
}

// Stop ends the watches. The Kubelets stop with them.
func (d *Dispatcher) Stop() {
	d.cancel()
	d.running.Wait()
}

func inform[T any, P interface {
	*T
	runtime.Object
}](d *Dispatcher, group cache.Getter, resource string, selector fields.Selector, handle func(object P, gone bool)) (cache.Store, cache.DoneChecker) {
	store, controller := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: watch.ListThenWatch{ListWatch: cache.NewListWatchFromClient(group, resource, metav1.NamespaceAll, selector)},
		ObjectType:    P(new(T)),
		Handler: cache.ResourceEventHandlerFuncs{
			AddFunc:    func(object any) { handle(object.(P), false) },
			UpdateFunc: func(_, object any) { handle(object.(P), false) },
			DeleteFunc: func(object any) {
				if missed, ok := object.(cache.DeletedFinalStateUnknown); ok {
					object = missed.Obj
				}
				if object, ok := object.(P); ok {
					handle(object, true)
				}
			},
		},
	})
	d.running.Go(func() { controller.RunWithContext(d.ctx) })
	return store, controller.HasSyncedChecker()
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
	case k == nil:
	case gone:
		k.forget(pod)
	default:
		k.observe(pod)
	}
}

// onReferent wakes the pods that may have been waiting for the object.
func (d *Dispatcher) onReferent(object metav1.Object, gone bool) {
	if gone {
		return
	}
	d.mu.RLock()
	defer d.mu.RUnlock()
	if k := d.trials[object.GetNamespace()]; k != nil {
		k.wakePending(object.GetNamespace())
		return
	}
	for _, k := range d.trials {
		k.wakePending(object.GetNamespace())
	}
}

func (d *Dispatcher) onClaim(claim *corev1.PersistentVolumeClaim, gone bool) {
	if gone || claim.Status.Phase == corev1.ClaimBound {
		d.onReferent(claim, false)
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

func (d *Dispatcher) onDaemonSet(set *appsv1.DaemonSet, gone bool) {
	if k := d.trial(set.Namespace); k != nil && !gone {
		k.onDaemonSet(set.Namespace)
	}
}

// HasSeen reports whether a ConfigMap was there a moment ago.
func (d *Dispatcher) HasSeen(namespace, configMap string) bool {
	_, seen, _ := d.configMaps.GetByKey(cache.NewObjectName(namespace, configMap).String()) // a store in memory cannot fail
	return seen
}

func (d *Dispatcher) cachedVolumes() []*corev1.PersistentVolume {
	var pvs []*corev1.PersistentVolume
	for _, pv := range d.volumes.List() {
		pvs = append(pvs, pv.(*corev1.PersistentVolume))
	}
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
