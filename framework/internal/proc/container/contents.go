package container

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/framework/internal/object"
	"github.com/seatrial/seatrial/framework/internal/object/kinds"
)

type file struct {
	data []byte
	mode fs.FileMode
}

// contents holds the files of a volume by their paths in it.
type contents map[string]file

func (c contents) add(path string, data []byte, mode *int32) error {
	if err := checkPath(path); err != nil {
		return err
	}
	// In a pod, fsGroup can make a file readable that its owner may not read. Here the program is the owner.
	c[filepath.Clean(path)] = file{data, fs.FileMode(ptr.Deref(mode, 0o644)).Perm() | 0o400}
	return nil
}

func checkPath(path string) error {
	if !filepath.IsLocal(path) || filepath.Clean(path) == "." || slices.Contains(strings.Split(path, "/"), "..") {
		return fmt.Errorf("the path %q does not lie inside the volume", path)
	}
	return nil
}

func (s sources) contents(ctx context.Context, volume corev1.VolumeSource) (contents, error) {
	files := contents{}
	parts, mode := object.Projection(volume)
	for _, part := range parts {
		var err error
		switch c, k := part.ConfigMap, part.Secret; {
		case c != nil:
			// Kubernetes puts its authority's certificate into a new namespace a moment late, and every pod mounts it.
			optional := ptr.Deref(c.Optional, false) || c.Name == kinds.RootCA
			err = s.addKeys(ctx, files, reference{configMap, c.Name, &optional}, c.Items, mode)
		case k != nil:
			err = s.addKeys(ctx, files, reference{secret, k.Name, k.Optional}, k.Items, mode)
		case part.DownwardAPI != nil:
			err = s.addFields(files, part.DownwardAPI.Items, mode)
		}
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

func (s sources) addKeys(ctx context.Context, files contents, ref reference, items []corev1.KeyToPath, mode *int32) error {
	data, err := ref.data(ctx, s.lookup)
	if err != nil {
		return err
	}
	if len(items) == 0 {
		for key := range data {
			items = append(items, corev1.KeyToPath{Key: key, Path: key})
		}
	}
	for _, item := range items {
		value, found, err := ref.key(ctx, s.lookup, item.Key)
		if found {
			err = files.add(item.Path, value, cmp.Or(item.Mode, mode))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s sources) addFields(files contents, items []corev1.DownwardAPIVolumeFile, mode *int32) error {
	for _, item := range items {
		value, err := s.downward(item.FieldRef, item.ResourceFieldRef)
		if err != nil {
			return fmt.Errorf("file %s: %w", item.Path, err)
		}
		if err := files.add(item.Path, []byte(value), cmp.Or(item.Mode, mode)); err != nil {
			return err
		}
	}
	return nil
}
