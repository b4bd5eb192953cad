// Package kubelet simulates the kubelets of a control plane's trials. No container runs: a pod's
// status is written as a kubelet would write it, once all that the pod refers to is there.
package kubelet

import (
	"context"
	"fmt"
	"net/netip"
	"sync"

	"github.com/go-logr/logr"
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

// Fleet watches one control plane, and passes what happens there to the Kubelets of its trials.
type Fleet struct {
	client  kubernetes.Interface
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup
	volumes cache.Store
	podIPs  testnet.Counter
	// standIns maps the InternalIP of a Node to the hostIP of its pods.
	standIns sync.Map

	mu     sync.RWMutex
	trials map[string]*Kubelet // by namespace
	nodes  map[string]*Kubelet // by the name of the Node
}

// Start returns once the watches are in place. The context bounds the call, not the Fleet's life.
func Start(ctx context.Context, client kubernetes.Interface) (*Fleet, error) {
	f := &Fleet{client: client, trials: map[string]*Kubelet{}, nodes: map[string]*Kubelet{}}
	// Broken watches resume by themselves, and a dead control plane is reported elsewhere.
	f.ctx, f.cancel = context.WithCancel(logr.NewContext(context.Background(), logr.Discard()))

	everything := fields.Everything()
	_, pods := inform(f, "pods", fields.OneTermNotEqualSelector("spec.nodeName", ""), f.onPod)
	_, configMaps := inform(f, "configmaps", everything, func(c *corev1.ConfigMap, gone bool) { f.onReferent(c, gone) })
	_, secrets := inform(f, "secrets", everything, func(s *corev1.Secret, gone bool) { f.onReferent(s, gone) })
	_, claims := inform(f, "persistentvolumeclaims", everything, f.onClaim)
	store, pvs := inform(f, "persistentvolumes", everything, f.onVolume)
	f.volumes = store
	if !cache.WaitFor(ctx, "", pods, configMaps, secrets, claims, pvs) {
		f.Stop()
		return nil, fmt.Errorf("start the simulated kubelet: %w", context.Cause(ctx))
	}
	return f, nil
}

// Stop ends the watches. The Kubelets stop with them.
func (f *Fleet) Stop() {
	f.cancel()
	f.running.Wait()
}

func inform[T any, P interface {
	*T
	runtime.Object
}](f *Fleet, resource string, selector fields.Selector, handle func(object P, gone bool)) (cache.Store, cache.DoneChecker) {
	store, controller := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: watch.ListThenWatch{ListWatch: cache.NewListWatchFromClient(f.client.CoreV1().RESTClient(), resource, metav1.NamespaceAll, selector)},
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
	f.running.Go(func() { controller.RunWithContext(f.ctx) })
	return store, controller.HasSyncedChecker()
}

func (f *Fleet) trial(namespace string) *Kubelet {
	f.mu.RLock()
	defer f.mu.RUnlock()
	return f.trials[namespace]
}

// onPod gives a pod to its namespace's trial. A pod of any other namespace goes to the trial whose Node it landed on.
func (f *Fleet) onPod(pod *corev1.Pod, gone bool) {
	f.mu.RLock()
	k := f.trials[pod.Namespace]
	if k == nil {
		k = f.nodes[pod.Spec.NodeName]
	}
	f.mu.RUnlock()
	switch {
	case k == nil:
	case gone:
		k.forget(pod)
	default:
		k.observe(pod)
	}
}

// onReferent wakes the pods that may have been waiting for the object.
func (f *Fleet) onReferent(object metav1.Object, gone bool) {
	if gone {
		return
	}
	f.mu.RLock()
	defer f.mu.RUnlock()
	if k := f.trials[object.GetNamespace()]; k != nil {
		k.wakePending(object.GetNamespace())
		return
	}
	for _, k := range f.trials {
		k.wakePending(object.GetNamespace())
	}
}

func (f *Fleet) onClaim(claim *corev1.PersistentVolumeClaim, gone bool) {
	if gone || claim.Status.Phase == corev1.ClaimBound {
		f.onReferent(claim, false)
	}
	switch k := f.trial(claim.Namespace); {
	case k == nil || gone:
	case volumes.Requested(claim):
		k.persist(func() error { return k.provideNow(claim) })
	case volumes.Outgrown(claim):
		k.persist(func() error { return settled(k.provisioner.Expand(k.ctx, claim)) })
	}
}

func (f *Fleet) onVolume(pv *corev1.PersistentVolume, gone bool) {
	if k := f.trial(pv.Labels[trialname.Label]); k != nil && !gone && volumes.Released(pv) {
		k.persist(func() error {
			return settled(f.client.CoreV1().PersistentVolumes().Delete(k.ctx, pv.Name, *metav1.NewRVDeletionPrecondition(pv.ResourceVersion)))
		})
	}
	if !gone && pv.Status.Phase == corev1.VolumeAvailable {
		f.mu.RLock()
		defer f.mu.RUnlock()
		for _, k := range f.trials {
			k.wakePending(k.namespace)
		}
	}
}

func (f *Fleet) cachedVolumes() []*corev1.PersistentVolume {
	var pvs []*corev1.PersistentVolume
	for _, pv := range f.volumes.List() {
		pvs = append(pvs, pv.(*corev1.PersistentVolume))
	}
	return pvs
}

func (f *Fleet) nextPodIP() string { return f.podIPs.Next(testnet.Pods) }

// hostIP is the address by which pods know their Node. Where the Node reports one
// that may be a real machine's, they get a stand-in, which is always the same.
func (f *Fleet) hostIP(internalIP string) string {
	if ip, err := netip.ParseAddr(internalIP); err == nil && testnet.All.Contains(ip) {
		return internalIP
	}
	standIn, ok := f.standIns.Load(internalIP)
	if !ok {
		standIn, _ = f.standIns.LoadOrStore(internalIP, f.nextPodIP())
	}
	return standIn.(string)
}
