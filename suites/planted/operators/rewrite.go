package operators

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "github.com/seatrial/seatrial/suites/planted/api/v1"
)

const (
	// It deletes the Service to change its port, so the clients lose its address.
	serviceMadeAnew = "service-made-anew"
	// It deletes the StatefulSet to change its image, so all servers go down at once.
	setMadeAnew = "statefulset-made-anew"
	// It never lowers the StatefulSet's replicas, so the outcome depends on which sizes it happened
	// to see, as in https://github.com/rabbitmq/cluster-operator/issues/758.
	neverScalesDown = "never-scales-down"
	// It remembers in memory which servers it has run. After a restart, it takes the claim that was
	// kept for a retired server for a stray, and deletes it.
	keptClaimDeleted = "kept-claim-deleted"
)

var rewriteStyle = style{
	bugs: []string{serviceMadeAnew, setMadeAnew, neverScalesDown, keptClaimDeleted},
	build: func(k kit, b *builder.Builder) reconciler {
		b.Owns(&corev1.Service{}).Owns(&appsv1.StatefulSet{})
		return once(rewriter{k, map[string]bool{}}.sync)
	},
}

// rewriter builds each object afresh, and creates it or else updates it on every pass, without
// comparing. The StatefulSet keeps the claims of the servers that are gone.
type rewriter struct {
	kit
	claimsInUse map[string]bool
}

func (r rewriter) sync(ctx context.Context, app *appv1.App) error {
	service, liveService := &corev1.Service{ObjectMeta: named(app, "")}, &corev1.Service{ObjectMeta: named(app, "")}
	shapeService(service, app)
	found, err := find(ctx, r, liveService)
	if err != nil {
		return err
	}
	if found && r.bug == serviceMadeAnew && liveService.Spec.Ports[0].Port != app.Spec.Port {
		return r.remove(ctx, liveService)
	}
	service.Spec.ClusterIP = liveService.Spec.ClusterIP
	if err := r.put(ctx, app, service, liveService); err != nil {
		return err
	}

	set, liveSet := &appsv1.StatefulSet{ObjectMeta: named(app, "")}, &appsv1.StatefulSet{ObjectMeta: named(app, "")}
	shapeSetWithClaims(set, app, "standard")
	if found, err = find(ctx, r, liveSet); err != nil {
		return err
	}
	if found && r.bug == setMadeAnew && liveSet.Spec.Template.Spec.Containers[0].Image != imageOf(app) {
		return r.remove(ctx, liveSet)
	}
	if found && r.bug == neverScalesDown {
		set.Spec.Replicas = new(max(app.Spec.Replicas, *liveSet.Spec.Replicas))
	}
	if err := r.put(ctx, app, set, liveSet); err != nil {
		return err
	}
	if r.bug == keptClaimDeleted {
		if err := r.deleteStrays(ctx, app); err != nil {
			return err
		}
	}
	readyIf(setIsReady(set))(app)
	return client.IgnoreNotFound(r.Status().Update(ctx, app))
}

// put writes an object over the live one, which has no resource version if it does not exist.
func (r rewriter) put(ctx context.Context, app *appv1.App, obj, live client.Object) error {
	if err := r.adopt(app, obj); err != nil {
		return err
	}
	if live.GetResourceVersion() == "" {
		return r.Create(ctx, obj)
	}
	obj.SetResourceVersion(live.GetResourceVersion())
	return r.Update(ctx, obj)
}

func (r rewriter) deleteStrays(ctx context.Context, app *appv1.App) error {
	for ordinal := range app.Spec.Replicas {
		r.claimsInUse[claimName(app, ordinal)] = true
	}
	return r.deleteClaims(ctx, app, func(name string) bool { return !r.claimsInUse[name] })
}
