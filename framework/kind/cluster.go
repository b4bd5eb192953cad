package kind

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"

	"github.com/seatrial/seatrial/framework/internal/backend/remote"
)

// cluster is a kind cluster that this process holds.
type cluster struct {
	*entry
	api         *remote.Cluster
	alive       context.Context
	stopMonitor func()

	// The pool's mutex guards these two.
	tenancy *tenancy // nil while the cluster is idle
	spoiled bool     // a trial left damage, so no further trial may start here
}

// tenancy is the time during which trials with one layout use a cluster.
type tenancy struct {
	key       string
	exclusive bool
	trials    int

	dressing sync.Mutex
	dressed  bool
}

func (c *cluster) healthy() bool { return !c.spoiled && c.alive.Err() == nil }

// arrange gives the nodes the tenancy's layout, unless another of its trials has done so.
func (c *cluster) arrange(ctx context.Context, t *tenancy, l layout) error {
	t.dressing.Lock()
	defer t.dressing.Unlock()
	if t.dressed {
		return nil
	}
	err := c.dressNodes(ctx, l)
	t.dressed = err == nil
	return err
}

func (c *cluster) dressNodes(ctx context.Context, l layout) error {
	api := c.api.Client.CoreV1().Nodes()
	for i, machine := range l {
		name := nodeName(c.name, i)
		err := retry.RetryOnConflict(retry.DefaultRetry, func() error {
			node, err := api.Get(ctx, name, metav1.GetOptions{})
			if err != nil {
				return err
			}
			dress(node, machine)
			_, err = api.Update(ctx, node, metav1.UpdateOptions{})
			return err
		})
		if err != nil {
			return fmt.Errorf("label and taint node %s: %w", cmp.Or(machine.Hostname, name), err)
		}
	}
	return nil
}
