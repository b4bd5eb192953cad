package kind

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/kind/pkg/cluster/nodes"
	"sigs.k8s.io/kind/pkg/cluster/nodeutils"
)

func (f *factory) loadImages(ctx context.Context, c *cluster, members []nodes.Node) error {
	saved := filepath.Join(c.dir, "image.tar")
	for _, name := range f.images {
		err := f.engine.save(ctx, name, saved)
		if err == nil {
			err = errors.Join(loadArchive(saved, members), os.Remove(saved))
		}
		if err != nil {
			return fmt.Errorf("load image %s: %w", name, err)
		}
	}
	for _, path := range f.archives {
		if err := loadArchive(path, members); err != nil {
			return fmt.Errorf("load image archive %s: %w", path, err)
		}
	}
	return nil
}

func loadArchive(path string, members []nodes.Node) error {
	var group errgroup.Group
	for _, node := range members {
		group.Go(func() error {
			archive, err := os.Open(path)
			if err != nil {
				return err
			}
			defer archive.Close()
			return withOutput(nodeutils.LoadImageArchive(node, archive))
		})
	}
	return group.Wait()
}

// save writes an image to an archive. From Docker's containerd store, an archive of a pulled image lists platforms
// whose layers were never pulled, and a node refuses it. So Docker is asked for its own platform alone.
func (e *engine) save(ctx context.Context, image, file string) error {
	if e.command == "docker" {
		platform, err := e.run(ctx, "version", "--format", "{{.Server.Os}}/{{.Server.Arch}}")
		if err != nil {
			return err
		}
		// This fails before Docker 28, and for an image of another platform, which runs by emulation.
		if _, err := e.run(ctx, "save", "--platform", platform, "--output", file, "--", image); err == nil {
			return nil
		}
	}
	_, err := e.run(ctx, "save", "--output", file, "--", image)
	return err
}
