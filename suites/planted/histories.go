package main

import (
	"context"
	"io"
	"net/http"
	"sync"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/fillers/fill"
	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/standin"
	"github.com/seatrial/seatrial/suites/operator"
	appv1 "github.com/seatrial/seatrial/suites/planted/api/v1"
	"github.com/seatrial/seatrial/suites/planted/operators"
)

// memcached is the name of the sample operator in the set.
const memcached = "memcached"

// history is all that an operator's author writes, beside the call of Verify. It is the same for the
// sound operator and for each of its bugs.
type history struct {
	play func(context.Context, *framework.Trial) (subject, error)
	// pods answers the operator's calls, if it makes any. As a process, it then needs the sandbox.
	pods []framework.Option
}

type subject interface {
	TryVerify(context.Context, ...framework.Check) error
}

var histories = map[string]history{
	memcached: {play: steps(operator.Sample(),
		fill.Chain(operator.WithSize(3), operator.WithOptions(map[string]string{"threads": "4", "memory": "64"})),
		fill.Chain(operator.WithSize(1), operator.WithOptions(map[string]string{"threads": "8"})))},
	"apply":       {play: steps(app, replicas(1), upgrade)},
	"calls":       {play: steps(app, replicas(1), retune), pods: []framework.Option{standin.HTTP("app=sample", 8080, settingsAPI)}},
	"certificate": {play: steps(app, replicas(1), upgrade)},
	"checksum":    {play: steps(app, replicas(1), replicas(2), retune)},
	"events":      {play: steps(app, replicas(1), fill.Set(func(a *appv1.App) { a.Spec.Expose = true }))},
	"expand":      {play: withExpandableClass(steps(app, replicas(1), fill.Set(func(a *appv1.App) { a.Spec.StorageGiB = 2 })))},
	"jobs":        {play: steps(app, replicas(1), upgrade)},
	"parallel":    {play: steps(app, replicas(1), retune)},
	"password":    {play: steps(app, replicas(1), retune)},
	"polling":     {play: steps(app, replicas(2), replicas(1), replicas(0))},
	"prune":       {play: steps(app, replicas(2), replicas(1), replicas(2))},
	"rewrite":     {play: steps(app, replicas(1), replicas(2), fill.Chain(replicas(1), upgrade, move))},
	"stamp":       {play: steps(app, replicas(1), retune)},
}

var (
	app = &appv1.App{
		ObjectMeta: metav1.ObjectMeta{Name: "sample"},
		Spec:       appv1.AppSpec{Version: "1.0", Port: 8080, StorageGiB: 1, Settings: map[string]string{"threads": "4", "verbose": "yes"}},
	}
	upgrade = fill.Set(func(a *appv1.App) { a.Spec.Version = "1.1" })
	move    = fill.Set(func(a *appv1.App) { a.Spec.Port = 9090 })
	retune  = fill.Set(func(a *appv1.App) { a.Spec.Settings = map[string]string{"threads": "8"} })
)

func replicas(n int32) fill.Filler[appv1.App] {
	return fill.Set(func(a *appv1.App) { a.Spec.Replicas = n })
}

// steps applies a subject with the first filler, and makes an update of each of the others.
func steps[T any, P fill.Ptr[T]](base P, first fill.Filler[T], updates ...fill.Filler[T]) func(context.Context, *framework.Trial) (subject, error) {
	return func(ctx context.Context, trial *framework.Trial) (subject, error) {
		s, err := framework.TryApply(ctx, trial, base, first)
		for _, update := range updates {
			if err == nil {
				err = s.TryUpdate(ctx, update)
			}
		}
		return s, err
	}
}

// withExpandableClass first makes a storage class that outlasts the trial, since side trials share its name.
func withExpandableClass(play func(context.Context, *framework.Trial) (subject, error)) func(context.Context, *framework.Trial) (subject, error) {
	return func(ctx context.Context, trial *framework.Trial) (subject, error) {
		admin, err := client.New(trial.RESTConfig(), client.Options{})
		if err != nil {
			return nil, err
		}
		class := &storagev1.StorageClass{
			ObjectMeta:           metav1.ObjectMeta{Name: operators.ExpandableClass},
			Provisioner:          "example.com/disks",
			VolumeBindingMode:    new(storagev1.VolumeBindingWaitForFirstConsumer),
			AllowVolumeExpansion: new(true),
		}
		if err := client.IgnoreAlreadyExists(admin.Create(ctx, class)); err != nil {
			return nil, err
		}
		return play(ctx, trial)
	}
}

// settingsAPI is a server that gives back the settings that it was last sent.
func settingsAPI(*corev1.Pod) http.Handler {
	var mu sync.Mutex
	var settings []byte
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		if r.Method == http.MethodPut {
			settings, _ = io.ReadAll(r.Body)
		}
		w.Write(settings) //nolint:errcheck // the caller has gone
	})
}
