package operators

import (
	"context"
	"math/rand/v2"
	"net/http/httptrace"
	"reflect"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"

	appv1 "github.com/seatrial/seatrial/suites/planted/api/v1"
)

// The config says "existing" in place of "new" if the StatefulSet is already there, and the two are
// written in no fixed order.
const newOrExisting = "new-or-existing"

var parallelStyle = style{
	bugs: []string{newOrExisting},
	build: func(k kit, b *builder.Builder) reconciler {
		b.Owns(&corev1.Service{}).Owns(&corev1.ConfigMap{}).Owns(&appsv1.StatefulSet{})
		return once((&fanOut{kit: k}).sync)
	},
}

// fanOut writes its objects from several goroutines, and the first error cancels the others.
type fanOut struct {
	kit
	hasTimedOut atomic.Bool
}

func (f *fanOut) sync(ctx context.Context, app *appv1.App) error {
	group, ctx := errgroup.WithContext(ctx)
	steps := []func(context.Context, *appv1.App) error{f.service, f.config, f.servers}
	if f.bug == newOrExisting {
		// A shuffle stands for the scheduler, so that both outcomes are as frequent on every machine.
		rand.Shuffle(len(steps), reflect.Swapper(steps))
		group.SetLimit(1)
	}
	for _, step := range steps {
		group.Go(func() error { return step(ctx, app) })
	}
	return group.Wait()
}

// service gives up on the first create that it sends as the answer arrives, as a deadline might.
func (f *fanOut) service(ctx context.Context, app *appv1.App) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	service := &corev1.Service{ObjectMeta: named(app, "")}
	if found, err := find(ctx, f, service); err == nil && !found && !f.hasTimedOut.Swap(true) {
		ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotFirstResponseByte: cancel})
	}
	return f.ownService(ctx, app)
}

func (f *fanOut) config(ctx context.Context, app *appv1.App) error {
	state := "new"
	if f.bug == newOrExisting {
		running, err := find(ctx, f.live, &appsv1.StatefulSet{ObjectMeta: named(app, "")})
		if err != nil {
			return err
		}
		if running {
			state = "existing"
		}
	}
	config := &corev1.ConfigMap{ObjectMeta: named(app, "")}
	return f.own(ctx, app, config, func() {
		if was := config.Data["initial-cluster-state"]; f.bug == newOrExisting && (was == "new" || was == "existing") {
			state = was
		}
		config.Data = map[string]string{configFile: render(app.Spec.Settings), "initial-cluster-state": state}
	})
}

func (f *fanOut) servers(ctx context.Context, app *appv1.App) error {
	set := &appsv1.StatefulSet{ObjectMeta: named(app, "")}
	return f.own(ctx, app, set, func() { shapeSet(set, app) })
}
