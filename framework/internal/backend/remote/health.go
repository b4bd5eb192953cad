package remote

import (
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
)

const (
	probeInterval = time.Second
	probeTimeout  = 10 * time.Second
)

// Monitor probes the API server until stop is called, and cancels alive when the server is lost.
//
// After each failed probe, diagnose may return the certain cause of death. Otherwise the
// server counts as lost once it has failed for as long as patience. diagnose may be nil.
func (c *Cluster) Monitor(patience time.Duration, diagnose func(context.Context) error) (alive context.Context, stop func()) {
	alive, lose := context.WithCancelCause(context.Background())
	probing, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		if cause := c.awaitLoss(probing, patience, diagnose); probing.Err() == nil {
			lose(cause)
		}
	}()
	return alive, func() {
		cancel()
		<-done
		lose(fmt.Errorf("the cluster at %s is no longer in use", c.Config.Host))
	}
}

func (c *Cluster) awaitLoss(ctx context.Context, patience time.Duration, diagnose func(context.Context) error) error {
	var failingSince time.Time
	return wait.PollUntilContextCancel(ctx, probeInterval, false, func(ctx context.Context) (bool, error) {
		err := c.probe(ctx)
		if err == nil {
			failingSince = time.Time{}
			return false, nil
		}
		if diagnose != nil {
			if cause := diagnose(ctx); cause != nil {
				return false, cause
			}
		}
		if failingSince.IsZero() {
			failingSince = time.Now()
		}
		if time.Since(failingSince) >= patience {
			return false, fmt.Errorf("the API server at %s has been down for %s: %w", c.Config.Host, patience, err)
		}
		return false, nil
	})
}

func (c *Cluster) probe(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	err := c.Client.Discovery().RESTClient().Get().AbsPath("/livez").Do(ctx).Error()
	if apierrors.IsForbidden(err) || apierrors.IsNotFound(err) {
		return nil // a refusal is an answer
	}
	return err
}
