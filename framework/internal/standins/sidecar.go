package standins

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Sidecar is one run of a stand-in in a pod. It implements standin.Pod, which documents its methods.
type Sidecar struct {
	network *Network
	first   *corev1.Pod
	stop    context.CancelFunc
	work    work // guarded by the mutex of the Network's sidecars
}

// runSidecars starts those that a running pod lacks, stops those that no longer select it, and shows the others its new version.
func (n *Network) runSidecars(p pod, stored *corev1.Pod) {
	for s, sidecar := range p.sidecars {
		if s.selects(stored) {
			n.sidecars.show(sidecar, stored)
		} else {
			sidecar.stop()
			delete(p.sidecars, s)
		}
	}
	for _, s := range n.selecting(stored) {
		if s.Sidecar == nil || p.sidecars[s] != nil {
			continue
		}
		ctx, stop := context.WithCancel(n.ctx)
		sidecar := &Sidecar{network: n, first: stored, stop: stop}
		p.sidecars[s] = sidecar
		n.sidecars.begin(sidecar, s.Origin+" in pod "+n.nameOf(p.Namespace, p.Name))
		n.spawn(func() {
			defer n.sidecars.end(sidecar)
			n.guard(s, stored, func() error {
				if err := s.Sidecar(watchedContext{ctx, sidecar}, sidecar); err != nil && !sidecar.over(ctx) {
					return err
				}
				return nil
			})
		})
	}
}

func (n *Network) stopSidecars(p pod) {
	for s, sidecar := range p.sidecars {
		sidecar.stop()
		delete(p.sidecars, s)
	}
}

// over reports whether the pod has stopped or is about to. An error of its sidecar then only follows from that.
func (s *Sidecar) over(ctx context.Context) bool {
	pod, err := s.Get(ctx)
	return ctx.Err() != nil || client.IgnoreNotFound(err) == nil && (err != nil || pod.DeletionTimestamp != nil) || errors.Is(err, errReplaced)
}

var errReplaced = errors.New("the pod has been replaced by another of its name")

// Name is the pod's.
func (s *Sidecar) Name() string { return s.first.Name }

// Namespace is the pod's.
func (s *Sidecar) Namespace() string { return s.first.Namespace }

// Client works in the pod's namespace.
func (s *Sidecar) Client() client.Client {
	return client.NewNamespacedClient(s.network.cfg.Client, s.Namespace())
}

// RESTConfig has full rights.
func (s *Sidecar) RESTConfig() *rest.Config { return rest.CopyConfig(s.network.cfg.REST) }

// Get reads the pod from the API server.
func (s *Sidecar) Get(ctx context.Context) (*corev1.Pod, error) {
	pod, err := s.network.cfg.API.CoreV1().Pods(s.Namespace()).Get(ctx, s.Name(), metav1.GetOptions{})
	if err == nil && pod.UID != s.first.UID {
		return nil, errReplaced
	}
	return pod, err
}

// Next returns the pod, and from the second call on waits for it to change.
func (s *Sidecar) Next(ctx context.Context) (*corev1.Pod, error) {
	if watched, ok := ctx.(watchedContext); ok {
		ctx = watched.Context
	}
	for {
		pod, changed := s.network.sidecars.next(s)
		if pod != nil {
			return pod.DeepCopy(), nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// SetLabel sets one of the pod's.
func (s *Sidecar) SetLabel(ctx context.Context, key, value string) error {
	return s.Set(ctx, map[string]string{key: value}, nil)
}

// SetAnnotation sets one of the pod's.
func (s *Sidecar) SetAnnotation(ctx context.Context, key, value string) error {
	return s.Set(ctx, nil, map[string]string{key: value})
}

// Set adds labels and annotations to the pod in one write.
func (s *Sidecar) Set(ctx context.Context, labels, annotations map[string]string) error {
	// With the UID, the write cannot hit a successor of the same name.
	patch, err := json.Marshal(map[string]metav1.ObjectMeta{"metadata": {UID: s.first.UID, Labels: labels, Annotations: annotations}})
	if err == nil {
		_, err = s.network.cfg.API.CoreV1().Pods(s.Namespace()).Patch(ctx, s.Name(), types.MergePatchType, patch, metav1.PatchOptions{})
	}
	if err != nil {
		return fmt.Errorf("change pod %s: %w", s.Name(), err)
	}
	return nil
}
