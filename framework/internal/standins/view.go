package standins

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
)

// view is the network at one moment. Its pods are sorted by name, with those that have gone last.
type view struct {
	*Network
	pods     []pod
	services []service
}

// look takes a view with the Services and the labels that the API server has now.
func (n *Network) look(ctx context.Context) (view, error) {
	var services []service
	var real []pod
	for _, namespace := range n.cfg.Namespaces() {
		found, err := n.readServices(ctx, namespace)
		if err != nil {
			return n.with(nil), fmt.Errorf("read the trial's Services: %w", err)
		}
		services = append(services, found...)
		known := n.with(nil).pods // before the list, so that one which it lacks has gone
		list, err := n.cfg.API.CoreV1().Pods(namespace).List(ctx, metav1.ListOptions{})
		if err != nil {
			return n.with(nil), fmt.Errorf("read the trial's pods: %w", err)
		}
		live := map[types.UID]*corev1.Pod{}
		for i, item := range list.Items {
			if live[item.UID] = &list.Items[i]; n.cfg.Kubelet == nil {
				real = append(real, pod{Pod: &list.Items[i]})
			}
		}
		for _, p := range known {
			if !p.gone && (namespace == "" || namespace == p.Namespace) {
				n.change(p.UID, func(p *pod) { p.Pod, p.gone = withNewerMetadata(p.Pod, live[p.UID]), p.gone || live[p.UID] == nil })
			}
		}
	}
	v := n.with(services)
	v.pods = append(v.pods, real...)
	return v, nil
}

// with takes a view with Services that were read before.
func (n *Network) with(services []service) view {
	n.mu.Lock()
	defer n.mu.Unlock()
	order := func(p pod) string { return fmt.Sprint(p.gone, " ", p.Namespace, " ", p.Name) }
	return view{n, slices.SortedFunc(maps.Values(n.pods), func(a, b pod) int { return cmp.Compare(order(a), order(b)) }), services}
}

// withNewerMetadata returns a pod with the metadata of another version of it, which may be nil, if that is newer.
// The status stays, since the kubelet's is ahead of the API server's.
func withNewerMetadata(pod, other *corev1.Pod) *corev1.Pod {
	if other == nil {
		return pod
	}
	if order, _ := resourceversion.CompareResourceVersion(other.ResourceVersion, pod.ResourceVersion); order <= 0 {
		return pod
	}
	return &corev1.Pod{ObjectMeta: other.ObjectMeta, Spec: pod.Spec, Status: pod.Status}
}
