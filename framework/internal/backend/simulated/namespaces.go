package simulated

import (
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/framework/internal/backend/simulated/daemonsets"
	"github.com/seatrial/seatrial/framework/internal/object/kinds"
)

func (p *place) Adopt(ctx context.Context, kind schema.GroupKind, obj metav1.Object) error {
	switch kind {
	case kinds.Namespace:
		p.mu.Lock()
		p.adopted = slices.DeleteFunc(p.adopted, func(earlier metav1.Object) bool { return earlier.GetName() == obj.GetName() })
		p.adopted = append(p.adopted, obj)
		p.mu.Unlock()
		if p.started.bare == "" {
			p.kubelet.AddNamespace(obj.GetName())
			return p.publishRootCA(ctx, obj.GetName())
		}
	case schema.GroupKind{Group: appsv1.GroupName, Kind: "DaemonSet"}:
		if !p.kubelet.Serves(obj.GetNamespace()) {
			p.daemonSets.Serve(daemonsets.Scope{Namespace: obj.GetNamespace(), Name: obj.GetName()})
		}
	}
	return nil
}

// publishRootCA does at once what the controller manager does a moment later, so that every run finds the ConfigMap there.
func (p *place) publishRootCA(ctx context.Context, namespace string) error {
	cp := p.cluster.controlPlane
	_, err := cp.Client().CoreV1().ConfigMaps(namespace).Create(ctx, &corev1.ConfigMap{
		// The controller manager would write a description if there were none.
		ObjectMeta: metav1.ObjectMeta{Name: kinds.RootCA, Annotations: map[string]string{"kubernetes.io/description": "The API server's certificate authority."}},
		Data:       map[string]string{corev1.ServiceAccountRootCAKey: string(cp.Config().CAData)},
	}, metav1.CreateOptions{})
	if client.IgnoreAlreadyExists(err) != nil {
		return fmt.Errorf("create %s in namespace %s: %w", kinds.RootCA, namespace, cp.Explain(err))
	}
	return nil
}
