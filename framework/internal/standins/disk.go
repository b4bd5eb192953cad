package standins

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/framework/internal/proc"
	"github.com/seatrial/seatrial/framework/internal/proc/container"
)

// programs holds the group in which a trial's programs run. Their volumes and logs are in its directory.
type programs struct {
	mu    sync.Mutex
	group *proc.Group // nil until the first program
	names []string
}

// reserve returns a name that no program has had.
func (ps *programs) reserve(stem string) (_ *proc.Group, name string, err error) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	if ps.group == nil {
		if ps.group, err = proc.NewTemp("seatrial-pods-"); err != nil {
			return nil, "", err
		}
	}
	for run := 1; name == "" || slices.Contains(ps.names, name); run++ {
		name = fmt.Sprintf("%.200s.%d", stem, run)
	}
	ps.names = append(ps.names, name)
	return ps.group, name, nil
}

func (ps *programs) kill(ctx context.Context, p *process) error {
	p.stop()
	return ps.group.Kill(ctx, p.name)
}

func (ps *programs) lastLines(name string) []string {
	const size, count = 4 << 10, 10
	log, _ := ps.group.Log(name, size) // a report makes do with what can be read
	lines := strings.Split(strings.TrimSpace(string(log)), "\n")
	return lines[max(0, len(lines)-count):]
}

func (ps *programs) close() error {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	if ps.group == nil {
		return nil
	}
	return ps.group.Close()
}

// Logs returns the output of each run of a program, under a name of the form POD.CONTAINER.RUN.
func (n *Network) Logs() map[string]string {
	const size = 4 << 20
	n.programs.mu.Lock()
	defer n.programs.mu.Unlock()
	logs := map[string]string{}
	for _, name := range n.programs.names {
		if log, err := n.programs.group.Log(name, size); err == nil {
			logs[name] = string(log)
		}
	}
	return logs
}

// prepare writes a container's files. A claim's directory goes with the claim, and the rest with the pod.
func (n *Network) prepare(pod *corev1.Pod, name string, dir proc.Dir) (container.Setup, error) {
	own := filepath.Join(dir.File("pods"), string(pod.UID))
	setup, err := container.Prepare(n.ctx, pod, name, container.FromCluster(n.cfg.Client, pod.Namespace), own)
	if err != nil {
		return setup, err
	}
	for _, volume := range pod.Spec.Volumes {
		if volume.PersistentVolumeClaim == nil {
			continue
		}
		claim, err := n.cfg.API.CoreV1().PersistentVolumeClaims(pod.Namespace).Get(n.ctx, volume.PersistentVolumeClaim.ClaimName, metav1.GetOptions{})
		if err != nil {
			return setup, err
		}
		for i, mount := range setup.Mounts {
			if subPath, err := filepath.Rel(container.VolumeDir(own, volume.Name), mount.Source); err == nil && filepath.IsLocal(subPath) {
				setup.Mounts[i].Source = filepath.Join(dir.File("claims"), string(claim.UID), subPath)
				if err := os.MkdirAll(setup.Mounts[i].Source, 0o700); err != nil {
					return setup, err
				}
			}
		}
	}
	// An image would name a working directory. Without one of its own, a pod would meet the files of the others.
	work := filepath.Join(own, "work-"+name)
	if setup.WorkDir != "" && !exists(setup.WorkDir) && !slices.ContainsFunc(setup.Mounts, func(m proc.Mount) bool { return within(m.Target, setup.WorkDir) }) {
		setup.Mounts = slices.Insert(setup.Mounts, 0, proc.Mount{Source: work, Target: setup.WorkDir})
	}
	setup.WorkDir = cmp.Or(setup.WorkDir, work)
	return setup, os.MkdirAll(work, 0o700)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func within(dir, path string) bool {
	rest, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rest)
}
