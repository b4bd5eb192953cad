package framework

import (
	"errors"
	"fmt"
	"reflect"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/seatrial/seatrial/framework/internal/engine/setup"
	"github.com/seatrial/seatrial/internal/manifest"
)

// EnvOption configures an [Env]. The backends, such as envtest.Backend(), are options too.
// A second use of an option adds to the first unless its comment says otherwise.
// Files are read when the Env starts. Pass options on, and do not call them: their argument is private.
type EnvOption func(*setup.Env) error

// Combine makes one option of several, so that a project can offer its set-up as a whole.
func Combine(opts ...EnvOption) EnvOption {
	return func(e *setup.Env) error {
		var errs []error
		for _, opt := range opts {
			errs = append(errs, opt(e))
		}
		return errors.Join(errs...)
	}
}

// WithScheme registers Go types, beside those of Kubernetes itself.
func WithScheme(addToScheme ...func(*runtime.Scheme) error) EnvOption {
	return func(e *setup.Env) error {
		e.Schemes.Register(addToScheme...)
		return nil
	}
}

// WithCRDs installs CRDs before the first trial.
func WithCRDs(crds ...*apiextensionsv1.CustomResourceDefinition) EnvOption {
	return func(e *setup.Env) error {
		e.CRDs = append(e.CRDs, crds...)
		return nil
	}
}

// WithCRDPaths installs the CRDs in files or directories. A path that holds none is an error.
func WithCRDPaths(paths ...string) EnvOption {
	return func(e *setup.Env) error {
		return readEach("CRDs", paths, []string{"CustomResourceDefinition"}, func(doc manifest.Object) error {
			crd := &apiextensionsv1.CustomResourceDefinition{}
			e.CRDs = append(e.CRDs, crd)
			return doc.Decode(crd)
		})
	}
}

// WithControllers runs controllers in every trial. Each setup is called once per trial, with a manager
// of that trial's own, and again when a check restarts it, so it should make a new reconciler each time:
//
//	framework.WithControllers(func(mgr ctrl.Manager) error {
//		return (&MemcachedReconciler{Client: mgr.GetClient()}).SetupWithManager(mgr)
//	})
func WithControllers(setups ...func(manager.Manager) error) EnvOption {
	return func(e *setup.Env) error {
		e.Controllers = append(e.Controllers, setups...)
		return nil
	}
}

// WithManagerOptions gives each trial's manager the options that the operator's main function uses: Cache, NewCache, Client,
// NewClient and Controller. The others are about the process, such as its ports, and are left out. The function gets the trial's
// namespace, for an operator that watches only its own. A second use replaces the first.
//
//	framework.WithManagerOptions(func(namespace string) ctrl.Options { return app.Options(namespace) })
func WithManagerOptions(options func(namespace string) manager.Options) EnvOption {
	return func(e *setup.Env) error {
		e.ManagerOptions = options
		return nil
	}
}

// WithWebhooks serves webhooks for all trials, from before the first. The path is a file or directory with
// their configurations, such as config/webhook, or "" for conversion alone. A CRD whose Go type has a hub
// is converted by webhook. On a backend that cannot reach this process, the Env's trials are skipped.
func WithWebhooks(path string, setups ...func(manager.Manager) error) EnvOption {
	const mutating, validating = "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"
	return func(e *setup.Env) error {
		if len(setups) == 0 {
			return errors.New("webhooks: WithWebhooks needs a setup that registers them")
		}
		hooks := &e.Webhooks
		hooks.Setups = append(hooks.Setups, setups...)
		if path == "" {
			return nil
		}
		return readEach("webhooks", []string{path}, []string{mutating, validating}, func(doc manifest.Object) error {
			if doc.Kind == mutating {
				return decodeOnto(doc, &hooks.Mutating)
			}
			return decodeOnto(doc, &hooks.Validating)
		})
	}
}

// WithRole runs the controllers with only the rights of the ClusterRoles and Roles in a file, such as
// config/rbac/role.yaml. A request that they do not allow fails the trial and names the rule to add.
func WithRole(path string) EnvOption {
	return func(e *setup.Env) error {
		return readEach("role", []string{path}, []string{"ClusterRole", "Role"}, func(doc manifest.Object) error {
			return decodeOnto(doc, &e.Roles)
		})
	}
}

// WithPlanner says what a config of type T comes to. A T that is a Kubernetes object needs no planner.
// A second planner for the same T replaces the first.
//
// prev is nil for [Apply], and for [Subject.Update] the config that was applied last. The planner may note
// in next what it decided, and finds that in prev the next time. It returns a [RuleError] for each broken
// rule, joined, and with them the Plan if one can be made, so that a trial that waives them all can go on.
func WithPlanner[T any](plan func(prev, next *T) (Plan, error)) EnvOption {
	return withPlanner(setup.Planner{}, func(r PlanRequest[T]) (Plan, error) { return plan(r.Prev, r.Next) })
}

// WithRulePlanner is [WithPlanner] for a planner that declares the ids of all its rules. If every planner
// of an Env does, a trial that waives or expects any other id is refused.
//
// waived are the ids that the trial waives or expects. The planner still returns the errors of those
// rules, and must not leave out any other error for following from one of them.
func WithRulePlanner[T any](rules []string, plan func(prev, next *T, waived []string) (Plan, error)) EnvOption {
	return withPlanner(setup.Planner{Rules: append([]string{}, rules...)}, func(r PlanRequest[T]) (Plan, error) { return plan(r.Prev, r.Next, r.Waived) })
}

// WithPoolPlanner is [WithRulePlanner] for configs that claim their machines from one pool. The planner
// is also given the trial's other subjects of type T. Such subjects are applied, updated and deleted one at a time.
func WithPoolPlanner[T any](rules []string, plan func(PlanRequest[T]) (Plan, error)) EnvOption {
	return withPlanner(setup.Planner{Rules: append([]string{}, rules...), Pooled: true}, plan)
}

func withPlanner[T any](planner setup.Planner, plan func(PlanRequest[T]) (Plan, error)) EnvOption {
	planner.Plan = plan
	return func(e *setup.Env) error {
		if e.Planners == nil {
			e.Planners = map[reflect.Type]setup.Planner{}
		}
		e.Planners[reflect.TypeFor[T]()] = planner
		return nil
	}
}

// WithWholeClusters gives each trial a new envtest cluster, for programs that use it through [Trial.Kubeconfig].
// Pods run in every namespace, and an operator that is a program sees them all. Waits still settle only the trial's own.
func WithWholeClusters() EnvOption {
	return func(e *setup.Env) error {
		e.Whole = true
		return nil
	}
}

// WithTimeout replaces the limit of each wait: a minute, or three where containers really run.
// SEATRIAL_TIMEOUT overrides it.
func WithTimeout(limit time.Duration) EnvOption {
	return func(e *setup.Env) error {
		if limit <= 0 {
			return fmt.Errorf("WithTimeout(%s): the limit must be positive", limit)
		}
		e.Timeout = limit
		return nil
	}
}

func readEach(what string, paths, kinds []string, take func(manifest.Object) error) error {
	var errs []error
	for _, path := range paths {
		docs, err := manifest.Read(path, kinds...)
		errs = append(errs, err)
		for _, doc := range docs {
			errs = append(errs, take(doc))
		}
	}
	if err := errors.Join(errs...); err != nil {
		return fmt.Errorf("%s: %w", what, err)
	}
	return nil
}

func decodeOnto[T any](doc manifest.Object, list *[]T) error {
	var item T
	err := doc.Decode(&item)
	*list = append(*list, item)
	return err
}
