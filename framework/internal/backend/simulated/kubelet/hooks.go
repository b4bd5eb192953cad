package kubelet

import (
	"context"
	"errors"
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// hookResult is what the hooks made of a pod.
type hookResult struct {
	before, after metav1.ObjectMeta
	failure       *obstacle
}

// runHooks saves the hooks' labels and annotations, and brings the pod up to date.
func (k *Kubelet) runHooks(w *worker, pod *corev1.Pod, hooks []Hook) (*obstacle, error) {
	if len(hooks) == 0 {
		return nil, nil
	}
	if w.hooked == nil {
		shown := pod.DeepCopy()
		result := &hookResult{before: *pod.ObjectMeta.DeepCopy()}
		// Empty maps let a hook assign without a check.
		shown.Labels, shown.Annotations = applyChanges(shown.Labels, nil, nil), applyChanges(shown.Annotations, nil, nil)
		for _, hook := range hooks {
			if err := call(k.ctx, hook, shown); err != nil {
				result.failure = &obstacle{reason: reasonHook, message: err.Error()}
				break
			}
		}
		result.after, w.hooked = shown.ObjectMeta, result
	}
	if w.hooked.failure != nil {
		return w.hooked.failure, nil
	}
	changed := pod.DeepCopy()
	changed.Labels = applyChanges(pod.Labels, w.hooked.before.Labels, w.hooked.after.Labels)
	changed.Annotations = applyChanges(pod.Annotations, w.hooked.before.Annotations, w.hooked.after.Annotations)
	if maps.Equal(changed.Labels, pod.Labels) && maps.Equal(changed.Annotations, pod.Annotations) {
		return nil, nil
	}
	saved, err := k.dispatcher.client.CoreV1().Pods(pod.Namespace).Update(k.ctx, changed, metav1.UpdateOptions{})
	if apierrors.IsInvalid(err) || apierrors.IsForbidden(err) {
		return &obstacle{reason: reasonHook, message: err.Error()}, nil
	}
	if err == nil {
		saved.DeepCopyInto(pod)
	}
	return nil, k.record(w, saved, err)
}

// call runs a hook on a goroutine of its own, as a failed assertion panics or ends its goroutine.
func call(ctx context.Context, hook Hook, pod *corev1.Pod) error {
	done := make(chan error)
	go func() {
		err := errors.New("the hook ended its goroutine without returning")
		defer func() {
			if r := recover(); r != nil {
				err = fmt.Errorf("panic: %v", r)
			}
			done <- err
		}()
		err = hook(ctx, pod)
	}()
	return <-done
}

// applyChanges returns a copy of current, never nil, with the changes that led from before to after.
func applyChanges(current, before, after map[string]string) map[string]string {
	result := map[string]string{}
	maps.Copy(result, current)
	for key := range before {
		if _, kept := after[key]; !kept {
			delete(result, key)
		}
	}
	for key, value := range after {
		if old, had := before[key]; !had || old != value {
			result[key] = value
		}
	}
	return result
}
