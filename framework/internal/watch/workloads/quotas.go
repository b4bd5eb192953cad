package workloads

import (
	"context"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	resourcehelper "k8s.io/component-helpers/resource"
)

var exceeded = regexp.MustCompile(`exceeded quota: (\S+), requested: \S+, used: (\S+), limited: (\S+)`)

// quotaLags reports whether a refusal rests on a quota's status that is out of date:
// one that is still empty, has limits that are no longer so, or counts more than there are pods for.
func (s *Snapshot) quotaLags(ctx context.Context, api kubernetes.Interface, namespace, refusal string) bool {
	parts := exceeded.FindStringSubmatch(refusal)
	if parts == nil {
		return strings.Contains(refusal, "status unknown for quota")
	}
	for name, counted := range amounts(parts[2]) {
		if used, known := s.usage(namespace, name); known && counted.Cmp(used) > 0 {
			return true
		}
	}
	quota, err := api.CoreV1().ResourceQuotas(namespace).Get(ctx, parts[1], metav1.GetOptions{})
	if err != nil {
		return apierrors.IsNotFound(err)
	}
	for name, limit := range amounts(parts[3]) {
		if hard, limited := quota.Spec.Hard[name]; !limited || !hard.Equal(limit) {
			return true
		}
	}
	return false
}

// amounts reads a list such as "pods=2,requests.cpu=500m".
func amounts(text string) corev1.ResourceList {
	list := corev1.ResourceList{}
	for item := range strings.SplitSeq(text, ",") {
		name, amount, _ := strings.Cut(item, "=")
		if quantity, err := resource.ParseQuantity(amount); err == nil {
			list[corev1.ResourceName(name)] = quantity
		}
	}
	return list
}

var ofPods = regexp.MustCompile(`^(?:(count/)?pods|(requests\.|limits\.)?(cpu|memory|ephemeral-storage))$`)

// usage returns the most that the pods of a namespace take of what a quota names, and reports whether it is pods that take it.
func (s *Snapshot) usage(namespace string, name corev1.ResourceName) (used resource.Quantity, known bool) {
	parts := ofPods.FindStringSubmatch(string(name))
	if parts == nil {
		return used, false
	}
	options, evenFinished, kind := resourcehelper.PodResourcesOptions{UseStatusResources: true}, parts[1] != "", corev1.ResourceName(parts[3])
	for _, pod := range s.Pods {
		switch {
		case pod.Namespace != namespace || Finished(pod) && !evenFinished:
		case kind == "":
			used.Add(*resource.NewQuantity(1, resource.DecimalSI))
		case parts[2] == "limits.":
			used.Add(resourcehelper.PodLimits(pod, options)[kind])
		default:
			used.Add(resourcehelper.PodRequests(pod, options)[kind])
		}
	}
	return used, true
}
