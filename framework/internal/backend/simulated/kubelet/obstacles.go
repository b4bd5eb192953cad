package kubelet

import (
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/framework/internal/backend/simulated/volumes"
	"github.com/seatrial/seatrial/framework/internal/watch/references"
	"github.com/seatrial/seatrial/framework/internal/watch/workloads"
)

// The reasons of a waiting container.
const (
	reasonCreating     = "ContainerCreating"
	reasonConfig       = "CreateContainerConfigError"
	reasonInitializing = "PodInitializing"
	reasonCrashLoop    = "CrashLoopBackOff"
	reasonHeld         = "Held"
	reasonHook         = "StartHookError"
)

const heldMessage = "the test holds this pod"

// obstacle is why containers do not start, or are not resized.
type obstacle struct {
	reason, message string
	// containers, if not nil, has a message for each container that is affected. The others may start.
	containers map[string]string
}

// obstacleAmong returns what keeps a pod from starting among its broken references, or nil. Volumes come before containers.
func obstacleAmong(broken []references.Broken) *obstacle {
	if len(broken) == 0 {
		return nil
	}
	problems := map[string]string{}
	for _, b := range broken {
		if b.Volume != "" {
			return mountFailure(b.Volume, b.Problem)
		}
		problems[b.Container] = b.Problem
	}
	return &obstacle{reason: reasonConfig, containers: problems}
}

func mountFailure(volume, problem string) *obstacle {
	return &obstacle{reason: reasonCreating, message: fmt.Sprintf("MountVolume.SetUp failed for volume %q : %s", volume, problem)}
}

// mountClaims has volumes made for the pod's unbound claims, and returns errBinding until they are bound.
func (k *Kubelet) mountClaims(pod *corev1.Pod, node *corev1.Node) (*obstacle, error) {
	var pending error
	for _, volume := range pod.Spec.Volumes {
		name := workloads.ClaimOf(pod, volume)
		if name == "" {
			continue
		}
		claim, err := k.dispatcher.client.CoreV1().PersistentVolumeClaims(pod.Namespace).Get(k.ctx, name, metav1.GetOptions{})
		switch {
		case apierrors.IsNotFound(err):
			return mountFailure(volume.Name, fmt.Sprintf("persistentvolumeclaim %q not found", name)), nil
		case err != nil:
			return nil, err
		case claim.Status.Phase == corev1.ClaimBound:
			continue
		case claim.Spec.VolumeName == "":
			err = k.provisioner.Provide(k.ctx, claim, node)
		case claim.Status.Phase == corev1.ClaimLost || claim.Annotations[bindCompleted] == "":
			err = &volumes.UnavailableError{Reason: fmt.Sprintf("its volume %q is not available", claim.Spec.VolumeName)}
		}
		if _, ok := errors.AsType[*volumes.UnavailableError](err); ok {
			return mountFailure(volume.Name, fmt.Sprintf("persistentvolumeclaim %q is not bound: %v", name, err)), nil
		}
		if err != nil {
			return nil, err
		}
		pending = errBinding
	}
	return nil, pending
}

// bindCompleted is set by the binder along with a claim's volume name, just before the claim becomes Bound.
const bindCompleted = "pv.kubernetes.io/bind-completed"
