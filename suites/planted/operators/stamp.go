package operators

import (
	"context"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"

	appv1 "github.com/seatrial/seatrial/suites/planted/api/v1"
)

// It notes in the App's status which config it has restarted the servers for. After a crash between
// the restart and the note, it restarts them again, and only the time stamp shows that.
const doubleRestart = "double-restart"

var stampStyle = style{
	bugs: []string{doubleRestart},
	build: func(k kit, b *builder.Builder) reconciler {
		b.Owns(&corev1.ConfigMap{}).Owns(&appsv1.StatefulSet{})
		return once(stamper{k}.sync)
	},
}

// stamper restarts the servers for a new config as kubectl does, with a time stamp. The same write
// notes on the StatefulSet which config that was.
type stamper struct{ kit }

func (s stamper) sync(ctx context.Context, app *appv1.App) error {
	if s.bug == doubleRestart {
		// Reading past the cache keeps the note from being late in a run that nothing disturbs.
		if found, err := find(ctx, s.live, app); !found {
			return err
		}
	}
	file := render(app.Spec.Settings)
	config := &corev1.ConfigMap{ObjectMeta: named(app, "")}
	if err := s.own(ctx, app, config, func() { config.Data = map[string]string{configFile: file} }); err != nil {
		return err
	}
	set := &appsv1.StatefulSet{ObjectMeta: named(app, "")}
	err := s.own(ctx, app, set, func() {
		shapeSet(set, app)
		mount(&set.Spec.Template, fromConfigMap(app.Name))
		restartedFor := set.Annotations[configHash]
		if s.bug == doubleRestart {
			restartedFor = app.Status.Config
		}
		if restartedFor != digest(file) || set.CreationTimestamp.IsZero() {
			set.Spec.Template.Annotations = map[string]string{"kubectl.kubernetes.io/restartedAt": time.Now().Format(time.RFC3339Nano)}
		}
		metav1.SetMetaDataAnnotation(&set.ObjectMeta, configHash, digest(file))
	})
	if err != nil {
		return err
	}
	return s.report(ctx, app, func(app *appv1.App) { app.Status.Config = digest(file) })
}
