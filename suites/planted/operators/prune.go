package operators

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	appv1 "github.com/seatrial/seatrial/suites/planted/api/v1"
)

const (
	// The finalizer finds the claims by the App's name. Shown the deletion of an earlier App of that name,
	// it deletes the claims of the live one, as in https://github.com/pravega/zookeeper-operator/issues/312.
	successorsClaimsDeleted = "successors-claims-deleted"
	// Shown the smaller size from before a scale-up, it deletes the claim of a running server, as in
	// https://github.com/pravega/zookeeper-operator/issues/314.
	claimDeletedByOldSize = "claim-deleted-by-old-size"
	// It has no finalizer, and deletes the claims when it sees the App go. If it misses that, they stay.
	// In https://github.com/instaclustr/cassandra-operator/issues/398 the missed deletion is a pod's.
	cleansUpOnEvent = "cleans-up-on-event"
)

const claimsFinalizer = "planted.example.com/claims"

var pruneStyle = style{
	bugs: []string{successorsClaimsDeleted, claimDeletedByOldSize, cleansUpOnEvent},
	build: func(k kit, b *builder.Builder) reconciler {
		p := pruner{k}
		b.Owns(&appsv1.StatefulSet{})
		if k.bug == cleansUpOnEvent {
			b.Watches(&appv1.App{}, handler.Funcs{DeleteFunc: p.onDelete})
		}
		return once(p.sync)
	},
}

// pruner deletes the claim of each server that it takes away, and with a finalizer the rest.
type pruner struct{ kit }

func (p pruner) sync(ctx context.Context, app *appv1.App) error {
	deleted := app.DeletionTimestamp != nil
	if trusting := deleted && p.bug == successorsClaimsDeleted || !deleted && p.bug == claimDeletedByOldSize; !trusting {
		if current, err := p.current(ctx, app); !current {
			return err
		}
	}
	if deleted {
		if err := p.deleteClaims(ctx, app, everyClaim); err != nil || !controllerutil.RemoveFinalizer(app, claimsFinalizer) {
			return err
		}
		return client.IgnoreNotFound(p.Update(ctx, app))
	}
	if p.bug != cleansUpOnEvent && controllerutil.AddFinalizer(app, claimsFinalizer) {
		if err := p.Update(ctx, app); err != nil {
			return err
		}
	}
	set := &appsv1.StatefulSet{ObjectMeta: named(app, "")}
	if err := p.own(ctx, app, set, func() { shapeSetWithClaims(set, app, "standard") }); err != nil || !setIsReady(set) {
		return err
	}
	inUse := map[string]bool{}
	for ordinal := range app.Spec.Replicas {
		inUse[claimName(app, ordinal)] = true
	}
	return p.deleteClaims(ctx, app, func(name string) bool { return !inUse[name] })
}

func (p pruner) onDelete(ctx context.Context, e event.DeleteEvent, _ workqueue.TypedRateLimitingInterface[ctrl.Request]) {
	app := &appv1.App{ObjectMeta: metav1.ObjectMeta{Namespace: e.Object.GetNamespace(), Name: e.Object.GetName()}}
	if err := p.deleteClaims(ctx, app, everyClaim); err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Cannot delete the claims")
	}
}

func everyClaim(string) bool { return true }
