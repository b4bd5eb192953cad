// Package container makes on the local disk what a kubelet would give a container: its command line,
// its environment and the files of its volumes. It writes nothing outside the directory that it is given.
//
// It issues no tokens and no certificates, so a projected volume lacks those files.
package container

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/framework/internal/proc"
)

// Setup is what a container starts with.
type Setup struct {
	// Command and Args have their $(VAR) references expanded.
	Command, Args []string
	// Env holds NAME=value once for each variable of env and envFrom, and for HOSTNAME.
	Env     []string
	WorkDir string
	// Mounts has a mount before those that lie inside it. The Source of a subPath may be a file.
	Mounts []proc.Mount
}

// Prepare writes a container's volumes below dir, and returns its setup. Volumes other than ConfigMap,
// Secret, projected and downwardAPI ones are empty directories. A later call with the same dir refreshes
// the files and keeps what is in those directories, so the containers of a pod can share one dir.
func Prepare(ctx context.Context, pod *corev1.Pod, container string, lookup Lookup, dir string) (Setup, error) {
	c, err := find(pod, container)
	if err != nil {
		return Setup{}, err
	}
	from := sources{pod: pod, container: c, lookup: once(lookup)}
	env, err := from.environment(ctx)
	if err != nil {
		return Setup{}, fmt.Errorf("container %q: %w", c.Name, err)
	}
	mounts, err := from.mounts(ctx, env, dir)
	if err != nil {
		return Setup{}, fmt.Errorf("container %q: %w", c.Name, err)
	}
	return Setup{
		Command: env.expandAll(c.Command), Args: env.expandAll(c.Args),
		Env: env.list(pod), WorkDir: c.WorkingDir, Mounts: mounts,
	}, nil
}

// sources is all that a container's variables and files can come from.
type sources struct {
	pod       *corev1.Pod
	container *corev1.Container
	lookup    Lookup
}

func find(pod *corev1.Pod, name string) (*corev1.Container, error) {
	var names []string
	for _, c := range slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers) {
		if c.Name == name {
			return &c, nil
		}
		names = append(names, c.Name)
	}
	return nil, fmt.Errorf("the pod %q has no container %q, only %s", pod.Name, name, strings.Join(names, ", "))
}
