package operators

import (
	"context"
	"net"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	appsac "k8s.io/client-go/applyconfigurations/apps/v1"
	coreac "k8s.io/client-go/applyconfigurations/core/v1"
	metaac "k8s.io/client-go/applyconfigurations/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appv1 "github.com/seatrial/seatrial/suites/planted/api/v1"
)

const (
	// It does not force its applies, so a field that somebody else has edited is never taken back.
	applyWithoutForce = "apply-without-force"
	// The Deployment's selector holds the version, so the API server refuses every upgrade.
	versionInSelector = "version-in-selector"
)

var applyStyle = style{
	bugs: []string{applyWithoutForce, versionInSelector},
	build: func(k kit, b *builder.Builder) reconciler {
		b.Owns(&corev1.Service{}).Owns(&appsv1.Deployment{})
		return once(applier{k}.sync)
	},
}

// applier sends its objects by server-side apply on every pass, and reports the Service's cluster IP.
type applier struct{ kit }

func (a applier) sync(ctx context.Context, app *appv1.App) error {
	options := []client.ApplyOption{client.FieldOwner("app-operator")}
	if a.bug != applyWithoutForce {
		options = append(options, client.ForceOwnership)
	}
	owner := metaac.OwnerReference().WithAPIVersion(appv1.GroupVersion.String()).WithKind("App").
		WithName(app.Name).WithUID(app.UID).WithController(true)

	service := coreac.Service(app.Name, app.Namespace).WithLabels(labelsOf(app)).WithOwnerReferences(owner).
		WithSpec(coreac.ServiceSpec().WithSelector(labelsOf(app)).
			WithPorts(coreac.ServicePort().WithName("main").WithPort(app.Spec.Port)))
	if err := a.Apply(ctx, service, options...); err != nil {
		return err
	}

	podLabels := labelsOf(app)
	if a.bug == versionInSelector {
		podLabels["version"] = app.Spec.Version
	}
	pod := coreac.PodTemplateSpec().WithLabels(podLabels).
		WithSpec(coreac.PodSpec().WithContainers(coreac.Container().WithName("server").WithImage(imageOf(app))))
	deployment := appsac.Deployment(app.Name, app.Namespace).WithLabels(labelsOf(app)).WithOwnerReferences(owner).
		WithSpec(appsac.DeploymentSpec().WithReplicas(app.Spec.Replicas).
			WithSelector(metaac.LabelSelector().WithMatchLabels(podLabels)).WithTemplate(pod))
	if err := a.Apply(ctx, deployment, options...); err != nil {
		return err
	}
	return a.report(ctx, app, func(app *appv1.App) {
		app.Status.Address = net.JoinHostPort(*service.Spec.ClusterIP, strconv.Itoa(int(app.Spec.Port)))
	})
}
