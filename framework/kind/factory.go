package kind

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"al.essio.dev/pkg/shellescape"
	"sigs.k8s.io/kind/pkg/apis/config/v1alpha4"
	kindcluster "sigs.k8s.io/kind/pkg/cluster"

	"github.com/seatrial/seatrial/framework/internal/backend"
)

// abortTimeout bounds the wait for kind to give up on a cluster whose nodes were deleted under it.
const abortTimeout = 30 * time.Second

// factory brings clusters into being and out of it.
type factory struct {
	*config
	opts   backend.Options
	image  string
	engine *engine
	ledger ledger
}

func (f *factory) progress(format string, args ...any) {
	fmt.Fprintf(f.opts.Progress, "seatrial: "+format+"\n", args...)
}

// removeAbandoned removes the clusters of dead runs and the surplus of parked ones, and forgets those that are gone.
func (f *factory) removeAbandoned() error {
	entries, err := f.ledger.unattended()
	if err != nil || len(entries) == 0 {
		return err
	}
	defer unlockAll(entries)
	running, err := f.engine.provider().List()
	if err != nil {
		return fmt.Errorf("list kind clusters: %w", withOutput(err))
	}
	var errs []error
	room := f.maxIdle
	for _, e := range entries {
		switch {
		case !slices.Contains(running, e.name):
			errs = append(errs, e.erase())
		case e.State == inUse:
			f.progress("removing kind cluster %s, left by a run that died", e.name)
			errs = append(errs, f.destroy(e))
		case e.State == parked && room > 0:
			room--
		case e.State == parked:
			errs = append(errs, f.destroy(e))
		}
	}
	return errors.Join(errs...)
}

func unlockAll(entries []*entry) {
	for _, e := range entries {
		e.unlock()
	}
}

// obtain returns a cluster that is ready for trials.
func (f *factory) obtain(ctx context.Context, size int) (*cluster, error) {
	if f.opts.Settings.KindReuse {
		e, err := f.adopt(size)
		if err != nil {
			return nil, err
		}
		if e != nil {
			f.progress("reusing kind cluster %s", e.name)
			c, err := f.prepare(ctx, e)
			if err == nil || ctx.Err() != nil {
				return c, err
			}
			f.progress("kind cluster %s was of no use, and is removed: %v", e.name, err)
		}
	}
	e, err := f.ledger.add(f.image, size)
	if err != nil {
		return nil, fmt.Errorf("record a kind cluster: %w", err)
	}
	f.progress("creating a %d-node kind cluster, %s, from %s", size, e.name, f.image)
	if err := f.create(ctx, e); err != nil {
		return nil, fmt.Errorf("create a %d-node kind cluster from %s: %w", size, f.image, err)
	}
	c, err := f.prepare(ctx, e)
	if err != nil {
		return nil, fmt.Errorf("kind cluster from %s: %w", f.image, err)
	}
	return c, nil
}

// adopt takes over a parked cluster that fits. It returns nil if there is none.
func (f *factory) adopt(size int) (*entry, error) {
	entries, err := f.ledger.unattended()
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(entries, func(e *entry) bool { return e.State == parked && e.Image == f.image && e.Nodes == size })
	if i < 0 {
		unlockAll(entries)
		return nil, nil
	}
	e := entries[i]
	unlockAll(slices.Delete(entries, i, i+1))
	if err := e.mark(inUse); err != nil {
		e.unlock()
		return nil, err
	}
	return e, nil
}

// create leaves nothing behind when it fails. kind takes no context, so it is cut short by deleting its nodes.
func (f *factory) create(ctx context.Context, e *entry) error {
	done := make(chan error, 1)
	go func() {
		done <- f.engine.provider().Create(e.name,
			kindcluster.CreateWithV1Alpha4Config(clusterConfig(e.Nodes)),
			kindcluster.CreateWithNodeImage(e.Image),
			kindcluster.CreateWithKubeconfigPath(e.kubeconfig()),
		)
	}()
	select {
	case err := <-done:
		if err != nil {
			return errors.Join(withOutput(err), f.destroy(e))
		}
		return nil
	case <-ctx.Done():
	}
	for deadline := time.After(abortTimeout); ; {
		// This races with kind's own clean-up; the deletion that counts is the one in destroy.
		_ = f.engine.provider().Delete(e.name, e.kubeconfig())
		select {
		case <-done:
			return errors.Join(context.Cause(ctx), f.destroy(e))
		case <-deadline:
			// kind is still pulling the image. The entry stays locked, and the next run removes the cluster.
			return context.Cause(ctx)
		case <-time.After(time.Second):
		}
	}
}

func clusterConfig(size int) *v1alpha4.Cluster {
	config := &v1alpha4.Cluster{Nodes: []v1alpha4.Node{{Role: v1alpha4.ControlPlaneRole}}}
	for range size - 1 {
		config.Nodes = append(config.Nodes, v1alpha4.Node{Role: v1alpha4.WorkerRole})
	}
	// With one control plane an election only delays a restart, and ends the process on a starved machine.
	// kubeadm's extraArgs are a map in v1beta3 and a list in v1beta4; kind applies the patch that fits.
	for version, patch := range map[string]string{
		"v1beta3": `[{"op": "add", "path": "/controllerManager/extraArgs/leader-elect", "value": "false"},
			{"op": "add", "path": "/scheduler/extraArgs", "value": {"leader-elect": "false"}}]`,
		"v1beta4": `[{"op": "add", "path": "/controllerManager/extraArgs/-", "value": {"name": "leader-elect", "value": "false"}},
			{"op": "add", "path": "/scheduler/extraArgs", "value": [{"name": "leader-elect", "value": "false"}]}]`,
	} {
		config.KubeadmConfigPatchesJSON6902 = append(config.KubeadmConfigPatchesJSON6902,
			v1alpha4.PatchJSON6902{Group: "kubeadm.k8s.io", Version: version, Kind: "ClusterConfiguration", Patch: patch})
	}
	return config
}

// retire ends this process's use of a cluster: it is left, parked or destroyed.
func (f *factory) retire(c *cluster, how state) error {
	c.stopMonitor()
	c.api.Disconnect()
	switch {
	case how == kept:
	case how == parked && f.opts.Settings.KindReuse:
		if err := c.mark(parked); err != nil {
			return errors.Join(err, f.destroy(c.entry))
		}
		f.progress("kind cluster %s stays up for the next run; to remove it: %s", c.name, f.removeCommand(c.entry))
	default:
		return f.destroy(c.entry)
	}
	c.unlock()
	return nil
}

// destroy keeps the entry if the cluster could not be deleted, so that a later run tries again.
func (f *factory) destroy(e *entry) error {
	// A run killed while it wrote the kubeconfig leaves a lock file, on which kind would fail.
	_ = os.Remove(e.kubeconfig() + ".lock")
	if err := f.engine.provider().Delete(e.name, e.kubeconfig()); err != nil {
		e.unlock()
		return fmt.Errorf("delete kind cluster %s: %w", e.name, withOutput(err))
	}
	return e.erase()
}

func (f *factory) removeCommand(e *entry) string {
	return fmt.Sprintf("KIND_EXPERIMENTAL_PROVIDER=%s kind delete cluster --name %s --kubeconfig %s",
		f.engine.command, e.name, shellescape.Quote(e.kubeconfig()))
}
