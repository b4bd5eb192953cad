package inprocess

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
)

// ManagerOptions are the options of a manager that opens no port and shares its process with others.
// Its webhook server takes registrations into hooks, but does not listen.
func ManagerOptions(scheme *runtime.Scheme, mapper meta.RESTMapper, log *Log, hooks *http.ServeMux) manager.Options {
	return manager.Options{
		Scheme:                  scheme,
		MapperProvider:          func(*rest.Config, *http.Client) (meta.RESTMapper, error) { return mapper, nil },
		Logger:                  log.Logger(),
		BaseContext:             func() context.Context { return logr.NewContext(context.Background(), log.Logger()) },
		Metrics:                 metricsserver.Options{BindAddress: "0"},
		WebhookServer:           silentServer{webhook.NewServer(webhook.Options{WebhookMux: hooks})},
		Controller:              config.Controller{SkipNameValidation: new(true)},
		GracefulShutdownTimeout: new(time.Duration(-1)),
	}
}

type silentServer struct{ webhook.Server }

func (silentServer) Start(ctx context.Context) error { <-ctx.Done(); return nil }
func (silentServer) StartedChecker() healthz.Checker { return healthz.Ping }

func (r *run) newManager() (manager.Manager, error) {
	op := r.runner
	cfg := rest.CopyConfig(op.cfg.REST)
	cfg.ContentType = runtime.ContentTypeJSON // which is the cheapest for the transport to read
	cfg.AcceptContentTypes = runtime.ContentTypeJSON
	cfg.UserAgent = "reconciler"
	cfg.Wrap(r.transport)

	opts := ManagerOptions(op.cfg.Scheme, op.cfg.Mapper, &op.log, http.NewServeMux())
	if op.options != nil {
		if err := takeOver(&opts, op.options(op.cfg.Namespace)); err != nil {
			return nil, fmt.Errorf("WithManagerOptions: %w", err)
		}
	}
	opts.NewCache = r.cacheMaker(opts.NewCache)
	opts.Cache.NewInformer = func(source toolscache.ListerWatcher, example runtime.Object, resync time.Duration, indexers toolscache.Indexers) toolscache.SharedIndexInformer {
		return r.newInformer(source, example, resync, indexers)
	}
	if opts.Cache.DefaultWatchErrorHandler == nil {
		opts.Cache.DefaultWatchErrorHandler = func(_ context.Context, reflector *toolscache.Reflector, err error) {
			opts.Logger.Error(err, "Watch failed", "type", reflector.TypeDescription())
		}
	}
	mgr, err := manager.New(cfg, opts)
	if err != nil {
		return nil, fmt.Errorf("make the manager: %w", err)
	}
	for _, setup := range op.setups {
		if err := setup(&trackingManager{Manager: mgr, run: r}); err != nil {
			return nil, fmt.Errorf("set up the controllers: %w", err)
		}
	}
	return mgr, nil
}
