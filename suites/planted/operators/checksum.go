package operators

import (
	"context"
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/builder"

	appv1 "github.com/seatrial/seatrial/suites/planted/api/v1"
)

const (
	// The checksum covers the number of replicas too, so scaling restarts the servers that stay.
	scalingRestarts = "scaling-restarts"
	// The pods are annotated with the time at which the operator started.
	restartRestarts = "restart-restarts"
	// Of the StatefulSet's many fields, the path of the probe is set only at creation.
	probeSetOnce = "probe-set-once"
)

var checksumStyle = style{
	bugs: []string{scalingRestarts, restartRestarts, probeSetOnce},
	build: func(k kit, b *builder.Builder) reconciler {
		b.Owns(&corev1.ConfigMap{}).Owns(&appsv1.StatefulSet{})
		return once(checksums{k, time.Now()}.sync)
	},
}

// checksums writes the namespace into a config file, once directly after other letters, and restarts
// the servers by a checksum over that file. It reports the ConfigMap's resource version.
type checksums struct {
	kit
	started time.Time
}

func (c checksums) sync(ctx context.Context, app *appv1.App) error {
	file := render(app.Spec.Settings) + render(map[string]string{
		"cluster-name": app.Name + app.Namespace,
		"seed":         fmt.Sprintf("%s-0.%[1]s.%s.svc", app.Name, app.Namespace),
	})
	config := &corev1.ConfigMap{ObjectMeta: named(app, "")}
	if err := c.own(ctx, app, config, func() { config.Data = map[string]string{configFile: file} }); err != nil {
		return err
	}
	set := &appsv1.StatefulSet{ObjectMeta: named(app, "")}
	if err := c.own(ctx, app, set, func() { c.shape(set, app, file) }); err != nil {
		return err
	}
	return c.report(ctx, app, func(app *appv1.App) { app.Status.Config = config.ResourceVersion })
}

func (c checksums) shape(set *appsv1.StatefulSet, app *appv1.App, file string) {
	server := shapeSet(set, app)
	mount(&set.Spec.Template, fromConfigMap(app.Name))
	server.Args = []string{"--config=/etc/server/" + configFile}
	server.Resources.Limits = corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("64Mi")}

	path := "/ready"
	if c.bug == probeSetOnce && server.ReadinessProbe != nil && server.ReadinessProbe.HTTPGet != nil {
		path = server.ReadinessProbe.HTTPGet.Path
	}
	if server.ReadinessProbe == nil {
		server.ReadinessProbe = &corev1.Probe{}
	}
	server.ReadinessProbe.ProbeHandler = corev1.ProbeHandler{
		HTTPGet: &corev1.HTTPGetAction{Scheme: corev1.URISchemeHTTP, Port: intstr.FromInt32(app.Spec.Port), Path: path},
	}

	if c.bug == scalingRestarts {
		file += fmt.Sprint(app.Spec.Replicas)
	}
	set.Spec.Template.Annotations = map[string]string{configHash: digest(file)[:10]}
	if c.bug == restartRestarts {
		set.Spec.Template.Annotations["planted.example.com/operator-started"] = c.started.Format(time.RFC3339Nano)
	}
}
