package operators

import (
	"context"
	"errors"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "github.com/seatrial/seatrial/suites/planted/api/v1"
)

// It grows the claims only in the pass that deletes the StatefulSet. After a crash between the two, the
// new StatefulSet shows no need to. That is https://github.com/rabbitmq/cluster-operator/issues/782.
const resizeLost = "resize-lost"

// ExpandableClass is the storage class that the operator "expand" needs. It must allow expansion.
const ExpandableClass = "expandable"

var expandStyle = style{
	bugs: []string{resizeLost},
	build: func(k kit, b *builder.Builder) reconciler {
		b.Owns(&appsv1.StatefulSet{})
		return once(expander{k}.sync)
	},
}

// expander grows volumes in the only way that Kubernetes has: it patches the claims, deletes the
// StatefulSet without its pods, and makes it again with the new claim template. No server restarts.
type expander struct{ kit }

func (e expander) sync(ctx context.Context, app *appv1.App) error {
	if current, err := e.current(ctx, app); !current {
		return err
	}
	if e.bug != resizeLost {
		if err := e.growClaims(ctx, app); err != nil {
			return err
		}
	}
	set := &appsv1.StatefulSet{ObjectMeta: named(app, "")}
	found, err := find(ctx, e, set)
	if err != nil || set.DeletionTimestamp != nil {
		return err
	}
	if !found || !tooSmall(&set.Spec.VolumeClaimTemplates[0], app) {
		return e.own(ctx, app, set, func() { shapeSetWithClaims(set, app, ExpandableClass) })
	}
	if err := e.remove(ctx, set, client.PropagationPolicy(metav1.DeletePropagationOrphan)); err != nil || e.bug != resizeLost {
		return err
	}
	return e.growClaims(ctx, app)
}

func (e expander) growClaims(ctx context.Context, app *appv1.App) error {
	claims, err := e.claims(ctx, app)
	for _, claim := range claims {
		if tooSmall(&claim, app) {
			patch := client.MergeFrom(claim.DeepCopy())
			claim.Spec.Resources.Requests[corev1.ResourceStorage] = storageOf(app)
			err = errors.Join(err, e.Patch(ctx, &claim, patch))
		}
	}
	return err
}

func tooSmall(claim *corev1.PersistentVolumeClaim, app *appv1.App) bool {
	return claim.Spec.Resources.Requests.Storage().Cmp(storageOf(app)) < 0
}
