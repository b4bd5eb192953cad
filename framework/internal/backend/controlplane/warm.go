package controlplane

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/seatrial/seatrial/framework/internal/backend/controlplane/binaries"
	"github.com/seatrial/seatrial/framework/internal/proc"
)

const clientsDir = "clients"

// Client is one process's use of a warm control plane. It holds a file lock, so others can tell when it has been killed.
type Client struct {
	*Instance
	ID   string
	lock *flock.Flock
}

// Attach joins the warm control plane of these binaries and brings its CRDs up to date.
// If there is none, or it has died or runs with other flags, Attach starts one that stops after being idle for so long.
func (r Registry) Attach(ctx context.Context, bin binaries.Set, crds []*apiextensionsv1.CustomResourceDefinition, idle time.Duration, progress io.Writer) (*Client, error) {
	if err := os.MkdirAll(string(r), 0o700); err != nil {
		return nil, err
	}
	turn := flock.New(filepath.Join(string(r), fmt.Sprintf("%.8x.lock", sha256.Sum256([]byte(bin.Dir)))))
	defer turn.Close()
	if _, err := turn.TryLockContext(ctx, brisk); err != nil {
		return nil, fmt.Errorf("wait for another process to attach to the warm control plane: %w", err)
	}

	cp, err := r.join(ctx, bin, crds, progress)
	if cp == nil && err == nil {
		cp, err = r.startWarm(ctx, bin, crds, idle, progress)
	}
	if err != nil {
		return nil, err
	}
	c := &Client{Instance: cp, ID: rand.Text()}
	if err := c.register(); err != nil {
		return nil, errors.Join(err, cp.Stop())
	}
	return c, nil
}

// join returns nil when there is no live control plane to join.
func (r Registry) join(ctx context.Context, bin binaries.Set, crds []*apiextensionsv1.CustomResourceDefinition, progress io.Writer) (*Instance, error) {
	entries, err := r.List()
	if err != nil {
		return nil, err
	}
	for _, e := range entries {
		if !e.Warm || e.info.Binaries != bin.Dir || e.info.Setup != setup() {
			continue
		}
		if e.Death != nil {
			fmt.Fprintf(progress, "seatrial: replacing the warm control plane %s: %v\n", e.Name, e.Death)
			if err := e.Down(ctx); err != nil {
				return nil, err
			}
			continue
		}
		cp := &Instance{dir: e.dir, info: e.info, kept: true, started: e.info.Programs}
		if err := errors.Join(bin.CheckVersion(e.Version), cp.connect()); err != nil {
			return nil, err
		}
		cp.watch()
		ctx, cancel := context.WithTimeoutCause(ctx, startTimeout, fmt.Errorf("no answer after %s", startTimeout))
		defer cancel()
		ctx, unbind := cp.Bound(ctx)
		defer unbind()
		if err := cp.Explain(cp.updateCRDs(ctx, crds)); err != nil {
			return nil, errors.Join(fmt.Errorf("attach to the warm control plane %s: %w", e.Name, err), cp.Stop())
		}
		return cp, nil
	}
	return nil, nil
}

func (r Registry) startWarm(ctx context.Context, bin binaries.Set, crds []*apiextensionsv1.CustomResourceDefinition, idle time.Duration, progress io.Writer) (*Instance, error) {
	fmt.Fprintf(progress, "seatrial: starting a warm control plane; it runs until `seatrial down`, or until it has been idle for %s\n", idle)
	cp, err := Start(ctx, bin, crds)
	if err != nil {
		return nil, err
	}
	cp.info.Warm = true
	if err := cp.Keep(r, idle); err != nil {
		return nil, errors.Join(err, cp.Stop())
	}
	return cp, nil
}

// register locks the client's file before it moves it to where others look.
func (c *Client) register() error {
	if err := os.MkdirAll(c.dir.File(clientsDir), 0o700); err != nil {
		return err
	}
	c.lock = flock.New(c.dir.File(c.ID))
	if err := c.lock.Lock(); err != nil {
		return err
	}
	return os.Rename(c.lock.Path(), filepath.Join(c.dir.File(clientsDir), c.ID))
}

// Departed returns the ids of the clients that have gone and may have left trials behind.
func (c *Client) Departed() []string {
	_, gone := clients(c.dir)
	return gone
}

// Forget records that nothing is left of a client's trials.
func (c *Client) Forget(id string) { _ = os.Remove(filepath.Join(c.dir.File(clientsDir), id)) }

// Stop lets go of the control plane. Unless the client has been forgotten, it then counts as departed.
func (c *Client) Stop() error { return errors.Join(c.lock.Close(), c.Instance.Stop()) }

func clients(dir proc.Dir) (live, gone []string) {
	files, _ := os.ReadDir(dir.File(clientsDir))
	for _, file := range files {
		probe := flock.New(filepath.Join(dir.File(clientsDir), file.Name()), flock.SetFlag(os.O_RDONLY))
		switch free, err := probe.TryRLock(); {
		case free:
			gone = append(gone, file.Name())
		case err == nil:
			live = append(live, file.Name())
		}
		_ = probe.Close()
	}
	return live, gone
}
