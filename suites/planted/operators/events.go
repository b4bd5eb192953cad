package operators

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	appv1 "github.com/seatrial/seatrial/suites/planted/api/v1"
)

// It deletes the Service by name whenever the spec asks for none. Shown a spec from before the Service
// was wanted, it deletes the live one, as in https://github.com/yugabyte/yugabyte-operator/issues/36.
const serviceDeletedByOldSpec = "service-deleted-by-old-spec"

var eventsStyle = style{
	bugs: []string{serviceDeletedByOldSpec},
	build: func(k kit, b *builder.Builder) reconciler {
		b.Owns(&corev1.Service{}).Owns(&appsv1.Deployment{})
		return once(announcer{k, k.mgr.GetEventRecorder("app-operator")}.sync)
	},
}

// announcer records an Event for each pass, each change and each failure. Its Service is optional.
type announcer struct {
	kit
	recorder events.EventRecorder
}

func (a announcer) sync(ctx context.Context, app *appv1.App) (err error) {
	defer func() {
		if err != nil {
			a.recorder.Eventf(app, nil, corev1.EventTypeWarning, "Failed", "Reconcile", "%v", err)
		} else {
			a.recorder.Eventf(app, nil, corev1.EventTypeNormal, "Synced", "Reconcile", "Generation %d is in place", app.Generation)
		}
	}()
	deployment := &appsv1.Deployment{ObjectMeta: named(app, "")}
	done, err := a.write(ctx, app, deployment, func() { shapeDeployment(deployment, app) })
	if err != nil {
		return err
	}
	if done != controllerutil.OperationResultNone {
		a.recorder.Eventf(app, deployment, corev1.EventTypeNormal, "Changed", "Write", "The Deployment was %s", done)
	}
	if err := a.service(ctx, app); err != nil {
		return err
	}
	return a.report(ctx, app, readyIf(deploymentIsReady(deployment)))
}

func (a announcer) service(ctx context.Context, app *appv1.App) error {
	if app.Spec.Expose {
		return a.ownService(ctx, app)
	}
	service := &corev1.Service{ObjectMeta: named(app, "")}
	if a.bug == serviceDeletedByOldSpec {
		return client.IgnoreNotFound(a.Delete(ctx, service))
	}
	if found, err := find(ctx, a, service); !found {
		return err
	}
	return a.remove(ctx, service)
}
