package operators

import (
	"context"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"

	appv1 "github.com/seatrial/seatrial/suites/planted/api/v1"
)

const (
	// The API server refuses the Service, whose port has a capital in its name. The operator only
	// logs that, and tries again at each poll.
	refusalSwallowed = "refusal-swallowed"
	// After scaling down it waits inside the reconcile for the servers to go, on a copy of the
	// Deployment that it never reads again.
	waitsForever = "waits-forever"
	// It stops polling once the servers are ready, and watches nothing that would tell it of a change.
	stopsPolling = "stops-polling"
	// It refuses to take away more than one server at once. If it misses the step between, it takes two
	// small steps for a large one, as in https://github.com/Orange-OpenSource/casskop/issues/357.
	oneStepAtATime = "one-step-at-a-time"
)

var pollingStyle = style{
	bugs:  []string{refusalSwallowed, waitsForever, stopsPolling, oneStepAtATime},
	build: func(k kit, _ *builder.Builder) reconciler { return poller{k}.sync },
}

// poller watches only its App, and looks at the rest every half minute.
type poller struct{ kit }

func (p poller) sync(ctx context.Context, app *appv1.App) (ctrl.Result, error) {
	if err := p.service(ctx, app); err != nil {
		return ctrl.Result{}, err
	}
	deployment := &appsv1.Deployment{ObjectMeta: named(app, "")}
	err := p.own(ctx, app, deployment, func() {
		before := deployment.Spec.Replicas
		shapeDeployment(deployment, app)
		if p.bug == oneStepAtATime && before != nil && *before > app.Spec.Replicas+1 {
			deployment.Spec.Replicas = before
		}
	})
	if err == nil && p.bug == waitsForever {
		err = wait.PollUntilContextCancel(ctx, time.Second, true, func(context.Context) (bool, error) {
			return deployment.Status.Replicas <= app.Spec.Replicas, nil
		})
	}
	if err != nil {
		return ctrl.Result{}, err
	}
	ready := deploymentIsReady(deployment)
	if err := p.report(ctx, app, readyIf(ready)); err != nil || ready && p.bug == stopsPolling {
		return ctrl.Result{}, err
	}
	return ctrl.Result{RequeueAfter: 30 * time.Second}, nil
}

func (p poller) service(ctx context.Context, app *appv1.App) error {
	if p.bug != refusalSwallowed {
		return p.ownService(ctx, app)
	}
	service := &corev1.Service{ObjectMeta: named(app, "")}
	err := p.own(ctx, app, service, func() {
		shapeService(service, app)
		service.Spec.Ports[0].Name = "Main"
	})
	if err != nil {
		ctrl.LoggerFrom(ctx).Info("The Service will be written at the next poll", "cause", err.Error())
	}
	return nil
}
