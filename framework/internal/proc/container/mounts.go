package container

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/seatrial/seatrial/framework/internal/proc"
)

// The directories below that of a pod. For each volume, the second has a list of the files that were
// written to it. Only those may be removed, since a volume also holds the mount points of others.
const volumesDir, writtenDir = "volumes", "written"

// VolumeDir returns where [Prepare] keeps a volume.
func VolumeDir(dir, volume string) string { return filepath.Join(dir, volumesDir, volume) }

func (s sources) mounts(ctx context.Context, env environment, dir string) (mounts []proc.Mount, err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Join(dir, writtenDir), 0o700); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir) // which follows no link out of dir, whatever a program has left there
	if err != nil {
		return nil, err
	}
	defer root.Close()
	for _, mount := range s.container.VolumeMounts {
		source, err := s.mount(ctx, root, mount.Name, cmp.Or(mount.SubPath, env.expand(mount.SubPathExpr)))
		if err != nil {
			return nil, fmt.Errorf("volume %q: %w", mount.Name, err)
		}
		mounts = append(mounts, proc.Mount{Source: filepath.Join(dir, source), Target: filepath.Join("/", mount.MountPath)})
	}
	slices.SortStableFunc(mounts, func(a, b proc.Mount) int {
		return strings.Count(a.Target, "/") - strings.Count(b.Target, "/")
	})
	return mounts, nil
}

// mount writes a volume, and returns the path in root of the part that is to be mounted.
func (s sources) mount(ctx context.Context, root *os.Root, name, subPath string) (string, error) {
	i := slices.IndexFunc(s.pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == name })
	if i < 0 {
		return "", errors.New("the container mounts it, but the pod has no such volume")
	}
	if problems := validation.IsDNS1123Label(name); len(problems) > 0 {
		return "", fmt.Errorf("no volume can have this name: %s", problems[0])
	}
	files, err := s.contents(ctx, s.pod.Spec.Volumes[i].VolumeSource)
	if err != nil {
		return "", err
	}
	if err := write(root, name, files); err != nil {
		return "", err
	}
	if filepath.Clean(subPath) != "." {
		if err := checkPath(subPath); err != nil {
			return "", err
		}
	}
	source := filepath.Join(volumesDir, name, subPath)
	if _, err = root.Stat(source); errors.Is(err, fs.ErrNotExist) {
		err = root.MkdirAll(source, 0o755)
	}
	return source, err
}

// write brings a volume's files up to date.
func write(root *os.Root, volume string, files contents) error {
	dir, list := filepath.Join(volumesDir, volume), filepath.Join(writtenDir, volume)
	if err := root.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	before, err := root.ReadFile(list)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for path := range strings.SplitSeq(string(before), "\x00") {
		if _, stays := files[path]; path != "" && !stays {
			if err := root.RemoveAll(filepath.Join(dir, path)); err != nil {
				return err
			}
		}
	}
	paths := slices.Sorted(maps.Keys(files))
	if err := replace(root, list, file{[]byte(strings.Join(paths, "\x00")), 0o600}); err != nil {
		return err
	}
	for _, path := range paths {
		if err := replace(root, filepath.Join(dir, path), files[path]); err != nil {
			return err
		}
	}
	return nil
}

// replace changes a file in one step, so that a running program never reads half of it. It leaves
// an unchanged file alone, so that a program that watches it is not woken.
func replace(root *os.Root, path string, f file) error {
	if info, err := root.Lstat(path); err == nil && info.Mode() == f.mode {
		if data, err := root.ReadFile(path); err == nil && bytes.Equal(data, f.data) {
			return nil
		}
	}
	draft := filepath.Join(writtenDir, "."+rand.Text())
	if err := errors.Join(root.MkdirAll(filepath.Dir(path), 0o755), root.WriteFile(draft, f.data, 0o600), root.Chmod(draft, f.mode)); err != nil {
		return err
	}
	return root.Rename(draft, path)
}
