package templating

import (
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/internal/suggest"
)

func resourcesOf(container map[string]any) (corev1.ResourceRequirements, error) {
	if container == nil {
		return corev1.ResourceRequirements{}, errNoContainer
	}
	return as[corev1.ResourceRequirements](container["resources"])
}

func cpuLimit(container map[string]any) (int, error) {
	resources, err := resourcesOf(container)
	return int(resources.Limits.Cpu().Value()), err
}

func memoryLimit(container map[string]any) (int, error) {
	resources, err := resourcesOf(container)
	return int(resources.Limits.Memory().Value()), err
}

func memoryRequest(container map[string]any) (int, error) {
	resources, err := resourcesOf(container)
	return int(resources.Requests.Memory().Value()), err
}

// noSize is the size of a claim that is not there, or that asks for no storage.
const noSize = -1

func claimSize(claim map[string]any) (int, error) {
	typed, err := as[corev1.PersistentVolumeClaimTemplate](claim)
	return storageOf(typed), err
}

func claimSizeByName(component map[string]any, name string) (int, error) {
	listed, known := component["volumeClaimTemplates"]
	if !known {
		return noSize, errors.New("the first argument has no volumeClaimTemplates; pass .component")
	}
	claims, err := as[[]corev1.PersistentVolumeClaimTemplate](listed)
	i := slices.IndexFunc(claims, func(c corev1.PersistentVolumeClaimTemplate) bool { return c.Name == name })
	if err != nil || i < 0 {
		if near := slices.IndexFunc(claims, func(c corev1.PersistentVolumeClaimTemplate) bool { return suggest.Slip(name, c.Name) }); near >= 0 {
			err = fmt.Errorf("there is no claim template %q; did you mean %s?", name, claims[near].Name)
		}
		return noSize, err
	}
	return storageOf(claims[i]), nil
}

func storageOf(claim corev1.PersistentVolumeClaimTemplate) int {
	if size, asked := claim.Spec.Resources.Requests[corev1.ResourceStorage]; asked {
		return int(size.Value())
	}
	return noSize
}

// bufferPool sizes MySQL's InnoDB buffer pool from a container's limits, with the figures that KubeBlocks
// uses. Unless the server shares its machine, part of the memory is first set aside for the system.
func bufferPool(container map[string]any, shared ...bool) (string, error) {
	resources, err := resourcesOf(container)
	if err != nil || len(resources.Limits) == 0 {
		return "", err
	}
	const mebibyte, gibibyte = 1 << 20, 1 << 30
	bytes, cores := resources.Limits.Memory().Value(), resources.Limits.Cpu().Value()
	alone := len(shared) == 0 || !shared[0]
	switch small := bytes == gibibyte || cores == 1; {
	case bytes < gibibyte || cores < 1:
		return "128M", nil
	case small && alone:
		return "256M", nil
	case small:
		return "512M", nil
	}

	memory := bytes / mebibyte
	if alone {
		memory -= min(memory/2, 2048) + max(64*cores, memory/64) + memory/64 + 285
	}
	pool, chunk := memory*3/4, int64(128)
	if pool > 1024 {
		chunk = 1024
	}
	if pool < chunk {
		return "", fmt.Errorf("limits of %d cores and %d MiB leave no room for a buffer pool", cores, bytes/mebibyte)
	}
	return fmt.Sprintf("%dM", pool-pool%chunk), nil
}
