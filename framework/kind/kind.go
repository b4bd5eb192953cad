// Package kind runs trials on real clusters made by kind, with Docker or Podman. Pass [Backend]
// to [framework.NewEnv] to use it.
//
// Every machine of a trial becomes a kind node with its role, labels and taints. Trials with
// the same layout share a cluster; a cluster that falls idle serves the next layout of its size.
//
// These variables apply:
//
//	SEATRIAL_K8S_VERSION    chooses among the pinned node images
//	SEATRIAL_KIND_IMAGE     names another node image
//	SEATRIAL_KIND_PROVIDER  is docker or podman; by default, the first that answers
//	SEATRIAL_KIND_REUSE     leaves idle clusters running, for the next run to use
//
// The default kubeconfig is never read or written.
package kind

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/backend/controlplane/binaries"
	"github.com/seatrial/seatrial/framework/internal/engine/setup"
)

const defaultMaxIdle = 2

// Backend lets a suite run on kind, with SEATRIAL_BACKEND=kind.
func Backend(opts ...Option) framework.EnvOption {
	return func(env *setup.Env) error {
		b := &config{maxIdle: defaultMaxIdle}
		for _, opt := range opts {
			if err := opt(b); err != nil {
				return err
			}
		}
		env.Backends = append(env.Backends, b)
		return nil
	}
}

// Option configures the kind backend.
type Option func(*config) error

// WithImages copies images from the container engine to every node. A second use adds to the first.
//
// The kubelet pulls an image whose tag is "latest" or missing all the same,
// unless the container's imagePullPolicy says otherwise.
func WithImages(names ...string) Option {
	return func(c *config) error {
		c.images = append(c.images, names...)
		return nil
	}
}

// WithImageArchives loads archives, as "docker save" writes them, into every node. A second use adds to the first.
func WithImageArchives(paths ...string) Option {
	return func(c *config) error {
		c.archives = append(c.archives, paths...)
		return nil
	}
}

// WithMaxIdle sets how many clusters may stay up while no trial uses them. The default is 2.
func WithMaxIdle(clusters int) Option {
	return func(c *config) error {
		if clusters < 0 {
			return fmt.Errorf("kind.WithMaxIdle(%d): want 0 or more", clusters)
		}
		c.maxIdle = clusters
		return nil
	}
}

type config struct {
	images, archives []string
	maxIdle          int
}

func (*config) Name() string { return "kind" }

// Start only checks what it can. Clusters are made when a trial says which nodes it needs.
func (c *config) Start(ctx context.Context, opts backend.Options) (backend.Started, error) {
	image, err := nodeImage(opts.Settings)
	if err != nil {
		return nil, err
	}
	for _, path := range c.archives {
		if _, err := os.Stat(path); err != nil {
			return nil, fmt.Errorf("kind.WithImageArchives: %w", err)
		}
	}
	engine, err := findEngine(ctx, opts.Settings.KindProvider)
	if err != nil {
		return nil, err
	}
	for _, name := range c.images {
		if _, err := engine.run(ctx, "image", "inspect", "--", name); err != nil {
			return nil, fmt.Errorf("kind.WithImages: build or pull %s first: %w", name, err)
		}
	}
	cache, err := binaries.CacheDir(opts.Settings)
	if err != nil {
		return nil, err
	}
	f := &factory{config: c, opts: opts, image: image, engine: engine, ledger: ledger{dir: filepath.Join(cache, "kind"), engine: engine.id}}
	if err := f.removeAbandoned(); err != nil {
		return nil, err
	}
	return newPool(f, c.maxIdle), nil
}
