package simulated

import (
	"context"
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// openWhole readies a cluster for programs that know nothing of trials.
func (p *place) openWhole(ctx context.Context, fatal func(error)) error {
	cp := p.cluster.controlPlane
	p.following.Go(func() {
		if err := cp.FollowCRDs(p.started.opts.CRDs); cp.Alive().Err() == nil {
			fatal(err)
		}
	})
	ctx, cancel := cp.Bound(ctx)
	defer cancel()
	return cp.AwaitAccount(ctx, metav1.NamespaceDefault)
}

// closeWhole ends the control plane, since nobody knows all that has been done to it.
func (p *place) closeWhole(ctx context.Context) error {
	defer p.following.Wait()
	err := p.stopSimulation(ctx)
	p.cluster.dispatcher.Stop()
	return errors.Join(err, p.cluster.controlPlane.Stop())
}

func (p *place) Kubeconfig() (string, error) {
	return p.cluster.controlPlane.Kubeconfig(metav1.NamespaceDefault)
}
