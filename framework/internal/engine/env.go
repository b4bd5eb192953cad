package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"

	"github.com/seatrial/seatrial/framework/internal/backend"
	"github.com/seatrial/seatrial/framework/internal/engine/opentrials"
	"github.com/seatrial/seatrial/framework/internal/engine/setup"
	"github.com/seatrial/seatrial/framework/internal/operator/subprocess"
	"github.com/seatrial/seatrial/framework/internal/operator/webhooks"
	"github.com/seatrial/seatrial/internal/served"
	"github.com/seatrial/seatrial/internal/settings"
	"github.com/seatrial/seatrial/internal/suggest"
)

// The default limits of a wait. They are generous because a hopeless wait ends early.
const (
	simulatedTimeout = time.Minute
	realTimeout      = 3 * time.Minute
)

// Env is a started backend with a suite's set-up.
type Env struct {
	Setup    setup.Env
	Settings settings.Settings
	Scheme   *runtime.Scheme
	Backend  string

	started  backend.Started
	webhooks *webhooks.Server         // nil without any
	program  *subprocess.Installation // nil unless the operator is a process

	mu          sync.Mutex
	connections map[*rest.Config]*connection
	trials      map[*Trial]struct{}
}

// Start starts the backend that the environment variables choose.
func Start(ctx context.Context, suite setup.Env) (*Env, error) {
	hushGlobalLogger()
	e := &Env{Setup: suite, Scheme: runtime.NewScheme(), connections: map[*rest.Config]*connection{}, trials: map[*Trial]struct{}{}}
	var err error
	if e.Settings, err = settings.Load(); err != nil {
		return nil, err
	}
	chosen, err := choose(suite.Backends, e.Settings.Backend)
	if err != nil {
		return nil, err
	}
	e.Backend = chosen.Name()
	schemes := append(runtime.SchemeBuilder{clientgoscheme.AddToScheme, apiextensionsv1.AddToScheme}, suite.Schemes...)
	if err := schemes.AddToScheme(e.Scheme); err != nil {
		return nil, fmt.Errorf("build the scheme: %w", err)
	}
	if err := e.prepareProgram(ctx); err != nil {
		return nil, err
	}
	if hooks := e.Setup.Webhooks; len(hooks.Setups) > 0 || hooks.Relay != nil {
		if e.webhooks, err = webhooks.Listen(hooks, e.Scheme); err != nil {
			return nil, fmt.Errorf("serve the webhooks: %w", err)
		}
	}
	crds, err := e.crds()
	if err == nil {
		e.started, err = chosen.Start(ctx, backend.Options{
			Settings: e.Settings, CRDs: crds, Private: e.changesClusters() || suite.Whole, Whole: suite.Whole, Progress: os.Stderr,
		})
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("start %s: %w", e.Backend, err), e.closeWebhooks())
	}
	opentrials.Add(e)
	return e, nil
}

func choose(backends []backend.Backend, name string) (backend.Backend, error) {
	var names []string
	for _, b := range backends {
		if name == "" || b.Name() == name {
			return b, nil
		}
		names = append(names, b.Name())
	}
	if len(names) == 0 {
		return nil, errors.New("the Env has no backend; give it one, such as envtest.Backend()")
	}
	return nil, fmt.Errorf("SEATRIAL_BACKEND=%s, but this suite lists only %s%s", name, strings.Join(names, ", "), suggest.Hint(name, names))
}

// crds returns copies of the suite's CRDs, aimed at its conversion webhook. Of two with one name, the later counts.
func (e *Env) crds() ([]*apiextensionsv1.CustomResourceDefinition, error) {
	byName := map[string]*apiextensionsv1.CustomResourceDefinition{}
	for _, crd := range e.Setup.CRDs {
		crd = crd.DeepCopy()
		byName[crd.Name] = crd
		if e.webhooks != nil {
			if err := e.webhooks.Convert(crd); err != nil {
				return nil, err
			}
		} else if served.ConvertsByWebhook(crd) {
			return nil, fmt.Errorf("CRD %s names a conversion webhook; serve it with framework.WithWebhooks", crd.Name)
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b *apiextensionsv1.CustomResourceDefinition) int {
		return cmp.Compare(a.Name, b.Name)
	}), nil
}

// Stop closes the trials that are still open, and stops the backend.
func (e *Env) Stop(ctx context.Context) error {
	opentrials.Remove(e)
	var errs []error
	// The teardown of the others may need a conversion, so the trial that serves those ends last.
	for _, converters := range []bool{false, true} {
		for _, t := range e.openTrials() {
			if t.Options.converter == converters {
				errs = append(errs, t.Close(ctx))
			}
		}
	}
	return errors.Join(append(errs, e.started.Stop(ctx), e.closeWebhooks())...)
}

func (e *Env) openTrials() []*Trial {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Collect(maps.Keys(e.trials))
}

func (e *Env) closeWebhooks() error {
	if e.webhooks == nil {
		return nil
	}
	return e.webhooks.Close()
}

// Has reports whether the backend offers a feature.
func (e *Env) Has(feature backend.Feature) bool { return e.started.Lacks(feature) == "" }

// Need returns a *backend.UnsupportedError for the first feature that the backend lacks.
func (e *Env) Need(features ...backend.Feature) error {
	for _, feature := range features {
		if reason := e.started.Lacks(feature); reason != "" {
			return &backend.UnsupportedError{Reason: fmt.Sprintf("needs %s: %s", feature, reason)}
		}
	}
	return nil
}

// Timeout is the limit of one wait.
func (e *Env) Timeout() time.Duration {
	fallback := simulatedTimeout
	if e.Has(backend.Containers) {
		fallback = realTimeout
	}
	return cmp.Or(e.Settings.Timeout, e.Setup.Timeout, fallback)
}
